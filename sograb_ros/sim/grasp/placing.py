"""Put an object on the simulated table, as an operator would."""

import math

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from trimesh.transformations import rotation_matrix

from sograb_ros.geometry import Vector
from sograb_ros.grasp.body.solid import decimated
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.shapes import object_mesh, standing, turn_of
from sograb_ros.meshes import check_closed
from sograb_ros.rig.simulation import SimSettings

_SEGMENTS = 48  # of a spline's outline, which makes its triangles about 4 mm wide
_MAX_TRIANGLES = 1500  # of a user's mesh; each one near a finger is a contact to solve
_BALL_CELLS = 3  # a side; a ball bends every way, and a fourth would double its unknowns
_DOWN = np.array([0.0, 0.0, -1.0])


def simulated_mesh(spec: ObjectSpec) -> trimesh.Trimesh:
    """Return the object's mesh, coarse enough to simulate and lying so that it will not topple."""
    mesh = object_mesh(spec, _SEGMENTS)
    if spec.mesh is None:
        return mesh
    check_closed(mesh, str(spec.mesh))
    if len(mesh.faces) > _MAX_TRIANGLES:
        mesh = decimated(mesh, _MAX_TRIANGLES)
    while 4 * len(mesh.faces) <= _MAX_TRIANGLES:  # a large triangle could not bend
        mesh = mesh.subdivide()
    return _lying_stably(mesh)


def divided(spec: ObjectSpec, sim: SimSettings) -> SimSettings:
    """Return `sim` with its cells turned as the object is. They are given for an upright tube."""
    turned = tuple(int(count) for count in np.abs(turn_of(spec)) @ sim.cells)
    cells = (_BALL_CELLS,) * 3 if spec.shape == "ball" else turned
    return sim.model_copy(update={"cells": cells})


def placed(mesh: trimesh.Trimesh, origin: Vector, sim: SimSettings, seed: int) -> trimesh.Trimesh:
    """Return a copy of `mesh` at `origin`, off by an error drawn from `seed`."""
    x, y, turn = np.random.default_rng(seed).standard_normal(3)
    pose = rotation_matrix(turn * math.radians(sim.placement_error_deg), [0, 0, 1])
    pose[:2, 3] = np.add(origin[:2], sim.placement_error * np.array([x, y]))
    return mesh.copy().apply_transform(pose)


def _lying_stably(mesh: trimesh.Trimesh) -> trimesh.Trimesh:
    """Tilt `mesh` as little as possible, onto a face of its hull with the weight over it."""
    hull = mesh.convex_hull
    centre = (mesh if mesh.is_volume else hull).center_mass
    faces = hull.nondegenerate_faces()
    over = trimesh.triangles.points_to_barycentric(
        hull.triangles[faces], np.tile(centre, (faces.sum(), 1))
    )
    stable = hull.face_normals[faces][over.min(axis=1) > -1e-6]
    face = stable[np.argmax(stable @ _DOWN)]
    angle = np.arccos(np.clip(face @ _DOWN, -1, 1))
    tilt = Rotation.from_rotvec(np.cross(face, _DOWN) / np.sinc(angle / np.pi))
    return trimesh.Trimesh(standing(tilt.apply(np.array(mesh.vertices))), mesh.faces)
