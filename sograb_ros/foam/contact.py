"""Decide where the sample begins, and what the sensor reads in the air."""

import numpy as np
from scipy.ndimage import median_filter

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.cycles import find_strokes
from sograb_ros.foam.dwells import Motion
from sograb_ros.foam.log import Contact, Log
from sograb_ros.foam.onset import Onset, find_onset, rise_level
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.geometry import Array

_MIN_AIR_SAMPLES = 8  # for a tare whose error is a third of the noise
_UNSTEADY_SIGMAS, _UNSTEADY_SHARE = 3, 0.005  # of noise and range; a force in the air varies less
_SLACK = 0.005  # of the height; contacts closer than this are the same


def find_contact(
    log: Log,
    direction: int,
    motion: Motion,
    noise: float,
    specimen: Specimen,
    settings: FitSettings,
    warnings: list[Caveat],
) -> Contact:
    """Return the contact of a log whose force, and position times `direction`, grow inwards."""
    travel, force = direction * log.position, log.force
    is_given = settings.preload or settings.contact_position is not None
    from_height = log.is_gap and settings.contact == "auto" and not is_given
    if from_height and travel.max() <= -specimen.height:
        raise InputError(
            f"no contact: the gap never closes below {-travel.max() * 1e3:.4g} mm, "
            f"and the sample is {specimen.height * 1e3:.4g} mm high; check the height, "
            "or --set contact=force"
        )
    strokes = find_strokes(travel - travel.min(), motion, settings.min_cycle)
    if not strokes or len(rows := motion.rows[strokes[0][0]]) < 2:
        raise InputError("the jaws never move into the sample")
    start = float(travel[: rows[-1] + 1].min())
    onset = Onset(start, start, start)
    if not log.stepped and not _is_preloaded(force):
        ramp = rows[: _first_ramp(force[rows], motion.resumes[strokes[0][0]], noise)]
        onset = find_onset(travel[ramp], force[ramp], noise)

    error, slack = 0.0, _SLACK * specimen.height
    if settings.contact_position is not None:
        place = _given_place(settings.contact_position, direction, travel, specimen.height)
    elif from_height:
        place = -specimen.height
        warnings += [] if log.stepped else _height_warnings(onset, start, specimen.height)
    elif settings.contact == "start" and not settings.preload:
        place = start
    else:
        place, error = _found_place(onset, start, travel[rows[0]], slack, log.is_gap)

    air = force[travel < min(place, onset.travel) - 4 * slack]
    if len(air) and air.std() > _UNSTEADY_SIGMAS * noise + _UNSTEADY_SHARE * np.ptp(force):
        air = air[:_MIN_AIR_SAMPLES]  # something already touches, so only the start is a zero
    tare, tare_error = _tare(air, force.min()) if settings.tare else (0.0, 0.0)
    if settings.preload:
        place = _preload_place(travel[rows], force[rows] - tare, settings.preload, warnings)
        return Contact(place, 0.0, tare, tare_error, direction)
    if error > 0.02 * specimen.height:
        warnings.append(FoamWarning.CONTACT_UNCERTAIN(mm=2 * error * 1e3))
    return Contact(place, error, tare, tare_error, direction)


def _first_ramp(force: Array, resumes: Array, noise: float) -> int:
    """Count the rows up to the first dwell under load, after which the force has relaxed."""
    held = resumes[1:] & (force[:-1] > rise_level(force, noise))
    return int(held.argmax()) + 1 if held.any() else len(force)


def _found_place(
    onset: Onset, start: float, sets_off: float, slack: float, is_gap: bool
) -> tuple[float, float]:
    """Return the contact that the force shows, and its standard error."""
    if onset.earliest <= sets_off + slack:
        return start, max(onset.latest - sets_off, 0) / 4
    if not is_gap and onset.earliest - slack / 5 <= 0 <= onset.latest + slack / 5:
        return 0.0, 0.0  # the machine zeroed its displacement at contact
    return onset.travel, (onset.latest - onset.earliest) / 3


def _tare(air: Array, floor: float) -> tuple[float, float]:
    """Return the force in the air, and its standard error."""
    if len(air) < _MIN_AIR_SAMPLES:
        return 0.0, 0.0
    # A current cannot read below zero, so its mean there is only its clipped noise.
    is_clipped = np.mean(air == floor) > 0.25 and air.mean() < 2 * air.std()
    return 0.0 if is_clipped else float(air.mean()), float(air.std() / np.sqrt(len(air)))


def _given_place(position: float, direction: int, travel: Array, height: float) -> float:
    """Return the travel at a logged position. Its sign may be left off where that is clear."""
    places = direction * position, -direction * position
    for before in 0, height:  # a preloaded log starts inside the sample
        for place in places:
            if travel.min() - before <= place < travel.max():
                return place
    low, high = sorted(direction * np.array([travel.min(), travel.max()]) * 1e3)
    raise InputError(
        f"a contact at {position * 1e3:g} mm is outside the log, which runs from {low:.4g} to "
        f"{high:.4g} mm"
    )


def _preload_place(travel: Array, force: Array, preload: float, warnings: list[Caveat]) -> float:
    level = np.maximum.accumulate(median_filter(force, 5, mode="nearest"))
    if level[-1] <= preload:
        raise InputError(
            f"the first squeeze reaches {level[-1]:.3g} N, less than the preload of {preload:g} N"
        )
    if (above := int(np.argmax(level > preload))) == 0:
        warnings.append(FoamWarning.ABOVE_PRELOAD(force=level[0]))
        return float(travel[0])
    return float(np.interp(preload, level[above - 1 : above + 1], travel[above - 1 : above + 1]))


def _is_preloaded(force: Array) -> bool:
    """Tell a log that starts under load from a wrong zero: its force later falls towards 0."""
    first, lowest = np.median(force[:9]), np.quantile(force, 0.02)
    return bool(first - lowest > 0.15 * (force.max() - lowest) and abs(lowest) < first / 2)


def _height_warnings(onset: Onset, start: float, height: float) -> list[Caveat]:
    margin = 0.05 * height
    if start > margin - height:
        return [FoamWarning.STARTS_INSIDE(gap=-start * 1e3, height=height * 1e3)]
    if not onset.earliest - margin <= -height <= onset.latest + margin:
        return [FoamWarning.CONTACT_OFF_HEIGHT(gap=-onset.travel * 1e3, height=height * 1e3)]
    return []
