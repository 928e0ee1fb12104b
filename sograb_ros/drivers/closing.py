"""Close in small steps on a measured force. The real and the simulated gripper share this."""

import math
from typing import Protocol

from sograb_ros.errors import RigError
from sograb_ros.rig.gripper import GripperSettings

_REACHED = 0.95  # share of the set force at which the closing ends; the rest is within noise
_AIM = 0.7  # share of the missing force that one step aims for, as objects stiffen
_GROWTH = 2  # times that a step may exceed the last, since the stiffness may change
_LONGEST_STEP = 0.004  # m, however soft the object has been: its walls may meet
_FEELER = 0.1  # share of `max_step` that tries the stiffness of an object already held
_SEARCHED = 0.01  # m closed in vain, after which the object is taken to have been missed
_MISSED_STEP = 0.002  # m; the longest step from there on, in case it was not
WIDTH_ERROR = 0.0005  # m by which jaws may read more than they were told
_BLOCKED = 0.003  # m by which the fingers may lag behind their command before they count as blocked


class Fingers(Protocol):
    """Fingers under position control, with a force sensor."""

    def width(self) -> float:
        """Return the measured opening (m)."""

    def force(self) -> float:
        """Return the present force on one finger (N)."""

    def move(self, width: float, speed: float, stop_force: float) -> float:
        """Move, come to rest, and return the highest force (N) on the way.

        Fingers that are able to stop early do so at `stop_force`.
        """


def close_to_force(
    fingers: Fingers, force: float, speed: float, slow_width: float, settings: GripperSettings
) -> float:
    """Close until `force` (N) holds at rest, or until shut. Return the peak force (N).

    One move at `speed` (m/s) reaches `slow_width` (m), which must be wider than the object.
    Steps of `max_step` find it. From there each is sized by the stiffness that the last one met,
    since a step may take a second. A soft object that relaxes is topped up, and a stiff one that a
    step has squeezed too hard is eased off.
    """
    limit = force * (1 + settings.max_overshoot)
    speed = min(speed, settings.max_speed)
    command, felt, peak = fingers.width(), fingers.force(), 0.0
    searched_from, touch = min(command, slow_width), min(settings.force_sensor.min_force, force) / 2
    step = max(settings.max_step * (1 if felt < touch else _FEELER), settings.min_step)
    while felt < _REACHED * force and command > settings.shut_width:
        approaching = command > slow_width + settings.max_step
        width_before, felt_before, loose = fingers.width(), felt, command
        # Steps end short of shut, where fingertips that meet would overshoot.
        command = slow_width if approaching else max(command - step, settings.shut_width)
        pace = speed if approaching else min(speed, settings.slow_speed)
        highest = fingers.move(command, pace, force)
        width, felt, peak = fingers.width(), fingers.force(), max(peak, highest)
        if peak > max(limit, safe := force + settings.max_excess_force):
            cure = "raise motion.slow_margin" if approaching else "lower gripper.max_step"
            raise RigError(
                f"the force reached {peak:.2f} N, past the limit of {max(limit, safe):.2f} N for a "
                f"{force:g} N grasp; {cure}, or raise gripper.max_excess_force"
            )
        if felt > limit:
            tight = max(command, loose - (width_before - width))  # a stop may have cut it short
            return max(peak, _ease_off(fingers, force, tight, loose, settings))
        if highest >= force:  # the fingers may have stopped short of the command
            command = width
        elif width - command > _BLOCKED:
            raise RigError(
                f"the fingers are blocked at {1000 * width:.1f} mm, yet the force sensor reads "
                f"{felt:.2f} N; check that it touches the object"
            )
        if felt < touch:
            missed_by = searched_from - command - _SEARCHED
            step = max(settings.max_step, min(missed_by / _GROWTH, _MISSED_STEP))
            continue
        # A first touch comes partway through its step, and so understates the stiffness.
        step = min(_GROWTH * step, _LONGEST_STEP) if felt_before >= touch else settings.max_step
        closed, gained = width_before - width, felt - felt_before
        if gained > 0 and closed > 0:
            step = max(min(step, _AIM * (force - felt) * closed / gained), settings.min_step)
    return max(peak, felt)


def _ease_off(
    fingers: Fingers, force: float, tight: float, loose: float, settings: GripperSettings
) -> float:
    """Bisect between a width (m) that presses too hard and one too lightly. Return the peak."""
    peak = 0.0
    while loose - tight > settings.min_step / 2:
        width = min((tight + loose) / 2, tight + _LONGEST_STEP)
        peak = max(peak, fingers.move(width, settings.slow_speed, math.inf))
        if _REACHED * force <= (felt := fingers.force()) <= force * (1 + settings.max_overshoot):
            return peak
        tight, loose = (width, loose) if felt > force else (tight, width)
    return max(peak, fingers.move(tight, settings.slow_speed, math.inf))  # they can do no finer


def holding(width: float, force: float | None, set_force: float, settings: GripperSettings) -> bool:
    """Say whether something is between fingers that were closed to `set_force` (N; 0 if opened).

    `force` is the measured one, or None for a hand that keeps pressing and so shuts when empty.
    """
    if set_force <= 0:
        return False
    shut = width <= settings.shut_width + WIDTH_ERROR
    if force is None:
        return not shut
    least = settings.holding_share * set_force
    # Very soft fingers wrap round an object with the jaws shut, far short of the set force.
    return force >= (min(least, settings.force_sensor.min_force) if shut else least)
