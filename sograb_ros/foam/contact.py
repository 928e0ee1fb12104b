"""Decide where the sample begins, and what the sensor reads with no load."""

import numpy as np
from scipy.ndimage import median_filter

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.cycles import MIN_POINTS, find_strokes
from sograb_ros.foam.log import Contact, Curve, Indices, Log
from sograb_ros.foam.onset import Toe, find_onset, find_toe, loaded_force
from sograb_ros.foam.settings import FitSettings
from sograb_ros.foam.signals import even_curve, smooth
from sograb_ros.geometry import Array

_SLACK = 0.005  # of the height; contacts closer than this are the same
_DOUBT = 0.05  # of the stress; a contact that is unsure by more is warned of
_PULL_SIGMAS = 3  # a zeroed cell's first force is this far below 0 once in 700 logs
_HEIGHT_ERROR = 0.05  # of the height, twice that by which calipers may miss a soft sample's


def find_contact(curve: Curve, log: Log, settings: FitSettings, warnings: list[Caveat]) -> Contact:
    """Return the contact of a curve whose depth is still the travel of `log`."""
    travel, force, height = curve.depth, curve.force, curve.specimen.height
    strokes = find_strokes(curve, settings.min_cycle)
    if not strokes or len(rows := curve.motion.rows[strokes[0][0]]) < 2:
        raise InputError("the jaws never move into the sample")
    # The force is fitted only until it relaxes in a dwell.
    is_loaded = force[rows[:-1]] > force[rows[0]] + loaded_force(force[rows], curve.noise)
    rise = rows[: np.append(curve.motion.resumes[strokes[0][0]][1:] & is_loaded, True).argmax() + 1]
    onset = earliest = latest = start = float(travel[: rows[-1] + 1].min())
    if is_seen := not (log.stepped or _is_preloaded(force)):
        onset, earliest, latest = find_onset(travel[rise], force[rise], curve.noise)

    is_given = settings.contact_position is not None or settings.preload
    is_open, by_height = not is_given and settings.contact != "start", settings.contact == "auto"
    presumed, toe, slack = -height if log.is_gap and by_height else onset, Toe(), _SLACK * height
    if is_open and is_seen and settings.toe and _starts_at_speed(curve, rise, presumed):
        toe = find_toe(travel[rise] - presumed, force[rise], curve.noise, height)
    place, error, sets_off = onset if is_given else start, 0.0, travel[rows[0]]
    if settings.contact_position is not None:
        place = _given_place(settings.contact_position, curve.direction, travel, height)
    elif is_open and log.is_gap and by_height:
        place, margin = _height_place(travel, height), _HEIGHT_ERROR * height
        if not (log.stepped or earliest - margin <= place <= latest + margin + 2 * toe.half):
            warnings.append(FoamWarning.CONTACT_OFF_HEIGHT(gap=-onset * 1e3, height=height * 1e3))
            toe = Toe()
    elif is_open and earliest <= sets_off + slack:
        error = max(latest - sets_off, 0) / 4
    elif is_open:  # a machine may have zeroed its displacement at the contact
        is_zeroed = not log.is_gap and earliest - slack / 5 <= 0 <= latest + slack / 5
        place, error = (0.0, 0.0) if is_zeroed else (onset, (latest - earliest) / 3)
    place, error = (presumed + toe.middle, 0.0) if toe.half else (place, error)

    air = force[travel < min(place - toe.half, onset) - 4 * slack]
    tare = _tare(curve, air, rows, settings.tare == "start") if settings.tare else (0.0, 0.0)
    if settings.preload:
        place = _preload_place(travel[rows], force[rows] - tare[0], settings.preload, warnings)
    leverage, rival = _leverage(travel[rows] - place, force[rows] - tare[0]), presumed + toe.middle
    if toe.middle and (share := (rival - place) * leverage) > _DOUBT:
        warnings.append(FoamWarning.TOE_UNCERTAIN(mm=curve.direction * rival * 1e3, share=share))
    elif (share := 2 * error * leverage) > _DOUBT:
        warnings.append(FoamWarning.CONTACT_UNCERTAIN(mm=2 * error * 1e3, share=share))
    return Contact(place, error, *tare, toe.half)


def _starts_at_speed(curve: Curve, rows: Indices, contact: float) -> bool:
    """A viscous force grows with the speed, so jaws that start slowly would show a toe."""
    rows = rows[curve.depth[rows] > contact]
    if curve.time is None or len(rows) < 2:
        return True
    depth, time = curve.depth[rows] - contact, curve.time[rows]
    return bool(np.interp(depth.max() / 20, depth, time) - time[0] < np.ptp(time) / 10)


def _leverage(depth: Array, force: Array) -> float:
    """Return the share by which the stress halfway in changes for each metre of the contact.

    It is at least a straight line's, since a plateau's other figures move with the contact too.
    """
    if (half := float(depth.max()) / 2) <= 0:
        return 0.0
    grid, level = even_curve(depth, force)
    before, after = np.interp([0.75 * half, 1.25 * half], grid, smooth(level, 0.5))
    return max(2 * np.log(after / before) if after > before > 0 else 0, 1) / half


def _tare(curve: Curve, air: Array, rows: Indices, from_start: bool) -> tuple[float, float]:
    """Return the force with no load, and its standard error.

    With no reading in the air, the first is the zero if it cannot be a preload: if it pulls, or if
    a lossy loop closes on it, since a sample that has lost energy returns less than it was given.
    A slight pull may be a tacky face's, so it counts only if the force comes back to it.
    """
    if len(air) > MIN_POINTS and not from_start:
        steady = air[np.abs(air - np.median(air)) <= curve.error]
        if len(steady) < 0.9 * len(air):  # something already touches, so only the start is a zero
            steady = air[: MIN_POINTS + 2]
        # A current cannot read below zero, so its mean there is only its clipped noise.
        is_clipped = np.mean(air == curve.force.min()) > 0.25 and 0 < air.mean() < 2 * air.std()
        return 0.0 if is_clipped else float(steady.mean()), steady.std() / np.sqrt(len(steady))
    travel, force = curve.depth[rows[0] :], curve.force[rows[0] :]
    head = max(len(rows) // 50, 2)
    weights = np.linalg.pinv(np.vander(np.linspace(0, 1, head), min(head, 3)))[-1]
    first, doubt = float(weights @ force[:head]), curve.noise * float(np.linalg.norm(weights))
    error = curve.error
    back = np.append(travel[len(rows) :] <= travel[head], True).argmax() + len(rows)
    loss = np.diff(travel[:back]) @ (force[1:back] + force[: back - 1] - 2 * first) / 2
    closes = back < len(force) and abs(force[back:].min() - first) < error
    is_lossy = first > error and loss > error * np.ptp(travel[:back])
    pulls = first < -_PULL_SIGMAS * doubt and force[0] < 0
    is_zero = from_start or first < -error or (closes and (pulls or is_lossy))
    return (first, curve.noise) if is_zero else (0.0, 0.0)


def _height_place(travel: Array, height: float) -> float:
    if travel.max() <= -height:
        raise InputError(
            f"no contact: the gap never closes below {-travel.max() * 1e3:.4g} mm, and the "
            f"sample is {height * 1e3:.4g} mm high; check the height, or --set contact=force"
        )
    return -height


def _given_place(position: float, direction: int, travel: Array, height: float) -> float:
    """Return the travel at a logged position. Its sign may be left off where that is clear."""
    for before in 0, height:  # a preloaded log starts inside the sample
        for place in direction * position, -direction * position:
            if travel.min() - before <= place < travel.max():
                return place
    low, high = sorted(direction * np.array([travel.min(), travel.max()]) * 1e3)
    raise InputError(
        f"a contact at {position * 1e3:g} mm is outside the log's {low:.4g} to {high:.4g} mm"
    )


def _preload_place(travel: Array, force: Array, preload: float, warnings: list[Caveat]) -> float:
    level = np.maximum.accumulate(median_filter(force, 5, mode="nearest"))
    if level[-1] <= preload:
        raise InputError(f"the first squeeze reaches {level[-1]:.3g} N, less than the preload")
    if level[0] > preload:
        warnings.append(FoamWarning.ABOVE_PRELOAD(force=level[0]))
    return float(np.interp(preload, level, travel))


def _is_preloaded(force: Array) -> bool:
    """Tell a log that starts under load from a wrong zero: its force later falls towards 0."""
    first, lowest = np.median(force[:9]), np.quantile(force, 0.02)
    return bool(first - lowest > 0.15 * (force.max() - lowest) and abs(lowest) < first / 2)
