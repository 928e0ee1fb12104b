"""Build an object's elastic model from its mesh."""

from typing import NamedTuple

import numpy as np
import trimesh
from scipy import linalg, optimize, sparse
from scipy.spatial.distance import cdist

from sograb_ros.geometry import Array
from sograb_ros.grasp.body import solid
from sograb_ros.grasp.body.cells import VOXELS_ACROSS, Cells
from sograb_ros.grasp.body.cholesky import SlabCholesky
from sograb_ros.grasp.body.model import BodyModel, Probe, rigid_motions
from sograb_ros.meshes import outward


class Detail(NamedTuple):
    """Counts that trade detail for time. The lengths are those of an object 55 mm wide."""

    splines: int = 2400  # makes cells of about 3 mm
    points: int = 5000  # of the surface, 1.3 mm apart, and as many inside
    patches: int = 260  # 6 mm apart, so that a finger covers several
    modes: int = 256  # of the 780 that those loads give; stiffer ones move the surface too little


ROUGH = Detail(700, 2000, 110, 120)  # for a guessed shape, which is built anew for each grasp
_OTHER_SIDE = -0.3  # a cosine between normals, below which a load does not reach round a wall


def build_model(mesh: trimesh.Trimesh, poisson: float, detail: Detail) -> BodyModel:
    """Return the model of a mesh in metres, or raise `InputError` if it encloses no solid."""
    mesh = outward(mesh).apply_translation(-mesh.bounds.mean(axis=0))
    voxels = solid.voxelise(mesh, _cell_size(mesh, detail.splines) / VOXELS_ACROSS, VOXELS_ACROSS)
    cells = Cells(voxels)

    def probe(points: Array) -> Probe:
        return Probe(points, cells.values(points), cells.slopes(points))

    points, normals, areas = solid.surface_points(mesh, voxels, detail.points)
    surface, patches = probe(points), _patches(points, normals, areas, detail.patches)
    stiffness, laplacian = cells.matrices(poisson)
    modes, response = _modes(cells, stiffness, surface, areas, patches, detail.modes)
    vertices, triangles = solid.drawable(mesh, 1.5 * cells.size)
    surface_modes = surface.values.astype(np.float32) @ modes.reshape(cells.count, -1)
    return BodyModel(
        poisson=poisson,
        cell=cells.size,
        surface=surface,
        normals=normals,
        areas=areas,
        interior=probe(cells.interior(detail.points)),
        drawn=probe(vertices),
        triangles=triangles,
        patches=patches,
        modes=modes,
        surface_modes=surface_modes.reshape(len(points), 3, -1),
        response=response,
        piece_slopes=cells.mean_slopes(),
        piece_volumes=cells.volumes,
        laplacian=_banded_cholesky(laplacian),
    )


def _cell_size(mesh: trimesh.Trimesh, splines: int) -> float:
    """Return the cell (m) that needs so many splines, which reach 1.5 cells past the surface."""

    def excess(cell: float) -> float:
        return float(mesh.volume / cell**3 + 1.5 * mesh.area / cell**2 - splines)

    # The least keeps the grid of a wiry object, which is mostly air, within memory.
    least = mesh.extents.max() / 60
    return max(optimize.brentq(excess, least / 1e4, mesh.extents.max() * 1e2), least)


def _patches(points: Array, normals: Array, areas: Array, count: int) -> sparse.csr_matrix:
    """Return smooth, overlapping bumps of load that cover the surface."""
    centres = solid.spread(points, count)
    reach = 1.3 * np.sqrt(areas.sum() / count)
    squared = cdist(points[centres], points, "sqeuclidean") / reach**2
    bumps = np.maximum(1 - squared, 0) ** 2 * (normals[centres] @ normals.T > _OTHER_SIDE) * areas
    return sparse.csr_matrix(bumps / bumps.sum(axis=1, keepdims=True))


def _modes(
    cells: Cells,
    stiffness: sparse.csr_matrix,
    surface: Probe,
    areas: Array,
    patches: sparse.csr_matrix,
    count: int,
) -> tuple[Array, Array]:
    """Return the modes that move the surface most for their energy, and the loads' shares."""
    # A load on one patch is balanced by a thin spread over the whole surface. For loads that
    # balance each other, those spreads cancel.
    rigid = rigid_motions(surface.values @ cells.middles)
    inertia = np.einsum("n,nij,nik->jk", areas, rigid, rigid)
    spread = (surface.values.T @ (areas[:, None] * rigid.reshape(-1, 18))).reshape(-1, 6)
    wrenches = (patches @ rigid.reshape(-1, 18)).reshape(-1, 6)
    bumps = sparse.kron(patches @ surface.values, sparse.identity(3), "csr")
    factor = SlabCholesky(stiffness, cells.slabs())
    half = factor.forward(bumps.T.toarray("C") - spread @ linalg.solve(inertia, wrenches.T))
    compliance, mixes = np.linalg.eigh(half.T @ half)  # of each load's work through each other's
    root, mixes = np.sqrt(compliance[: -count - 1 : -1]), mixes[:, : -count - 1 : -1]
    modes = factor.backward(half @ (mixes / root))
    modes -= rigid_motions(cells.middles).reshape(-1, 6) @ linalg.solve(inertia, spread.T @ modes)
    return modes.reshape(cells.count, 3, -1).astype(np.float32), (mixes * root).T


def _banded_cholesky(matrix: sparse.csr_matrix) -> Array:
    upper = sparse.triu(matrix).tocoo()
    width = (upper.col - upper.row).max()
    bands = np.zeros((width + 1, matrix.shape[0]))
    bands[width + upper.row - upper.col, upper.col] = upper.data
    bands[-1, bands[-1].argmax()] *= 2  # holds one spline, or rounding would shift the whole body
    return np.asfortranarray(linalg.cholesky_banded(bands), np.float32)
