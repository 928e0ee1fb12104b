"""Compare a sample with known ones: on the grid of modulus and viscosity, and by its error."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from sograb_ros.foam import columns
from sograb_ros.geometry import Array
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.tables import name_key, read_table

_NAME = ("sample", "name", "foam", "object")
_MODULUS = ("linear_modulus_kpa", "modulus_kpa", "linear modulus", "modulus", "E", "E_kPa", "E_Pa")
_SUMMARY_ROWS = {"total", "sum", "mean", "average", "median"}
_VISCOSITY = ("viscosity_kpa_s", "viscosity")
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


@dataclass(frozen=True)
class ReferenceErrors:
    """One device against the reference, over the samples that both measured."""

    errors: dict[str, float]  # by sample, as a share of the reference
    mean_error: float  # of the absolute errors
    rank_correlation: float | None  # Spearman's; needs three samples that differ


def errors_against(
    measured: Sequence[Material], reference: Sequence[Material], quantity: str = "modulus"
) -> ReferenceErrors | None:
    """Compare the `modulus` or the `viscosity` by sample name. None if no sample has both."""
    truths = {name_key(each.name) or each.name: getattr(each, quantity) for each in reference}
    found = {
        m.name: (getattr(m, quantity), truths.get(name_key(m.name) or m.name)) for m in measured
    }
    names = [name for name, (ours, theirs) in found.items() if ours is not None and theirs]
    if not names:
        return None
    pairs = np.array([found[name] for name in names])
    errors = pairs[:, 0] / pairs[:, 1] - 1
    ranked = len(names) > 2 and np.ptp(pairs, axis=0).all()
    return ReferenceErrors(
        dict(zip(names, errors.tolist(), strict=True)),
        float(np.abs(errors).mean()),
        float(spearmanr(pairs).statistic) if ranked else None,
    )


def read_materials(path: Path, encoding: str = "utf-8") -> list[Material]:
    """Read a sheet of samples with moduli (kPa) and viscosities (kPa·s). Repeats give medians."""
    table = read_table(path, [*_NAME, *_MODULUS, *_VISCOSITY], MAX_TRIALS, encoding)
    names, column = table.require(*_NAME).texts(), table.require(*_MODULUS)
    moduli = column.numbers(missing=True) * (columns.factor(column, columns.STRESS) or 1e3)
    if (moduli <= 0).any():
        raise column.error(int(np.argmax(moduli <= 0)), "a modulus must be above zero")
    viscosities = np.full(len(table), np.nan)
    if second := table.find(*_VISCOSITY):
        in_pascals = columns.plain_unit(second.unit).startswith("pa")
        viscosities = second.numbers(missing=True) * (1 if in_pascals else 1e3)
    rows: dict[str, list[int]] = {}
    for row in np.flatnonzero(np.isfinite(moduli)):
        if name_key(names[row]) not in _SUMMARY_ROWS:
            rows.setdefault(name_key(names[row]) or names[row], []).append(int(row))
    if not rows:
        raise column.error(0, "no sample has a modulus")
    return [_median(names[own[0]], moduli[own], viscosities[own]) for own in rows.values()]


def by_squeezer(rows: Iterable[Mapping[str, Any]]) -> dict[str, list[Material]]:
    """Return each squeezer's samples from a run's results, as medians over speeds and repeats."""
    trials: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for row in rows:
        if row["linear_modulus_kpa"]:
            figures = row["linear_modulus_kpa"] * 1e3, (row["viscosity_kpa_s"] or np.nan) * 1e3
            trials.setdefault(row["squeezer"], {}).setdefault(row["sample"], []).append(figures)
    return {
        squeezer: [_median(name, *np.transpose(figures)) for name, figures in samples.items()]
        for squeezer, samples in trials.items()
    }


def _median(name: str, moduli: Array, viscosities: Array) -> Material:
    known = viscosities[np.isfinite(viscosities)]
    return Material(name, float(np.median(moduli)), float(np.median(known)) if len(known) else None)
