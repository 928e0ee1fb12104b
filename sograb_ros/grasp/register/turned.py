"""Join a look at the object turned over to its first scan."""

import numpy as np

from sograb_ros.geometry import transform_points
from sograb_ros.grasp.register import icp
from sograb_ros.grasp.register.search import likely_poses
from sograb_ros.grasp.register.surface import PARALLEL, Surface
from sograb_ros.grasp.register.visibility import clearance
from sograb_ros.grasp.scan import Scan

_SHARED = 0.1  # of the second look, which must lie on the first; less does not fix their distance
_CLASHING = 0.03  # of either, which may stand where the other saw nothing: its fattened edges


def joined(first: Surface, turned: Surface, guess: Surface) -> Scan | None:
    """Return both as one scan in the frame of the first, or None if they share no side.

    The second look is laid on the hidden side of a `guess` at the whole, and then on the first.
    """
    away = first.normals.mean(axis=0), turned.normals.mean(axis=0)
    starts = likely_poses(guess, turned, lambda turns: turns @ away[1] @ away[0] < 0)[0]
    poses = icp.refine(first, turned, icp.refine(first, turned, starts), mode="rigid")
    pitch, best = max(first.pitch, turned.pitch), (_SHARED, None)
    for pose in poses[poses[:, :3, :3] @ away[1] @ away[0] < 0]:
        points, normals = turned.moved(pose)
        match = first.match(points, normals)
        shared = np.mean(match.over & (np.abs(match.gap) < pitch) & (match.agreement > PARALLEL))
        pairs = (first, points), (turned, first.moved(np.linalg.inv(pose))[0])
        clash = max(
            np.mean(clearance(own.viewed, other, pitch) > 2 * pitch) for own, other in pairs
        )
        merit = shared - clash / _CLASHING * _SHARED
        if clash < _CLASHING and merit > best[0]:
            best = merit, pose
    if (pose := best[1]) is None:
        return None
    old, new = first.viewed, turned.viewed
    points = np.vstack([old.points, transform_points(pose, new.points)])
    if not (len(old.cameras) and len(new.cameras)):
        return Scan(points)
    views = np.concatenate([old.views, new.views + len(old.cameras)])
    return Scan(points, None, views, np.concatenate([old.cameras, pose @ new.cameras]))
