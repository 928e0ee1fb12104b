"""Meshes of the test objects, in metres, centred on the z axis and standing on z = 0."""

import numpy as np
import trimesh
from scipy.interpolate import CubicSpline

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.meshes import read_mesh


def object_mesh(spec: ObjectSpec, segments: int = 256) -> trimesh.Trimesh:
    """Return the object's surface. A spline's outline has `segments` sides, a multiple of 4."""
    if spec.mesh is not None:
        return _scaled(read_mesh(spec.mesh), spec.width)
    if spec.shape == "ring":
        return _ring(spec, segments)
    if spec.shape == "ball":
        return _ball(spec, segments)
    if spec.seed is None:
        raise InputError(f"object {spec.name}: give it a seed or a mesh, to say what shape it has")
    return _extrude(spline_outline(spec.seed, segments) * spec.width, spec.height, spec.wall)


def spline_outline(seed: int, segments: int) -> Array:
    """Return (segments, 2) points of a random spline mirrored in both axes, 1 wide along x."""
    # RandomState's stream is frozen, so a seed names the same object in every NumPy release.
    quadrant = np.random.RandomState(seed).uniform(0.55, 1.0, 4)
    radii = np.concatenate([quadrant, quadrant[-2::-1]])
    radius = CubicSpline(np.linspace(0, np.pi, len(radii)), radii, bc_type="periodic")
    angles = np.linspace(0, 2 * np.pi, segments, endpoint=False)
    outline = radius(angles)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    along, across = np.ptp(outline, axis=0)
    return np.asarray(outline / along if along >= across else outline @ [[0, 1], [-1, 0]] / across)


def _ring(spec: ObjectSpec, segments: int) -> trimesh.Trimesh:
    angles = np.linspace(0, 2 * np.pi, segments, endpoint=False)
    circle = spec.width / 2 * np.column_stack([np.cos(angles), np.sin(angles)])
    tube = _extrude(circle, spec.height, spec.wall)
    x, y, z = tube.vertices.T
    return trimesh.Trimesh(
        np.column_stack([x, spec.height / 2 - z, y + spec.width / 2]), tube.faces
    )


def _ball(spec: ObjectSpec, segments: int) -> trimesh.Trimesh:
    """Return a ball whose equator has about `segments` sides. A hollow one has a sealed cavity."""
    radius = spec.width / 2
    unit = trimesh.creation.icosphere(int(np.clip(np.round(np.log2(segments / 5)), 1, 5)))
    vertices, faces = radius * unit.vertices, unit.faces
    if spec.wall is not None:
        faces = np.vstack([faces, faces[:, ::-1] + len(vertices)])
        vertices = np.vstack([vertices, (radius - spec.wall) * unit.vertices])
    return trimesh.Trimesh(vertices + np.array([0, 0, radius]), faces)


def _extrude(outline: Array, height: float, wall: float | None) -> trimesh.Trimesh:
    """Join copies of a star-shaped outline: up the outside, then inwards, down and back out."""
    # The rings in between let a simulated object bend.
    heights = np.linspace(0, height, 5)
    rings = [(outline, z) for z in heights]
    if wall is None:
        rings += [(outline * scale, height) for scale in (0.75, 0.5, 0.25, 0)]
        rings += [(outline * scale, 0) for scale in (0, 0.5)]
    else:
        inner = outline * (1 - wall / np.linalg.norm(outline, axis=1, keepdims=True))
        rings += [(inner, z) for z in heights[::-1]]
    vertices = np.vstack([np.column_stack([ring, np.full(len(ring), z)]) for ring, z in rings])

    here = np.arange(len(vertices)).reshape(len(rings), -1)
    beside = np.roll(here, -1, axis=1)
    quads = np.stack([here, beside, np.roll(beside, -1, axis=0), np.roll(here, -1, axis=0)], -1)
    mesh = trimesh.Trimesh(vertices, quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
    mesh.update_faces(mesh.nondegenerate_faces())  # a solid's innermost rings are single points
    return mesh


def _scaled(mesh: trimesh.Trimesh, width: float) -> trimesh.Trimesh:
    low, high = mesh.bounds
    foot = [*(low[:2] + high[:2]) / 2, low[2]]
    return trimesh.Trimesh((mesh.vertices - foot) * width / mesh.extents.max(), mesh.faces)
