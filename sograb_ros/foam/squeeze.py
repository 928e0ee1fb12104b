"""One trial: squeeze a sample and release it, a number of times, within limits."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from sograb_ros.devices import ForceSource
from sograb_ros.errors import RigError


@dataclass(frozen=True)
class Sample:
    """One reading of any squeezing device."""

    time: float  # s
    width: float  # m between the jaws, or between the plate and the base
    signal: float  # as the device gave it: amperes or newtons
    force: float  # N, compression positive
    force_source: ForceSource


@dataclass(frozen=True)
class Squeeze:
    """What to do to a sample."""

    open_width: float  # m, clear of the sample
    closed_width: float  # m, the strain limit
    max_force: float  # N
    speed: float  # m/s
    cycles: int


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


def follow(motion: Samples, log: Callable[[Sample], None], check: Callable[[], None]) -> None:
    """Log a motion to its end. If `check` raises, as on a cancel, the motion stops."""
    with closing(motion):
        check()
        for sample in motion:
            if sample:
                log(sample)
            check()


def run_squeeze(
    jaws: Jaws, squeeze: Squeeze, log: Callable[[Sample], None], check: Callable[[], None]
) -> None:
    """Squeeze and release the sample between prepared jaws, logging as it goes."""
    signals: set[float] = set()

    def log_loading(sample: Sample) -> None:
        if len(signals) < 2 and sample.force_source != "commanded":
            signals.add(sample.signal)
        log(sample)

    for _ in range(squeeze.cycles):
        loading = jaws.close_in(squeeze.closed_width, squeeze.speed, squeeze.max_force)
        follow(loading, log_loading, check)
        follow(jaws.release(squeeze.open_width, squeeze.speed), log, check)
        if signals == {0}:
            raise RigError(
                "the force signal was zero for a whole squeeze, so the force limit cannot work; "
                "check the sample, and that the device reports its current"
            )
