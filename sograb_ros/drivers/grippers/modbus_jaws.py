"""The 2F-85 and the RG6 as a grasp's gripper. Never run on hardware."""

import threading
from contextlib import suppress

from sograb_ros.devices import Samples
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Goal
from sograb_ros.drivers.grippers.parallel import HandLink
from sograb_ros.drivers.squeezers.checks import GRIPPERS
from sograb_ros.errors import RigError
from sograb_ros.rig.gripper import GripperSettings


class ModbusJaws(HandLink):
    """Its motions advance as their outcome is asked for."""

    def __init__(self, settings: GripperSettings, clock: Clock) -> None:
        squeezer = settings.squeezer()
        super().__init__(squeezer.model.title, settings, clock)
        self.device, self.line = GRIPPERS[squeezer.driver](squeezer, clock), threading.Lock()

    def poll(self) -> None:
        """Read the width, unless a motion is using the line. Raise `RigError` on a fault."""
        if self.line.acquire(blocking=False):
            try:
                self.widths.add(self.device.width())
            finally:
                self.line.release()

    def move(self, width: float, speed: float) -> Goal:
        """Move the fingers. An opening also activates a gripper that needs it."""
        if width >= min(self.widths.latest(), self._settings.max_width):
            return _Motion(self, self.device.prepare(width))
        return _Motion(self, self.device.release(width, speed))

    def grasp(self, force: float, speed: float) -> Goal:
        """Close until the gripper's own limit stops it at `force` (N)."""
        return _Motion(self, self.device.grip(force, speed))

    def disconnect(self) -> None:
        """Let go of the port."""
        with self.line:
            self.device.disconnect()


class _Motion:
    def __init__(self, jaws: ModbusJaws, samples: Samples) -> None:
        self._jaws, self._samples = jaws, samples
        self._outcome: str | None = None

    def outcome(self) -> str | None:
        if self._outcome is None:
            try:
                with (jaws := self._jaws).line:
                    next(self._samples)
                    width = jaws.widths.newest()
                    with suppress(RigError):  # silent while it activates, which the motion judges
                        width = jaws.device.width()
                    jaws.widths.add(width)
            except (StopIteration, RigError) as end:
                self._outcome = str(end) if isinstance(end, RigError) else ""
        return self._outcome

    def cancel(self) -> None:
        with self._jaws.line, suppress(RigError):
            self._samples.close()
        self._outcome = "cancelled" if self._outcome is None else self._outcome
