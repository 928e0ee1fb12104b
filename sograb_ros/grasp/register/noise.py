"""A scan's noise, measured on the scan itself, and the averaging that it calls for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sograb_ros.geometry import Array, dot
from sograb_ros.grasp.points import some
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.neighbours import Tree
from sograb_ros.normals import fit_normals

_PROBES = 150  # neighbourhoods in each view; their median is good to about 4 %
_NEIGHBOURS = (16, 32, 64, 128)  # tried in turn
_LOCAL = 0.03  # of a view; the scatter of a larger neighbourhood is the object's shape
_THIN = 0.3  # a neighbourhood's thickness over its width, below which it shows a surface
_PROBED = 8_000  # points of a view; enough for a first look, which settles a clean one
_AVERAGED = 30_000  # points of a noisy view; more cost time, and leave little more noise
_VISIBLE = 0.003  # of a view's size; finer noise is averaged away by the patches themselves
_WINDOW = 3.0  # radius of the averaging over the noise, so that it holds the whole thickness
_MOST_NEIGHBOURS = 96  # averaging more takes seconds
_LEFT = 0.6  # mean size of what remains, in standard errors, after both passes and the map's own


@dataclass(frozen=True)
class Smoothed:
    """A scan with the same points in the same order, each laid onto the surface around it."""

    scan: Scan
    noise: float  # m, the standard deviation across the surface in the noisiest view
    left: float  # m, what that adds to a mean deformation, once it is averaged


def smoothed(scan: Scan) -> Smoothed:
    """Average each view by itself, since one view never holds both sides of a thin wall."""
    views = scan.views if len(scan.views) else np.zeros(len(scan), np.uint8)
    points, worst, left = scan.points, 0.0, 0.0
    for view in np.flatnonzero(np.bincount(views) >= MIN_POINTS):
        own = np.flatnonzero(views == view)
        sample = scan.points.take(some(own, _PROBED), axis=0)
        noise, thin = _scatter(sample, _NEIGHBOURS[:1])
        if not thin:
            noise = _scatter(scan.points[some(own, _AVERAGED)], _NEIGHBOURS)[0]
        worst = max(worst, noise)
        if noise > _VISIBLE * 2 * np.sqrt(sum(axis.var() for axis in sample.T)):
            points = points.copy() if points is scan.points else points
            points[own], count = _averaged(scan.points[own], noise)
            left = max(left, _LEFT * noise / np.sqrt(count))
    return Smoothed(replace(scan, points=points), worst, left)


def _scatter(points: Array, counts: Sequence[int]) -> tuple[float, bool]:
    """Return the scatter about a curved surface, and whether its neighbourhoods were thin.

    They widen until they are. If they meet a wall's far side first, the thinnest are taken.
    """
    tree, probes = Tree(points), points[some(np.arange(len(points)), _PROBES)]
    tried = []
    for count in counts:
        neighbours = tree.nearest(probes, count)[1]
        normals, _, thickness = fit_normals(points, neighbours)
        tried.append((np.median(thickness), neighbours, normals))
        if (thin := tried[-1][0] < _THIN) or 2 * count > _LOCAL * len(points):
            break
    _, neighbours, normals = min(tried, key=lambda each: each[0])
    near = points[neighbours] - probes[:, None].astype(float)
    across = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    axes = normals, across, np.cross(normals, across)
    height, u, v = (np.einsum("nkj,nj->nk", near, axis) for axis in axes)
    terms = np.linalg.qr(np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=2))[0]
    squares = np.square(height).sum(axis=1) - np.square(height[:, None] @ terms).sum(axis=(1, 2))
    return float(np.sqrt(max(np.median(squares), 0) / (near.shape[1] - terms.shape[2]))), thin


def _averaged(points: Array, noise: float) -> tuple[Array, int]:
    """Lay points onto the plane of their neighbours. Return them, and how many each averages."""
    chosen = some(np.arange(len(points)), _AVERAGED)
    sample = points[chosen].astype(float)
    reach = Tree(sample).nearest(sample[:: len(sample) // _PROBES + 1], _MOST_NEIGHBOURS)[0]
    count = max(int(np.sum(np.median(reach, axis=0) < _WINDOW * noise)), _NEIGHBOURS[0])
    # The first pass's neighbours lie to one side of a point that is far out; the second's do not.
    for _ in range(2):
        normals, centres, _ = fit_normals(sample, Tree(sample).nearest(sample, count)[1])
        sample = sample + normals * dot(normals, centres)[:, None]
    if len(chosen) < len(points):
        sample = sample[Tree(points[chosen]).nearest(points)[1]]
    return sample, count
