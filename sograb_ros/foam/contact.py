"""Decide where the sample begins, and what the sensor reads in the air."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter
from scipy.optimize import least_squares

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.cycles import MIN_POINTS, find_strokes
from sograb_ros.foam.log import Contact, Curve, Log
from sograb_ros.foam.settings import FitSettings
from sograb_ros.foam.signals import even_curve, even_weights
from sograb_ros.geometry import Array

_MIN_AIR_SAMPLES = 8  # for a tare whose error is a third of the noise
_UNSTEADY_SIGMAS, _UNSTEADY_SHARE = 3, 0.005  # of noise and range; a force in the air varies less
_SLACK = 0.005  # of the height; contacts closer than this are the same
_EXPONENTS = (0.05, 0.3, 0.5, 0.7, *np.arange(0.8, 2.05, 0.1), 2.2, 2.4, 2.7, 3.0)
_BOUNDS = ([0, 0.04], [0.99, 3.5])  # the onset as a share of the window, and the exponent
_CANDIDATES = 60  # onsets tried, close enough for the refinement to start in the right valley
_MAX_POINTS = 200  # more are averaged in blocks, which bounds the time
_RISE_SIGMAS, _RISE_SHARE = 25, 0.05  # of noise and peak: clear of noise, yet still a power law
_BEYOND = 4  # samples fitted past that rise, to fix its shape; twice as many in a noisy log
_UNEVEN = 4  # a ratio of spacings beyond which the dense part of a stroke would rule the fit
_ALLOWED_MISFIT = 7  # variances above the best fit's; chi-squared at 99 %


@dataclass(frozen=True)
class Onset:
    """Where the force starts to rise, in metres of travel."""

    travel: float
    earliest: float  # the range that the noise allows
    latest: float


def find_contact(curve: Curve, log: Log, settings: FitSettings, warnings: list[Caveat]) -> Contact:
    """Return the contact of a curve whose depth is still the travel of `log`."""
    travel, force, motion, noise = curve.depth, curve.force, curve.motion, curve.noise
    height = curve.specimen.height
    is_given = settings.preload or settings.contact_position is not None
    from_height = log.is_gap and settings.contact == "auto" and not is_given
    if from_height and travel.max() <= -height:
        raise InputError(
            f"no contact: the gap never closes below {-travel.max() * 1e3:.4g} mm, "
            f"and the sample is {height * 1e3:.4g} mm high; check the height, "
            "or --set contact=force"
        )
    strokes = find_strokes(curve, settings.min_cycle)
    if not strokes or len(rows := motion.rows[strokes[0][0]]) < 2:
        raise InputError("the jaws never move into the sample")
    start = float(travel[: rows[-1] + 1].min())
    onset = Onset(start, start, start)
    if not log.stepped and not _is_preloaded(force):
        ramp = rows[: _first_ramp(force[rows], motion.resumes[strokes[0][0]], noise)]
        onset = _find_onset(travel[ramp], force[ramp], noise)

    error, slack = 0.0, _SLACK * height
    if settings.contact_position is not None:
        place = _given_place(settings.contact_position, curve.direction, travel, height)
    elif from_height:
        place = -height
        warnings += [] if log.stepped else _height_warnings(onset, start, height)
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
        return Contact(place, 0.0, tare, tare_error)
    if error > 0.02 * height:
        warnings.append(FoamWarning.CONTACT_UNCERTAIN(mm=2 * error * 1e3))
    return Contact(place, error, tare, tare_error)


def _first_ramp(force: Array, resumes: Array, noise: float) -> int:
    """Count the rows up to the first dwell under load, after which the force has relaxed."""
    loaded = force[0] + max(_RISE_SIGMAS * noise, _RISE_SHARE * np.ptp(force))
    held = resumes[1:] & (force[:-1] > loaded)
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


def _find_onset(travel: Array, force: Array, noise: float) -> Onset:
    """Fit `base + scale * max(travel - onset, 0) ** n` to the start of one loading stroke.

    A threshold alone would be late by the depth that it takes a foam to rise out of the noise.
    """
    if np.count_nonzero(loaded := force > force[0] + _RISE_SHARE * np.ptp(force)) < MIN_POINTS:
        return _straight_onset(travel, force, int(loaded.argmax()))
    sparse, dense = np.quantile(even_weights(travel), [0.9, 0.1])
    if sparse > _UNEVEN * dense:
        travel, force = even_curve(travel, force)
    level = median_filter(force, 5, mode="nearest")
    base = np.median(force[: max(3, len(force) // 50)])
    peak = level.max() - base
    below = np.flatnonzero(level <= base + min(max(_RISE_SIGMAS * noise, _RISE_SHARE * peak), peak))
    end = max(below[-1] if len(below) else 0, MIN_POINTS)
    end += _BEYOND * (2 if _RISE_SIGMAS * noise > _RISE_SHARE * peak else 1)
    # Keep as much of the approach as there is of the rise, however long the approach was.
    flat = np.flatnonzero(level[:end] <= base + 0.1 * (level[:end].max() - base))
    start = max(0, end - 6 * (end - flat[-1]) - 20) if len(flat) else 0
    rise = np.array([travel, force])[:, start:end]
    block = -(-rise.shape[1] // _MAX_POINTS)
    x, y = rise[:, rise.shape[1] % block :].reshape(2, -1, block).mean(axis=2)
    origin, span = x.min(), np.ptp(x)
    if span == 0 or np.ptp(y) == 0 or len(x) < 6:
        return Onset(travel[0], travel[0], travel[-1])

    x = (x - origin) / span
    onsets = np.linspace(0, 1, _CANDIDATES, endpoint=False)
    errors = np.array([(_residuals(x, y, onsets[:, None], n) ** 2).sum(1) for n in _EXPONENTS])
    row, column = np.unravel_index(errors.argmin(), errors.shape)
    refined = least_squares(
        lambda p: _residuals(x, y, *np.clip(p, *_BOUNDS)),
        [max(onsets[column], 1e-3), _EXPONENTS[row]],
        method="lm",
        max_nfev=30,
    )
    best = np.clip(refined.x, *_BOUNDS)[0]
    variance = max(2 * refined.cost / (len(x) - 4), noise**2 / block)
    allowed = onsets[errors.min(axis=0) <= 2 * refined.cost + _ALLOWED_MISFIT * variance]
    allowed = np.append(allowed, best)
    return Onset(*(origin + span * np.array([best, allowed.min(), allowed.max()])))


def _straight_onset(travel: Array, force: Array, first: int) -> Onset:
    """Follow a rise too coarsely sampled to show its shape back along a straight line."""
    earliest, latest = sorted([float(travel[max(first - 1, 0)]), float(travel[first])])
    x, y = travel[first:], force[first:] - np.median(force[: max(first, 1)])
    weights = even_weights(x)
    if np.ptp(x) == 0 or (slope := np.cov(x, y, aweights=weights)[0, 1]) <= 0:
        return Onset(earliest, earliest, earliest if first <= 1 else latest)  # one step from rest
    slope /= np.cov(x, aweights=weights)
    onset = np.average(x - y / slope, weights=weights)
    return Onset(float(np.clip(onset, earliest, latest)), earliest, latest)


def _residuals(x: Array, y: Array, onset: Array, exponent: float) -> Array:
    shape = np.maximum(x - onset, 0) ** exponent
    shape -= shape.mean(axis=-1, keepdims=True)
    return np.asarray(y - y.mean() - shape * ((shape @ y) / (shape**2).sum(axis=-1))[..., None])
