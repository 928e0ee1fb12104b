"""The moduli and the Prony series of each hold in a cycle."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import solve_triangular, toeplitz

from sograb_ros.foam.cycles import Cycle, Step
from sograb_ros.foam.moduli import fit_line
from sograb_ros.foam.regression import MissingError, add_terms, noting, r_squared
from sograb_ros.geometry import Array

# The hold shows a term quicker than its ramp only in the ratio of their times, and putting that
# back magnifies the noise. These bound the quickest term, as shares of the ramp's time.
_QUICKEST = (1 / 30, 1 / 3)
_MAGNIFIED_NOISE = 0.01  # of the peak stress; within those bounds, this sets the quickest
SETTLED = 1 / 3  # of a hold's time; a term no slower than this has relaxed by 95 % at its end
_CREEP = 0.05  # of the ramp's depth; jaws that move more than this are holding the force
_POOR_FIT = 0.03  # of the peak stress, in root mean square beyond the noise
_AVERAGED = 0.02  # of a hold's time, at its end, for the stress there
_MAX_TERMS = 6  # one for each decade of the longest holds, and as many as FEBio takes
_POINTS = 100  # of a ramp, and of a hold, where they are even in the logarithm of time
_CLOSE_ENOUGH = 1e-3  # of the largest value; no load cell is truer than this


class Series(NamedTuple):
    """limit + Σ amplitudeᵢ · exp(-t / timeᵢ), with the quickest term first."""

    limit: float
    amplitudes: Array
    times: Array  # s

    def __call__(self, time: Array) -> Array:
        """Return the series at each time (s)."""
        return np.asarray(self.limit + np.exp(-time[:, None] / self.times) @ self.amplitudes)


class Hold(NamedTuple):
    """One ramp and hold. Each modulus is a rise in stress over the ramp's strain."""

    step: Step
    end_stress: float  # Pa
    figures: dict[str, Any]  # as the JSON has them
    stress: Series | None = None  # Pa, as fitted, from the start of the hold
    series: Series | None = None  # Pa, the relaxation modulus after an instant step
    relaxed: tuple[Array, Array] | None = None  # the ramp's strains and long-term stresses (Pa)


def fit_holds(cycle: Cycle) -> list[Hold]:
    """Return the holds in order. What is left of one hold's relaxation is taken off the next."""
    holds: list[Hold] = []
    for step in cycle.steps:
        holds.append(_fit_hold(step, holds[-1] if holds else None, cycle))
    return holds


def equilibrium_modulus_kpa(holds: list[Hold]) -> float | None:
    """Return the slope through the ends of several holds, or the limit of one hold's series."""
    if len(holds) > 1:
        strains, stresses = np.transpose([(h.figures["strain"], h.end_stress) for h in holds])
        return float(np.polyfit(strains, stresses, 1)[0] / 1e3)
    return holds[0].figures["equilibrium_modulus_kpa"] if holds else None


def _fit_hold(step: Step, last: Hold | None, cycle: Cycle) -> Hold:
    curve, (arrives, leaves) = cycle.curve, step.hold
    from_air = cycle.from_air and not last
    rows = np.arange(step.ramp[0] - from_air, leaves + 1)
    strain, stress, noise = curve.scaled(curve.depth[rows], curve.force[rows])
    ramp, hold = step.ramp - rows[0], np.arange(arrives + 1, leaves + 1) - rows[0]
    clock = curve.clock[rows] - curve.clock[arrives]
    level = float(np.median(strain[hold]))
    rise = level - max(strain[0], 0)
    is_preloaded = not from_air and curve.force[rows[0]] > curve.error
    before = last.end_stress if last else stress[0] * is_preloaded
    end = float(stress[clock >= (1 - _AVERAGED) * clock[-1]].mean())
    figures: dict[str, Any] = {
        "strain": level,
        "duration_s": None if curve.time is None else float(clock[-1]),
        "ramp_modulus_kpa": fit_line(strain[ramp], stress[ramp], noise).modulus,
        "peak_modulus_kpa": float(stress[ramp[-1]] - before) / rise / 1e3,
        "relaxed_modulus_kpa": (end - before) / rise / 1e3,
        **dict.fromkeys(["instantaneous_modulus_kpa", "equilibrium_modulus_kpa"]),
        **{"prony": None, "r_squared": None, "missing": {}},
    }
    with noting(figures["missing"], "prony"):
        if curve.time is None:
            raise MissingError("the log has no time in seconds")
        if np.ptp(np.quantile(strain[hold], [0.02, 0.98])) > _CREEP * rise:
            raise MissingError("the jaws moved during the hold, as they do in a creep test")
        earlier, added = Series(before, np.zeros(0), np.zeros(0)), stress - before
        if last and last.stress:
            since = curve.time[arrives] - curve.time[last.step.hold[0]]
            added = stress - last.stress(clock + since)
            left = last.stress.amplitudes * np.exp(-since / last.stress.times)
            earlier = last.stress._replace(amplitudes=left)
        if from_air:  # the ramp begins at the contact, between two rows
            clock[0], added[0] = np.interp(0, strain[:2], clock[:2]), 0
        decay, figures["r_squared"] = _fit_decay(clock, added, noise)
        grid = np.linspace(clock[0], 0, _POINTS + 1)
        amplitudes, elastic = _after_a_step(decay, grid, np.interp(grid, clock, added), len(ramp))
        series = Series(decay.limit / rise, amplitudes / rise, decay.times)
        terms = np.transpose([series.amplitudes / 1e3, series.times]).tolist()
        figures["prony"] = [{"modulus_kpa": each, "time_s": time} for each, time in terms]
        figures["instantaneous_modulus_kpa"] = float(series.limit + series.amplitudes.sum()) / 1e3
        figures["equilibrium_modulus_kpa"] = series.limit / 1e3
        fitted = Series(earlier.limit + decay.limit, *np.hstack([earlier[1:], decay[1:]]))
        relaxed = np.interp(grid[1:], clock, strain), decay.limit * elastic
        return Hold(step, end, figures, fitted, series, relaxed)
    return Hold(step, end, figures)


def _fit_decay(clock: Array, stress: Array, noise: float) -> tuple[Series, float]:
    time, held = clock[clock > 0], stress[clock > 0]
    share = np.clip(noise / (_MAGNIFIED_NOISE * np.abs(held).max() or 1), *_QUICKEST)
    shortest = max(time[0], -share * clock[0])
    decay = _fit_series(time, held, noise, shortest, time[-1])
    if decay.limit < decay(time[-1:])[0] / 2:  # so low a limit is a guess
        decay = _fit_series(time, held, noise, shortest, SETTLED * time[-1])
    residuals = held - decay(time)
    if not len(decay.times):
        raise MissingError("the force does not fall by more than its noise")
    if np.mean(residuals**2) > (2 * noise) ** 2 + (_POOR_FIT * held.max()) ** 2:
        raise MissingError("the force does not fall steadily; the sensor may drift")
    if decay.limit <= 0:
        raise MissingError("the force heads below its value before the ramp; check for drift")
    return decay, r_squared(held, residuals)


def _fit_series(time: Array, values: Array, noise: float, quick: float, slow: float) -> Series:
    """Add positive terms, with times from `quick` to `slow` (s), while the BIC falls."""
    places = np.rint(_POINTS * np.log(time / time[0]) / (np.log(time[-1] / time[0]) or 1))
    _, bins, counts = np.unique(places, return_inverse=True, return_counts=True)
    t, y = (np.bincount(bins, each) / counts for each in (time, values))
    weights = 1 / (noise**2 / counts + (_CLOSE_ENOUGH * np.abs(y).max()) ** 2 + 1e-30)

    def design(log_times: Array) -> Array:
        return np.column_stack([np.ones_like(t), np.exp(-t[:, None] / np.exp(log_times))])

    best = Series(float(np.average(y, weights=weights)), np.zeros(0), np.zeros(0))
    misfit = float(weights @ (y - best.limit) ** 2)
    tried = np.log(np.geomspace(min(quick, slow / 2), slow, 14))
    for fit in add_terms(design, (y, weights), tried, min(_MAX_TERMS, len(t) // 4)):
        # A misfit under half of the variance would come of fitting the noise.
        if max(fit.misfit, len(t) / 2) * len(t) ** (2 / len(t)) >= misfit:
            break
        kept = [term for term in fit.shape.argsort() if fit.sizes[1 + term] > 0]
        best = Series(float(fit.sizes[0]), fit.sizes[1:][kept], np.exp(fit.shape[kept]))
        misfit = fit.misfit
    return best


def _after_a_step(decay: Series, clock: Array, stress: Array, samples: int) -> tuple[Array, Array]:
    """Return the amplitudes with what relaxed in the ramp put back, and the elastic stress's shape.

    The sample is taken as quasi-linear: its stress is the history of an elastic stress, of any
    shape in strain, convolved with one relaxation curve. Each is found from the other in turn.
    """
    ticks = max(clock[1] - clock[0], 1e-9 * decay.times[0]) / decay.times
    fading = np.exp(-np.outer(np.arange(_POINTS), ticks)) * -np.expm1(-ticks) / ticks
    rises = np.ones(_POINTS)
    for _ in range(8 if samples >= 5 else 1):  # fewer samples show no shape
        if rises.sum() <= 0 or ((left := rises[::-1] @ fading / rises.sum()) <= 0).any():
            raise MissingError("the force does not rise steadily during the ramp")
        memory = toeplitz(decay.limit + fading @ (decay.amplitudes / left))
        rises = solve_triangular(memory, stress[1:] - stress[0], lower=True)
    return decay.amplitudes / left, np.cumsum(rises) / rises.sum()
