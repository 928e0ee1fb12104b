"""Build an object's elastic model from its mesh."""

import numpy as np
import trimesh
from scipy import linalg, optimize, sparse

from sograb_ros.geometry import Array
from sograb_ros.grasp.body import solid
from sograb_ros.grasp.body.cells import VOXELS_ACROSS, Cells
from sograb_ros.grasp.body.model import BodyModel, Probe, rigid_motions
from sograb_ros.meshes import outward

# These counts trade detail for time. The lengths are those of an object 55 mm wide.
_SPLINES = 2400  # makes cells of about 3 mm
_SURFACE_POINTS = 5000  # 1.3 mm apart
_INTERIOR_POINTS = 4000  # 40 of them lie above the 99th percentile
_PATCHES = 260  # 6 mm apart, so that a finger covers several
_MODES = (
    256  # of the 780 that those loads give; the stiffer ones move the surface too little to see
)
_OTHER_SIDE = -0.3  # a cosine between normals, below which a load does not reach round a wall


def build_model(mesh: trimesh.Trimesh, poisson: float) -> BodyModel:
    """Return the model of a mesh in metres, or raise `InputError` if it encloses no solid."""
    mesh = outward(mesh).apply_translation(-mesh.bounds.mean(axis=0))
    voxels = solid.voxelise(mesh, _cell_size(mesh) / VOXELS_ACROSS, VOXELS_ACROSS)
    cells = Cells(voxels)

    def probe(points: Array) -> Probe:
        return Probe(points, cells.values(points), cells.slopes(points))

    points, normals, areas = solid.surface_points(mesh, voxels, _SURFACE_POINTS)
    surface, patches = probe(points), _patches(points, normals, areas)
    stiffness, laplacian = cells.matrices(poisson)
    modes, response = _modes(cells, stiffness, surface, areas, patches)
    vertices, triangles = solid.drawable(mesh, 1.5 * cells.size)
    surface_modes = surface.values.astype(np.float32) @ modes.reshape(cells.count, -1)
    return BodyModel(
        poisson=poisson,
        cell=cells.size,
        surface=surface,
        normals=normals,
        areas=areas,
        interior=probe(cells.interior(_INTERIOR_POINTS)),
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


def _cell_size(mesh: trimesh.Trimesh) -> float:
    """Return the cell (m) that needs about `_SPLINES`, which reach 1.5 cells past the surface."""

    def excess(cell: float) -> float:
        return float(mesh.volume / cell**3 + 1.5 * mesh.area / cell**2 - _SPLINES)

    # The least keeps the grid of a wiry object, which is mostly air, within memory.
    least = mesh.extents.max() / 60
    return max(optimize.brentq(excess, least / 1e4, mesh.extents.max() * 1e2), least)


def _patches(points: Array, normals: Array, areas: Array) -> sparse.csr_matrix:
    """Return smooth, overlapping bumps of load that cover the surface."""
    centres = solid.spread(points, _PATCHES)
    reach = 1.3 * np.sqrt(areas.sum() / _PATCHES)
    squared = ((points - points[centres, None]) ** 2).sum(axis=2) / reach**2
    bumps = np.maximum(1 - squared, 0) ** 2 * (normals[centres] @ normals.T > _OTHER_SIDE) * areas
    return sparse.csr_matrix(bumps / bumps.sum(axis=1, keepdims=True))


def _modes(
    cells: Cells,
    stiffness: sparse.csr_matrix,
    surface: Probe,
    areas: Array,
    patches: sparse.csr_matrix,
) -> tuple[Array, Array]:
    """Return the modes that move the surface most for their energy, and the loads' shares."""
    # A load on one patch is balanced by a thin spread over the whole surface. For loads that
    # balance each other, those spreads cancel.
    rigid = rigid_motions(surface.values @ cells.middles)
    inertia = np.einsum("n,nij,nik->jk", areas, rigid, rigid)
    spread = (surface.values.T @ (areas[:, None] * rigid.reshape(-1, 18))).reshape(-1, 6)
    wrenches = (patches @ rigid.reshape(-1, 18)).reshape(-1, 6)
    bumps = sparse.kron(patches @ surface.values, sparse.identity(3), "csr")
    moved = cells.solve(stiffness, bumps.T.toarray() - spread @ linalg.solve(inertia, wrenches.T))
    moved -= rigid_motions(cells.middles).reshape(-1, 6) @ linalg.solve(inertia, spread.T @ moved)
    work = bumps @ moved
    compliance, mixes = linalg.eigh((work + work.T) / 2)
    root, mixes = np.sqrt(compliance[: -_MODES - 1 : -1]), mixes[:, : -_MODES - 1 : -1]
    modes = moved @ (mixes / root)
    return modes.reshape(cells.count, 3, -1).astype(np.float32), (mixes * root).T


def _banded_cholesky(matrix: sparse.csr_matrix) -> Array:
    upper = sparse.triu(matrix).tocoo()
    width = (upper.col - upper.row).max()
    bands = np.zeros((width + 1, matrix.shape[0]))
    bands[width + upper.row - upper.col, upper.col] = upper.data
    bands[-1, bands[-1].argmax()] *= 2  # holds one spline, or rounding would shift the whole body
    return np.asfortranarray(linalg.cholesky_banded(bands), np.float32)
