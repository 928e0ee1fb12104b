"""Put shuffled points into an order in which neighbours in space are neighbours in memory."""

from dataclasses import replace

import numpy as np

from sograb_ros.geometry import Array
from sograb_ros.grasp.scan import Scan

_SMALL = 20_000  # points, which fit a processor's cache in any order
_PROBES = 1000
_SCATTERED = 0.1  # median step between points over the cloud's width; shuffled ones have 0.4
_BITS = 10  # of a cell's number along each axis, so that all three fit beside a 32-bit index
_CELLS = 1 << _BITS
# Each number with its bits three apart. Interleaved, they trace a Z-order curve.
_SPREAD = sum(((np.arange(_CELLS) >> bit) & 1) << 3 * bit for bit in range(_BITS))


def in_order(scan: Scan) -> tuple[Scan, Array | None]:
    """Return a scan sorted by place, and the index that each point had if any has moved.

    A k-d tree is several times slower on shuffled points, because each search misses the cache.
    """
    points = scan.points
    if len(points) < _SMALL:
        return scan, None
    probes = np.arange(1, len(points), len(points) // _PROBES)
    low, high = np.percentile(points[probes], [1, 99], axis=0)
    width = float((high - low).max())
    steps = np.linalg.norm(points[probes] - points[probes - 1], axis=1)
    if not width or np.median(steps) <= _SCATTERED * width:
        return scan, None
    keys = np.arange(len(points))
    for axis in range(3):
        along = (points[:, axis] - float(low[axis])) * (_CELLS / width)
        keys |= np.left_shift(_SPREAD, 32 + axis)[along.clip(0, _CELLS - 1).astype(np.uint16)]
    keys.sort()  # far quicker than `argsort`
    order = keys.astype(np.uint32)
    return replace(
        scan,
        points=points.take(order, axis=0),
        colours=None if scan.colours is None else scan.colours.take(order, axis=0),
        views=scan.views[order] if len(scan.views) else scan.views,
        edges=scan.edges[order] if len(scan.edges) else scan.edges,
    ), order


def as_given(values: Array, order: Array | None) -> Array:
    """Return one value for each point of a sorted scan to the points' first order."""
    if order is None:
        return values
    restored = np.empty_like(values)
    restored[order] = values
    return restored
