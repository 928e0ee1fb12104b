"""Turn a log into depth and compressive force, or refuse it if it is no squeeze."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.contact import find_contact
from sograb_ros.foam.cycles import MIN_POINTS, find_strokes
from sograb_ros.foam.dwells import Motion, find_dwells, without_dwells
from sograb_ros.foam.fracture import find_fracture
from sograb_ros.foam.log import OVERFLOW, Curve, Log
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.signals import noise_level, remove_spikes
from sograb_ros.geometry import Array

_COARSE = 20  # samples in a stroke; with fewer, the curve's own bends would pass for noise
_STILL = 1e-3  # of the height; jaws that move less have not moved
_JUMP, _IDLE = 0.25, 0.05  # of the position's range in one row; of the force's range
_BULGE_SIGMAS = 30  # of the noise; a drifting sensor wanders by less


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
    motion = without_dwells(len(travel), dwells, time)
    noise = min(noise, _coarse_noise(travel, force, motion, settings.min_cycle))

    fracture = None
    if settings.fracture_drop < 1:
        fracture = find_fracture(travel, force, motion, noise, settings)
    if fracture is not None:
        whole = slice(fracture + 1)
        position, force, time = position[whole], force[whole], None if time is None else time[whole]
        dwells = [dwell for dwell in dwells if dwell[1] <= fracture]
        motion = without_dwells(len(force), dwells, time)
    cleaned = replace(log, position=position, force=force, time=time)
    contact = find_contact(cleaned, direction, motion, noise, specimen, settings, warnings)
    _check_strain(float(travel.max() - contact.travel) / specimen.height, settings.min_strain)
    depth = direction * position - contact.travel
    broke = fracture is not None
    return Curve(depth, force - contact.tare, time, noise, contact, spikes, dwells, broke)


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


def _coarse_noise(travel: Array, force: Array, motion: Motion, min_cycle: float) -> float:
    """Return the noise of a coarse log from the shallow half of its strokes, which is straight."""
    strokes = find_strokes(travel - travel.min(), motion, min_cycle)
    shallow = force[travel < travel.min() + np.ptp(travel) / 2]
    is_coarse = len(motion.rows) < 2 * _COARSE * len(strokes) and len(shallow) > MIN_POINTS
    return noise_level(shallow) if is_coarse else np.inf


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
