"""The 2F-85 and the RG6 as a grasp's gripper. Never run on hardware."""

import threading
from contextlib import suppress

from sograb_ros.devices import Samples
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Goal
from sograb_ros.drivers.grippers.parallel import HandLink
from sograb_ros.drivers.squeezers.onrobot_rg6 import OnRobotRG6
from sograb_ros.drivers.squeezers.robotiq_2f85 import Robotiq2F85
from sograb_ros.errors import RigError
from sograb_ros.rig.gripper import GripperSettings


class ModbusJaws(HandLink):
    """Its motions advance as their outcome is asked for."""

    def __init__(self, settings: GripperSettings, clock: Clock) -> None:
        squeezer = settings.squeezer()
        super().__init__(squeezer.model.title, settings, clock)
        kind = Robotiq2F85 if squeezer.driver == "robotiq_2f85" else OnRobotRG6
        self.device, self.line = kind(squeezer, clock), threading.Lock()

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
                self._advance()
            except StopIteration:
                self._outcome = ""
            except RigError as error:
                self._outcome = str(error)
        return self._outcome

    def cancel(self) -> None:
        with self._jaws.line, suppress(RigError):
            self._samples.close()
        self._outcome = "cancelled" if self._outcome is None else self._outcome

    def _advance(self) -> None:
        jaws = self._jaws
        with jaws.line:
            next(self._samples)
            try:
                jaws.widths.add(jaws.device.width())
            except RigError:  # silent while it activates; the motion judges that for itself
                jaws.widths.add(jaws.widths.newest())
