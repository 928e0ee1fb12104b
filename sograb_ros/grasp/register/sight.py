"""One camera's rays, which say where an object is not."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.points import some
from sograb_ros.grasp.scan import Scan
from sograb_ros.neighbours import Tree

_RAYS = 12_000  # of the object, and twice as many round it
_SHADOW = 3  # pixels; a wider gap between rays may be a part that the scan has lost
_LOST = 2  # pixels of an outline, which a camera loses where the surface turns away


@dataclass(frozen=True)
class Sight:
    """The rays that met the object, and those that passed close by."""

    camera: Array  # 4x4
    sample: Array  # m, of the object's points
    own: Tree  # their directions
    rays: Tree  # those, and then the directions of what is round it
    depths: Array  # m along each of them
    pixel: float  # the angle between two of the object's directions

    @classmethod
    def of(cls, scan: Scan, around: Array) -> Self:
        """Describe one camera's scan of the object. It also saw the points `around` it."""
        camera = scan.cameras[scan.views[0]]
        sample = scan.points[some(np.arange(len(scan)), _RAYS)].astype(float)
        own, others = (transform_points(np.linalg.inv(camera), each) for each in (sample, around))
        low, high = own[:, :2].min(axis=0), own[:, :2].max(axis=0)
        flat = others[:, :2] / others[:, 2:] * own[:, 2].mean()
        others = others[(np.abs(flat - (low + high) / 2) < (high - low).max()).all(axis=1)]
        seen = np.vstack([own, others[some(np.arange(len(others)), 2 * _RAYS)]])
        rays = seen[:, :2] / seen[:, 2:]
        tree = Tree(rays[: len(own)])
        pixel = float(np.median(tree.nearest(rays[: len(own) : 20], 4)[0][:, -1]))
        return cls(camera, sample, tree, Tree(rays), seen[:, 2], pixel)

    @property
    def pixel_width(self) -> float:
        """That angle as a length (m) at the object."""
        return self.pixel * float(self.depths[: len(self.sample)].mean())

    def cover(self, points: Array) -> Array:
        """Return how far (m) each point lies behind something else, or 0."""
        seen = transform_points(np.linalg.inv(self.camera), points)
        apart, nearest = self.rays.nearest(seen[:, :2] / seen[:, 2:])
        other = (apart < _SHADOW * self.pixel) & (nearest >= len(self.sample))
        return np.asarray(other * (seen[:, 2] - self.depths[nearest]).clip(0))

    def emptiness(self, points: Array, clear: float) -> tuple[Array, Array, Array]:
        """Return which points lie before the object and which beside it, by more than `clear` (m).

        Then comes the way (m) that each of the second kind sticks out past the outline.
        """
        seen = transform_points(to_camera := np.linalg.inv(self.camera), points)
        depths, rays = seen[:, 2], seen[:, :2] / seen[:, 2:]
        (apart, nearest), (aside, edge) = self.rays.nearest(rays), self.own.nearest(rays)
        looked = apart < np.clip(aside / 2, 0.8 * self.pixel, _SHADOW * self.pixel)
        in_the_open = looked & (self.depths[nearest] > depths + clear)
        past = in_the_open & (nearest >= len(self.sample))
        edge = transform_points(to_camera, self.sample[edge[past]])
        out = (seen[past] - edge * (depths[past] / edge[:, 2])[:, None]) @ self.camera[:3, :3].T
        out *= np.maximum(1 - _LOST * self.pixel / aside[past], 0)[:, None]
        return in_the_open & ~past, past, out
