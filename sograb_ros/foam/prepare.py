"""Turn a log into depth and compressive force, or refuse it if it is no squeeze."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.contact import find_contact
from sograb_ros.foam.cycles import MIN_POINTS, find_strokes
from sograb_ros.foam.dwells import find_dwells
from sograb_ros.foam.log import OVERFLOW, Curve, Log
from sograb_ros.foam.onset import loaded_force
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.signals import noise_level, remove_spikes, scatter
from sograb_ros.geometry import Array

_COARSE = 20  # samples in a stroke; with fewer, the curve's own bends would pass for noise
_JUMP = 0.25  # of the position's range, in one row
_SLOWING = 0.8  # of a ramp's mean speed; below it, a viscous force falls by itself
_TURN = 0.1  # of a ramp, at its end, in which machines slow down


def prepare(log: Log, specimen: Specimen, settings: FitSettings, warnings: list[Caveat]) -> Curve:
    """Clean `log`, settle its signs and find the contact. Doubts are added to `warnings`."""
    log, spikes = _usable_rows(log, warnings), 0
    # In a coarse log, the peak of each cycle would pass for a spike.
    is_coarse = _COARSE * np.median(np.abs(np.diff(log.position))) > np.ptp(log.position)
    if settings.remove_spikes and not log.stepped and not is_coarse:
        (position, jumps), (force, peaks) = remove_spikes(log.position), remove_spikes(log.force)
        log, spikes = replace(log, position=position, force=force), jumps + peaks
        if spikes > 0.02 * len(force):
            warnings.append(FoamWarning.MANY_SPIKES(count=spikes, total=len(force)))
    log = log if log.is_gap else log[_after_zeroing(log.position, log.force)]
    if np.ptp(log.position) < settings.min_strain * specimen.height / _COARSE:
        raise InputError(
            f"the jaws move only {np.ptp(log.position) * 1e3:.3g} mm; check the position's column "
            "and unit, or if this is a hold, list the log of its ramp just before it"
        )
    noise = 0.0 if log.stepped else noise_level(log.force)
    (direction, sign), load = _signs(log.position, log.force), np.ptp(log.force)
    is_opening = log.is_gap and direction > 0
    if load <= loaded_force(log.force, noise) * is_opening:
        raise InputError(
            f"no contact: the force changes by {load:.2g} N over the whole travel, "
            f"and its noise is {noise:.2g} N"
        )
    if is_opening:
        raise InputError(
            "the force grows as the gap widens: a tension test, not a squeeze (if the column is "
            "the jaws' travel, name it with --displacement)"
        )
    travel, force, time = direction * log.position, sign * log.force, log.time
    if is_coarse and len(shallow := force[travel < np.median(travel)]) > MIN_POINTS:
        noise = min(noise, noise_level(shallow))  # that half of each stroke is straighter
    dwells = [] if log.stepped else find_dwells(travel, time)
    curve = Curve(specimen, travel, force, time, noise, dwells, direction, spikes)
    if end := _rows_until_fracture(curve, settings) if settings.fracture_drop < 1 else None:
        time, dwells = log[:end].time, [dwell for dwell in dwells if dwell[1] < end]
        curve = replace(curve, depth=travel[:end], force=force[:end], time=time, dwells=dwells)
    contact = find_contact(curve, log, settings, warnings)
    depth, force = curve.depth - contact.travel, curve.force - contact.tare
    return replace(curve, depth=depth, force=force, contact=contact, broke=bool(end))


def _usable_rows(log: Log, warnings: list[Caveat]) -> Log:
    columns = [log.position, log.force] + ([] if log.time is None else [log.time])
    usable = (np.abs(columns) < OVERFLOW).all(axis=0)  # false for NaN too
    if usable.sum() < MIN_POINTS + 2:
        hint = "; the first force step may already reach the strain limit" * log.stepped
        raise InputError(f"only {usable.sum()} usable samples, too few for a curve{hint}")
    if not usable.all():
        warnings.append(FoamWarning.ROWS_MISSING(count=(~usable).sum()))
    log = log[np.asarray(usable)]
    if log.time is None or (steps := np.diff(log.time)).min() >= 0:
        return log
    warnings.append(FoamWarning.TIME_BACKWARDS())  # some machines restart it with each step
    return replace(log, time=np.cumsum([0, *np.where(steps < 0, max(np.median(steps), 0), steps)]))


def _after_zeroing(position: Array, force: Array) -> slice:
    """Leave out idle rows at either end that a jump parts from the test, as when it is zeroed."""
    jumps = 1 + np.flatnonzero(np.abs(np.diff(position)) > _JUMP * np.ptp(position))
    if len(jumps) > 2:  # a coarse log, in which every step is long
        return slice(None)
    idle = loaded_force(force, 0)
    first = max((row for row in jumps if np.ptp(force[: row + 1]) < idle), default=0)
    end = min((row for row in jumps if np.ptp(force[row - 1 :]) < idle), default=len(force))
    return slice(first, end) if end - first >= MIN_POINTS + 2 else slice(None)


def _signs(position: Array, force: Array) -> tuple[int, int]:
    """Return the signs that make travel and force grow into the sample.

    A test starts unloaded, so the load is the force farthest from the first. One that starts
    halfway has only zero to go by.
    """
    level = median_filter(force, 3, mode="nearest")
    is_halfway = abs(level[0] - (level.max() + level.min()) / 2) < np.ptp(level) / 4
    loaded = np.abs(level - (0 if is_halfway else level[0])).argmax()
    sign = 1 if level[loaded] == level.max() else -1
    free = np.argmin(sign * level) if is_halfway else 0
    return 1 if position[loaded] > position[free] else -1, sign


def _rows_until_fracture(curve: Curve, settings: FitSettings) -> int | None:
    """Count the rows up to the peak before the first fall by `fracture_drop` within one ramp.

    A force that rose over less than `min_strain` was a jolt, and no sample's.
    """
    travel, force, motion = curve.depth, curve.force, curve.motion
    least = loaded_force(force, min(scatter(force), curve.noise))
    for inwards, _ in find_strokes(curve, settings.min_cycle):
        places = np.arange(len(motion.rows))[inwards]
        # A force that relaxes during a dwell is no fracture, so each ramp stands alone.
        for ramp in np.split(places, np.flatnonzero(motion.resumes[inwards])):
            if len(ramp) < MIN_POINTS:
                continue
            rows = motion.rows[ramp][: _at_speed(travel[motion.rows[ramp]], motion.clock[ramp])]
            level = median_filter(force[rows], 5, mode="nearest")
            level -= min(force[motion.rows[places[0]]], level[0])
            highest = np.maximum.accumulate(level)
            free = np.maximum.accumulate(np.where(level < highest / 10, travel[rows], -np.inf))
            spans = np.where(level == highest, travel[rows] - free.clip(travel[rows[0]]), 0)
            is_borne = np.maximum.accumulate(spans) > settings.min_strain * curve.specimen.height
            drop = np.maximum(settings.fracture_drop * highest, 2 * curve.error)
            if (broken := is_borne & (highest > least) & (highest - level > drop)).any():
                borne = rows[: broken.argmax()][::-1]  # a coarse cell repeats its peak reading
                return int(borne[force[borne].argmax()]) + 1
    return None


def _at_speed(travel: Array, clock: Array) -> int:
    """Return how many of a ramp's rows come before it slows for its turn."""
    left, time_left = travel[-1] - travel, clock[-1] - clock
    turning = left <= _TURN * left[0]
    is_slowing = left[turning][0] * time_left[0] < _SLOWING * left[0] * time_left[turning][0]
    return max(int(turning.argmax()), 1) if is_slowing else len(travel)
