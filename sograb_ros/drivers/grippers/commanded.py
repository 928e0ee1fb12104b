"""A parallel gripper behind ROS's standard actions, which speak of one joint and not of a width."""

from collections.abc import Callable

import numpy as np

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed, Goal
from sograb_ros.drivers.grippers.parallel import HandLink
from sograb_ros.rig.gripper import GripperSettings

_STILL = 2e-4  # m; fingers whose width changes by less are at rest

Send = Callable[[float, float, float], Goal]
"""Sends a position, a velocity and an effort, in the joint's units. A stall is no failure."""


class CommandedJaws(HandLink):
    """The width is taken to be linear in the joint's position."""

    def __init__(self, send: Send, settings: GripperSettings, clock: Clock) -> None:
        command = settings.command
        source = f"{command.joint} on {command.joint_states}" if command.joint else command.action
        super().__init__(source, settings, clock)
        self._send, self._command = send, command
        self._per_metre = (command.open_position - command.closed_position) / settings.max_width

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

    def _go(self, width: float, speed: float, force: float) -> Goal:
        position = self._command.closed_position + width * self._per_metre
        effort = force * self._command.effort_per_newton
        goal = self._send(position, speed * abs(self._per_metre), effort)
        return _UntilStill(goal, self.widths, self._command.still_time, self._clock)


class _UntilStill:
    """ros2_control answers within its tolerance of the goal, or calls a slow start a stall."""

    def __init__(self, goal: Goal, widths: Feed[float], still_time: float, clock: Clock) -> None:
        self._goal, self._widths, self._still_time, self._clock = goal, widths, still_time, clock
        self._rest: tuple[float, float] | None = None  # since when, and at which width
        self._over = False
        self.cancel = goal.cancel

    def outcome(self) -> str | None:
        if (outcome := self._goal.outcome()) != "" or self._over:
            return outcome
        now, width = self._clock.now(), self._widths.newest()
        if self._rest is None or abs(width - self._rest[1]) > _STILL:
            self._rest = now, width
        self._over = now - self._rest[0] >= self._still_time
        return "" if self._over else None
