"""Check and time the PyTorch neighbour search on a GPU, beside the default k-d tree."""

import time
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from pykdtree.kdtree import KDTree

from sograb_ros.torch_neighbours import nearest

Cloud = NDArray[np.float32]
Search = Callable[[Cloud, Cloud], tuple[NDArray[np.floating], NDArray[np.integer]]]


def _ball(count: int, squeeze: float, seed: int) -> Cloud:
    """Return points on a 55 mm ball that stands 0.5 m from the origin."""
    directions = np.random.default_rng(seed).normal(size=(count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return (0.0275 * directions * [1 - squeeze, 1, 1] + [0.5, 0, 0]).astype(np.float32)


def _both_ways_ms(search: Search, first: Cloud, second: Cloud) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        search(first, second)
        search(second, first)
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


def _kdtree(queries: Cloud, targets: Cloud) -> tuple[NDArray[np.floating], NDArray[np.integer]]:
    return KDTree(targets).query(queries)


def main() -> None:
    """Print one line for each size of cloud."""
    print(torch.cuda.get_device_name(), "PyTorch", torch.__version__)
    for count in (10_000, 70_000, 700_000):
        first, second = _ball(count, 0.0, seed=0), _ball(count, 0.1, seed=1)
        torch.cuda.reset_peak_memory_stats()
        exact = KDTree(second.astype(float)).query(first.astype(float))[1]
        wrong = np.count_nonzero(nearest(first, second)[1] != exact)
        print(
            f"{count:>7} points: torch {_both_ways_ms(nearest, first, second):.1f} ms, "
            f"k-d tree {_both_ways_ms(_kdtree, first, second):.1f} ms, "
            f"{torch.cuda.max_memory_allocated() / 1e6:.0f} MB on the GPU, {wrong} wrong neighbours"
        )


if __name__ == "__main__":
    main()
