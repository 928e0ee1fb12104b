"""The density-aware Chamfer distance (DCD), as in the paper and as in its released code."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.settings import DcdSettings
from sograb_ros.neighbours import Tree

_RELEASED_EPSILON = 1e-6


def density_aware_chamfer(first: Array, second: Array, settings: DcdSettings) -> float:
    """Return the DCD of two aligned, finite clouds, each (n, 3) in metres.

    With gaps in millimetres, each point's term is
    - `paper`: `1 - exp(-α·gap) / uses`
    - `released`: `1 - exp(-α·gap²) · (n_query / n_target) / (uses + 1e-6)`

    where `uses` counts the points that share its nearest neighbour. Terms are averaged in each
    direction, and then the directions.
    """
    # A k-d tree is built on one core, so the two are built side by side.
    with ThreadPoolExecutor(2 if settings.backend == "kdtree" else 1) as threads:
        return sum(threads.map(_one_way, (first, second), (second, first), [settings] * 2)) / 2


def nearest_neighbours(
    queries: Array, targets: Array, settings: DcdSettings
) -> tuple[Array, Array]:
    """Return each query's distance to its nearest target, and that target's index."""
    if settings.backend == "kdtree":
        return Tree(targets.astype(np.result_type(queries, targets), copy=False)).nearest(queries)
    try:
        from sograb_ros import torch_neighbours
    except ModuleNotFoundError as error:
        raise InputError(f"dcd.backend torch needs PyTorch: pip install {error.name}") from None
    return torch_neighbours.nearest(queries, targets, settings.device)


def _one_way(queries: Array, targets: Array, settings: DcdSettings) -> float:
    distances, nearest = nearest_neighbours(queries, targets, settings)
    gaps_mm = 1000 * distances.astype(float)
    uses = np.bincount(nearest).take(nearest)
    if settings.metric == "paper":
        likeness = np.exp(-settings.alpha * gaps_mm) / uses
    else:
        ratio = len(queries) / len(targets)
        likeness = np.exp(-settings.alpha * gaps_mm**2) * ratio / (uses + _RELEASED_EPSILON)
    return float(1 - likeness.mean())
