"""Nearest neighbours in a k-d tree."""

import os
from functools import cache
from threading import Lock
from typing import Any

import numpy as np

from sograb_ros.geometry import Array

_LOADING = Lock()


class Tree:
    """Finds the nearest of a fixed set of finite points, in their own precision."""

    def __init__(self, points: Array) -> None:
        self._points = np.ascontiguousarray(points)
        self._tree = _tree_class()(self._points)

    def nearest(self, queries: Array, count: int = 1, slack: float = 0.0) -> tuple[Array, Array]:
        """Return distances and indices: (n,) for one neighbour, else (n, count), nearest first.

        With `slack`, each may be further than the true one by that share, which is much quicker.
        """
        queries = np.ascontiguousarray(queries, self._points.dtype)
        distances, indices = self._tree.query(queries, min(count, len(self._points)), slack)
        return distances, indices


@cache
def _tree_class() -> Any:
    """Load pykdtree with threads that sleep when idle, unless the user has chosen otherwise.

    Spinning ones nearly double a score's time beside other nodes. OpenMP reads this as it loads.
    """
    with _LOADING:
        chosen = "OMP_WAIT_POLICY" in os.environ
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        from pykdtree.kdtree import KDTree

        if not chosen:
            del os.environ["OMP_WAIT_POLICY"]
    return KDTree
