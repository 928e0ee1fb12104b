"""Find where the force of one loading starts to rise, and the toe that follows."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from sograb_ros.foam.cycles import MIN_POINTS
from sograb_ros.foam.regression import fit_shape
from sograb_ros.foam.signals import even_curve, even_weights
from sograb_ros.geometry import Array

_EXPONENTS = np.array([0.05, 0.3, 0.5, 0.7, *np.arange(0.8, 2.05, 0.1), 2.2, 2.4, 2.7, 3.0])
_CLEAR_SIGMAS, _CLEAR_SHARE = 30, 0.05  # of noise and range; drift and settling give less
_ALLOWED_MISFIT = 7  # variances above the best fit's; chi-squared at 99 %
_TOE_GAIN = 20  # likewise at 99.999 %, since a false toe would move every strain
_MAX_POINTS = 200  # more are averaged in blocks, which bounds the time
_TOE_WINDOWS = (0.4, 0.2, 0.1)  # of strain; the shorter are for a foam, which soon buckles
_LEAST_TOE = 0.01  # of the height, which is seldom known better
_CUBIC_ERROR = 5e-4  # of the force's range, by which a cubic misses a real material


class Onset(NamedTuple):
    """Where the force starts to rise, in metres of travel."""

    travel: float
    earliest: float  # the range that the noise allows
    latest: float


def loaded_force(force: Array, noise: float) -> float:
    """Return a rise (N) that is surely a sample's, yet small enough to be a power law."""
    return max(_CLEAR_SIGMAS * noise, _CLEAR_SHARE * float(np.ptp(force)))


def find_onset(travel: Array, force: Array, noise: float) -> Onset:
    """Fit `base + scale * max(travel - onset, 0) ** n` to the start of a loading.

    A threshold alone would be late by the depth that it takes a foam to rise out of the noise.
    """
    exponents, latest = _EXPONENTS, np.inf
    sparse, dense = np.quantile(even_weights(travel), [0.9, 0.1])
    if 0 < len(loaded := travel[force > force[0] + loaded_force(force, 0)]) < MIN_POINTS:
        exponents, latest = np.ones(1), loaded[0]  # so few samples show no shape
    elif sparse > 4 * dense:  # the dense part would rule the fit
        travel, force = even_curve(travel, force)
    level = median_filter(force, 5, mode="nearest") - np.median(force[: max(3, len(force) // 50)])
    end = np.flatnonzero(level <= loaded_force(level, noise)).max(initial=MIN_POINTS) + MIN_POINTS
    # Keep as much of the approach as there is of the rise, however long the approach was.
    flat = np.flatnonzero(level[:end] <= 0.1 * level[:end].max()).max(initial=0)
    rows = slice(max(0, end - 6 * (end - flat) - 20), end)
    x, y, variance = _averaged(travel[rows], force[rows], noise)
    origin, span = x.min(), np.ptp(x)
    if span == 0 or np.ptp(y) == 0 or len(x) < 3:
        return Onset(travel[0], travel[0], travel[0])

    x = (x - origin) / span
    onsets = np.linspace(0, np.clip((latest - origin) / span, 0.01, 0.98), 60)
    shapes = np.maximum(x - onsets[:, None], 0) ** exponents[:, None, None]
    shapes -= shapes.mean(axis=2, keepdims=True)
    errors = y @ y - (shapes @ y) ** 2 / (shapes**2).sum(axis=2)
    row, column = np.unravel_index(errors.argmin(), errors.shape)
    misfit, (best, _), _ = fit_shape(
        lambda p: np.column_stack([np.ones_like(x), np.maximum(x - p[0], 0) ** p[1]]),
        (y, np.ones_like(y)),
        np.array([[onsets[column] or 1e-3, exponents[row]]]),
        ((0, exponents[0]), (onsets[-1], exponents[-1])),
    )
    variance = max(misfit / max(len(x) - 4, 1), variance)
    allowed = [best, *onsets[errors.min(axis=0) <= misfit + _ALLOWED_MISFIT * variance]]
    return Onset(*(float(origin + span * each) for each in (best, min(allowed), max(allowed))))


def toe_strain(strain: Array, force: Array, noise: float) -> tuple[float, float]:
    """Return the strain at which a toe begins, and half of its length. With none, both are 0.

    A face that is tilted or rough comes into contact bit by bit, so the slope grows evenly and then
    stops growing. That counts if it fits clearly better than a material that stiffens by itself,
    and either to within the noise or ten times as well.
    """
    for rows in (np.abs(strain) < window for window in _TOE_WINDOWS):
        is_filled = np.count_nonzero(strain[rows] > 0) > 3 * MIN_POINTS
        if is_filled and (toe := _toe(*_averaged(strain[rows], force[rows], noise))):
            return toe
    return 0.0, 0.0


def _toe(x: Array, y: Array, variance: float) -> tuple[float, float] | None:
    """Answer likewise for one window, or with None if neither kind of start fits it."""

    def smooth(p: Array) -> Array:
        return np.maximum(x - p[0], 0)[:, None] ** [p[1], 2, 3, 0]

    def toed(p: Array) -> Array:
        """Return the terms of a cubic, each averaged over onsets from p₀ − p₁ to p₀ + p₁."""
        early, late = (np.maximum(x - p[0] + side * p[1], 0)[:, None] for side in (1, -1))
        return np.column_stack([early ** [2, 3, 4] - late ** [2, 3, 4], np.ones_like(x)])

    top, data = x.max(), (y, even_weights(x) / (variance + (_CUBIC_ERROR * np.ptp(y)) ** 2 + 1e-30))
    plain = fit_shape(smooth, data, [(0.0, 1.0), (0.0, 1.5)], ((-top, 0.3), (top / 2, 4))).misfit
    if plain < variance * data[1].sum() + _TOE_GAIN:
        return 0.0, 0.0
    starts = product(top * np.array([0.02, 0.1, 0.2, 0.3]), repeat=2)
    misfit, (middle, half), sizes = fit_shape(toed, data, starts, ((-top, 1e-4), (top, top)))
    fits = misfit < min(max(2 * len(x), plain / 10), plain - _TOE_GAIN) and sizes[0] > 0
    # The window must show all of it, and a good part of the curve beyond.
    is_seen = x.min() - _LEAST_TOE < middle - half and 0 < middle < 0.6 * top - half
    return (float(middle - half), float(half)) if fits and is_seen and half > _LEAST_TOE else None


def _averaged(x: Array, y: Array, noise: float) -> tuple[Array, Array, float]:
    """Return the means of blocks of samples, with y about its own mean, and y's variance."""
    block = -(-len(x) // _MAX_POINTS)
    x, y = np.array([x, y])[:, len(x) % block :].reshape(2, -1, block).mean(axis=2)
    return x, y - y.mean(), noise**2 / block
