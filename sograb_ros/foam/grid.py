"""The grid of modulus against viscosity, on which an unknown sample finds its like."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_FAR = 2.0  # a ratio on either axis beyond which two foams are unlike


@dataclass(frozen=True)
class Material:
    """A point on the grid. A device without an unloading curve gives no viscosity."""

    name: str
    modulus: float  # Pa, the linear modulus
    viscosity: float | None = None  # Pa·s, Hunt-Crossley's


@dataclass(frozen=True)
class Placement:
    """Where a sample falls among the known ones."""

    region: str  # such as "firm, lossy": its side of the known samples' middle
    nearest: list[tuple[str, float]]  # every known name and its distance as a ratio, nearest first

    @property
    def is_like_nearest(self) -> bool:
        """Whether the nearest known sample is near enough to stand for this one."""
        return self.nearest[0][1] <= _FAR


def dividers(known: Sequence[Material]) -> tuple[float, float | None]:
    """Return the modulus and the viscosity at which the grid's regions meet."""
    viscosities = [each.viscosity for each in known if each.viscosity and each.viscosity > 0]
    return _middle([each.modulus for each in known]), _middle(viscosities) if viscosities else None


def place(sample: Material, known: Sequence[Material]) -> Placement:
    """Compare on logarithmic axes, and by modulus alone unless every sample has a viscosity."""
    both = all(each.viscosity and each.viscosity > 0 for each in (sample, *known))
    axes = [(each.modulus, each.viscosity if both else 1) for each in (sample, *known)]
    points = np.log(np.array(axes))
    distances = np.exp(np.linalg.norm(points[1:] - points[0], axis=1))
    modulus, viscosity = dividers(known)
    region = "firm" if sample.modulus > modulus else "soft"
    if viscosity and sample.viscosity is not None:
        region += ", lossy" if sample.viscosity > viscosity else ", springy"
    return Placement(region, [(known[i].name, float(distances[i])) for i in distances.argsort()])


def _middle(values: Sequence[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))
