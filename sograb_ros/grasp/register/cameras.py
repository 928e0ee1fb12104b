"""Register cameras to each other, from the table and the object that they all see.

One robust least-squares fit moves each camera onto those before it. It lays their tables together,
and any surface of the object that two of them see. Cameras that face each other share little, so
it also moves every point out of the space that another camera saw to be empty.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sograb_ros.geometry import Array, dot, transform_points
from sograb_ros.grasp.points import bounds_of, some
from sograb_ros.grasp.register.axes import turn_angle
from sograb_ros.grasp.register.icp import small_motions
from sograb_ros.grasp.register.noise import smoothed
from sograb_ros.grasp.register.sight import Sight
from sograb_ros.grasp.register.surface import PARALLEL, Surface
from sograb_ros.grasp.scan import Scan
from sograb_ros.planes import Plane

_PATCHES, _PROBES, _TABLE = 1200, 1200, 400  # points that are used
_FIRST_SCALE, _SHRINK, _STEPS = 0.004, 0.7, 12  # m at which a gap weighs half, narrowing each step
_EXPECTED = np.repeat([np.radians(1), 0.008], 3)  # an ordinary calibration's error, at the object
_INDEPENDENT = 100  # gaps; a camera's errors are smooth, so thousands say no more than this many
_CLEAR = 3  # grains; noise puts a point less far in front of what another camera saw
_STRAY = 0.002  # of the gaps; if no more are a pixel wide, there is nothing to mend
_BETTER = 0.8  # of the calibration's own misfit; a smaller gain is the noise's
_CLASH = 0.15  # of the object's size; no camera puts a surface so far into empty space


@dataclass(frozen=True)
class Sighting:
    """The object as one camera saw it, in the base frame."""

    surface: Surface
    table: Plane | None
    probes: Array  # indices of some of its points
    sight: Sight

    @classmethod
    def of(cls, scan: Scan, around: Array, table: Plane | None) -> Self:
        """Describe one camera's scan of the object. It also saw the points `around` it."""
        surface = Surface.of(smoothed(scan).scan, _PATCHES)
        return cls(surface, table, some(np.arange(len(scan)), _PROBES), Sight.of(scan, around))

    @property
    def grain(self) -> float:
        """The least gap (m) that it can tell: half a pixel, or its noise."""
        return max(self.sight.pixel_width / 2, self.table.noise if self.table else 0)

    def gaps(self, other: "Sighting", pose: Array) -> tuple[Array, Array]:
        """Return the other's probes under `pose`, and the way (m) that each is out of place."""
        points = transform_points(pose, other.surface.scan.points[other.probes])
        normals = other.surface.normals[other.surface.patch_of[other.probes]] @ pose[:3, :3].T
        match = self.surface.match(points, normals)
        before, past, out = self.sight.emptiness(points, _CLEAR * self.grain)
        gaps = (points - self.surface.points[match.patch]) * before[:, None]
        gaps[past] = out
        shared = match.over & (match.agreement > PARALLEL) & ~past
        shared &= match.distance < _CLASH * self.surface.size
        gaps[shared] = (match.direction * match.gap[:, None])[shared]
        return points, gaps


def corrections(sightings: Sequence[Sighting]) -> tuple[list[Array], list[float]]:
    """Return the 4x4 pose that mends each camera, and the share of points that still clash."""
    poses, clashes = [np.eye(4)], [0.0]
    for own in sightings[1:]:
        fixed, unmoved = list(zip(sightings, poses, strict=False)), np.eye(4)
        grain = max(each.grain for each in sightings)
        centred = np.eye(4)
        middles = [bounds_of(each.sight.sample).mean(axis=0) for each in (sightings[0], own)]
        centred[:3, 3] = middles[0] - middles[1]
        tried, sizes = [unmoved], [_sizes(fixed, own, unmoved)]
        for start in unmoved, centred:
            if np.mean(sizes[-1] > 2 * grain) > _STRAY:
                tried.append(_fitted(fixed, own, grain, start))
                sizes.append(_sizes(fixed, own, tried[-1]))
        misfits = np.array([np.log1p(np.square(each / grain)).mean() for each in sizes])
        best = int(np.argmin(misfits * (_BETTER, 1, 1 / _BETTER**0.5)[: len(tried)]))
        places = np.vstack([own.sight.sample, *([own.table.own] if own.table else [])])
        moves = np.linalg.norm(transform_points(tried[best], places) - places, axis=1)
        poses.append(tried[best if moves.max() > 2 * grain else 0])  # less than a pixel is no proof
        left = _sizes(fixed, replace(own, table=None), tried[best])
        clashes.append(float(np.mean(left > _CLASH * own.surface.size + _CLEAR * grain)))
    return poses, clashes


def error_of(correction: Array, place: Array) -> tuple[float, float]:
    """Return the degrees by which a correction turns, and the mm by which it moves a place."""
    shift = np.linalg.norm(transform_points(correction, place) - place)
    return float(np.degrees(turn_angle(correction))), float(1000 * shift)


def errors_of(scan: Scan) -> list[tuple[float, float]]:
    """Return those for each camera of a scan that has several, at the object."""
    if not 1 < len(scan.cameras) == len(scan.calibrated):
        return []
    poses, centre = scan.cameras @ np.linalg.inv(scan.calibrated), scan.points.mean(axis=0)
    return [(round(deg, 3), round(mm, 3)) for deg, mm in (error_of(pose, centre) for pose in poses)]


def _sizes(fixed: list[tuple[Sighting, Array]], own: Sighting, pose: Array) -> Array:
    return np.asarray(np.linalg.norm(_gaps(fixed, own, pose)[1], axis=1))


def _gaps(fixed: list[tuple[Sighting, Array]], own: Sighting, pose: Array) -> tuple[Array, Array]:
    """Return places, and how far (m) the camera at `pose` puts each from where it should be."""
    places, gaps = [], []
    for other, placed in fixed:
        both_ways = (other, own, placed, pose, 1), (own, other, pose, placed, -1)
        for seer, seen, at, to, sign in both_ways:
            points, found = seer.gaps(seen, np.linalg.inv(at) @ to)
            places.append(transform_points(at, points))
            gaps.append(sign * found @ at[:3, :3].T)
        if other.table and own.table:
            points = transform_points(pose, own.table.own[:: len(own.table.own) // _TABLE + 1])
            heights = other.table.heights(transform_points(np.linalg.inv(placed), points))
            places.append(points)
            gaps.append(np.outer(heights, placed[:3, :3] @ other.table.axes[2]))
    return np.vstack(places), np.vstack(gaps)


def _fitted(fixed: list[tuple[Sighting, Array]], own: Sighting, grain: float, pose: Array) -> Array:
    centre, travelled = own.sight.sample.mean(axis=0), np.zeros(6)
    for step in range(_STEPS):
        places, gaps = _gaps(fixed, own, pose)
        sizes = np.sqrt(dot(gaps, gaps))
        places, gaps, sizes = (each[sizes > 0] for each in (places, gaps, sizes))
        scale = max(_FIRST_SCALE * _SHRINK**step, 2 * grain)
        weights = _INDEPENDENT / _PROBES / (scale**2 + sizes**2)
        along = gaps / sizes[:, None]
        rows = np.hstack([np.cross(places - centre, along), along])
        curvature = (rows.T * weights) @ rows + np.diag(_EXPECTED**-2)
        move = -np.linalg.solve(curvature, rows.T @ (weights * sizes) + travelled / _EXPECTED**2)
        travelled += move
        pose = small_motions(move[None, :3], move[None, 3:], centre[None])[0] @ pose
    return pose
