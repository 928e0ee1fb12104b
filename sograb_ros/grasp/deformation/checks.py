"""Reasons to doubt a deformation map."""

from collections.abc import Iterator

import numpy as np

from sograb_ros.grasp.deformation.map import Deformation
from sograb_ros.grasp.register.noise import Smoothed

NOISY = "the scans' noise hides the deformation"
_TWISTED = np.radians(15)  # mean turn of the surface; a ring pinched by a fifth turns less
_FOREIGN = 0.025  # of AFTER; a finger is more, and the ragged rim of a deep dent is less
_VANISHED = 0.1  # of BEFORE; the fingers hide less of what a squeeze has moved
_RESHAPED = 0.04  # mean gap over the size: a third of a solid's width, squeezed evenly
_TOO_NOISY = 0.015  # of that size; to average such noise also rounds off walls and edges
_WHOLE = 0.8  # coverage, which shows that the surface has survived it
_NOISE_SHARE = 0.4  # of the mean; noise adds in squares, so this much adds a tenth
_NOISE_FLOOR = 5e-5  # m; a floor this low is below any deformation that is worth reporting


def shape_warnings(found: Deformation, mean: float, largest: float) -> Iterator[str]:
    """Say if the scans differ as no grasp makes them. `mean` and `largest` are gaps (m)."""
    if found.foreign > _FOREIGN:
        yield (
            f"{found.foreign:.0%} of AFTER is no part of BEFORE: are fingers of the object's own "
            "colour in the scan, or are these different objects?"
        )
    elif found.vanished > _VANISHED:
        yield f"{found.vanished:.0%} of BEFORE is gone from AFTER: are these different objects?"
    grown = abs(np.nanmean(found.signed))
    if (mean if found.turn > _TWISTED else grown) > _RESHAPED * found.size:
        yield (
            f"doubtful alignment: the surfaces stay {mean / found.size:.0%} of the object's size "
            "apart, which is a very large squeeze, a wrong pose or a different object"
        )
    elif largest > found.size / 2:
        gap = 1000 * largest
        yield f"doubtful alignment: a gap of {gap:.0f} mm is more than the object's radius"


def noise_warnings(found: Deformation, old: Smoothed, new: Smoothed, mean: float) -> Iterator[str]:
    """Say if noise is a large part of the `mean` gap, or has broken up the surface."""
    noise, floor = max(old.noise, new.noise), np.hypot(old.left, new.left)
    broken = noise > _TOO_NOISY * found.size and found.coverage < _WHOLE
    if broken or floor > max(_NOISE_SHARE * mean, _NOISE_FLOOR):
        yield (
            f"{NOISY}, at {1000 * noise:.2f} mm; move the cameras closer, or average several frames"
        )
