"""The extent of some points, samples of them, and their means on a grid."""

import numpy as np

from sograb_ros.geometry import Array

_SAMPLE = 1000  # points that give a cloud's extent
_TAIL = 0.02  # of them, at each end, which may be strays
_DENSE = 8  # cells for each point, up to which counting in a whole grid beats sorting


def some(indices: Array, count: int) -> Array:
    """Return at most `count` of the indices, in their order, and always the same ones."""
    if len(indices) <= count:
        return indices
    return indices[np.sort(np.random.default_rng(0).choice(len(indices), count, False))]


def bounds_of(points: Array) -> Array:
    """Return the two corners of the box that holds all but stray points."""
    return _without_tails(points[:: len(points) // _SAMPLE + 1].T.astype(float, order="C")).T


def reach_of(points: Array) -> tuple[Array, float]:
    """Return the centre of some points, and the radius (m) that holds all but stray ones."""
    centre = bounds_of(points).mean(axis=0)
    radii = np.linalg.norm(points[:: len(points) // _SAMPLE + 1] - centre, axis=1)
    return centre, float(_without_tails(radii)[1])


def _without_tails(values: Array) -> Array:
    """Return each row's least and greatest, strays aside. `percentile` takes ten times as long."""
    cut = round(_TAIL * (values.shape[-1] - 1))
    return np.sort(values)[..., [cut, -1 - cut]]


def voxel_cells(points: Array, size: float) -> tuple[Array, Array]:
    """Return each point's cell in a grid of cubes, and the number of points in each cell."""
    keys = np.zeros(len(points), np.int64)
    for axis in map(np.ascontiguousarray, points.T):
        steps = ((axis - axis.min()) / size).astype(np.int64)
        keys = keys * (steps.max() + 1) + steps
    if keys.max() < _DENSE * len(keys):
        counts = np.bincount(keys)
        filled = np.flatnonzero(counts)
        sizes = counts[filled]
        counts[filled] = np.arange(len(filled))
        return counts[keys], sizes
    _, cells, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return cells, counts


def cell_means(values: Array, cells: Array, counts: Array) -> Array:
    """Average rows of `values` over each cell."""
    return np.column_stack([np.bincount(cells, column) / counts for column in values.T])
