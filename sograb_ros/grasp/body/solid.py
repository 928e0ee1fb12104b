"""The solid that a triangle mesh encloses, as partly filled voxels and as points on its surface."""

from dataclasses import dataclass

import numpy as np
import open3d as o3d
import trimesh
from open3d.t.geometry import RaycastingScene
from scipy import ndimage

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.meshes import to_open3d
from sograb_ros.neighbours import Tree

# Rays along x, y and z disagree about what is inside wherever one of them passes through a hole.
_MOST_DISPUTED = 0.2  # of the volume; the Stanford bunny's open base disputes a third of this
_LOOSE = 0.01  # of the volume; a separate piece that is smaller is a scanner's or slicer's litter
_OFF_GRID = (0.00137, 0.00271, 0.00419)  # voxels, so that no ray runs along a drawn edge
_CANDIDATES = 6  # random points for each evenly spread one
_MOST_DRAWN = 12_000  # triangles of the mesh that is drawn and exported


@dataclass(frozen=True)
class Voxels:
    """Cubes, and how much of each the solid fills."""

    corner: Array  # (3,) m
    size: float  # m
    fill: Array  # (nx, ny, nz), 0 to 1

    def at(self, points: Array) -> Array:
        """Return the fill at points inside the grid."""
        return np.asarray(self.fill[tuple(((points - self.corner) / self.size).astype(int).T)])


def voxelise(mesh: trimesh.Trimesh, size: float, block: int) -> Voxels:
    """Fill a mesh with voxels of `size` (m), a multiple of `block` of them along each axis."""
    shape = block * np.ceil((mesh.extents / size + 4) / block).astype(int)
    corner = mesh.bounds.mean(axis=0) - size * (shape / 2 + _OFF_GRID)
    scene, empty = ray_scene(mesh), Voxels(corner, size, np.zeros(shape))
    votes = np.asarray(sum(_inside(scene, mesh, empty, axis) for axis in range(3)))
    inside = votes > 3  # of six directions
    disputed = np.count_nonzero(votes % 6) / max(inside.sum(), 1)
    if disputed > _MOST_DISPUTED or not inside.any():
        raise InputError("the mesh has large holes, so it encloses no solid; close them")

    fill = inside.astype(float)
    surface = np.argwhere(ndimage.binary_dilation(inside) & ~ndimage.binary_erosion(inside))
    centres = (corner + size * (surface + 0.5)).astype(np.float32)
    depth = scene.compute_distance(centres, nthreads=1).numpy() / size
    fill[tuple(surface.T)] = np.clip(0.5 + np.where(inside[tuple(surface.T)], depth, -depth), 0, 1)

    labels, _ = ndimage.label(fill > 0)
    volumes = np.bincount(labels.ravel(), fill.ravel())
    if volumes.max() < (1 - _LOOSE) * volumes.sum():
        raise InputError(
            f"the mesh is in separate pieces, or has walls under {1000 * size:.1f} mm thick"
        )
    return Voxels(corner, size, fill * (labels == volumes.argmax()))


def surface_points(mesh: trimesh.Trimesh, voxels: Voxels, count: int) -> tuple[Array, Array, Array]:
    """Return evenly spread points on the solid's surface, their normals, and the area of each."""
    points, faces = trimesh.sample.sample_surface(mesh, _CANDIDATES * count, seed=0)[:2]
    normals = mesh.face_normals[faces]
    # Where shells overlap, some triangles lie inside the solid.
    step = voxels.size * normals
    behind = np.maximum(voxels.at(points - step / 2), voxels.at(points))
    bare = (voxels.at(points + step) < 1) & (behind > 0)
    points, normals = points[bare], normals[bare]
    chosen = spread(points, count)
    nearest = Tree(points[chosen]).nearest(points)[1].astype(int)
    areas = np.bincount(nearest, minlength=len(chosen)) * mesh.area / len(bare)
    return points[chosen], normals[chosen], areas


def spread(points: Array, count: int) -> Array:
    """Return the indices of `count` points that lie as far apart as they can."""
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(np.array(points)))
    kept = np.asarray(cloud.farthest_point_down_sample(min(count, len(points))).points)
    return Tree(points).nearest(kept)[1].astype(int)


def drawable(mesh: trimesh.Trimesh, edge: float) -> tuple[Array, Array]:
    """Return vertices and triangles few enough to send, and short enough (m) to show a bend."""
    if len(mesh.faces) > _MOST_DRAWN:
        # Quadrics alone take minutes on a CAD program's fans of thin triangles.
        merged = to_open3d(mesh).simplify_vertex_clustering(edge / 8)
        mesh = decimated(trimesh.Trimesh(merged.vertices, merged.triangles), _MOST_DRAWN // 2)
    while len(mesh.faces) < _MOST_DRAWN:
        sides = np.linalg.norm(mesh.triangles - np.roll(mesh.triangles, 1, axis=1), axis=2)
        if sides.max() <= edge:
            break
        mesh = mesh.subdivide(np.flatnonzero(sides.max(axis=1) > max(edge, sides.max() / 2)))
    return np.array(mesh.vertices), np.array(mesh.faces, np.int32)


def decimated(mesh: trimesh.Trimesh, triangles: int) -> trimesh.Trimesh:
    """Return the mesh with so many triangles, by Garland and Heckbert's quadrics."""
    coarse = to_open3d(mesh).simplify_quadric_decimation(triangles)
    return trimesh.Trimesh(np.asarray(coarse.vertices), np.asarray(coarse.triangles))


def ray_scene(mesh: trimesh.Trimesh) -> RaycastingScene:
    """Return a scene of one mesh, which takes float32 rays and points."""
    scene = RaycastingScene(nthreads=1)
    scene.add_triangles(np.array(mesh.vertices, np.float32), np.array(mesh.faces, np.uint32))
    return scene


def _inside(scene: RaycastingScene, mesh: trimesh.Trimesh, grid: Voxels, axis: int) -> Array:
    """Return, for each voxel, from how many of one axis's two ends it seems to be inside."""
    corner, size, shape = grid.corner, grid.size, grid.fill.shape
    across = np.where(np.arange(3) == axis, 1, shape)
    starts = np.indices(across.tolist()).reshape(3, -1).T
    origins = corner + size * (starts + 0.5 - np.eye(3)[axis] / 2)
    rays = np.hstack([origins, np.tile(np.eye(3)[axis], (len(origins), 1))])
    hits = scene.list_intersections(rays.astype(np.float32), nthreads=1)
    places = starts[hits["ray_ids"].numpy()]
    places[:, axis] = np.round(hits["t_hit"].numpy() / size)
    entered = np.zeros(shape, np.int8)
    entering = -np.sign(mesh.face_normals[hits["primitive_ids"].numpy(), axis])
    np.add.at(entered, tuple(places.T), entering.astype(np.int8))
    depth = entered.cumsum(axis, np.int8)
    return np.asarray((depth > 0).astype(np.int8) + (depth > depth.take([-1], axis)))
