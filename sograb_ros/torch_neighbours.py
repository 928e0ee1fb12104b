"""Exact nearest neighbours in PyTorch, for machines with a GPU."""

from typing import Any

import torch
from numpy.typing import NDArray

from sograb_ros.errors import InputError

_TILE = 128  # points at most
_CPU_BLOCK, _GPU_BLOCK = 1 << 20, 1 << 26  # distances held at once: 8 MB for a cache, or 537 MB
_INDEX_BITS = 32


def nearest(
    queries: NDArray[Any], targets: NDArray[Any], device: str = "auto"
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return each query's distance to its nearest target, and that target's index.

    Both clouds are cut into compact tiles. A tile of queries is compared only with the tiles that
    could hold a nearer target than its closest tile does, in blocks of bounded size.
    """
    where = _device(device)
    block = _CPU_BLOCK if where.type == "cpu" else _GPU_BLOCK
    # Distances come from matrix products, whose rounding picks wrong neighbours in float32.
    query, target = (
        torch.from_numpy(cloud.copy()).to(where).double() for cloud in (queries, targets)
    )
    query, target = query - target[0], target - target[0]
    query_ids, target_ids = _tiles(query), _tiles(target)
    query_tiles, target_tiles = query[query_ids], target[target_ids]
    low, high, centres = target_tiles.amin(1), target_tiles.amax(1), target_tiles.mean(1)

    indices = torch.empty(len(query), dtype=torch.long, device=where)
    pairs_at_once = block // _TILE**2
    tiles_at_once = max(1, min(pairs_at_once, block // (16 * len(target_tiles))))
    for ids, tiles in zip(
        query_ids.split(tiles_at_once), query_tiles.split(tiles_at_once), strict=True
    ):
        closest = torch.cdist(tiles.mean(1), centres).argmin(1)
        squared, best = _search(tiles, target_tiles[closest], target_ids[closest])
        apart = torch.maximum(low - tiles.amax(1)[:, None], tiles.amin(1)[:, None] - high)
        could_be_nearer = apart.clamp(min=0).square().sum(2) <= squared.amax(1)[:, None]
        for pairs in could_be_nearer.nonzero().split(pairs_at_once):
            own, other = pairs.T
            _, keys = _search(tiles[own], target_tiles[other], target_ids[other])
            best.scatter_reduce_(0, own[:, None].expand_as(keys), keys, "amin")
        indices[ids] = best % (1 << _INDEX_BITS)
    return (query - target[indices]).norm(dim=1).cpu().numpy(), indices.cpu().numpy()


def _tiles(points: torch.Tensor) -> torch.Tensor:
    """Return indices of shape (tiles, size), halving along the widest axis. A few repeat."""
    halvings = ((len(points) - 1) // _TILE).bit_length()
    size = -(-len(points) >> halvings)
    ids = torch.arange(size << halvings, device=points.device) % len(points)
    for level in range(halvings):
        ids = ids.view(1 << level, -1)
        groups = points[ids]
        widest = (groups.amax(1) - groups.amin(1)).argmax(1)
        ids = ids.gather(1, points[ids, widest[:, None]].argsort(dim=1))
    return ids.view(-1, size)


def _search(
    queries: torch.Tensor, targets: torch.Tensor, ids: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Search pairs of tiles. Return least squared distances, and keys that sort as they do.

    A key holds the distance's float32 bits above the target's index, so one minimum finds both.
    """
    # |q - t|² = |q|² + (q, 1)·(-2t, |t|²), and |q|² does not change which is least.
    left = torch.cat([queries, torch.ones_like(queries[..., :1])], dim=2)
    right = torch.cat([-2 * targets, targets.square().sum(2, keepdim=True)], dim=2)
    least, place = (left @ right.mT).min(2)
    squared = (least + queries.square().sum(2)).abs()
    return squared, (squared.float().view(torch.int32).long() << _INDEX_BITS) + ids.gather(1, place)


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.zeros(1, dtype=torch.float64, device=name).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise InputError(f"dcd.device {name!r}: {str(error).splitlines()[0]}") from None
