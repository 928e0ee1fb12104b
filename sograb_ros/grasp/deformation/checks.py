"""Reasons to doubt a deformation map."""

from collections.abc import Iterator

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.grasp.deformation.map import Deformation
from sograb_ros.grasp.register.noise import Smoothed
from sograb_ros.grasp.settings import DeformationSettings

_TWISTED = np.radians(15)  # mean turn of the surface; a ring pinched by a fifth turns less
_FOREIGN = 0.025  # of AFTER; a finger is more, and the ragged rim of a deep dent is less
_VANISHED = 0.1  # of BEFORE; the fingers hide less of what a squeeze has moved
_RESHAPED = 0.04  # mean gap over the size: a third of a solid's width, squeezed evenly
_TOO_NOISY = 0.015  # of that size; to average such noise also rounds off walls and edges
_WHOLE = 0.8  # coverage, which shows that the surface has survived it
_NOISE_SHARE = 0.4  # of the mean; noise adds in squares, so this much adds a tenth
_NOISE_FLOOR = 5e-5  # m; a floor this low is below any deformation that is worth reporting


def map_warnings(
    found: Deformation, old: Smoothed, new: Smoothed, settings: DeformationSettings
) -> Iterator[Caveat]:
    """Say if the scans share little, differ as no grasp makes them, or are mostly noise."""
    if found.coverage < settings.min_coverage:
        yield GraspWarning.LOW_COVERAGE(coverage=found.coverage)
    if not len(gaps := found.signed[np.isfinite(found.signed)].astype(float)):
        return
    mean, largest = np.abs(gaps).mean(), np.abs(gaps).max()
    if found.foreign > _FOREIGN:
        yield GraspWarning.FOREIGN_SURFACE(share=found.foreign)
    elif found.vanished > _VANISHED:
        yield GraspWarning.VANISHED_SURFACE(share=found.vanished)
    if (mean if found.turn > _TWISTED else abs(gaps.mean())) > _RESHAPED * found.size:
        yield GraspWarning.SURFACES_APART(share=mean / found.size)
    elif largest > found.size / 2:
        yield GraspWarning.LARGE_GAP(mm=1000 * largest)
    noise, floor = max(old.noise, new.noise), np.hypot(old.left, new.left)
    broken = noise > _TOO_NOISY * found.size and found.coverage < _WHOLE
    if broken or floor > max(_NOISE_SHARE * mean, _NOISE_FLOOR):
        yield GraspWarning.NOISY(mm=1000 * noise)
