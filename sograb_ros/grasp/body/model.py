"""An object's elastic model: the modes that loads on its surface can give it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.spatial.transform import Rotation

from sograb_ros.geometry import Array

_SMALL_TURN = 0.03  # rad; below it, linear elasticity misplaces a point by under 1.5 % of its move


@dataclass(frozen=True)
class Probe:
    """Fixed points of the body, at which a displacement field can be read."""

    points: Array  # (n, 3) m, in the model's frame
    values: sparse.csr_matrix  # (n, splines)
    slopes: sparse.csr_matrix  # (3 n, splines)

    def strains(self, field: Array) -> Array:
        """Return the (n, 3, 3) strain tensors of a linear field."""
        gradients = _gradients(self.slopes, field)
        return np.asarray((gradients + gradients.swapaxes(1, 2)) / 2)


@dataclass(frozen=True)
class BodyModel:
    """A solid of modulus 1 Pa, around its own centre.

    A deformation is a weight for each mode. Its elastic energy is half their sum of squares.
    """

    poisson: float
    cell: float  # m, the side of the grid's cells
    surface: Probe  # points spread evenly over the surface
    normals: Array  # (n, 3) outwards, at those points
    areas: Array  # (n,) m² that each stands for
    interior: Probe  # points spread evenly through the volume
    drawn: Probe  # the vertices of a mesh to draw...
    triangles: Array  # ...and its triangles
    patches: sparse.csr_matrix  # (patches, n): how a load of 1 N spreads over the surface's points
    modes: Array  # (splines, 3, modes) float32, softest first
    surface_modes: Array  # (n, 3, modes) float32: the same at the surface's points
    response: Array  # (modes, 3 patches): the weights that 1 N along x, y and z on each gives
    piece_slopes: sparse.csr_matrix  # (3 pieces, splines): mean gradients over parts of cells...
    piece_volumes: Array  # ...and the m³ of each
    laplacian: Array  # float32, the banded Cholesky factor of the Laplacian

    @cached_property
    def size(self) -> float:
        """Twice the surface's RMS distance (m) from its centre: a sphere's diameter."""
        return 2 * float(np.sqrt(self.surface.points.var(axis=0).sum()))

    @cached_property
    def spacing(self) -> float:
        """The distance (m) between the surface's points."""
        return float(np.sqrt(self.areas.mean()))

    def weights_under(self, loads: Array) -> Array:
        """Return the modes' weights under balanced (n, 3) loads (N) on the surface's points."""
        modes = self.surface_modes.reshape(loads.size, -1)
        return np.asarray(loads.ravel().astype(np.float32) @ modes, float)

    def linear_field(self, weights: Array) -> Array:
        """Return the displacement by linear elasticity, which gives the strain.

        It is (splines, 3), or (splines, 3, m) for m rows of weights.
        """
        flat = self.modes.reshape(-1, weights.shape[-1]) @ weights.T.astype(np.float32)
        return np.asarray(flat.reshape(-1, 3, *weights.shape[:-1]), float)

    def field(self, weights: Array) -> Array:
        """Return the displacement with its rotations made finite, as (splines, 3).

        Linear elasticity swells whatever turns. So its gradient is read as a rotation vector and a
        logarithmic strain, and the field that comes closest to both is solved for.
        """
        linear = self.linear_field(weights)
        gradient = _gradients(self.piece_slopes, linear)
        if np.abs(gradient).max() < _SMALL_TURN:
            return linear
        strain = (gradient + gradient.swapaxes(1, 2)) / 2
        turn = Rotation.from_rotvec((gradient - strain)[:, [2, 0, 1], [1, 2, 0]]).as_matrix()
        stretch = np.eye(3) + strain + strain @ strain / 2
        missing = (turn @ stretch - np.eye(3) - gradient) * self.piece_volumes[:, None, None]
        pull = self.piece_slopes.T @ missing.swapaxes(1, 2).reshape(-1, 3)
        extra = linalg.lapack.spbtrs(self.laplacian, pull)[0]
        return np.asarray(linear + extra - (self.surface.values @ extra).mean(axis=0))

    def stretches(self, field: Array) -> Array:
        """Return the (n, 3, 3) deformation gradients at the surface's points."""
        return np.asarray(_gradients(self.surface.slopes, field) + np.eye(3))


def turned(normals: Array, stretches: Array) -> Array:
    """Return unit normals once their surface is deformed, by Nanson's formula."""
    edges = stretches.swapaxes(1, 2)
    normals = np.einsum("nkj,nk->nj", np.cross(edges[:, [1, 2, 0]], edges[:, [2, 0, 1]]), normals)
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True))


def rigid_motions(points: Array) -> Array:
    """Return (n, 3, 6): how points move under a small shift along, then turn about, each axis."""
    turns = np.cross(np.eye(3), points[:, None]).swapaxes(1, 2)
    return np.concatenate([np.broadcast_to(np.eye(3), turns.shape), turns], axis=2)


def _gradients(slopes: sparse.csr_matrix, field: Array) -> Array:
    """Return (n, 3, 3): how each component (row) of a field changes along each axis."""
    flat = slopes @ field.reshape(len(field), -1)
    return np.asarray(flat.reshape(-1, 3, *field.shape[1:]).swapaxes(1, 2))
