"""A force log as recorded, and the same log as depth into the sample."""

from dataclasses import dataclass
from functools import cached_property

from sograb_ros.foam.dwells import Dwell, Motion, without_dwells
from sograb_ros.foam.settings import Specimen
from sograb_ros.geometry import Array

OVERFLOW = 1e15  # in any unit; machines mark a lost reading with a number such as 9.9e37


@dataclass(frozen=True)
class Log:
    """Force against position, in SI units. Either may have either sign."""

    position: Array  # m
    force: Array  # N
    time: Array | None = None  # s
    is_gap: bool = False  # the position is the distance between the jaws, not a displacement
    stepped: bool = False  # the jaws rested at each sample, so the log shows no damping


@dataclass(frozen=True)
class Contact:
    """Where the sample begins and what the sensor reads in the air, with standard errors."""

    travel: float = 0.0  # m
    travel_error: float = 0.0
    tare: float = 0.0  # N
    tare_error: float = 0.0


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
    contact: Contact = UNKNOWN
    broke: bool = False  # the sample did, at the last row; the rest of the log is left out

    @cached_property
    def motion(self) -> Motion:
        """The rows at which the jaws move."""
        return without_dwells(len(self.depth), self.dwells, self.time)

    def scaled(self, depth: Array, force: Array) -> tuple[Array, Array, float]:
        """Return some of its depths as strains, and its forces and their noise as stresses (Pa)."""
        area = self.specimen.area
        return depth / self.specimen.height, force / area, self.noise / area
