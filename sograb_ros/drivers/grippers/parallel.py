"""Close parallel jaws to a force: in steps on a fingertip sensor, or by their own grasp."""

import math
from collections.abc import Callable
from statistics import fmean

from sograb_ros.devices import ForceSource, Grasp, GripperReading
from sograb_ros.drivers.clock import Clock, Guard
from sograb_ros.drivers.closing import close_to_force, holding
from sograb_ros.drivers.feed import Feed, Goal, cancelled
from sograb_ros.errors import InputError, RigError
from sograb_ros.rig.gripper import GripperSettings, check_force

_TARE_TIME = 0.3  # s of readings that make the sensor's zero: 15 at its slowest rate, 50 Hz
_SMOOTHING = 0.05  # s of readings that make one force; short beside a step
_STOP_TIME = 3.0  # s for a cancelled move to end; even the smallest takes one
_WIDTH_TOLERANCE = 0.003  # m; a hand that misses a width by more has not been homed
_HOME_IT = "home it, as after every change of fingers"
_FRANKA_STUCK = (
    ". Blocked, it goes on pressing and ignores commands for 100 s or more. Keep your fingers out: "
    "the jaws jump shut if the object is pulled free. Wait, or re-initialise the end effector in "
    "Desk and restart franka_gripper"
)


class HandLink:
    """Jaws, as the hand's driver sees them. `source` names where their widths come from."""

    def __init__(self, source: str, settings: GripperSettings, clock: Clock) -> None:
        self._settings, self._clock = settings, clock
        self.widths: Feed[float] = Feed(source, settings.stale_after, clock)  # m

    def move(self, width: float, speed: float) -> Goal:
        """Move the fingers under position control."""
        raise NotImplementedError

    def grasp(self, force: float, speed: float) -> Goal:
        """Close and keep pressing, at whatever width."""
        raise NotImplementedError

    def poll(self) -> None:
        """Fetch a width that does not come by itself. Raise `RigError` on a fault."""

    def disconnect(self) -> None:
        """Let go of any port."""


class ParallelHand:
    """A hand that measures only its width. `forces` are a fingertip sensor's, with its offset."""

    def __init__(
        self, link: HandLink, forces: Feed[float], settings: GripperSettings, clock: Clock
    ) -> None:
        self._link, self._forces, self._settings, self._clock = link, forces, settings, clock
        self.disconnect = link.disconnect
        self._sensed = bool(settings.force_sensor.topic)
        self._franka = settings.driver == "franka_hand"
        self._zero = 0.0  # N, what the sensor reads with nothing on it
        self._set_force = 0.0  # N, of the present grasp; 0 when open
        self._guard: Guard = lambda: None  # of the goal in hand
        self._gap = ""  # why the present grasp has not been watched throughout
        self._deaf_to: Goal | None = None  # a goal that went on after its cancel

    def open(self, width: float, speed: float, guard: Guard) -> None:
        """Move the fingers to `width` (m). This needs no force sensor, so it can always let go."""
        if not (0 <= width <= self._settings.max_width and speed > 0):
            raise InputError(f"the hand cannot move to {width} m at {speed} m/s")
        self._guard, speed = guard, min(speed, self._settings.max_speed)
        self._run(lambda: self._link.move(width, speed), abs(self.width() - width) / speed)
        self._set_force, self._gap = 0.0, ""
        if abs(self.width() - width) > _WIDTH_TOLERANCE:
            cure = _HOME_IT if self._franka else "free it, or for a new run correct its widths"
            at = f"{1000 * self.width():.1f} mm, not {1000 * width:.1f} mm"
            raise RigError(f"the hand is at {at}; {cure}")

    def close(self, force: float, speed: float, slow_width: float, guard: Guard) -> Grasp:
        """Close to `force` (N), at `speed` (m/s) down to `slow_width` (m) and then slowly."""
        check_force(self._settings, force)
        if not (speed > 0 and slow_width >= 0):
            raise InputError(f"the hand cannot close at {speed} m/s to {slow_width} m")
        if self._sensed and not self._set_force:
            self._zero = self._mean_reading(_TARE_TIME)
        self._guard, self._set_force = guard, force
        # A move may stall at any force that the hand's own grasp can apply. A grasp never does.
        if self._settings.steps and force < self._settings.force_range[0]:
            peak = close_to_force(self, force, speed, slow_width, self._settings)
        else:
            peak = self._grasp(force, min(speed, self._settings.max_speed), slow_width)
        return Grasp(self.reading(), peak)

    def reading(self) -> GripperReading:
        """Return the state now. Raise `RigError` rather than let silence look like a drop."""
        if self._gap:
            raise RigError(self._gap)
        set_force = self._set_force
        measured = self._sensed and (set_force > 0 or self._forces.fresh())
        try:
            width, force = self.width(), self.force() if measured else set_force
        except RigError as error:
            self._gap = f"{error} during the grasp" if self._set_force else ""
            raise
        felt = force if measured else None
        # Other jaws may lock where they stopped, so their width says nothing of a drop.
        held = (measured or self._franka) and holding(width, felt, set_force, self._settings)
        source: ForceSource = "measured" if measured else "commanded"
        return GripperReading(self._clock.now(), width, force, source, held)

    def poll(self) -> None:
        """Raise `RigError` unless the hand is ready. Call it often."""
        self._link.poll()
        self.width()
        if self._sensed:
            self._forces.latest()
        self._raise_if_stuck()

    def width(self) -> float:
        """Return the opening (m)."""
        return self._link.widths.latest()

    def force(self) -> float:
        """Return the sensor's force (N), less its zero."""
        return abs(self._mean_reading(_SMOOTHING) - self._zero)

    def move(self, width: float, speed: float, stop_force: float) -> float:
        """Move inwards. The hand's stop is unreliable, so only a force past the limit tries it."""
        limit = stop_force * (1 + self._settings.max_overshoot)
        travel_time = abs(self.width() - width) / speed
        return self._run(lambda: self._link.move(width, speed), travel_time, limit)

    def _grasp(self, force: float, speed: float, slow_width: float) -> float:
        if self._settings.shut_width < slow_width < self.width():
            self.move(slow_width, speed, force)
        slow = min(speed, self._settings.slow_speed)
        peak = self._run(lambda: self._link.grasp(force, slow), self.width() / slow, math.inf)
        return peak if self._sensed else force

    def _run(
        self, send: Callable[[], Goal], travel_time: float, limit: float | None = None
    ) -> float:
        """Carry out a goal that should take `travel_time` (s), and wait for readings from after it.

        With a `limit` (N), past which the goal is cancelled, return the peak force.
        """
        peak, looked = 0.0, self._clock.now()

        def watch() -> None:
            nonlocal peak, looked
            self._guard()
            self.width()
            if self._sensed and limit:
                since, looked = looked, self._clock.now()
                seen = [self._forces.latest(), *self._forces.since(since)]
                peak = max(peak, *(abs(value - self._zero) for value in seen))

        def enough() -> bool:
            return peak > (limit or math.inf)

        watch()
        self._raise_if_stuck()
        allowed = travel_time + self._settings.answer_timeout
        goal = send()
        try:
            if not self._clock.wait(lambda: goal.outcome() is not None or enough(), allowed, watch):
                raise RigError(f"the hand gave no result within {allowed:.0f} s")
        finally:
            if not cancelled(goal, self._clock, _STOP_TIME):
                self._deaf_to = goal
                self._raise_if_stuck()
        if goal.outcome() and not enough():
            raise RigError(f"the hand: {goal.outcome()}")
        settled = self._clock.now() + self._settings.settle_time
        self._clock.wait(lambda: self._link.widths.since(settled), allowed, watch)
        return peak

    def _raise_if_stuck(self) -> None:
        if self._deaf_to is not None and self._deaf_to.outcome() is None:
            at, advice = 1000 * self._link.widths.newest(), _FRANKA_STUCK * self._franka
            raise RigError(f"the hand is stuck at {at:.1f} mm and did not stop when asked{advice}")

    def _mean_reading(self, seconds: float) -> float:
        latest = self._forces.latest()
        return fmean(self._forces.since(self._clock.now() - seconds) or [latest])
