"""Where two parallel fingers can touch the object, and how hard they press."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sograb_ros.geometry import Array, transform_points

_SLACK = 0.002  # m around a finger, for the errors of the hand-eye calibration
_WRAP = 0.008  # m; a soft finger bends this far round the object's widest place
_SINKING = 0.05  # of the closing; a finger sinks in further than the smooth modes can follow
_SHOWN = 10  # patches; fewer are strays
_FACING = 0.3  # a cosine; surface that is turned further from a finger would slide off it


@dataclass(frozen=True)
class Fingers:
    """Fingers that close along the y axis of the TCP, and point along its z axis."""

    pose: Array  # 4x4, of the TCP in the grasped scan
    width: float  # m, along x
    reach: float  # m, from the TCP to the tips
    lift: float = np.inf  # m by which they have raised the object, if that is known
    opening: float = np.nan  # m between them, by the gripper's own reading
    give: float = np.inf  # m by which the object may have bent them further apart, if that is known

    def moved(self, pose: Array) -> Self:
        """Return the fingers in another frame."""
        return replace(self, pose=pose @ self.pose)

    def can_touch(self, points: Array, normals: Array) -> Array:
        """Return which points of the surface the fingers could be pressing on."""
        x, y, z = self._own(points).T
        between = (np.abs(x) < self.width / 2 + _SLACK) & (z < self.reach + _SLACK)
        if not between.any():
            return np.asarray(between)
        facing = normals @ self.pose[:3, 1]
        one = (y > y[between].max() - _WRAP) & (facing > _FACING)
        other = (y < y[between].min() + _WRAP) & (facing < -_FACING)
        return np.asarray(between & (one | other))

    def pads(self, points: Array, normals: Array) -> Array:
        """Return 1 or -1 for each point that faces a pad, by its side, and 0 for the others."""
        x, _, z = self._own(points).T
        facing = normals @ self.pose[:3, 1]
        between = (np.abs(x) < self.width / 2) & (z < self.reach)
        return np.asarray(np.sign(facing) * (between & (np.abs(facing) > _FACING)))

    def covers(self, points: Array, top: float, alike: Array) -> Array:
        """Return which points are the fingers, if those look `alike`; else colour tells them.

        `top` was the object's height (m). Well above that, the fingers show their own opening.
        """
        x, y, z = self._own(points).T
        between = (np.abs(x) < self.width / 2 + 2 * _SLACK) & (z < self.reach + 2 * _SLACK)
        height = points[:, 2] - top - self.lift
        shown = alike & between & (height > _WRAP / 2) & (height < 2 * _WRAP)
        covered = (height > _WRAP / 2) & (np.sum(shown & (height > _WRAP)) >= _SHOWN)
        for out in (y, -y) if covered.any() else ():
            if (own := shown & (out > 0)).sum() >= _SHOWN:
                inner, outer = np.percentile(out[own], [5, 95])
                covered |= between & (out > inner - _SLACK / 2) & (inner > outer / 3)  # no palm
        return np.asarray(covered)

    def bound(self, rest: float, gap: float, error: float) -> tuple[float, float] | None:
        """Return the gap (m) that their opening asks of a fit, and its standard deviation.

        The object is `rest` wide between them, to within `error`, and the fit has it `gap` wide.
        """
        error = float(np.hypot(error, _SINKING * (rest - self.opening)))
        if np.isfinite(self.give):
            return self.opening + self.give / 2, float(np.hypot(error, self.give / np.sqrt(12)))
        return (self.opening, error) if gap < self.opening + error / 2 else None

    def grip(self, places: Array, loads: Array) -> Array:
        """Return each finger's push, for every (patches, 3) set of `loads` at `places`."""
        y = self._own(places)[:, 1]
        return np.asarray(loads @ self.pose[:3, 1] @ np.sign(y.mean() - y) / 2)

    def _own(self, points: Array) -> Array:
        return transform_points(np.linalg.inv(self.pose), points)
