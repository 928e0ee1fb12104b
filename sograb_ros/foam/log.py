"""A force log as recorded, and the same log as depth into the sample."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sograb_ros.foam.settings import Specimen
from sograb_ros.geometry import Array

Indices = NDArray[np.intp]
Dwell = tuple[int, int]  # the row at which the jaws arrive, and the last before they leave

OVERFLOW = 1e15  # in any unit; machines mark a lost reading with a number such as 9.9e37
_SIGMAS, _CELL_CLASS = 4, 0.005  # of the noise, and of the force: ISO 7500's class 0.5


@dataclass(frozen=True)
class Log:
    """Force against position, in SI units. Either may have either sign."""

    position: Array  # m
    force: Array  # N
    time: Array | None = None  # s
    is_gap: bool = False  # the position is the distance between the jaws, not a displacement
    stepped: bool = False  # the jaws rested at each sample, so the log shows no damping

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> "Log":
        time = None if self.time is None else self.time[rows]
        return replace(self, position=self.position[rows], force=self.force[rows], time=time)


class Motion(NamedTuple):
    """A log without the insides of its dwells. Both ends of each stay."""

    rows: Indices  # in the whole log
    resumes: NDArray[np.bool_]  # which of those end a dwell
    clock: Array  # the curve's, stopped during dwells


class Contact(NamedTuple):
    """Where the sample begins and what the sensor reads in the air, with standard errors."""

    travel: float = 0.0  # m
    travel_error: float = 0.0
    tare: float = 0.0  # N
    tare_error: float = 0.0
    toe: float = 0.0  # m before `travel` in which the faces were coming into contact


UNKNOWN = Contact()  # of a curve whose depth is still the travel


@dataclass(frozen=True)
class Curve:
    """A cleaned log. Depth and force count from the `contact`, and compression is positive."""

    specimen: Specimen
    depth: Array  # m
    force: Array  # N
    time: Array | None  # s
    noise: float  # N, one standard deviation
    dwells: list[Dwell]
    direction: int  # the travel is the logged position times this
    spikes: int  # readings replaced
    in_steps: bool  # the jaws stopped and started, which hides any damping
    contact: Contact = UNKNOWN
    broke: bool = False  # the sample did, at the last row; the rest of the log is left out

    @cached_property
    def clock(self) -> Array:
        """The time, or else the number of the row."""
        return np.arange(len(self.depth), dtype=float) if self.time is None else self.time

    @cached_property
    def error(self) -> float:
        """The most (N) by which noise and a good load cell may put one reading off."""
        return _SIGMAS * self.noise + _CELL_CLASS * float(np.ptp(self.force))

    @cached_property
    def motion(self) -> Motion:
        """The rows at which the jaws move, arrive or set off."""
        moved, resumes = np.ones(len(self.depth), bool), np.zeros(len(self.depth), bool)
        for arrives, leaves in self.dwells:
            moved[arrives + 1 : leaves + 1], resumes[leaves] = False, True
        rows, steps = np.flatnonzero(moved | resumes), np.diff(self.clock, prepend=self.clock[0])
        return Motion(rows, resumes[rows], np.cumsum(steps * moved)[rows])

    def scaled(self, depth: Array, force: Array) -> tuple[Array, Array, float]:
        """Return some of its depths as strains, and its forces and their noise as stresses (Pa)."""
        area = self.specimen.area
        return depth / self.specimen.height, force / area, self.noise / area
