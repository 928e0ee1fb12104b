"""What a driver needs to watch a device: fresh samples and a goal in flight."""

from collections import deque
from itertools import takewhile
from typing import Generic, Protocol, TypeVar

from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import RigError

T = TypeVar("T")
_KEPT = 2000  # samples: 2 s of a 1 kHz sensor, longer than any mean over them
_CANCEL_TIME = 1.0  # s for a device to confirm a cancel; ros2_control takes under 0.1 s


class Feed(Generic[T]):
    """A sensor's recent samples, timed by their arrival. One thread may add while others read."""

    def __init__(self, name: str, stale_after: float, clock: Clock) -> None:
        self._name, self._stale_after, self._clock = name, stale_after, clock
        self._samples: deque[tuple[float, T]] = deque(maxlen=_KEPT)
        self._heard = 0.0  # s of attentive time

    def add(self, value: T) -> None:
        """Take a sample that has just arrived."""
        self._heard = self._clock.attentive()
        self._samples.append((self._clock.now(), value))

    def fresh(self) -> bool:
        """Return whether the sensor is still talking."""
        return bool(self._samples) and self._age() <= self._stale_after

    def latest(self) -> T:
        """Return the newest sample. Raise `RigError` if it is stale."""
        if not self._samples:
            raise RigError(f"nothing has arrived from {self._name}")
        if not self.fresh():
            raise RigError(f"{self._name} has been silent for {self._age():.1f} s")
        return self.newest()

    def newest(self) -> T:
        """Return the newest sample, however old. There must be one."""
        return self._samples[-1][1]

    def since(self, start: float) -> list[T]:
        """Return the samples that arrived after `start`, from the newest."""
        recent = takewhile(lambda sample: sample[0] > start, reversed(self._samples.copy()))
        return [value for _, value in recent]

    def _age(self) -> float:
        return self._clock.attentive() - self._heard


class Goal(Protocol):
    """A request that a vendor's driver is carrying out."""

    def outcome(self) -> str | None:
        """Return None while it runs, "" after a success, or else what went wrong."""

    def cancel(self) -> None:
        """Ask for it to end, even if it has not been accepted yet."""


def cancelled(goal: Goal, clock: Clock, within: float = _CANCEL_TIME) -> bool:
    """Cancel a goal that still runs, and return whether it has ended `within` so many seconds."""
    if goal.outcome() is None:
        goal.cancel()
    return clock.wait(lambda: goal.outcome() is not None, within)
