"""One capture of the object, fused from any number of cameras."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Self

import numpy as np

from sograb_ros.caveats import Caveat
from sograb_ros.geometry import Array

MIN_POINTS = 50  # fewer are specks, not an object
_BLOCK = 16_384  # points moved at once, which stay in the processor's cache
_OCCLUDER_STEP = 2.0**-12  # m; finer than visibility needs, and zero bits compress in a bag


class Edge(IntEnum):
    """Where a point lies in its camera's image of the object."""

    INSIDE = 0
    OWN = 1  # on an outline at which the object ends
    HIDDEN = 2  # on one where something else begins, which may hide more of it


@dataclass(frozen=True)
class Scan:
    """The object's points in the base frame, and how they were seen.

    A scan may be empty. One from a plain file has no cameras or views.
    """

    points: Array  # (n, 3), m
    colours: Array | None = None  # (n, 3) uint8 RGB
    views: Array = field(default_factory=lambda: np.empty(0, np.uint8))  # (n,) index of a camera
    cameras: Array = field(default_factory=lambda: np.empty((0, 4, 4)))  # poses, z forward
    # What the filters removed inside the workspace, such as fingers. It hides what lies behind.
    occluders: Array = field(default_factory=lambda: np.empty((0, 3), np.float32))
    occluder_views: Array = field(default_factory=lambda: np.empty(0, np.uint8))
    edges: Array = field(default_factory=lambda: np.empty(0, np.uint8))  # (n,) each one's `Edge`
    # The cameras as their calibration placed them, before they were registered to each other.
    calibrated: Array = field(default_factory=lambda: np.empty((0, 4, 4)))
    masks: tuple[Array, ...] = ()  # the object's pixels in each image; messages leave them out
    warnings: tuple[Caveat, ...] = ()  # reasons to doubt that the points are the object's
    found: bool = False  # it is the object alone, so nothing searches it again
    masked: bool = False  # the user's masks chose its points

    def __len__(self) -> int:
        return len(self.points)

    def only(self, kept: Array) -> Self:
        """Return the scan with just the `kept` points. The others join the occluders."""
        if kept.all():
            return self
        dropped = np.round(self.points.compress(~kept, axis=0) / _OCCLUDER_STEP) * _OCCLUDER_STEP
        labelled = kept[: len(self.views)]
        return replace(
            self,
            points=self.points.compress(kept, axis=0),
            colours=None if self.colours is None else self.colours.compress(kept, axis=0),
            views=self.views[labelled],
            edges=self.edges[kept[: len(self.edges)]],
            occluders=np.concatenate([self.occluders, dropped]),
            occluder_views=np.concatenate([self.occluder_views, self.views[~labelled]]),
        )

    def moved_points(self, pose: Array) -> Array:
        """Return the points under a 4x4 pose, in their own precision."""
        # A matrix product would wake BLAS's threads, which then spin against the k-d tree's.
        moved = np.empty(self.points.shape, self.points.dtype)
        for start in range(0, len(self), _BLOCK):
            block = np.ascontiguousarray(self.points[start : start + _BLOCK].T, float)
            turned = np.einsum("ij,jn->in", pose[:3, :3], block)
            moved[start : start + _BLOCK] = (turned + pose[:3, 3:]).T
        return moved
