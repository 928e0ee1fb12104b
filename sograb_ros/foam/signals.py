"""Noise, spikes, smoothing and even weights of one sampled signal."""

from itertools import accumulate

import numpy as np
from scipy.ndimage import median_filter
from scipy.signal import savgol_filter

from sograb_ros.geometry import Array

_SPIKE_WINDOW = 7  # samples, so spikes up to three wide go
_SPIKE_STEPS = 4  # usual steps; at a sharp peak the running median falls short by three
_SPIKE_SIGMAS = 5  # normal noise passes this once in two million samples
_LEAST_SPIKE = 0.01  # of the signal's range; a smaller one changes no figure
_REPEATS = 0.05  # the share of repeated readings from which a signal counts as quantised
_ORDER = 3  # a cubic follows a foam's S-shaped curve
_MAX_WINDOW = 201  # samples; keeps smoothing linear in the length of a stroke
_BINS = 400  # across a stroke; the samples in one are averaged


def resolution(values: Array) -> float:
    """Return the step of a quantised signal, or 0 if its readings seldom repeat."""
    levels = np.unique(values)
    active = np.abs(values[1:] - values[0]) > np.ptp(values) / 4
    if not active.any() or np.mean(np.diff(values)[active] == 0) < _REPEATS:
        return 0.0
    return float(np.median(np.diff(levels)))


def scatter(values: Array) -> float:
    """Return the standard deviation of the white noise on a smooth signal."""
    if len(values) < 3:
        return 0.0
    # A second difference has six times the variance; 90 % of a normal lies within 1.645.
    return float(np.quantile(np.abs(np.diff(values, 2)), 0.9) / (1.645 * np.sqrt(6)))


def noise_level(values: Array) -> float:
    """Return the noise of a signal, which is at least that of its rounding."""
    return max(scatter(values), resolution(values) / np.sqrt(12))


def remove_spikes(values: Array) -> tuple[Array, int]:
    """Replace outliers with the running median, and count them. Steps and peaks stay."""
    median = median_filter(values, _SPIKE_WINDOW, mode="mirror")
    # The usual step is that of the steeper side: after a quick ramp, the force relaxes quickly.
    steps, half = np.abs(np.diff(values, prepend=values[1])), _SPIKE_WINDOW // 2
    sides = (median_filter(steps, _SPIKE_WINDOW, mode="mirror", origin=o) for o in (-half, half))
    step = np.maximum(*sides)
    noise = noise_level(median) + scatter(values)
    allowed = _SPIKE_STEPS * step + _SPIKE_SIGMAS * noise + _LEAST_SPIKE * np.ptp(median)
    spikes = np.abs(values - median) > allowed
    return np.where(spikes, median, values), int(spikes.sum())


def follow(values: Array, play: float, start: float) -> Array:
    """Return the places of a follower with so much `play`, which smaller swings cannot move."""
    half = play / 2
    places = accumulate(
        values.tolist(), lambda at, x: min(max(at, x - half), x + half), initial=start
    )
    return np.fromiter(places, float)[1:]


def smooth(values: Array, share: float, derivative: int = 0) -> Array:
    """Apply a cubic Savitzky-Golay filter over `share` of each row of five or more samples."""
    window = min(max(int(share * values.shape[-1]) | 1, 5), _MAX_WINDOW, (values.shape[-1] - 1) | 1)
    return np.asarray(savgol_filter(values, window, _ORDER, deriv=derivative))


def even_weights(depth: Array, ends: tuple[float, float] | None = None) -> Array:
    """Return the length of the stroke that each sample stands for, scaled to a mean of 1.

    A sum with these weights is an integral over depth, so it does not depend on how the stroke was
    sampled. The outermost samples reach to `ends`.
    """
    if np.ptp(depth) == 0:
        return np.ones_like(depth)
    low, high = ends or (depth.min(), depth.max())
    bins, counts = _bins(depth)
    centres = np.bincount(bins, depth) / counts
    widths = np.diff([low, *(centres[1:] + centres[:-1]) / 2, high])
    weights = (widths / counts)[bins]
    return np.asarray(weights / weights.mean())


def even_curve(depth: Array, force: Array) -> tuple[Array, Array]:
    """Return evenly spaced depths across a stroke, and the force at each."""
    bins, counts = _bins(depth)
    centres, means = (np.bincount(bins, values) / counts for values in (depth, force))
    grid = np.linspace(centres[0], centres[-1], _BINS)
    return grid, np.interp(grid, centres, means)


def _bins(depth: Array) -> tuple[Array, Array]:
    """Return each sample's place among the bins that are not empty, and their counts."""
    places = np.rint((depth - depth.min()) / (np.ptp(depth) or 1) * (_BINS - 1))
    _, bins, counts = np.unique(places, return_inverse=True, return_counts=True)
    return bins, counts
