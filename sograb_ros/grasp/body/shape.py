"""Guess an object's whole shape from its first scan.

It reaches as far back as the scan's mirror image through its centre. Whatever lies in front of the
scan, or where a camera saw nothing of the object, is carved out of the hull of those two.
"""

from functools import reduce

import numpy as np
import trimesh
from scipy import ndimage
from scipy.spatial import ConvexHull

from sograb_ros.geometry import Array
from sograb_ros.grasp.points import cell_means
from sograb_ros.grasp.register.surface import Surface
from sograb_ros.grasp.register.visibility import clearances, frame_about

_CELLS = 36  # along the object's longest side
_ONE_SIDE = 0.45  # the length of the mean normal; a scan with more shows about half of its object
_THINNEST = 0.4  # of its width, for an object of which one flat face shows
_SKIN = (0.6, 1.2)  # cells behind the scan that are solid in any case
_VOTERS = 6  # nearest patches, which say whether a place is in front of the scan


def guessed_mesh(scan: Surface) -> trimesh.Trimesh:
    """Return a closed mesh in the scan's frame."""
    points, normals = scan.points[~scan.stray], scan.normals[~scan.stray]
    cell = np.ptp(points, axis=0).max() / _CELLS
    skin = np.vstack([points - depth * cell * normals for depth in _SKIN])
    every = np.vstack([points, skin, 2 * _centre(points, normals) - points])
    corner = every.min(axis=0) - 2.5 * cell
    shape = (np.ptp(every, axis=0) / cell).astype(int) + 6
    places = corner + cell * np.indices(shape).reshape(3, -1).T

    furthest = every[(every @ trimesh.creation.icosphere(2).vertices.T).argmax(axis=0)]
    faces = ConvexHull(furthest, qhull_options="QJ").equations
    outside = reduce(np.maximum, (places @ face[:3] + face[3] for face in faces))  # m
    near = places[close := np.flatnonzero(outside < cell)]
    distances, voters = scan.tree.nearest(near, _VOTERS)
    heights = np.einsum("nkj,nkj->nk", near[:, None] - scan.points[voters], scan.normals[voters])
    plain = np.abs(heights).min(axis=1) > (distances[:, 0] - 2 * scan.pitch) / 2
    reasons = [outside[close], np.where(plain, heights.min(axis=1), -cell)]
    reasons += [np.nan_to_num(c, nan=cell) for c in clearances(scan.scan, near, scan.pitch / 2)]
    outside[close] = np.max(reasons, axis=0)
    field = -outside.reshape(shape).clip(-cell, cell) / cell
    behind = tuple(np.round((skin - corner) / cell).astype(int).T)
    field[behind] = np.maximum(field[behind], 0.2)
    vertices, triangles = _skin(field)
    return trimesh.Trimesh(corner + cell * vertices, triangles, process=False)


def _centre(points: Array, normals: Array) -> Array:
    """Return the middle of the outline of a scan from one side, or else that of its box."""
    facing = normals.mean(axis=0)
    axes = frame_about(trimesh.unitize(facing + 1e-9))
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    across = points @ axes[:2].T @ [np.cos(angles), np.sin(angles)]
    rim = points[across.argmax(axis=0)]
    centre, heights = rim.mean(axis=0), points @ axes[2]
    depth = np.percentile(heights, [0.5, 99.5]).mean()
    if np.linalg.norm(facing) > _ONE_SIDE:
        width = np.ptp(across, axis=0).min()
        depth = min(centre @ axes[2], heights.mean() - _THINNEST * width / 2)
    return np.asarray(centre + axes[2] * (depth - centre @ axes[2]))


def _skin(field: Array) -> tuple[Array, Array]:
    """Return the vertices and triangles round the largest part above zero (Gibson, 1998)."""
    field = np.pad(field[1:-1, 1:-1, 1:-1], 1, constant_values=-1e-30)
    labels = ndimage.label(field > 0)[0]
    solid = ndimage.binary_fill_holes(labels == 1 + np.bincount(labels.ravel())[1:].argmax())
    quads, crossings = [], []
    for axis in range(3):
        step, u, v = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        starts = np.argwhere(np.diff(solid, axis=axis))
        near, far = (np.abs(field[tuple(each.T)]) for each in (starts, starts + step))
        crossings.append(starts + np.outer(near / (near + far), step))
        cubes = starts[:, None] - np.array([u + v, v, 0 * u, u])
        quads.append(np.where(solid[tuple(starts.T)][:, None, None], cubes, cubes[:, ::-1]))
    keys = np.ravel_multi_index(tuple(np.concatenate(quads).reshape(-1, 3).T), field.shape)
    _, corners, counts = np.unique(keys, return_inverse=True, return_counts=True)
    vertices = cell_means(np.vstack(crossings).repeat(4, axis=0), corners, counts)
    return vertices, trimesh.geometry.triangulate_quads(corners.reshape(-1, 4))
