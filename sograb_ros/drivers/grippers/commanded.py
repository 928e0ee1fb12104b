"""A parallel gripper behind ROS's standard actions, which speak of one joint and not of a width."""

from collections.abc import Callable

import numpy as np

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Goal
from sograb_ros.drivers.grippers.parallel import HandLink
from sograb_ros.rig.gripper import GripperSettings

_STILL = 2e-4  # m; fingers whose width changes by less are at rest
_HALF_COUNT = 0.5 / 255  # of a register's range, since Robotiq's driver rounds down

Send = Callable[[float, float, float], Goal]
"""Sends a position, a velocity and an effort, in the driver's units. A stall is no failure."""


class CommandedJaws(HandLink):
    """The width is taken to be linear in the joint's position. It is its own latest `Goal`."""

    _rest: tuple[float, float] | None = None  # since when, and at which width
    _aim, _over, _cancelled = 0.0, False, False

    def __init__(self, send: Send, settings: GripperSettings, clock: Clock) -> None:
        command = settings.command
        source = f"{command.joint} on {command.joint_states}" if command.joint else command.action
        super().__init__(source, settings, clock)
        self._send, self._command = send, command
        self._per_metre = (command.open_position - command.closed_position) / settings.max_width
        named = "robotiq" in f"{command.action} {command.joint}".lower()
        self._robotiq = named if command.robotiq is None else command.robotiq

    def note(self, position: float) -> None:
        """Take the joint's position."""
        if np.isfinite(position):
            self.widths.add((position - self._command.closed_position) / self._per_metre)

    def move(self, width: float, speed: float) -> Goal:
        """Move the fingers, with the least force that the gripper has."""
        return self._go(width, speed, self._settings.force_range[0])

    def grasp(self, force: float, speed: float) -> Goal:
        """Close until the gripper stalls at `force` (N)."""
        return self._go(0.0, speed, force)

    def outcome(self) -> str | None:
        """Wait for rest too. ros2_control answers near the goal, or calls a slow start a stall."""
        outcome = self._goal.outcome()
        if outcome is None or (outcome and not self._cancelled):
            return outcome
        now, width = self._clock.now(), self.widths.newest()
        if not self._over and (self._rest is None or abs(width - self._rest[1]) > _STILL):
            self._rest = now, width
        self._over = self._rest is not None and now - self._rest[0] >= self._command.still_time
        return ("cancelled" if self._cancelled else "") if self._over else None

    def cancel(self) -> None:
        """Send the fingers to where they are. The goal may have ended long before they arrive."""
        self._goal.cancel()
        if self._command.joint or self._aim < self.widths.newest():  # else that would close them
            self.move(self.widths.newest(), self._settings.slow_speed)
        self._cancelled = True

    def _go(self, width: float, speed: float, force: float) -> Goal:
        position = self._command.closed_position + width * self._per_metre
        velocity, (least, most) = speed * abs(self._per_metre), self._settings.force_range
        if self._robotiq:
            # Its driver takes the fingers' m/s, and scales the effort from zero onto a register
            # whose zero is the least force.
            velocity, force = speed, most * (np.interp(force, (least, most), (0, 1)) + _HALF_COUNT)
        self._goal = self._send(position, velocity, float(force) * self._command.effort_per_newton)
        self._aim, self._rest, self._over, self._cancelled = width, None, False, False
        return self
