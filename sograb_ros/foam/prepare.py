"""Turn a log into depth and compressive force, or refuse it if it is no squeeze."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.contact import find_contact
from sograb_ros.foam.cycles import MIN_POINTS, find_strokes
from sograb_ros.foam.log import OVERFLOW, Curve, Dwell, Indices, Log
from sograb_ros.foam.onset import loaded_force
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.signals import follow, noise_level, remove_spikes, resolution, scatter
from sograb_ros.geometry import Array

_COARSE = 20  # samples in a stroke; with fewer, the curve's own bends would pass for noise
_JUMP = 0.25  # of the position's range, in one row
_SLOWING = 0.8  # of a ramp's mean speed; below it, a viscous force falls by itself
_TURN = 0.1  # of a ramp, at its end, in which machines slow down
_BAND = (0.002, 0.05)  # of the travel: the narrowest that matters, and the widest that is of use
_BAND_SIGMAS = 9  # of the position's noise, which then stays inside one band
_MAX_BANDS = 1_000_000  # bounds the time on a log of endless cycles
_NEIGHBOURS = 31  # bands whose median is the usual pace, so a change of speed is no dwell
_SLOWER = 3.5  # times the usual pace; a sharp turn costs two bands, and uneven stamps one more
_ARRIVED = 5e-4  # of the travel; a servo settles within this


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
            f"no contact: the force changes by {load:.2g} N, with {noise:.2g} N of noise"
        )
    if is_opening:
        raise InputError(
            "the force grows as the gap widens: a tension test, not a squeeze (if the column is "
            "the jaws' travel, name it with --displacement)"
        )
    travel, force, time = direction * log.position, sign * log.force, log.time
    if is_coarse and len(shallow := force[travel < np.median(travel)]) > MIN_POINTS:
        noise = min(noise, noise_level(shallow))  # that half of each stroke is straighter
    dwells = [] if log.stepped else _find_dwells(travel, time)
    in_steps = settings.in_steps or log.stepped
    curve = Curve(specimen, travel, force, time, noise, dwells, direction, spikes, in_steps)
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


def _find_dwells(travel: Array, time: Array | None) -> list[Dwell]:
    """Cut the path into equal bands, and find those that took far longer than their neighbours.

    The path, not the rows, sets the scale, so the rate of sampling makes no difference.
    """
    span = float(np.ptp(travel))
    clock = np.arange(len(travel), dtype=float) if time is None or not np.ptp(time) else time
    noisy = max(_BAND_SIGMAS * scatter(travel), 1.01 * resolution(travel))
    band = np.clip(noisy, *np.multiply(_BAND, span))
    path = np.cumsum(np.abs(np.diff(follow(travel, band, travel[0]), prepend=travel[0])))
    count = int(min(path[-1] / band, _MAX_BANDS)) + 1
    marks = np.linspace(0, path[-1], count + 1)[1:-1]
    edges = np.array([0, *np.interp(marks, path, np.arange(len(path))), len(path) - 1])
    pace = np.diff(np.interp(edges, np.arange(len(path)), clock))
    is_slow = pace > _SLOWER * median_filter(pace, _NEIGHBOURS, mode="mirror")

    def at_rest(band_number: int) -> Indices:
        rows = np.arange(int(edges[band_number]), int(np.ceil(edges[band_number + 1])) + 1)
        level = np.quantile(travel[rows], 0.5, method="nearest")
        away = np.abs(travel[rows] - level)
        return rows[away <= min(6 * np.median(away) + _ARRIVED * span, band)]

    dwells: list[Dwell] = []
    for first, after in np.flatnonzero(np.diff(is_slow, prepend=0, append=0)).reshape(-1, 2):
        arrives, leaves = int(at_rest(first)[0]), int(at_rest(after - 1)[-1])
        if dwells and arrives <= dwells[-1][1]:
            arrives = dwells.pop()[0]
        if leaves - arrives > 1:
            dwells.append((arrives, leaves))
    return dwells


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
