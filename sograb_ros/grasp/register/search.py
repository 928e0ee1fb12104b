"""Find where a scan lies on a whole surface, from no estimate at all."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.register import icp
from sograb_ros.grasp.register.surface import Surface

# Each round: poses kept, patches of the scan, and steps. 360 starts lie about 22° apart.
_ROUNDS = ((360, 48, 5), (48, 160, 6), (12, 600, 6))
_BEHIND = 0.35  # of the size: how far the centre lies behind a scan that faces all one way
_WORST = 0.1  # of the size; a patch that is further off counts for no more
_AS_GOOD = 1.1  # times the best mean gap; a shape's own symmetries differ by this much
_DIFFERENT = 0.05  # of the surface, which lies elsewhere in the other pose


def search(whole: Surface, scan: Surface) -> tuple[Array, bool]:
    """Return the pose that lays a scan on the whole, and whether an unlike one fits as well."""
    poses, gaps = likely_poses(whole, scan)
    rivals = poses[gaps < _AS_GOOD * gaps[0]][1:] @ np.linalg.inv(poses[0])
    # Some of a plain file's normals may point inwards.
    mode: icp.Mode = "squeezed" if len(scan.scan.cameras) else "distant"
    best = icp.refine(whole, scan, poses[0], mode=mode)
    return best, any(not _is_symmetry(whole, pose, gaps[0]) for pose in rivals)


def likely_poses(
    whole: Surface, scan: Surface, allowed: Callable[[Array], Array] | None = None
) -> tuple[Array, Array]:
    """Return a dozen poses and their mean gaps (m), the best first.

    ICP starts at once from turns in every `allowed` direction, and the worse are dropped.
    """
    poses = np.tile(np.eye(4), (_ROUNDS[0][0], 1, 1))
    poses[:, :3, :3] = Rotation.random(len(poses), random_state=0).as_matrix()
    poses = poses[allowed(poses[:, :3, :3])] if allowed else poses
    middle = scan.points.mean(axis=0) - _BEHIND * whole.size * scan.normals.mean(axis=0)
    poses[:, :3, 3] = whole.points.mean(axis=0) - poses[:, :3, :3] @ middle
    for kept, count, steps in _ROUNDS:
        poses = icp.refine(whole, scan, poses[:kept], count, "distant", steps)
        match = icp.matches(whole, scan, poses, scan.sample(count))[1]
        misses = np.maximum(match.distance - whole.pitch, np.abs(match.gap))
        costs = np.minimum(misses, _WORST * whole.size) + whole.pitch * (match.agreement < 0)
        order = np.argsort(gaps := costs.mean(axis=1))
        poses, gaps = poses[order], gaps[order]
    return poses, gaps


def _is_symmetry(whole: Surface, pose: Array, gap: float) -> bool:
    """Whether it maps the whole onto itself, as nearly as a scan with that `gap` (m) can tell."""
    apart = whole.tree.nearest(transform_points(pose, whole.points[whole.sample(500)]))[0]
    return bool(np.mean(apart > 2 * (whole.pitch + gap)) <= _DIFFERENT)
