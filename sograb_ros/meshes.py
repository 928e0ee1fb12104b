"""Read the meshes that users bring, and refuse those that are damaged or describe no solid."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh.triangles import to_kwargs

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.limits import MAX_MESH_BYTES, read_limited
from sograb_ros.mesh_formats import parse
from sograb_ros.units import METRES_PER

_SUFFIXES = (".stl", ".obj", ".ply", ".off", ".3mf", ".dae", ".glb", ".gltf")
_MOST_OPEN = 0.1  # of the surface's area; the Stanford bunny's open base is 0.02, a lidless box 0.2
_FLAT = 0.999  # of a part's area faces one way, if the part is a plane


def mesh_files(path: Path) -> list[Path]:
    """Return the meshes in the folder `path`, or else `path` itself."""
    if not path.is_dir():
        return [path]
    found = sorted(file for file in path.iterdir() if file.suffix.lower() in _SUFFIXES)
    if not found:
        raise InputError(f"{path}: holds no file ending in {', '.join(_SUFFIXES)}")
    return found


def read_mesh(path: Path, units: str = "m") -> trimesh.Trimesh:
    """Return a solid thing's triangles in metres, each facing out of it."""
    mesh = read_triangles(path, units)
    if np.linalg.matrix_rank(np.cov(mesh.vertices.T), hermitian=True) < 3:
        raise InputError(f"{path}: is flat, and an object needs a thickness")
    return outward(mesh)


def read_triangles(path: Path, units: str = "m") -> trimesh.Trimesh:
    """Return a file's triangles in metres. They are in `units`, unless it declares its own."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a mesh must be one of {', '.join(_SUFFIXES)}")
    if not path.is_file():
        raise InputError(f"{path}: no such mesh file")
    content = read_limited(path, MAX_MESH_BYTES)
    try:
        corners, metres = parse(content, path)
    except Exception as error:  # the readers raise whatever their parsing runs into
        has_commas = re.search(rb"\d,\d+ +-?\d+,\d", content)
        cure = "it has decimal commas; export it with points" if has_commas else "is it cut short?"
        if "unexpected length" in str(error):  # trimesh needs a binary PLY's faces to be alike
            cure += " If it mixes triangles with other polygons, export it as text"
        raise InputError(f"{path}: not a readable mesh ({error}); {cure}") from None
    scale = metres or METRES_PER[units]
    if not np.isfinite(corners * scale).all():
        raise InputError(f"{path}: some of its coordinates are not numbers")
    mesh = trimesh.Trimesh(**to_kwargs(corners))
    mesh.update_faces((mesh.faces != np.roll(mesh.faces, 1, axis=1)).all(axis=1))  # as at a pole
    if not mesh.area > 0:
        raise InputError(f"{path}: holds no triangles; is it cut short, or a point cloud?")
    mesh.vertices = mesh.vertices * scale
    return mesh


def outward(mesh: trimesh.Trimesh) -> trimesh.Trimesh:
    """Return the mesh with each part facing out, and each one wholly inside another as a cavity."""
    mesh = _without_walls(mesh)
    if not mesh.is_winding_consistent:
        mended = to_open3d(mesh)
        mended.orient_triangles()  # trimesh takes 100 times as long
        mesh = trimesh.Trimesh(mesh.vertices, np.asarray(mended.triangles), process=False)
    parts = _parts(mesh)
    neighbours = np.bincount(mesh.face_adjacency.ravel(), minlength=len(parts))
    parts[np.isin(parts, parts[neighbours < 3])] = -1  # open patches can only be judged together
    corners, faces = mesh.triangles, np.array(mesh.faces)
    groups = sorted(trimesh.grouping.group(parts), key=lambda g: -np.ptp(corners[g], (0, 1)).sum())
    boxes = np.array([[corners[g].min((0, 1)), corners[g].max((0, 1))] for g in groups])
    overlapping, solid = trimesh.util.bounds_tree(boxes).intersection, list[bool]()
    shell = cache(lambda part: trimesh.Trimesh(**to_kwargs(corners[groups[part]])))
    for index, group in enumerate(groups):  # the largest first
        own, (low, high) = corners[group], boxes[index]
        near = sorted((i for i in overlapping((*low, *high)) if i < index), reverse=True)
        around = (i for i in near if (boxes[i, 0] < low).all() and (high < boxes[i, 1]).all())
        probes = np.vstack([own.reshape(-1, 3), own.mean(axis=1)])  # its corners and middles
        solid.append(not next((solid[i] for i in around if shell(i).contains(probes).all()), False))
        if (np.linalg.det(own - own.mean(axis=(0, 1))).sum() >= 0) != solid[-1]:  # 6 volumes
            faces[group] = faces[group, ::-1]
    return trimesh.Trimesh(mesh.vertices, faces, process=False)


def to_open3d(mesh: trimesh.Trimesh) -> Any:
    """Return a copy as Open3D's `TriangleMesh`."""
    import open3d as o3d  # slow to load

    vertices = o3d.utility.Vector3dVector(np.array(mesh.vertices))
    return o3d.geometry.TriangleMesh(vertices, o3d.utility.Vector3iVector(np.array(mesh.faces)))


def _parts(mesh: trimesh.Trimesh) -> Array:
    return trimesh.graph.connected_component_labels(mesh.face_adjacency, len(mesh.faces))


def _rim(mesh: trimesh.Trimesh) -> Array:
    return mesh.edges[trimesh.grouping.group_rows(mesh.edges_sorted, require_count=1)]


def _without_walls(mesh: trimesh.Trimesh) -> trimesh.Trimesh:
    """Drop the flat faces at which parts touch, as mirrored halves do, if that leaves no hole."""
    parts = _parts(mesh)
    spans = [np.bincount(parts, along) for along in mesh.triangles_cross.T / 2]
    is_bent = np.linalg.norm(spans, axis=0) < _FLAT * np.bincount(parts, mesh.area_faces)
    joined = trimesh.Trimesh(mesh.vertices, mesh.faces[is_bent[parts]])
    return joined if is_bent.any() and joined.is_watertight and not len(_rim(mesh)) else mesh


def check_closed(mesh: trimesh.Trimesh, name: str) -> None:
    """Refuse a mesh whose holes are so large that its inside is a guess."""
    if not len(rim := _rim(mesh)):
        return
    holes = trimesh.graph.connected_component_labels(rim, len(mesh.vertices))[rim[:, 0]]
    ends = mesh.vertices[rim]
    spans = np.zeros((holes.max() + 1, 3))  # each hole's vector area; a crack's two lips cancel
    np.add.at(spans, holes, np.cross(ends[:, 0], ends[:, 1]) / 2)
    if (share := np.linalg.norm(spans, axis=1).sum() / mesh.area) > _MOST_OPEN:
        raise InputError(
            f"{name} has large holes ({share:.0%} of its area), so it encloses no solid; close them"
        )
