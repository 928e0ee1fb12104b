"""What the first capture teaches of the object, and where that puts it in a later one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sograb_ros.geometry import Array, all_axes
from sograb_ros.grasp.find.colours import Palette, bins_of
from sograb_ros.grasp.find.support import Layout
from sograb_ros.grasp.points import cell_means, reach_of, some, voxel_cells
from sograb_ros.grasp.register import icp
from sograb_ros.grasp.register.surface import Surface
from sograb_ros.grasp.scan import Scan
from sograb_ros.neighbours import Tree

_CELLS = 8  # across the object's radius; a cell stands for the same area wherever it is
_PATCHES = 1200
_SQUEEZED = 0.15  # of the radius; so far from its former place, a surface is still the same
_VOTERS, _PARTS = 2500, 80  # cells of a later capture, and of the object, that vote
_SCENERY = 20_000  # points of the first capture that are not the object's
_WANDER = 0.3  # m from where it is expected, at which a thing must be twice as like the object
_STILL = 0.8  # evidence against what has stayed where the first capture had scenery


@dataclass(frozen=True)
class Known:
    """The object as the first capture showed it."""

    points: Array  # a sample
    centre: Array
    radius: float  # m
    top: float  # m, its greatest z
    palette: Palette | None
    surface: Surface
    scenery: Array  # a sample of those points

    @classmethod
    def of(cls, scan: Scan) -> Self:
        """Learn from the first capture's scan."""
        points = scan.points[some(np.arange(len(scan)), 4000)].astype(float)
        centre, radius = reach_of(points)
        palette = None if scan.colours is None else Palette.of(scan.colours, relit=True)
        near = all_axes(np.abs(scan.occluders - centre) < _WANDER)
        scenery = scan.occluders[some(np.flatnonzero(near), _SCENERY)].astype(float)
        top, surface = float(points[:, 2].max()), Surface.of(scan, _PATCHES)
        return cls(points, centre, radius, top, palette, surface, scenery)

    def stayed(self, points: Array) -> Array:
        """Return the evidence against points that lie where something else stood before."""
        if len(self.scenery) < 5:
            return np.zeros(len(points))
        nearest, *_, spacing = Tree(self.scenery).nearest(points, 5)[0].T
        apart = Tree(self.points).nearest(points)[0] > 2 * spacing
        on_scenery = (spacing < self.radius / 4) & (nearest < 0.7 * spacing)
        return np.asarray(_STILL * (apart & on_scenery))

    def likeness(self, surface: Surface, centre: Array) -> Array:
        """Say from 0 to 1 how well each patch lies on the object, once that is at `centre`."""
        pose = np.eye(4)
        pose[:3, 3] = self.centre - centre
        pose = icp.refine(self.surface, surface, pose, 600, "distant", 8)
        match = self.surface.match(*surface.moved(pose))
        close = np.exp(-np.square(match.distance / (_SQUEEZED * self.radius)))
        return np.asarray(close * match.agreement.clip(0) ** 2)

    def located(self, layouts: Sequence[Layout], expected: Array) -> Array | None:
        """Return where the object's centre now is, or None if the frames hold nothing.

        Each part of the frames votes for every centre that would make it a part of the object, as
        far as it has the object's colours (Ballard, 1981).
        """
        scans = [(each.frame.scan, each.loose) for each in layouts]
        points = np.concatenate([scan.points[loose] for scan, loose in scans]).astype(float)
        if not len(points):
            return None
        weights = np.ones(len(points))
        seen = [scan.colours[loose] for scan, loose in scans if scan.colours is not None]
        if self.palette and len(seen) == len(scans):
            colours = np.concatenate(seen)
            weights = (1 + self.palette.against(Palette.of(colours), bins_of(colours))) / 2
        cells, counts = voxel_cells(points, pitch := self.radius / _CELLS)
        first = np.unique(cells, return_index=True)[1]
        points, weights = points[first], np.bincount(cells, weights) / counts
        weights = weights * (1 - self.stayed(points)) + 1e-9
        likely = some(np.flatnonzero(weights > weights.max() / 10), _VOTERS)
        spread_out = np.unique(voxel_cells(self.points, 2 * pitch)[0], return_index=True)[1]
        parts = self.points[some(spread_out, _PARTS)]
        places = (points[likely, None] + (self.centre - parts)).reshape(-1, 3)
        cells, counts = voxel_cells(places, 2 * pitch)
        votes = np.bincount(cells, weights[likely].repeat(len(parts)))
        places = cell_means(places, cells, counts)
        doubts = 1 + np.linalg.norm(places - expected, axis=1) / _WANDER
        return np.asarray(places[np.argmax(votes / doubts)])
