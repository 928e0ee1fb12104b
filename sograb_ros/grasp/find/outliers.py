"""Filters on single points: repeats, stray returns and the voxel grid."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from sograb_ros.geometry import Array
from sograb_ros.grasp.points import voxel_cells
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.neighbours import Tree

_SAMPLE = 1500  # points that give the cloud's typical spacing to about 1 %
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, which mixes bits well
_HUGE = 1_000_000  # points in a file, above which to search round every one takes too long
_CUBE = 6.0  # typical spreads; such a cube holds about five times the neighbours
_CHUNK = 200_000  # points searched at once, to bound memory
_RING = 2.4  # pixels for each neighbour, so that the half inside an edge holds more than enough
_LOOSE = 1.15  # times the mean bound; a lower one passes anyway, so a tighter one is not sought
_RINGS = 1024  # pixels whose rings are measured at once, which stay in the processor's cache


def first_of_each(points: Array) -> Array:
    """Return which points repeat no earlier one exactly."""
    keys = np.zeros(len(points), np.uint64)
    for axis in points.T:  # a 64-bit hash: ten million points collide once in 400,000 clouds
        keys = (keys ^ np.ascontiguousarray(axis, float).view(np.uint64)) * _ODD_MULTIPLIER
        keys ^= keys >> np.uint64(29)
    ranked = np.sort(keys)  # far quicker than finding where each came from
    if (ranked[1:] != ranked[:-1]).all():
        return np.ones(len(points), bool)
    first = np.zeros(len(points), bool)
    first[np.unique(keys, return_index=True)[1]] = True
    return first


def spread_bound(planes: Array, neighbours: int) -> Array:
    """Bound each pixel's spread from above, or give NaN. `planes` is (3, height, width).

    A point's spread is its mean distance to its nearest `neighbours`, itself included. Any other
    points, such as those of the pixels around it, are on average at least as far away.
    """
    around = _around(neighbours)
    margin, (_, height, width) = int(np.abs(around).max()), planes.shape
    padded = np.full((3, height + 2 * margin, width + 2 * margin), np.nan, np.float32)
    padded[:, margin:-margin, margin:-margin] = planes
    flat, shifts = padded.reshape(3, -1), around @ [padded.shape[2], 1]
    total, found = np.zeros(flat.shape[1], np.float32), np.zeros(flat.shape[1], np.uint8)
    for shift in shifts[shifts > 0][: neighbours // 2]:  # each serves both of its ends
        step = flat[:, shift:] - flat[:, :-shift]
        distance = np.sqrt(np.einsum("ij,ij->j", step, step))
        present, distance = distance >= 0, np.fmax(distance, 0)
        for end in (slice(shift, None), slice(None, -shift)):
            total[end] += distance
            found[end] += present
    bound = total / np.where(found >= neighbours - 1, found, np.float32(np.nan))
    bound *= (neighbours - 1) / neighbours

    # At an edge some of those pixels are missing, and on a slope they are not the nearest points.
    known = bound[bound >= 0]
    tight = bound <= _LOOSE * known.sum() / max(len(known), 1)
    loose = np.flatnonzero(~tight & ~np.isnan(flat[0]))
    for start in range(0, len(loose), _RINGS):
        pixels = loose[start : start + _RINGS]
        ring = pixels[:, None] + shifts
        squares = sum(np.square(axis.take(ring) - axis[pixels, None]) for axis in flat)
        nearest = np.sort(squares)[:, : neighbours - 1]  # NaN sorts last
        bound[pixels] = np.einsum("ij->i", np.sqrt(nearest)) / neighbours
    return bound.reshape(padded.shape[1:])[margin:-margin, margin:-margin]


@cache
def _around(neighbours: int) -> Array:
    """Return the rows and columns of the pixels in a disc round one, nearest first."""
    radius = np.sqrt(_RING * neighbours / np.pi)
    offsets = np.argwhere(np.ones((2 * int(radius) + 1,) * 2)) - int(radius)
    lengths = np.hypot(*offsets.T)
    return np.asarray(offsets[np.argsort(lengths, kind="stable")[1 : np.sum(lengths <= radius)]])


def inliers(points: Array, find_bounds: Callable[[], Array], settings: FilterSettings) -> Array:
    """Return which points pass statistical outlier removal.

    A point fails if its spread is more than some standard deviations above the cloud's mean.
    Those whose upper bounds already pass need no search, and a sample stands in for them.
    """
    spread = np.full(len(points), np.nan)

    def measure(wanted: Array) -> None:
        missing = np.flatnonzero(wanted & np.isnan(spread))
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            spread[chunk] = tree.nearest(points[chunk], settings.outlier_neighbours)[0].mean(axis=1)

    def limit(weights: Array) -> float:
        used = np.flatnonzero(weights > 0)
        mean = np.average(spread[used], weights=weights[used])
        variance = np.average((spread[used] - mean) ** 2, weights=weights[used])
        return float(mean + settings.outlier_deviations * np.sqrt(variance))

    sample = np.zeros(len(points), bool)
    sample[np.random.default_rng(0).choice(len(points), min(_SAMPLE, len(points)), False)] = True
    with ThreadPoolExecutor(1) as thread:  # the tree lets go of the GIL, and is built on one core
        bounding = thread.submit(find_bounds)
        tree = Tree(points)
        measure(sample)
    bounds = bounding.result()
    if len(points) > _HUGE and np.isnan(bounds).all():
        bounds = _spread_by_density(
            points, float(np.nanmedian(spread)), settings.outlier_neighbours
        )
    suspect = ~(bounds <= limit(sample))
    measure(suspect)
    stands_for = np.sum(~suspect) / np.maximum(np.sum(sample & ~suspect), 1)
    highest = limit(np.where(suspect, 1.0, sample * stands_for))
    measure(bounds > highest)
    return ~(spread > highest * (1 + 1e-6))  # rounding must not split an even grid


def _spread_by_density(points: Array, typical: float, neighbours: int) -> Array:
    """Estimate each point's spread from how many share its cube, as if they lay on one plane."""
    size = _CUBE * typical or 1.0
    cells, counts = voxel_cells(points, size)
    radii = size * np.sqrt(neighbours / (np.pi * counts))
    return np.asarray((2 / 3 * radii).astype(np.float32)[cells])  # a disc's mean radius
