"""Robust point-to-plane ICP."""

from typing import Literal

import numpy as np

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.register.surface import ALIKE, PARALLEL, Surface

Mode = Literal["squeezed", "rigid", "distant"]
_MAX_STEPS = 60
_FIRST_CUTOFF = 0.25  # of the object's size; further apart, two surfaces do not overlap
_RIGID_CUTOFFS = (0.04, 0.005)  # of that size, first and last: a start's error, and then noise
_FINEST = 1e-4  # of that size; stands for the gaps of scans with no noise
_OPEN = 0.03  # of a motion, that changes the gaps; less is the normals' noise, not the shape
_SETTLED = 0.03  # of the typical gap: a step that changes it by less is the last
_SHRINK = 0.7  # of the cutoff, each step
_DEVIATION = 1.4826  # of Gaussian noise, over its median size
_TUKEY = 4.685 * _DEVIATION  # cutoff over the median gap, for 95 % efficiency on Gaussian noise
_WIDE = 3.0  # least cutoff over the 90th percentile; a tighter one tips a squeeze to one side
_START_ERROR = 0.1  # rad, and of the object's size: how far a start is expected to be off
_INDEPENDENT_GAPS = 10  # gaps from deformation are smooth, so they say no more than this many


def refine(
    fixed: Surface, moving: Surface, start: Array, samples: int = 1500, mode: Mode = "squeezed"
) -> Array:
    """Return the pose near `start` that lays `moving` onto `fixed`.

    A Tukey loss narrows from coarse to fine, but not below the gaps that remain, so a squeezed
    object is not pulled onto one of its sides. The mode `rigid` narrows it to the noise anyway.
    The mode `distant` matches only the nearest patches, since normals mislead from far off.
    Whatever the shape leaves open, such as a cylinder's turn, stays as in `start`.
    """
    chosen, rigid = moving.sample(samples), mode == "rigid"
    alike = PARALLEL if rigid else ALIKE
    areas = moving.areas[chosen]
    pose, travelled = start, np.zeros(6)
    cutoff = (_RIGID_CUTOFFS[0] if rigid else _FIRST_CUTOFF) * fixed.size
    for _ in range(_MAX_STEPS):
        points, normals = moving.moved(pose, chosen)
        match = fixed.match(points, normals, ALIKE if mode == "squeezed" else -np.inf)
        usable = match.over & (match.agreement > alike) & (np.abs(match.gap) < cutoff)
        if np.count_nonzero(usable) < 6:
            break
        centre = points.mean(axis=0)
        gaps, directions = match.gap[usable], match.direction[usable]
        sizes = np.sort(np.abs(gaps))
        typical, wide = np.maximum(
            sizes[[len(sizes) // 2, int(0.9 * len(sizes))]], _FINEST * fixed.size
        )
        if rigid:  # a start that is already right must not be drawn away
            cutoff = min(cutoff, max(_TUKEY * typical, _RIGID_CUTOFFS[1] * fixed.size))
        weights = areas[usable] * np.maximum(1 - (gaps / cutoff) ** 2, 0) ** 2

        # Unknowns: a turn about the centre (rad), and a shift in units of the object's size.
        jacobian = np.hstack(
            [np.cross(points[usable] - centre, directions), directions * fixed.size]
        )
        weighted = jacobian.T * (weights / weights.sum())
        curvature = weighted @ jacobian
        pull = (_DEVIATION * typical / _START_ERROR) ** 2 / _INDEPENDENT_GAPS
        stiffness, motions = np.linalg.eigh(curvature)
        stiffness[stiffness < (_OPEN * fixed.size / 2) ** 2] = np.inf
        step = -motions @ ((weighted @ gaps + pull * travelled) @ motions / (stiffness + pull))
        travelled += step
        pose = _motion(step[:3], step[3:] * fixed.size, centre) @ pose

        least = _RIGID_CUTOFFS[1] * fixed.size if rigid else max(_TUKEY * typical, _WIDE * wide)
        narrower = min(cutoff, max(_SHRINK * cutoff, least))
        if narrower > 0.9 * cutoff and step @ curvature @ step < (_SETTLED * typical) ** 2:
            break
        cutoff = narrower
    return pose


def _motion(turn: Array, shift: Array, centre: Array) -> Array:
    """Return a small `turn` about `centre` (Cayley's form) and then a `shift`, as a pose."""
    half = np.cross(np.eye(3), turn / 2)
    pose = np.eye(4)
    pose[:3, :3] = np.linalg.solve(np.eye(3) - half, np.eye(3) + half)
    pose[:3, 3] = centre + shift - transform_points(pose, centre)
    return pose
