"""What lies round the object in one frame, clear of the table, and which of it is kept."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import ndimage

from sograb_ros.cropping import window_of
from sograb_ros.geometry import Array, dot
from sograb_ros.grasp.find import edges
from sograb_ros.grasp.find.colours import Palette, bins_of
from sograb_ros.grasp.find.cut import Graph
from sograb_ros.grasp.find.frame import Frame
from sograb_ros.grasp.find.support import Layout, Support
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.neighbours import Tree

CLEAR = 0.5  # evidence on which a single point is kept or dropped
_AROUND = 3.2  # times an object's radius; so much of the table is fitted again for it
# A plane with more of the object behind it passes through it. A wide table may be a mirror, though.
_BEHIND = 0.03, 0.3
_LOW = 3.0, 0.4  # in bands and of its height; a camera rounds an object's foot off up to the lesser
_LEVEL = 0.85  # a cosine; a low patch that lies as flat as this is the table's


@dataclass(frozen=True)
class Nearby:
    """The points near some place, as a graph. Evidence runs from -1, against, to 1."""

    frame: Frame
    indices: Array  # of the graph's points, in the frame
    graph: Graph
    low: Array  # the share of each patch that is close above the table
    table: Support | None
    on_table: Array  # indices of the near points that lie on it

    @classmethod
    def of(
        cls, frame: Frame, centre: Array, radius: float, reach: float, widest: float
    ) -> Self | None:
        """Take what is within `reach` (m) of an object, unless that is only the table."""
        scan, layout = frame.scan, Layout.of(frame, widest, frame.within(centre, _AROUND * radius))
        indices = np.flatnonzero(frame.usable & frame.within(centre, reach))
        points, core = (scan.points.take(each, axis=0) for each in (indices, layout.loose))
        core = core.compress(dot(core - centre, core - centre) < (1.4 * radius) ** 2, axis=0)
        heights, table = np.full(len(indices), np.inf if len(core) else 0), None
        for support in reversed(layout.supports) if len(core) else ():
            front = scan.cameras[:, :3, 3] if len(scan.cameras) else core
            side = np.sign(np.median(support.heights(front)))
            is_table = support.plane.spans(centre) and support.plane.covers(radius)
            if np.mean(side * support.heights(core) < 0) < _BEHIND[is_table]:
                heights = np.minimum(heights, side * support.heights(points) / support.band)
                table = support
        if (clear := heights > 1).sum() < MIN_POINTS:
            return None
        colours = None if scan.colours is None else scan.colours.take(indices[clear], axis=0)
        points = points.compress(clear, axis=0)
        graph = Graph.of(Scan(points, colours, scan.views[: clear.sum()], scan.cameras))
        low = heights[clear] < min(_LOW[0], _LOW[1] * heights.max())
        on_table = indices[(heights > 0) & ~clear]
        return cls(frame, indices[clear], graph, graph.means(low), table, on_table)

    @property
    def colours(self) -> Array | None:
        """The RGB of the graph's points."""
        return self.graph.surface.scan.colours

    @cached_property
    def bins(self) -> Array:
        """Where those colours fall in a palette."""
        return np.zeros(len(self.indices), int) if self.colours is None else bins_of(self.colours)

    def palette(self, patches: Array) -> Palette:
        """Return the colours of some patches."""
        if self.colours is None:
            return Palette.of(np.empty((0, 3)))
        return Palette.of(self.colours.compress(patches[self.graph.surface.patch_of], axis=0))

    def by_colour(self, own: Palette | None, others: Array) -> Array:
        """Return each point's evidence, between the object's colours and those of `others`."""
        if own is None or self.colours is None:
            return np.zeros(len(self.indices))
        return own.against(self.palette(others), self.bins)

    def by_table(self, own: Array) -> Array:
        """Return the evidence against low patches: that they are level, or the table's colour."""
        if not self.table:
            return np.zeros(len(own))
        upward = np.abs(self.graph.surface.normals @ self.table.plane.axes[2])
        against = CLEAR * (upward > _LEVEL)
        if (colours := self.frame.scan.colours) is not None and self.frame.has_pixels:
            table = Palette.of(colours.take(self.on_table, axis=0))
            against += self.graph.means(self.by_colour(table, own & (self.low < 0.5)))
        return np.asarray(-self.low * upward**2 * against.clip(0))

    def raggedness(self, patches: Array) -> float:
        """Return the length of their outline in the image, over the root of their area."""
        chosen = np.zeros(len(self.frame.scan), bool)
        chosen[self.indices] = patches[self.graph.surface.patch_of]
        mask = self.frame.image(chosen)
        mask = ndimage.binary_closing(np.pad(mask[window_of(mask)], 3), iterations=2)
        return float(np.sum(mask & ~ndimage.binary_erosion(mask)) / np.sqrt(mask.sum()))

    def points_of(self, own: Array, evidence: Array | float = 0.0) -> Array:
        """Return the frame's points in some patches. Beside a cut, each needs `evidence`."""
        frame, patch_of = self.frame, self.graph.surface.patch_of
        kept = np.zeros(len(frame.scan), bool)
        sure = np.broadcast_to(evidence > CLEAR, patch_of.shape)
        inner = own & ~self.graph.beside(~own)
        mixed = self.graph.beside(own) & (self.graph.means(sure) < 1)
        kept[self.indices] = inner[patch_of] | sure & (own | mixed)[patch_of]
        colours, picture, depth = frame.scan.colours, frame.picture, frame.depth
        if colours is None or picture is None or depth is None or not kept.any():
            return kept
        mask = frame.image(kept)
        window = window_of(mask, 3 * edges.FATTENED)
        mask[window] &= ~edges.fattened(mask[window], picture[window], depth[window])
        kept = frame.at_points(mask)
        if self.table and kept.any():  # its foot, which only colour tells from the table
            low, points = colours.take(self.on_table, axis=0), frame.scan.points
            foot = self.on_table[self.palette(own).against(Palette.of(low), bins_of(low)) > CLEAR]
            if len(foot):
                apart = Tree(points.compress(kept, axis=0)).nearest(points[foot])[0]
                kept[foot] = apart < 2 * self.table.band
        return kept
