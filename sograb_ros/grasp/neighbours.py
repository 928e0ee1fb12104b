"""Nearest neighbours in a k-d tree."""

import numpy as np
from pykdtree.kdtree import KDTree

from sograb_ros.geometry import Array


class Tree:
    """Finds the nearest of a fixed set of finite points, in their own precision."""

    def __init__(self, points: Array) -> None:
        self._points = np.ascontiguousarray(points)
        self._tree = KDTree(self._points)

    def nearest(self, queries: Array, count: int = 1) -> tuple[Array, Array]:
        """Return distances and indices: (n,) for one neighbour, else (n, count), nearest first."""
        queries = np.ascontiguousarray(queries, self._points.dtype)
        distances, indices = self._tree.query(queries, k=min(count, len(self._points)))
        return distances, indices
