"""Find where a scan lies on the model, from no estimate at all."""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.body.matching import Cloud
from sograb_ros.grasp.body.model import BodyModel
from sograb_ros.neighbours import Tree

# Each round: poses kept, points of the scan, and steps. 360 starts lie about 22° apart.
_ROUNDS = ((360, 48, 5), (48, 160, 6), (12, 600, 6))
_LOOKUP_CELLS = 56  # along the model's longest side, in the table of its nearest points
_BEHIND = 0.35  # of the size: how far the centre lies behind a scan that faces all one way
_DAMPING = 1e-3  # keeps a symmetric shape from sliding along its symmetry
_AS_GOOD = 1.1  # times the best mean gap; a shape's own symmetries differ by this much
_DIFFERENT = 0.05  # of the skin, which lies elsewhere in the other pose


def candidate_poses(model: BodyModel, cloud: Cloud) -> tuple[Array, Array]:
    """Return 4x4 poses that move the cloud onto the model, best first, and their mean gaps (m).

    Point-to-plane ICP starts from turns in every direction at once, and the worse are dropped.
    """
    size, skin = model.size, model.skin.points
    cell = np.ptp(skin, axis=0).max() / _LOOKUP_CELLS
    corner = skin.min(axis=0) - 4 * cell
    table = np.full((np.ptp(skin, axis=0) / cell).astype(int) + 9, -1)
    table[tuple(((skin - corner) / cell).astype(int).T)] = np.arange(len(skin))
    table = table[tuple(ndimage.distance_transform_edt(table < 0, None, False, True))]

    turns = Rotation.random(_ROUNDS[0][0], random_state=0).as_matrix()
    middle = cloud.points.mean(axis=0) - _BEHIND * size * cloud.normals.mean(axis=0)
    shifts = skin.mean(axis=0) - turns @ middle
    for kept, count, steps in _ROUNDS:
        turns, shifts = turns[:kept], shifts[:kept]
        for _ in range(steps):
            points = cloud.points[:count] @ turns.swapaxes(1, 2) + shifts[:, None]
            cells = ((points - corner) / cell).astype(int)
            near = table.take(np.ravel_multi_index(tuple(cells.T), table.shape, "clip").T)
            offsets, normals = points - skin[near], model.normals[near]
            gaps = np.einsum("pnj,pnj->pn", offsets, normals)
            apart = np.sqrt(np.einsum("pnj,pnj->pn", offsets, offsets))
            misses = np.maximum(apart - cell, np.abs(gaps))
            agree = np.einsum("pnj,pnj->pn", cloud.normals[:count] @ turns.swapaxes(1, 2), normals)
            agree = agree if cloud.eyes is not None else np.abs(agree)
            scale = 2 * misses.mean(axis=1, keepdims=True) + 1e-3 * cell
            weights = np.where(agree > 0, 1, 0.1) / (1 + (misses / scale) ** 2)
            rows = np.concatenate([normals, np.cross(points, normals) / size], axis=2)
            weighted = (rows * weights[..., None]).swapaxes(1, 2)
            normal = weighted @ rows + _DAMPING * count * np.eye(6)
            step = -np.linalg.solve(normal, weighted @ gaps[..., None])[..., 0]
            turn = Rotation.from_rotvec(step[:, 3:] / size).as_matrix()
            turns, shifts = turn @ turns, np.einsum("pij,pj->pi", turn, shifts) + step[:, :3]
        costs = (np.minimum(misses, 0.1 * size) + cell * (agree < 0)).mean(axis=1)
        order = np.argsort(costs)
        turns, shifts = turns[order], shifts[order]
    poses = np.tile(np.eye(4), (len(turns), 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = turns, shifts
    return poses, costs[order]


def is_ambiguous(model: BodyModel, poses: Array, gaps: Array) -> bool:
    """Return whether a pose that fits as well as the best would hide a different shape."""
    tree, sample = Tree(model.skin.points), model.skin.points[:500]
    for pose in poses[gaps < _AS_GOOD * gaps[0]][1:]:
        apart = tree.nearest(transform_points(pose @ np.linalg.inv(poses[0]), sample))[0]
        if np.mean(apart > 2 * model.spacing) > _DIFFERENT:
            return True
    return False
