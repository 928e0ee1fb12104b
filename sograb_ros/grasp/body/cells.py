"""Linear elasticity on a grid of cells that the solid partly fills, so no mesher is needed.

Displacement is a quadratic B-spline, integrated over the solid alone (the finite cell method).
A cell or a spline that spans a gap is split, so that limbs which lie close move apart freely.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sograb_ros.geometry import Array
from sograb_ros.grasp.body.solid import Voxels
from sograb_ros.neighbours import Tree

VOXELS_ACROSS = 4  # a cell; the stiffness is integrated exactly over each voxel
_CORNERS = np.indices((3, 3, 3)).reshape(3, -1).T  # of the 27 splines that reach into a cell
_ANCHOR = 1e-10  # of the largest stiffness: holds the free body, far softer than any real mode


class Cells:
    """The splines of one solid. A *piece* is the connected part of the solid inside one cell."""

    def __init__(self, voxels: Voxels) -> None:
        self.size = voxels.size * VOXELS_ACROSS  # m
        self._corner = voxels.corner
        places = np.argwhere(voxels.fill)
        self._centres = voxels.corner + voxels.size * (places + 0.5)
        self._fills = voxels.fill[tuple(places.T)]
        self._tree = Tree(self._centres)

        cell, within = np.divmod(places, VOXELS_ACROSS)
        first, second = _touching(voxels.fill > 0)
        same = (cell[first] == cell[second]).all(axis=1)
        self._piece = _groups(first[same], second[same], len(places))
        self._cell = cell[np.unique(self._piece, return_index=True)[1]]
        self._weights = np.zeros((len(self._cell), VOXELS_ACROSS**3))
        self._weights[self._piece, within @ VOXELS_ACROSS ** np.arange(2, -1, -1)] = self._fills
        self.volumes = self._weights.sum(axis=1) * voxels.size**3  # m³ of each piece
        pairs = self._piece[first[~same]] * len(places) + self._piece[second[~same]]
        joins = np.array(np.divmod(np.unique(pairs), len(places)))
        self._splines, self._layers = self._number_splines(joins)
        self.count = len(self._layers)
        self.middles = np.empty((self.count, 3))  # m; these weights give each point its own place
        self.middles[self._splines] = self._cell[:, None] + _CORNERS - 0.5
        self.middles = self._corner + self.size * self.middles

    def values(self, points: Array) -> sparse.csr_matrix:
        """Return the matrix that takes spline weights to their values at `points`."""
        pieces, along = self._locate(points)
        return self._rows(pieces, _products(along, None))

    def slopes(self, points: Array) -> sparse.csr_matrix:
        """Return the matrix that gives gradients: for each point, a row for x, y and z."""
        pieces, along = self._locate(points)
        slopes = np.stack([_products(along, axis) for axis in range(3)], axis=1) / self.size
        return self._rows(pieces.repeat(3), slopes.reshape(-1, 27))

    def mean_slopes(self) -> sparse.csr_matrix:
        """Return the matrix that gives each piece's mean gradient, as `slopes` does."""
        slopes = _gauss_slopes().mean(axis=1).reshape(VOXELS_ACROSS**3, -1) / self.size
        means = self._weights @ slopes / self._weights.sum(axis=1, keepdims=True)
        return self._rows(np.arange(len(means)).repeat(3), means.reshape(-1, 27))

    def interior(self, count: int) -> Array:
        """Return points drawn evenly from the solid, always the same ones."""
        shares = self._fills / self._fills.sum()
        return self._centres[np.random.default_rng(0).choice(len(shares), count, p=shares)]

    def matrices(self, poisson: float) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
        """Return the stiffness for a modulus of 1 Pa, and the Laplacian of one component."""
        slopes = _gauss_slopes()
        each = np.einsum("vgia,vgjb->ijvab", slopes, slopes).reshape(3, 3, len(slopes), -1)
        each *= self.size / (slopes.shape[0] * slopes.shape[1])
        keys = self._splines[:, :, None] * self.count + self._splines[:, None, :]
        pairs, slots = np.unique(keys.ravel(), return_inverse=True)
        blocks = np.empty((len(pairs), 3, 3))  # the integrals of one slope times another
        for i, j in np.ndindex(3, 3):
            blocks[:, i, j] = np.bincount(slots, (self._weights @ each[i, j]).ravel())
        trace = np.einsum("nii->n", blocks)
        shear, lame = 0.5 / (1 + poisson), poisson / (1 + poisson) / (1 - 2 * poisson)
        blocks = lame * blocks + shear * (blocks.swapaxes(1, 2) + trace[:, None, None] * np.eye(3))
        rows, columns = np.divmod(pairs, self.count)
        starts = np.searchsorted(rows, np.arange(self.count + 1))
        stiffness = sparse.bsr_matrix((blocks, columns, starts)).tocsr()
        return _anchored(stiffness), _anchored(sparse.csr_matrix((trace, columns, starts)))

    def slabs(self) -> list[slice]:
        """Return the unknowns of each two layers of splines, which touch only the next two."""
        edges = 3 * np.searchsorted(self._layers, np.arange(0, self._layers[-1] + 3, 2))
        return [slice(*ends) for ends in pairwise(np.unique(edges))]

    def _number_splines(self, joins: Array) -> tuple[Array, Array]:
        """Return each piece's 27 splines, and each spline's layer along the longest axis.

        Two pieces share a spline only if the solid joins them within its reach.
        """
        first, second = joins
        theirs = _CORNERS - (self._cell[second] - self._cell[first])[:, None]
        join, corner = np.nonzero((theirs >= 0).all(axis=2))
        theirs = 27 * second[join] + theirs[join, corner] @ [9, 3, 1]
        splines = _groups(27 * first[join] + corner, theirs, 27 * len(self._cell))
        layers = np.empty(splines.max() + 1, int)
        layers[splines] = (self._cell[:, None] + _CORNERS)[..., np.ptp(self._cell, 0).argmax()].flat
        order = np.argsort(layers, kind="stable")
        return np.argsort(order)[splines].reshape(-1, 27), layers[order]

    def _locate(self, points: Array) -> tuple[Array, Array]:
        pieces = self._piece[self._tree.nearest(points)[1]]
        return pieces, np.clip((points - self._corner) / self.size - self._cell[pieces], 0, 1)

    def _rows(self, pieces: Array, entries: Array) -> sparse.csr_matrix:
        layout = self._splines[pieces].ravel(), 27 * np.arange(len(pieces) + 1)
        return sparse.csr_matrix((entries.ravel(), *layout), shape=(len(pieces), self.count))


def _products(along: Array, slope_axis: int | None) -> Array:
    """Return the 27 splines, or their slopes along one axis, at (n, 3) places in a unit cell."""
    t = along.T
    factors = np.stack([(1 - t) ** 2 / 2, 0.5 + t * (1 - t), t**2 / 2], axis=2)
    if slope_axis is not None:
        factors[slope_axis] = np.stack([t - 1, 1 - 2 * t, t], axis=2)[slope_axis]
    return np.asarray(np.einsum("ni,nj,nk->nijk", *factors).reshape(-1, 27))


def _gauss_slopes() -> Array:
    """Return slopes in a unit cell: (voxel, its eight Gauss points, axis, spline)."""
    voxels = np.indices((VOXELS_ACROSS,) * 3).reshape(3, -1).T
    gauss = 0.5 + (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) / np.sqrt(3)
    along = (voxels[:, None] + gauss).reshape(-1, 3) / VOXELS_ACROSS
    return np.stack([_products(along, axis) for axis in range(3)], axis=1).reshape(-1, 8, 3, 27)


def _touching(filled: Array) -> Array:
    """Return (2, n) numbers of filled voxels that share a face, the lower one first."""
    numbers = np.where(filled, filled.cumsum().reshape(filled.shape) - 1, -1)
    along = (np.moveaxis(numbers, axis, 0) for axis in range(3))
    pairs = np.hstack([[each[:-1].ravel(), each[1:].ravel()] for each in along])
    return np.asarray(pairs[:, pairs.min(axis=0) >= 0])


def _groups(first: Array, second: Array, count: int) -> Array:
    graph = sparse.coo_matrix((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def _anchored(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    anchor = _ANCHOR * matrix.diagonal().max()
    return matrix + anchor * sparse.identity(matrix.shape[0], format="csr")
