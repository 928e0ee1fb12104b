"""The small device interfaces that every protocol is written against."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from sograb_ros.geometry import Array

Label = str | int | float
ForceSource = Literal["measured", "calibrated", "commanded", "none"]


@dataclass(frozen=True)
class Move:
    """One motion of the arm, from rest to rest: to `joints`, or through tool `poses`."""

    joints: tuple[float, ...] = ()  # rad
    poses: tuple[Array, ...] = ()  # each 4x4, in the base frame
    straight: bool = False  # straight lines between poses, else the joints' shortest way
    speed: float = 0.0  # m/s, a cap on the tool along straight lines; 0 leaves the rig's own
    tool_offset: float = 0.0  # m from the hand's TCP to the tip of a fitted tool, along its z
    press_force: float = 0.0  # N that the tool may meet, to which a real arm gives way


@dataclass(frozen=True)
class Motion:
    """A finished move. Times are seconds on the rig's clock, which the gripper shares."""

    pose: Array  # 4x4, the tool where it ended, from the measured joints
    started: float
    finished: float


@dataclass(frozen=True)
class GripperReading:
    """The gripper at one moment."""

    time: float  # s, on the rig's clock
    width: float  # m
    force: float  # N on each finger
    force_source: ForceSource
    holding: bool  # whether the gripper's own sensing says that something is between the fingers


@dataclass(frozen=True)
class Grasp:
    """How a closing ended."""

    reading: GripperReading
    peak_force: float  # N


class Arm(Protocol):
    """An arm. Like every device, it blocks until done and raises `RigError` on a fault."""

    def move(self, move: Move) -> Motion:
        """Carry out one move."""


class Gripper(Protocol):
    """A parallel gripper."""

    def open(self, width: float, speed: float) -> None:
        """Move the fingers to `width` (m) at `speed` (m/s)."""

    def close(self, force: float, speed: float, slow_width: float) -> Grasp:
        """Close until `force` (N) or until shut, slowing from `slow_width` (m) inwards."""

    def reading(self) -> GripperReading:
        """Return the latest reading."""

    def readings(self, since: float, until: float) -> list[GripperReading]:
        """Return the readings between two times, once they have all arrived."""


class Operator(Protocol):
    """The person at the rig, or the simulator in their place."""

    def step(self, name: str) -> None:
        """Say which step begins. A run pauses, skips or aborts here."""

    def request(self, task: str, text: str, details: Mapping[str, Label] | None = None) -> None:
        """Wait until a task, such as `place_object`, is confirmed. A person reads `text`."""


@dataclass(frozen=True)
class Sample:
    """One reading of any squeezing device."""

    time: float  # s
    width: float  # m between the jaws, or between the plate and the base
    signal: float  # as the device gave it: amperes or newtons
    force: float  # N, compression positive
    force_source: ForceSource


Samples = Generator[Sample | None, None, None]
"""A motion in progress. None means that there is nothing new yet. Closing it stops the motion."""


class Jaws(Protocol):
    """A device that squeezes. Each call raises `RigError` on a fault or a silent stream."""

    def prepare(self, width: float) -> Samples:
        """Connect, activate and open to `width` (m). The jaws must be empty."""

    def close_in(self, width: float, speed: float, max_force: float) -> Samples:
        """Squeeze at `speed` (m/s) until `width` (m) or `max_force` (N)."""

    def release(self, width: float, speed: float) -> Samples:
        """Open to `width` (m) at `speed` (m/s)."""

    def disconnect(self) -> None:
        """Let go of the port."""
