"""The moduli and the Prony series of each hold in a cycle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import least_squares, nnls

from sograb_ros.foam.cycles import Cycle, Step
from sograb_ros.foam.log import Curve
from sograb_ros.foam.moduli import fit_line
from sograb_ros.foam.regression import MissingError, r_squared
from sograb_ros.geometry import Array

# The hold shows a term quicker than its ramp only in the ratio of their times, and putting that
# back magnifies the noise. These bound the quickest term, as shares of the ramp's time.
_QUICKEST = (1 / 30, 1 / 3)
_MAGNIFIED_NOISE = 0.01  # of the peak stress; within those bounds, this sets the quickest
SETTLED = 1 / 3  # of a hold's time; a term no slower than this has relaxed by 95 % at its end
_FAR_BELOW = 0.5  # of the last stress; a lower limit is a guess, so only settled terms are fitted
_CREEP = 0.05  # of the ramp's depth; jaws that move more than this are holding the force
_POOR_FIT = 0.03  # of the peak stress, in root mean square beyond the noise
_RAMP_POINTS = 100
_SHAPED = 5  # samples, for a ramp to show its shape
_PASSES = 8  # of finding the elastic stress and the series from each other
_AVERAGED = 0.02  # of a hold's time, at its end, for the stress there
_MAX_TERMS = 6  # one for each decade of the longest holds
_BINS = 100  # even in the logarithm of time, so that the quick terms count as the slow ones do
_CLOSE_ENOUGH = 1e-3  # of the largest value; no load cell is truer than this
_NEW_TIMES = 12  # tried for each new term, before all are refined together


@dataclass(frozen=True)
class Series:
    """limit + Σ amplitudeᵢ · exp(-t / timeᵢ), with the quickest term first."""

    limit: float
    amplitudes: Array
    times: Array  # s

    def __call__(self, time: Array) -> Array:
        """Return the series at each time (s)."""
        return np.asarray(self.limit + np.exp(-time[:, None] / self.times) @ self.amplitudes)


@dataclass(frozen=True)
class Hold:
    """One ramp and hold. Each modulus is a rise in stress over the ramp's strain."""

    step: Step
    end_stress: float  # Pa
    figures: dict[str, Any]  # as the JSON has them
    series: Series | None  # Pa, the relaxation modulus after an instant step
    stress: Series | None  # Pa, as fitted, from the start of the hold


def fit_holds(cycle: Cycle) -> list[Hold]:
    """Return the holds in order. What is left of one hold's relaxation is taken off the next."""
    holds: list[Hold] = []
    for step in cycle.steps:
        holds.append(_fit_hold(step, holds[-1] if holds else None, cycle))
    return holds


def equilibrium_modulus(holds: list[Hold]) -> float | None:
    """Return the slope through the ends of several holds, or the limit of one hold's series."""
    if len(holds) > 1:
        strains, stresses = np.transpose([(h.figures["strain"], h.end_stress) for h in holds])
        return float(np.polyfit(strains, stresses, 1)[0])
    return holds[0].series.limit if holds and holds[0].series else None


def _fit_hold(step: Step, last: Hold | None, cycle: Cycle) -> Hold:
    curve, (arrives, leaves) = cycle.curve, step.hold
    from_air = cycle.from_air and not last
    rows = np.arange(step.ramp[0] - from_air, leaves + 1)
    strain, stress, noise = curve.scaled(curve.depth[rows], curve.force[rows])
    ramp, hold = step.ramp - rows[0], np.arange(arrives + 1, leaves + 1) - rows[0]
    clock = (rows if curve.time is None else curve.time[rows]).astype(float)
    clock -= clock[ramp[-1]]

    level = float(np.median(strain[hold]))
    rise = level - max(strain[0], 0)
    before = last.end_stress if last else _start_force(curve, rows[0]) / curve.specimen.area
    end = float(stress[clock >= (1 - _AVERAGED) * clock[-1]].mean())
    series, fitted, goodness, missing = None, None, None, {}
    try:
        if curve.time is None:
            raise MissingError("the log has no time in seconds")
        if np.ptp(np.quantile(strain[hold], [0.02, 0.98])) > _CREEP * rise:
            raise MissingError("the jaws moved during the hold, as they do in a creep test")
        earlier, added = Series(before, np.zeros(0), np.zeros(0)), stress - before
        if last and last.stress:
            since = curve.time[arrives] - curve.time[last.step.hold[0]]
            added = stress - last.stress(clock + since)
            left = last.stress.amplitudes * np.exp(-since / last.stress.times)
            earlier = Series(last.stress.limit, left, last.stress.times)
        if from_air:  # the ramp begins at the contact, between two rows
            clock[0], added[0] = np.interp(0, strain[:2], clock[:2]), 0
        decay, share = _fit_decay(clock, added, noise)
        series, goodness = _after_a_step(decay, clock[: hold[0]], added[: hold[0]], rise), share
        both = np.hstack([(s.amplitudes, s.times) for s in (earlier, decay)])
        fitted = Series(earlier.limit + decay.limit, *both)
    except MissingError as reason:
        missing["prony"] = str(reason)
    terms = np.transpose([series.amplitudes / 1e3, series.times]).tolist() if series else ()
    figures = {
        "strain": level,
        "duration_s": None if curve.time is None else float(clock[-1]),
        "ramp_modulus_kpa": fit_line(strain[ramp], stress[ramp], noise).modulus.value / 1e3,
        "peak_modulus_kpa": float(stress[ramp[-1]] - before) / rise / 1e3,
        "relaxed_modulus_kpa": (end - before) / rise / 1e3,
        "instantaneous_modulus_kpa": series and float(series.limit + series.amplitudes.sum()) / 1e3,
        "equilibrium_modulus_kpa": series and series.limit / 1e3,
        "prony": series and [{"modulus_kpa": each, "time_s": time} for each, time in terms],
        "r_squared": goodness,
        "missing": missing,
    }
    return Hold(step, end, figures, series, fitted)


def _start_force(curve: Curve, row: int) -> float:
    """Return the force before a ramp, averaged over rows that are in the air or at rest."""
    rows = np.arange(max(row - 20, 0), row + 1)
    depth = np.maximum(curve.depth[rows], 0)
    return float(curve.force[rows[np.abs(depth - depth[-1]) <= 1e-3 * curve.depth.max()]].mean())


def _fit_decay(clock: Array, stress: Array, noise: float) -> tuple[Series, float]:
    time, held = clock[clock > 0], stress[clock > 0]
    share = np.clip(noise / (_MAGNIFIED_NOISE * np.abs(held).max() or 1), *_QUICKEST)
    shortest = max(time[0], -share * clock[0])
    decay = _fit_series(time, held, noise, (shortest, time[-1]))
    if decay.limit < _FAR_BELOW * decay(time[-1:])[0]:
        decay = _fit_series(time, held, noise, (shortest, SETTLED * time[-1]))
    residuals = held - decay(time)
    if not len(decay.times):
        raise MissingError("the force does not fall by more than its noise")
    if np.mean(residuals**2) > (2 * noise) ** 2 + (_POOR_FIT * held.max()) ** 2:
        raise MissingError("the force does not fall steadily; the sensor may drift")
    if decay.limit <= 0:
        raise MissingError("the force heads below its value before the ramp; check for drift")
    return decay, r_squared(held, residuals)


def _fit_series(time: Array, values: Array, noise: float, bounds: tuple[float, float]) -> Series:
    """Fit `values` at times above zero, with time constants within `bounds` (s).

    No amplitude is negative. Terms are added while the Bayesian information criterion falls.
    """
    places = np.rint(_BINS * np.log(time / time[0]) / (np.log(time[-1] / time[0]) or 1))
    _, bins, counts = np.unique(places, return_inverse=True, return_counts=True)
    t, y = (np.bincount(bins, each) / counts for each in (time, values))
    weights = 1 / np.hypot(noise / np.sqrt(counts), _CLOSE_ENOUGH * np.abs(y).max() + 1e-300)
    low, high = np.log([min(bounds[0], bounds[1] / 2), bounds[1]])

    def solve(log_times: Array) -> tuple[Array, Array]:
        """Return the amplitudes and the residuals. Taking out the means leaves the limit free."""
        columns = np.column_stack([np.exp(-t[:, None] / np.exp(log_times)), y])
        columns = (columns - np.average(columns, 0, weights**2)) * weights[:, None]
        centred, target = columns[:, :-1], columns[:, -1]
        amplitudes = nnls(centred, target, maxiter=1000)[0] if len(log_times) else np.zeros(0)
        return amplitudes, centred @ amplitudes - target

    def criterion(log_times: Array) -> float:
        misfit = max(np.mean(solve(log_times)[1] ** 2), 0.5)  # below this it would fit the noise
        return float(len(t) * np.log(misfit) + 2 * len(log_times) * np.log(len(t)))

    best = np.zeros(0)
    while len(best) < min(_MAX_TERMS, len(t) // 4):
        starts = (np.append(best, new) for new in np.linspace(low, high, _NEW_TIMES + 2)[1:-1])
        start = min(starts, key=lambda each: float(np.sum(solve(each)[1] ** 2)))
        more = least_squares(lambda p: solve(p)[1], start, bounds=(low, high), max_nfev=40).x
        if criterion(more) >= criterion(best):
            break
        best = np.sort(more)
    amplitudes = solve(best)[0]
    decay = Series(0.0, amplitudes[amplitudes > 0], np.exp(best[amplitudes > 0]))
    limit = float(np.average(y - decay(t), weights=weights**2))
    return Series(limit, decay.amplitudes, decay.times)


def _after_a_step(decay: Series, clock: Array, stress: Array, rise: float) -> Series:
    """Put back what relaxed during the ramp, which ends at time 0, and divide by its strain.

    The sample is taken as quasi-linear: its stress is the history of an elastic stress, of any
    shape in strain, convolved with one relaxation curve. The ramp shows that elastic stress.
    """
    grid = np.linspace(clock[0], 0, _RAMP_POINTS + 1)
    rises = np.diff(np.interp(grid, clock, stress))
    ticks = max(grid[1] - grid[0], 1e-9 * decay.times[0]) / decay.times
    fading, kept = np.exp(-ticks), -np.expm1(-ticks) / ticks  # over one interval of the grid
    elastic, amplitudes = np.ones(_RAMP_POINTS), decay.amplitudes
    for _ in range(_PASSES if len(clock) >= _SHAPED else 1):
        left = kept * (elastic @ fading ** np.arange(_RAMP_POINTS)[::-1, None]) / elastic.sum()
        if elastic.sum() <= 0 or (left <= 0).any():
            raise MissingError("the force does not rise steadily during the ramp")
        amplitudes = decay.amplitudes / left
        memory = np.zeros_like(amplitudes)
        for index, change in enumerate(rises):
            relaxed = amplitudes @ (memory * (1 - fading))
            elastic[index] = (change + relaxed) / (decay.limit + amplitudes @ kept)
            memory = memory * fading + elastic[index] * kept
    return Series(decay.limit / rise, amplitudes / rise, decay.times)
