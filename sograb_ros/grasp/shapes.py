"""Meshes of the test objects, in metres, centred on the z axis and standing on z = 0."""

import numpy as np
import trimesh
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.objects import USUAL_WIDTH, ObjectSpec
from sograb_ros.grasp.protocol.aiming import centring, scanned_width
from sograb_ros.grasp.scan import Scan
from sograb_ros.meshes import read_mesh
from sograb_ros.units import UNIT_DIVIDE

_SIZES = 0.005, 0.5  # m, as for a `width`
_UP = {"x": (0, -90, 0), "y": (90, 0, 0), "z": (0, 0, 0)}  # rotation vectors, in degrees
_UP |= {"-x": (0, 90, 0), "-y": (-90, 0, 0), "-z": (180, 0, 0)}


def object_mesh(spec: ObjectSpec, segments: int = 256) -> trimesh.Trimesh:
    """Return the object's surface. A spline's outline has `segments` sides, a multiple of 4."""
    if spec.mesh is not None:
        mesh = _sized(read_mesh(spec.mesh, spec.units or "m"), spec)
    elif spec.shape == "ball":
        mesh = _ball(spec.width or USUAL_WIDTH, spec.wall, segments)
    elif spec.shape or spec.seed is not None:
        angles = np.linspace(0, 2 * np.pi, segments, endpoint=False)
        circle = np.column_stack([np.cos(angles), np.sin(angles)]) / 2
        outline = circle if spec.seed is None else spline_outline(spec.seed, segments)
        mesh = _extrude(outline * spec.width, spec.height, spec.wall)
    else:
        raise InputError(f"object {spec.name}: give it a seed or a mesh, to say what shape it has")
    return trimesh.Trimesh(standing(mesh.vertices @ turn_of(spec).T), mesh.faces)


def grasped_size(spec: ObjectSpec, hand: Array, finger_width: float) -> tuple[float, float]:
    """Return the width (m) between the fingers of a TCP at `hand`, and the object's height."""
    mesh = object_mesh(spec)
    scan = Scan(trimesh.sample.sample_surface(mesh, 20_000, seed=0)[0])
    centred = trimesh.transformations.translation_matrix(centring(scan, hand, finger_width)) @ hand
    return scanned_width(scan, centred, finger_width), float(mesh.extents[2])


def turn_of(spec: ObjectSpec) -> Array:
    """Return the rotation from a mesh file, or from an upright tube, to the object as it stands."""
    turns = [_UP[spec.up], _UP["y" if spec.shape == "ring" else "z"]]
    first, second = Rotation.from_rotvec(turns, degrees=True).as_matrix().round()
    return np.asarray(first @ second)


def standing(vertices: Array) -> Array:
    """Return the vertices centred on the z axis, and resting on z = 0."""
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    # A shift by rounding alone would change how a recorded simulation plays again.
    return np.asarray(vertices - np.round([*(low[:2] + high[:2]) / 2, low[2]], 12))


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


def _ball(width: float, wall: float | None, segments: int) -> trimesh.Trimesh:
    """Return a ball whose equator has about `segments` sides. A hollow one has a sealed cavity."""
    radius = width / 2
    unit = trimesh.creation.icosphere(int(np.clip(np.round(np.log2(segments / 5)), 1, 5)))
    vertices, faces = radius * unit.vertices, unit.faces
    if wall is not None:
        faces = np.vstack([faces, faces[:, ::-1] + len(vertices)])
        vertices = np.vstack([vertices, (radius - wall) * unit.vertices])
    return trimesh.Trimesh(vertices, faces)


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


def _sized(mesh: trimesh.Trimesh, spec: ObjectSpec) -> trimesh.Trimesh:
    """Scale a mesh to its `width`, or else keep its size, which must be one to grasp."""
    longest = mesh.extents.max()
    size = spec.width or longest / (1000 if not spec.units and longest > UNIT_DIVIDE else 1)
    if not _SIZES[0] <= size <= _SIZES[1]:
        raise InputError(
            f"{spec.mesh} would be {1000 * size:.4g} mm long; give object {spec.name} its units, "
            "or a width in metres to scale it to"
        )
    return mesh.apply_scale(size / longest)
