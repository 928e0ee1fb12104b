"""Robust point-to-plane ICP, from one start or from many at once."""

from typing import Literal

import numpy as np

from sograb_ros.geometry import SIGMAS_PER_MEDIAN, Array
from sograb_ros.grasp.register.surface import ALIKE, PARALLEL, Match, Surface

Mode = Literal["squeezed", "rigid", "distant"]
_MAX_STEPS = 60
_FIRST_CUTOFF = 0.25  # of the object's size; further apart, two surfaces do not overlap
_RIGID_CUTOFFS = (0.04, 0.005)  # of that size, first and last: a start's error, and then noise
_FINEST = 1e-4  # of that size; stands for the gaps of scans with no noise
_OPEN = 0.03  # of a motion, that changes the gaps; less is the normals' noise, not the shape
_SETTLED = 0.03  # of the typical gap: a step that changes it by less is the last
_SHRINK = 0.7  # of the cutoff, each step
# The cutoff over the median gap, for 95 % efficiency on Gaussian noise.
_TUKEY = 4.685 * SIGMAS_PER_MEDIAN
_WIDE = 3.0  # least cutoff over the 90th percentile; a tighter one tips a squeeze to one side
_START_ERROR = 0.1  # rad, and of the object's size: how far a start is expected to be off
_INDEPENDENT_GAPS = 10  # gaps from deformation are smooth, so they say no more than this many
_UNKNOWNS = 6  # a turn about the centre (rad), and a shift in units of the object's size


def refine(
    fixed: Surface,
    moving: Surface,
    starts: Array,
    samples: int = 1500,
    mode: Mode = "squeezed",
    steps: int = _MAX_STEPS,
) -> Array:
    """Return the pose near each of `starts`, (4, 4) or (n, 4, 4), that lays `moving` on `fixed`.

    A Tukey loss narrows from coarse to fine, but not below the gaps that remain, so a squeezed
    object is not pulled onto one of its sides. The mode `rigid` narrows it to the noise anyway.
    The mode `distant` matches only the nearest patches, since normals mislead from far off.
    Whatever the shape leaves open, such as a cylinder's turn, stays as in the start.
    """
    chosen, rigid, size = moving.sample(samples), mode == "rigid", fixed.size
    poses = np.array(starts, float).reshape(-1, 4, 4)
    live, travelled = np.arange(len(poses)), np.zeros((len(poses), _UNKNOWNS))
    cutoffs = np.full(len(poses), (_RIGID_CUTOFFS[0] if rigid else _FIRST_CUTOFF) * size)
    for _ in range(steps):
        facing = ALIKE if mode == "squeezed" else -np.inf
        points, match = matches(fixed, moving, poses[live], chosen, facing)
        gaps, cutoff = match.gap, cutoffs[live]
        usable = match.over & (match.agreement > (PARALLEL if rigid else ALIKE))
        usable &= np.abs(gaps) < cutoff[:, None]
        count = usable.sum(axis=1)
        sizes = np.sort(np.where(usable, np.abs(gaps), size))
        ranks = np.column_stack([count // 2, (0.9 * count).astype(int)])
        typical, wide = np.maximum(np.take_along_axis(sizes, ranks, 1).T, _FINEST * size)
        if rigid:  # a start that is already right must not be drawn away
            cutoff = np.minimum(cutoff, np.maximum(_TUKEY * typical, _RIGID_CUTOFFS[1] * size))
        weights = usable * moving.areas[chosen] * np.maximum(1 - (gaps.T / cutoff).T ** 2, 0) ** 2
        weights *= (count >= _UNKNOWNS)[:, None] / (weights.sum(axis=1, keepdims=True) + 1e-300)

        centres = points.mean(axis=1)
        levers = np.cross(points - centres[:, None], match.direction)
        jacobian = np.concatenate([levers, match.direction * size], axis=2)
        weighted = (jacobian * weights[..., None]).swapaxes(1, 2)
        curvature = weighted @ jacobian
        pull = (SIGMAS_PER_MEDIAN * typical[:, None] / _START_ERROR) ** 2 / _INDEPENDENT_GAPS
        stiffness, motions = np.linalg.eigh(curvature)
        stiffness[stiffness < (_OPEN * size / 2) ** 2] = np.inf
        slope = np.einsum("pin,pn->pi", weighted, gaps) + pull * travelled[live]
        amounts = np.einsum("pi,pij->pj", slope, motions) / (stiffness + pull)
        step = -np.einsum("pij,pj->pi", motions, amounts)
        travelled[live] += step
        poses[live] = small_motions(step[:, :3], step[:, 3:] * size, centres) @ poses[live]

        least = _RIGID_CUTOFFS[1] * size if rigid else np.maximum(_TUKEY * typical, _WIDE * wide)
        cutoffs[live] = np.minimum(cutoff, np.maximum(_SHRINK * cutoff, least))
        still = np.einsum("pi,pij,pj->p", step, curvature, step) < (_SETTLED * typical) ** 2
        live = live[~(still & (cutoffs[live] > 0.9 * cutoff))]
        if not len(live):
            break
    return poses.reshape(np.shape(starts))


def matches(
    fixed: Surface, moving: Surface, poses: Array, chosen: Array, facing: float = -np.inf
) -> tuple[Array, Match]:
    """Return the `chosen` patches under each of (p, 4, 4) poses, and how they lie on `fixed`."""
    turns = poses[:, :3, :3].swapaxes(1, 2)
    points, normals = moving.points[chosen] @ turns, moving.normals[chosen] @ turns
    points += poses[:, None, :3, 3]
    found = fixed.match(points.reshape(-1, 3), normals.reshape(-1, 3), facing)
    by_pose = (each.reshape(len(poses), -1, *each.shape[1:]) for each in vars(found).values())
    return points, Match(*by_pose)


def small_motions(turns: Array, shifts: Array, centres: Array) -> Array:
    """Return small `turns` about `centres` (Cayley's form) and then `shifts`, as poses."""
    halves = np.cross(np.eye(3), turns[:, None] / 2)
    poses = np.tile(np.eye(4), (len(turns), 1, 1))
    poses[:, :3, :3] = np.linalg.solve(np.eye(3) - halves, np.eye(3) + halves)
    poses[:, :3, 3] = centres + shifts - np.einsum("pij,pj->pi", poses[:, :3, :3], centres)
    return poses
