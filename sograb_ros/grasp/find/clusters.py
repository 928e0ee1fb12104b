"""Split points into the separate things that they lie on."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from sograb_ros.geometry import Array
from sograb_ros.neighbours import Tree

_SAMPLE = 1000  # points that give a cloud's extent
_TAIL = 0.02  # of them, at each end, which may be strays
_CELLS = 32  # across most of the points; finer would split sparse scans, and take longer
_MARGIN = 16  # cells round those, for limbs; anything further falls into the outermost
_FEWEST = 4  # points in the average cell, below which a surface falls apart
_SPARSE = 0.05  # of a typical cell's points; stray returns must not bridge two things
_SPECK = 10  # points; a piece with fewer is the tail of the noise on something removed
_TOUCHING = 1.8  # cells between two centres: just over a diagonal
_GAP = 0.2  # of a thing's size; pieces this close are one thing, split by a shadow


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


@dataclass(frozen=True)
class Pieces:
    """Points on a coarse grid, whose touching cells form pieces."""

    cell_of: Array  # (n,) for each point
    centres: Array  # (m, 3) of the cells that hold points, m
    counts: Array  # (m,) points in each
    piece: Array  # (m,) numbered from 1; 0 for a cell with only stray points
    pitch: float  # m

    @classmethod
    def of(cls, points: Array) -> Self:
        """Sort at least one point into pieces."""
        low, high = bounds_of(points)
        pitch = float((high - low).max() or 1.0) / _CELLS
        while True:
            flat, corner, shape = _on_grid(points, low - _MARGIN * pitch, pitch)
            grid = np.bincount(flat, minlength=math.prod(shape))
            cells = np.flatnonzero(grid > 0)
            if len(cells) <= max(len(points) / _FEWEST, 8):
                break
            pitch *= 1.5
        counts = grid[cells]
        solid = grid >= _SPARSE * np.average(counts, weights=counts)
        labels = ndimage.label(solid.reshape(shape), np.ones((3, 3, 3)))[0]
        grid[cells] = np.arange(len(cells))
        centres = corner + pitch * (np.column_stack(np.unravel_index(cells, labels.shape)) + 0.5)
        piece = labels.ravel()[cells]
        sizes = np.bincount(piece, counts)
        piece *= sizes[piece] >= min(_SPECK, sizes[1:].max())
        return cls(grid.take(flat), centres, counts, piece, pitch)

    def things(self, most: int = 8) -> list[Array]:
        """Return the cells of each thing: a piece with those near it. The largest come first."""
        free, found = np.ones(len(self.piece), bool), list[Array]()
        while len(found) < most and (free & (self.piece > 0)).any():
            sizes = np.bincount(self.piece, self.counts * free)
            found.append(self._grown(self.piece == 1 + sizes[1:].argmax(), free))
            free = free & ~found[-1]
        return sorted(found, key=lambda cells: -self.counts[cells].sum())

    def distances(self, cells: Array, others: Array) -> Array:
        """Return how far (m) each of the `others` is from the nearest of `cells`."""
        return Tree(self.centres[cells]).nearest(self.centres[others])[0]

    def size(self, cells: Array) -> float:
        """Return a thing's diameter (m)."""
        return 2 * reach_of(self.centres[cells])[1]

    def _grown(self, cells: Array, free: Array) -> Array:
        while (others := free & ~cells).any():
            apart, touching = np.full(len(cells), np.inf), _TOUCHING * self.pitch
            apart[others] = self.distances(cells, others)
            near = (apart < max(_GAP * self.size(cells), touching)) & (self.piece > 0)
            if not near.any():
                return np.asarray(cells | (apart < touching))
            cells = cells | (np.isin(self.piece, self.piece[near]) & free)
        return cells


def _on_grid(points: Array, corner: Array, pitch: float) -> tuple[Array, Array, list[int]]:
    """Return each point's cell, and the corner and shape of the part of the grid that they fill."""
    flat, skipped, shape = np.zeros(len(points), np.int32), [], []
    for axis in range(3):
        steps = (points[:, axis] - corner[axis].astype(points.dtype)) / pitch
        steps = steps.clip(0, _CELLS + 2 * _MARGIN - 1).astype(np.int32)
        skipped.append(int(steps.min()))
        shape.append(int(steps.max()) + 1 - skipped[-1])
        flat = flat * shape[-1] + (steps - skipped[-1])
    return flat.astype(np.intp), corner + pitch * np.array(skipped), shape
