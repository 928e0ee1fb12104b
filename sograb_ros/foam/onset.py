"""Find where the force of one loading starts to rise, and the toe that follows."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import exprel

from sograb_ros.foam.cycles import MIN_POINTS
from sograb_ros.foam.regression import fit_shape
from sograb_ros.foam.signals import even_curve, even_weights
from sograb_ros.geometry import Array

Law = Callable[[Array, Array], Array]  # from depths and one constant, to forces

_EXPONENTS = np.array([0.05, 0.3, 0.5, 0.7, *np.arange(0.8, 2.05, 0.1), 2.2, 2.4, 2.7, 3.0])
_RATES = np.linspace(0, 6, 25)  # of an exponential rise, over the part that is fitted
_CLEAR_SIGMAS, _CLEAR_SHARE = 30, 0.05  # of noise and range; drift and settling give less
_ALLOWED_MISFIT = 7  # variances above the best fit's; chi-squared at 99 %
_TOE_GAIN = 20  # likewise at 99.999 %, since a false toe would move every strain
_NOISE_ALONE = 2  # variances for each sample; a larger misfit is the law's own
_FAR_WORSE = 10  # times the best misfit, which then rules another law out
_MAX_POINTS = 200  # more are averaged in blocks, which bounds the time
_TOE_WINDOWS = (0.4, 0.2, 0.1)  # of strain; the shorter are for a foam, which soon buckles
_LEAST_TOE = 0.01  # of the height, which is seldom known better
_CUBIC_ERROR = 5e-4  # of the force's range, by which a cubic misses a real material


class Toe(NamedTuple):
    """The travel (m) over which the faces come into contact.

    One with a middle and no length is a toe that the log can neither show nor rule out.
    """

    middle: float = 0.0
    half: float = 0.0  # of its length


def loaded_force(force: Array, noise: float) -> float:
    """Return a rise (N) that is surely a sample's, yet small enough to be a power law."""
    return max(_CLEAR_SIGMAS * noise, _CLEAR_SHARE * float(np.ptp(force)))


def find_onset(travel: Array, force: Array, noise: float) -> tuple[float, ...]:
    """Return where the force starts to rise, and the earliest and latest that the noise allows.

    A baseline, and then a power law or an exponential, is fitted to the start of a loading.
    A threshold alone would be late by the depth that it takes a foam to rise out of the noise.
    """
    laws: dict[Law, Array] = {np.power: _EXPONENTS, _exponential: _RATES}
    latest = np.inf
    sparse, dense = np.quantile(even_weights(travel), [0.9, 0.1])
    if 0 < len(loaded := travel[force > force[0] + loaded_force(force, 0)]) < MIN_POINTS:
        laws, latest = {np.power: np.ones(1)}, loaded[0]  # so few samples show no shape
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
        return (travel[0],) * 3

    x = (x - origin) / span
    onsets = np.linspace(0, np.clip((latest - origin) / span, 0.01, 0.98), 60)
    fits = [_fit_rise(x, y, onsets, *law) for law in laws.items()]
    misfit, best, _ = min(fits, key=lambda fit: fit[0])
    limit = misfit + _ALLOWED_MISFIT * max(misfit / max(len(x) - 4, 1), variance)
    allowed = [best, *(each for *_, errors in fits for each in onsets[errors <= limit])]
    if misfit > _NOISE_ALONE * len(x) * variance:  # neither law is true, so the other stays open
        allowed += [onset for other, onset, _ in fits if other < _FAR_WORSE * misfit]
    return tuple(float(origin + span * each) for each in (best, min(allowed), max(allowed)))


def _exponential(depth: Array, rate: Array) -> Array:
    """Return Fung's law of gels and tissues, which is a straight line at a rate of 0."""
    return np.asarray(depth * exprel(rate * depth))


def _fit_rise(
    x: Array, y: Array, onsets: Array, law: Law, tried: Array
) -> tuple[float, float, Array]:
    """Return a law's least misfit, its onset, and the least misfit at each of `onsets`."""
    shapes = law(np.maximum(x - onsets[:, None], 0), tried[:, None, None])
    shapes -= shapes.mean(axis=2, keepdims=True)
    errors = y @ y - (shapes @ y) ** 2 / (shapes**2).sum(axis=2)
    row, column = np.unravel_index(errors.argmin(), errors.shape)
    misfit, (best, _), _ = fit_shape(
        lambda p: np.column_stack([np.ones_like(x), law(np.maximum(x - p[0], 0), p[1])]),
        (y, np.ones_like(y)),
        np.array([[onsets[column] or 1e-3, tried[row]]]),
        ((0, tried[0]), (onsets[-1], tried[-1])),
    )
    return misfit, best, errors.min(axis=0)


def find_toe(depth: Array, force: Array, noise: float, height: float) -> Toe:
    """Tell a toe from a material that stiffens by itself. Depth counts from the presumed contact.

    A face that is tilted or rough comes into contact bit by bit, so the slope grows evenly and then
    stops growing. That counts if it fits clearly better, and either to within the noise or ten
    times as well. A later contact that only a power law does as well as is a rival.
    """
    found = Toe()
    for rows in (np.abs(depth) < window * height for window in _TOE_WINDOWS):
        if np.count_nonzero(depth[rows] > 0) <= 3 * MIN_POINTS:
            break
        middle, half, is_sharp = _toe(*_averaged(depth[rows] / height, force[rows], noise))
        if half or found == Toe():  # a cubic is truer over a shorter window
            found = Toe(middle * height, half * height)
        if is_sharp:
            break
    return found


def _toe(x: Array, y: Array, variance: float) -> tuple[float, float, bool]:
    """Answer likewise in strains for one window, and say whether the start is sharp."""

    def power(p: Array) -> Array:
        return np.maximum(x - p[0], 0)[:, None] ** [p[1], 2, 3, 0]

    def solid(p: Array) -> Array:
        """A gel at the rate p₀, from p₁ or else from the presumed contact."""
        depth = np.maximum(x - p[1:].sum(), 0)
        return np.array([depth, _exponential(depth, p[0]), np.ones_like(x)]).T

    def toed(p: Array) -> Array:
        """Average a cubic, or `solid` at the rate p₂, over onsets from p₀ − p₁ to p₀ + p₁."""
        ends = np.maximum(x - p[0] + [[p[1]], [-p[1]]], 0)
        square = ends * ends
        rest = [_exponential(ends, p[2]) - ends] if len(p) > 2 else [square * ends, square * square]
        return np.array([*(early - late for early, late in [square, *rest]), np.ones_like(x)]).T

    top, weights = x.max(), even_weights(x) / (variance + (_CUBIC_ERROR * np.ptp(y)) ** 2 + 1e-30)
    data = y + 2 * np.ptp(y), weights  # so that the baseline is positive, as a solid's terms are
    rates, spans = _RATES[[4, 12, -1]] / top, top * np.array([0.02, 0.1, 0.2, 0.3])
    pinned = fit_shape(solid, data, rates, (0, rates[-1]), positive=True)
    sharp = fit_shape(solid, data, product(rates, [0]), ((0, -top), (rates[-1], top)), True)
    soft = fit_shape(power, data, [(0.0, 1.0), (0.0, 1.5)], ((-top, 0.3), (top / 2, 4))).misfit
    lows, highs = (-top, 1e-4, 0.01), (top, top, rates[-1])
    misfit, (middle, half, *_), sizes = min(
        fit_shape(toed, data, product(spans, spans), (lows[:2], highs[:2])),
        fit_shape(toed, data, product(spans, spans, rates[:2]), (lows, highs), positive=True),
        key=lambda fit: fit.misfit,
    )
    # The window must show its middle, and a good part of the curve beyond.
    is_seen = x.min() < middle < 0.6 * top - half and half > _LEAST_TOE and sizes[0] >= 0
    plain, noisy = min(sharp.misfit, soft), _NOISE_ALONE * len(x)
    if is_seen and misfit < min(max(noisy, plain / _FAR_WORSE), plain - _TOE_GAIN):
        return float(middle), float(half), False
    if min(sharp.misfit, misfit) > min(soft + _ALLOWED_MISFIT, noisy):  # a shorter window may tell
        return 0, 0, False
    if is_seen and misfit < sharp.misfit - _ALLOWED_MISFIT:
        return float(middle), 0, False
    is_later = sharp.misfit < min(pinned.misfit - _TOE_GAIN, max(soft + _ALLOWED_MISFIT, noisy))
    return float(sharp.shape[1]) * is_later, 0, True


def _averaged(x: Array, y: Array, noise: float) -> tuple[Array, Array, float]:
    """Return the means of blocks of samples, with y about its own mean, and y's variance."""
    block = -(-len(x) // _MAX_POINTS)
    x, y = np.array([x, y])[:, len(x) % block :].reshape(2, -1, block).mean(axis=2)
    return x, y - y.mean(), noise**2 / block
