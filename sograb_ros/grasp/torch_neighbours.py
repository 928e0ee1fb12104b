"""Exact nearest neighbours in PyTorch, for machines with a GPU."""

from typing import Any

import torch
from numpy.typing import NDArray

from sograb_ros.errors import InputError

_PAIRS = {"cpu": 1 << 20}  # distances held at once: a CPU's cache...
_GPU_PAIRS = 1 << 26  # ...or 512 MB in each of a few arrays


def nearest(
    queries: NDArray[Any], targets: NDArray[Any], device: str = "auto"
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return each query's distance to its nearest target, and that target's index.

    Every pair is compared, a block at a time. The blocks are matrix products in float64 about
    the targets' centre: in float32 their rounding would pick wrong neighbours.
    """
    where = _device(device)
    centre = targets.mean(axis=0, dtype=float)
    query, target = (torch.as_tensor(cloud - centre, device=where) for cloud in (queries, targets))
    # |q - t|² = |q|² + (q, 1)·(-2t, |t|²), and |q|² does not change which is least.
    left = torch.cat([query, torch.ones_like(query[:, :1])], dim=1)
    right = torch.cat([-2 * target, target.square().sum(dim=1, keepdim=True)], dim=1)

    pairs = _PAIRS.get(where.type, _GPU_PAIRS)
    columns = min(len(target), pairs // 256)
    found = []
    for block in left.split(pairs // columns):
        least = [(block @ part.T).min(dim=1) for part in right.split(columns)]
        part = torch.stack([each.values for each in least]).argmin(dim=0, keepdim=True)
        within = torch.stack([each.indices for each in least]).gather(0, part)
        found.append((part * columns + within)[0])
    indices = torch.cat(found)
    return (query - target[indices]).norm(dim=1).cpu().numpy(), indices.cpu().numpy()


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.zeros(1, dtype=torch.float64, device=name).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise InputError(f"dcd.device {name!r}: {str(error).splitlines()[0]}") from None
