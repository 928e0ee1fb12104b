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
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.signals import noise_level, remove_spikes
from sograb_ros.geometry import Array

_COARSE = 20  # samples in a stroke; with fewer, the curve's own bends would pass for noise
_STILL = 1e-3  # of the height; jaws that move less have not moved
_JUMP, _IDLE = 0.25, 0.05  # of the position's range in one row; of the force's range
_BULGE_SIGMAS = 30  # of the noise; a drifting sensor wanders by less
_DROP_SIGMAS = 8  # of the noise, by which the force falls at a fracture, at least
_LEAST_PEAK = 0.05  # of the log's range of force; a smaller bump is the surface settling
_SLOWING = 0.8  # of a ramp's mean speed; below it, a viscous force falls by itself
_TURN = 0.1  # of a ramp, at its end, in which machines slow down


def prepare(log: Log, specimen: Specimen, settings: FitSettings, warnings: list[Caveat]) -> Curve:
    """Clean `log`, settle its signs and find the contact. Doubts are added to `warnings`."""
    position, force, time = _usable_rows(log, warnings)
    spikes = 0
    # In a coarse log, the peak of each cycle would pass for a spike.
    is_coarse = _COARSE * np.median(np.abs(np.diff(position))) > np.ptp(position)
    if settings.remove_spikes and not log.stepped and not is_coarse:
        (position, jumps), (force, peaks) = remove_spikes(position), remove_spikes(force)
        if (spikes := jumps + peaks) > 0.02 * len(force):
            warnings.append(FoamWarning.MANY_SPIKES(count=spikes, total=len(force)))
    if not log.is_gap:
        kept = _after_zeroing(position, force)
        position, force, time = position[kept], force[kept], None if time is None else time[kept]
    if np.ptp(position) < min(_STILL, settings.min_strain) * specimen.height:
        raise InputError(
            f"the jaws move only {np.ptp(position) * 1e3:.3g} mm; "
            "check the position's column and unit"
        )
    noise = 0.0 if log.stepped else noise_level(force)
    direction, sign = _signs(position, force, noise)
    if log.is_gap and direction > 0:
        raise InputError("the force grows as the gap widens: a tension test, not a squeeze")
    travel, force = direction * position, sign * force
    dwells = [] if log.stepped else find_dwells(travel, time)
    curve = Curve(specimen, travel, force, time, noise, dwells, direction, spikes)
    curve = replace(curve, noise=min(noise, _coarse_noise(curve, settings.min_cycle)))
    end = _rows_until_fracture(curve, settings) if settings.fracture_drop < 1 else None
    if end:
        time, dwells = None if time is None else time[:end], [d for d in dwells if d[1] < end]
        curve = replace(curve, depth=travel[:end], force=force[:end], time=time, dwells=dwells)
    contact = find_contact(curve, log, settings, warnings)
    _check_strain(float(travel.max() - contact.travel) / specimen.height, settings.min_strain)
    depth, force = curve.depth - contact.travel, curve.force - contact.tare
    return replace(curve, depth=depth, force=force, contact=contact, broke=bool(end))


def _usable_rows(log: Log, warnings: list[Caveat]) -> tuple[Array, Array, Array | None]:
    columns = [log.position, log.force] + ([] if log.time is None else [log.time])
    usable = (np.abs(columns) < OVERFLOW).all(axis=0)  # false for NaN too
    if usable.sum() < MIN_POINTS + 2:
        hint = "; the first force step may already reach the strain limit" * log.stepped
        raise InputError(f"only {usable.sum()} usable samples, too few for a curve{hint}")
    if not usable.all():
        warnings.append(FoamWarning.ROWS_MISSING(count=(~usable).sum()))
    time = None if log.time is None else log.time[usable]
    if time is not None and (steps := np.diff(time)).min() < 0:
        # Some machines restart the clock with each step of their programme.
        warnings.append(FoamWarning.TIME_BACKWARDS())
        time = np.cumsum([0, *np.where(steps < 0, max(np.median(steps), 0), steps)])
    return log.position[usable], log.force[usable], time


def _after_zeroing(position: Array, force: Array) -> slice:
    """Leave out idle rows at either end that a jump parts from the test, as when it is zeroed."""
    jumps = 1 + np.flatnonzero(np.abs(np.diff(position)) > _JUMP * np.ptp(position))
    if len(jumps) > 2:  # a coarse log, in which every step is long
        return slice(None)
    idle = _IDLE * np.ptp(force)
    first = max((row for row in jumps if np.ptp(force[: row + 1]) < idle), default=0)
    end = min((row for row in jumps if np.ptp(force[row - 1 :]) < idle), default=len(force))
    return slice(first, end) if end - first >= MIN_POINTS + 2 else slice(None)


def _signs(position: Array, force: Array, noise: float) -> tuple[int, int]:
    """Return the signs that make travel and force grow into the sample."""
    edge = np.ptp(position) / 20
    low = np.median(force[position <= position.min() + edge])
    high = np.median(force[position >= position.max() - edge])
    # A test starts at its unloaded end. One that starts halfway has only zero to go by.
    start = (position[0] - position.min()) / np.ptp(position)
    direction = 1 if (start < 0.5 if abs(start - 0.5) > 0.25 else abs(high) > abs(low)) else -1
    # A sample that broke, or relaxed fully, ends with as little force as it began.
    change = median_filter(force, 5, mode="nearest") - (low if direction > 0 else high)
    if abs(bulge := change[np.abs(change).argmax()]) > max(_BULGE_SIGMAS * noise, 1e-6):
        return direction, 1 if bulge > 0 else -1
    if abs(high - low) <= max(3 * noise, 1e-6):
        raise InputError(
            f"no contact: the force changes by {abs(high - low):.2g} N over the whole travel, "
            f"and its noise is {noise:.2g} N"
        )
    return direction, 1 if direction * (high - low) > 0 else -1


def _coarse_noise(curve: Curve, min_cycle: float) -> float:
    """Return the noise of a coarse log from the shallow half of its strokes, which is straight."""
    strokes, travel = find_strokes(curve, min_cycle), curve.depth
    shallow = curve.force[travel < travel.min() + np.ptp(travel) / 2]
    is_coarse = len(curve.motion.rows) < 2 * _COARSE * len(strokes) and len(shallow) > MIN_POINTS
    return noise_level(shallow) if is_coarse else np.inf


def _rows_until_fracture(curve: Curve, settings: FitSettings) -> int | None:
    """Count the rows up to the peak before the first fall by `fracture_drop` within one ramp."""
    travel, force, motion, noise = curve.depth, curve.force, curve.motion, curve.noise
    least = max(_BULGE_SIGMAS * noise, _LEAST_PEAK * np.ptp(force))
    clock = np.arange(len(motion.rows), dtype=float) if motion.time is None else motion.time
    for inwards, _ in find_strokes(curve, settings.min_cycle):
        places = np.arange(len(motion.rows))[inwards]
        # A force that relaxes during a dwell is no fracture, so each ramp stands alone.
        for ramp in np.split(places, np.flatnonzero(motion.resumes[inwards])):
            if len(ramp) < MIN_POINTS:
                continue
            rows = motion.rows[ramp][: _at_speed(travel[motion.rows[ramp]], clock[ramp])]
            level = median_filter(force[rows], 5, mode="nearest")
            highest = np.maximum.accumulate(level)
            rise = highest - min(force[motion.rows[places[0]]], level[0])
            drop = np.maximum(settings.fracture_drop * rise, _DROP_SIGMAS * noise)
            if (broken := (rise > least) & (highest - level > drop)).any():
                return int(rows[force[rows[: broken.argmax()]].argmax()]) + 1
    return None


def _at_speed(travel: Array, clock: Array) -> int:
    """Return how many of a ramp's rows come before it slows for its turn."""
    left, time_left = travel[-1] - travel, clock[-1] - clock
    turning = left <= _TURN * left[0]
    is_slowing = left[turning][0] * time_left[0] < _SLOWING * left[0] * time_left[turning][0]
    return max(int(turning.argmax()), 1) if is_slowing else len(travel)


def _check_strain(strain: float, least: float) -> None:
    if strain >= 1:
        raise InputError(
            f"the jaws travel {strain:.3g} times the sample's height into it: "
            "a tension test, or a wrong height or unit"
        )
    if strain < least:
        raise InputError(
            f"the squeeze reaches only {strain:.2%} strain: "
            "a rigid object, a log cut short, or a wrong height or unit"
            + f" (if so little was meant, --set min_strain={strain / 2:.1g})"
            * (strain > 0)
        )
