"""Split a curve into cycles, and each cycle into ramps, holds and an unloading."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sograb_ros.foam.log import UNKNOWN, Curve, Dwell, Indices
from sograb_ros.foam.settings import FitSettings
from sograb_ros.foam.signals import even_curve, even_weights, follow, scatter, smooth
from sograb_ros.geometry import Array

MIN_POINTS = 6  # in contact, to show a curve's shape
_MIN_LINE = 3  # in contact, for a slope with an error
_TURN = 0.025  # of a stroke; some machines pause this far short of the turn
_OVERSHOOT = 0.05  # of a stroke, by which a servo may pass the depth that it then holds
_HOLD_TIME = 0.9  # s; a shorter dwell is a jerk in the motion
_HOLD_POINTS = 12  # fewer cannot show a relaxation
_HOLD_SHARE = 1 / 3  # of its ramp's time; a shorter dwell is a machine's pause at a turn
_HOLD_STRAIN = 0.02  # of the cycle's depth; a ramp that adds less only resumes the last hold
_RELAXED = 4  # times the sensor's error; a force that changes by less is steady
_SMOOTH_ENOUGH = 2e-4  # of the peak force; to average the noise further would only bend the curve


class Stroke(NamedTuple):
    """The samples of one motion in or out, while in contact and not at rest."""

    depth: Array  # m, smoothed
    force: Array  # N; not smoothed, since fits need independent errors
    smooth_force: Array  # N
    velocity: Array  # m/s, positive inwards; zero if the log has no time
    speed: float  # m/s, the mean; likewise
    weights: Array  # even in depth
    rows: Indices  # in the curve


class Step(NamedTuple):
    """A ramp into the sample and the hold after it, as rows of the curve."""

    ramp: Indices
    hold: Dwell


class Cycle(NamedTuple):
    """One squeeze, and its release if that was recorded."""

    curve: Curve
    loading: Stroke
    unloading: Stroke | None
    depth: Array  # m, the loading's as logged
    from_air: bool  # the loading began before the contact
    steps: list[Step]
    window: tuple[float, float]  # the strains between which lines and models are fitted
    steady_strain: float  # past this the sample had relaxed, so the window ends there at the latest

    @property
    def peak_strain(self) -> float:
        """The strain at the deepest point."""
        return float(self.depth.max()) / self.curve.specimen.height

    def in_window(self, depth: Array) -> NDArray[np.bool_]:
        """Return which depths lie in the window."""
        strain = depth / self.curve.specimen.height
        return (strain >= (self.window[0] or -np.inf)) & (strain <= self.window[1])

    def phases(self) -> Iterator[tuple[str, int, int]]:
        """Yield each ramp, hold and unloading in order, with its first and last rows."""
        start, end = self.loading.rows[[0, -1]]
        for step in self.steps:
            yield "ramp", start, step.hold[0]
            yield "hold", *step.hold
            start = step.hold[1]
        if start < end:
            yield "ramp", start, end
        if self.unloading:
            yield "unloading", self.unloading.rows[0], self.unloading.rows[-1]


def find_strokes(curve: Curve, min_cycle: float) -> list[tuple[slice, slice]]:
    """Return where in the motion each squeeze of `min_cycle` of the deepest goes in and out."""
    motion, resumes = curve.motion, curve.motion.resumes
    # Until the contact is known, the whole travel counts.
    depth = curve.depth[motion.rows] - (curve.depth.min() if curve.contact is UNKNOWN else 0)
    inside = np.maximum(depth, 0)
    noisy = min(8 * scatter(depth), np.ptp(inside) / 2)
    peaks = _peaks(inside, max(min_cycle * np.ptp(inside), noisy, 1e-9))
    valleys = [a + int(depth[a : b + 1].argmin()) for a, b in pairwise([0, *peaks, len(depth) - 1])]

    def between(start: int, end: int, leeway: float) -> slice:
        """Begin after any dwell at the first turn, and end before the longest at the second."""
        dwells = start + 1 + np.flatnonzero(resumes[start + 1 : end + 1])
        along = (depth[dwells] - depth[start]) / (depth[end] - depth[start] or 1)
        last = dwells[along >= 1 - _TURN]
        lengths = motion.rows[last] - motion.rows[last - 1]
        stop = last[lengths.argmax()] if len(last) else end + 1
        return slice(dwells[along <= leeway].max(initial=start), stop)

    return [
        (between(before, peak, _TURN), between(peak, after, _OVERSHOOT))
        for before, peak, after in zip(valleys, peaks, valleys[1:], strict=False)
    ]


def split_cycles(curve: Curve, settings: FitSettings) -> list[Cycle]:
    """Return the cycles in order. A squeeze with too few samples in contact is left out."""
    motion, cycles = curve.motion, []
    for inwards, outwards in find_strokes(curve, settings.min_cycle):
        rows = motion.rows[inwards]
        steps = _steps(curve, rows) if len(rows) else []
        # A step can be quicker than the log, and its hold is still worth having.
        is_timed = curve.time is not None and any(
            np.ptp(curve.depth[slice(*step.hold)]) < _TURN * np.ptp(curve.depth[step.ramp])
            for step in steps
        )
        if loading := _stroke(curve, inwards, settings, 2 if is_timed else _MIN_LINE):
            back = curve.depth[motion.rows[outwards]]
            unloading = None
            if len(back) and np.ptp(back) > _OVERSHOOT * np.ptp(loading.depth):
                unloading = _stroke(curve, outwards, settings, _MIN_LINE)
            logged, from_air = curve.depth[loading.rows], len(loading.rows) < len(rows)
            steady = _steady_depth(curve, loading, steps) / curve.specimen.height
            whole = curve.contact.toe / curve.specimen.height  # the strain at which a toe ends
            window = max(settings.strain_window[0], whole), min(settings.strain_window[1], steady)
            cycles.append(Cycle(curve, loading, unloading, logged, from_air, steps, window, steady))
    return cycles


def _steady_depth(curve: Curve, loading: Stroke, steps: list[Step]) -> float:
    """Return the depth past which a loading is no longer one curve, since the sample relaxed.

    That is at a hold part-way, or where the jaws creep on at one force for half of the time.
    """
    depth, force, clock = loading.depth, loading.smooth_force, curve.clock[loading.rows]
    for arrives, leaves in (step.hold for step in steps if step.hold[1] < loading.rows[-1]):
        if curve.force[arrives] - curve.force[leaves + 1] > _RELAXED * curve.error:
            return float(curve.depth[arrives])
    late = clock >= (clock[0] + clock[-1]) / 2
    is_slow = late.sum() > MIN_POINTS and np.ptp(depth[late]) < 2 * _OVERSHOOT * np.ptp(depth)
    if is_slow and np.ptp(force[late]) < _RELAXED * curve.error:
        return float(depth[np.argmax(force >= force[late].min() - curve.error)])
    return np.inf


def _peaks(depth: Array, swing: float) -> list[int]:
    """Return the first deepest row of each rise by `swing`. The last need not fall."""
    moves = np.diff(follow(depth, swing, depth[0] + swing / 2), prepend=depth[0] + swing / 2)
    rows = np.flatnonzero(moves)
    return list(rows[(moves[rows] > 0) & np.append(moves[rows[1:]] < 0, True)[: len(rows)]])


def _steps(curve: Curve, loading: Indices) -> list[Step]:
    """Return the dwells under load that are long enough to be holds, each with its ramp."""
    depth, steps, start = curve.depth, [], loading[0]
    deepest = depth[loading].max()
    for arrives, leaves in curve.dwells:
        if leaves - arrives < _HOLD_POINTS or arrives <= start:
            continue
        if depth[loading[-1] : arrives].min(initial=np.inf) < (1 - _OVERSHOOT) * deepest:
            break
        ramp = np.append(loading[(loading >= start) & (loading < arrives)], arrives)
        ramp = ramp[depth[ramp] >= 0]
        if len(ramp) < 2 or depth[arrives] - max(depth[start], 0) < _HOLD_STRAIN * deepest:
            continue
        ramping, holding = np.diff(curve.clock[[ramp[0], arrives, leaves]])
        if holding > max(_HOLD_SHARE * ramping, _HOLD_TIME):
            steps.append(Step(ramp, (arrives, leaves)))
            start = leaves
    return steps


def _stroke(curve: Curve, part: slice, settings: FitSettings, least: int) -> Stroke | None:
    motion = curve.motion
    touching = curve.depth[motion.rows[part]] >= 0
    rows = motion.rows[part][touching]
    logged, force = curve.depth[rows], curve.force[rows]
    if len(rows) < least or logged[0] == logged[-1]:
        return None
    time = None if curve.time is None else motion.clock[part][touching]
    if time is None and settings.speed:
        time = np.maximum.accumulate(np.abs(logged - logged[0])) / settings.speed
    depth, velocity, speed = _kinematics(logged, time, settings.smoothing)
    averaged = (curve.noise / (_SMOOTH_ENOUGH * (np.ptp(force) or 1))) ** 2  # samples
    grid, level = even_curve(depth, force)
    level = smooth(level, min(settings.smoothing, averaged / len(rows)))
    smooth_force = np.interp(depth, grid, level)
    return Stroke(depth, force, smooth_force, velocity, speed, even_weights(depth), rows)


def _kinematics(depth: Array, time: Array | None, share: float) -> tuple[Array, Array, float]:
    """Return the smoothed depth, the velocity and the mean speed."""
    if time is None or np.ptp(time) == 0:
        return depth, np.zeros_like(depth), 0.0
    time = time - time[0]
    mean_velocity = float((depth[-1] - depth[0]) / time[-1])
    if len(depth) < MIN_POINTS:
        return depth, np.full_like(depth, mean_velocity), abs(mean_velocity)
    # Smooth only what a steady speed leaves over, so that uneven sampling does not blur depth.
    rest = depth - mean_velocity * time
    change, interval = smooth(np.array([rest, time]), share, derivative=1)
    velocity = mean_velocity + change / np.maximum(interval, time[-1] / len(time) / 10)
    return smooth(rest, share) + mean_velocity * time, velocity, abs(mean_velocity)
