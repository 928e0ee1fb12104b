"""A frame, parted into its supports and whatever is clear of them."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sograb_ros.caveats import Caveat
from sograb_ros.geometry import Array, dot
from sograb_ros.grasp.find.frame import Frame
from sograb_ros.grasp.find.support import FURNITURE, Support, supports_in
from sograb_ros.grasp.points import some
from sograb_ros.grasp.scan import MIN_POINTS, Scan

_SAMPLE = 30_000  # points of a frame; an object that fills a 300th of it still has a hundred
_AROUND = 3.2  # times an object's radius; so much of the table is fitted again for it
_BELOW = 0.1  # of an object; a plane with more on its other side passes through it


@dataclass(frozen=True)
class Nearby:
    """The points of a frame that are near some place."""

    indices: Array
    scan: Scan
    distances: Array  # m from that place
    heights: Array  # above the nearest support, in its bands; infinite with none
    table: Support | None  # the one that the most of them lie on


@dataclass(frozen=True)
class Layout:
    """What stands where in one frame, as far as a sample of it shows."""

    frame: Frame
    supports: list[Support]
    loose: Array  # indices of the sample's usable points that are on no support
    warnings: list[Caveat] = field(default_factory=list)

    @classmethod
    def of(cls, frame: Frame, widest: float = FURNITURE, region: Array | None = None) -> Self:
        """Lay out the points of a `region`, or all. A plane past the `widest` (m) is scenery."""
        indices = np.arange(len(frame.scan)) if region is None else np.flatnonzero(region)
        sample, warnings = some(indices, _SAMPLE), list[Caveat]()
        supports = supports_in(frame, sample, widest, warnings) if len(sample) >= MIN_POINTS else []
        loose = sample[frame.usable[sample]]
        for support in supports:
            loose = loose[np.abs(support.heights(frame.scan.points[loose])) > support.band]
        return cls(frame, supports, loose, warnings)


def nearby(frame: Frame, centre: Array, radius: float, reach: float, widest: float) -> Nearby:
    """Return what lies within `reach` (m) of an object, over the table as it is there."""
    scan = frame.scan
    offsets = scan.points - centre.astype(scan.points.dtype)
    distances = np.sqrt(dot(offsets, offsets))
    layout = Layout.of(frame, widest, distances < max(_AROUND * radius, reach))
    indices = np.flatnonzero(frame.usable & (distances < reach))
    points, core = scan.points[indices], scan.points[layout.loose[distances[layout.loose] < 1.4 * radius]]
    heights, table = np.full(len(indices), np.inf), None
    for support in reversed(layout.supports) if len(core) else ():
        side = np.sign(np.median(support.heights(scan.cameras[:, :3, 3] if len(scan.cameras) else core)))
        if np.mean(side * support.heights(core) < 0) < _BELOW:
            heights = np.minimum(heights, side * support.heights(points) / support.band)
            table = support
    colours = None if scan.colours is None else scan.colours[indices]
    part = Scan(points, colours, scan.views[: len(indices)], scan.cameras)
    return Nearby(
        indices,
        part,
        distances[indices],
        heights * bool(len(core)) if len(core) else np.zeros(len(indices)),
        table,
    )
