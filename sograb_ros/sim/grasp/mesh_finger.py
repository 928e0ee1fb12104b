"""A rigid finger of any shape, such as a V-groove or a scoop."""

import cv2
import numpy as np
import trimesh
from scipy.ndimage import grey_dilation

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.body.solid import ray_scene
from sograb_ros.meshes import read_mesh
from sograb_ros.rig.simulation import FingerSettings
from sograb_ros.sim.grasp.finger import Finger, capsule
from sograb_ros.sim.hand import FINGER_SPAN
from sograb_ros.sim.world import Surface

_LENGTHS = (0.01, 0.3)  # m; a finger outside these was saved in another unit
_SAMPLE = 0.00025  # m between the points at which the face is measured
_RADIUS = 0.0015  # m, of a mesh's ribs; a sharper ridge or edge is rounded to this
_PITCH = 0.002  # m between those, which leaves grooves under 0.4 mm deep
_STRAY = 0.00005  # m by which a straight rib may leave a curved face


class MeshFinger(Finger):
    """The cameras see the mesh. The object touches round ribs that follow its face.

    MuJoCo would take a mesh's convex hull, which fills in the very hollows that hold an object.
    """

    def __init__(self, settings: FingerSettings) -> None:
        super().__init__(settings)
        assert settings.mesh is not None
        mesh = read_mesh(settings.mesh, settings.mesh_units)
        self.size = np.array(mesh.extents)
        if not _LENGTHS[0] <= self.size[2] <= self.size.max() <= _LENGTHS[1]:
            size = " × ".join(f"{1000 * side:.3g}" for side in self.size)
            raise InputError(
                f"{settings.mesh}: a finger is {1000 * _LENGTHS[0]:g} to {1000 * _LENGTHS[1]:g} mm "
                f"long, along z, and this is {size} mm; check mesh_units"
            )
        low, high = mesh.bounds
        shift = -(low + high)[0] / 2, -low[1], FINGER_SPAN[1] - high[2]
        self._mesh = mesh.apply_translation(shift)
        self._ribs = "".join(capsule(start, end, _RADIUS) for start, end in _ribs(self._mesh))
        if not self._ribs:
            raise InputError(f"{settings.mesh}: a finger is at least {2000 * _RADIUS:g} mm wide")

    def faces(self, side: str) -> list[str]:
        """Return the ribs, on one pad."""
        return [self._ribs]

    def surfaces(self, pads: Array, joints: Array) -> list[Surface]:
        """Return the mesh."""
        vertices = self._mesh.vertices + np.array([0, pads[0], 0])
        return [Surface(vertices, self._mesh.faces, self.settings.colour)]


def _ribs(mesh: trimesh.Trimesh) -> list[Array]:
    """Return the (2, 3) ends of each rib: the tracks of a ball rolled along behind the face."""
    middle, halves = mesh.bounds.mean(axis=0), (mesh.extents / 2 / _SAMPLE).astype(int) + 1
    x, _, z = (m + _SAMPLE * np.arange(-n, n + 1) for m, n in zip(middle, halves, strict=True))
    reach = round(_RADIUS / _SAMPLE) - 1
    offsets = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]) * _SAMPLE
    ball = np.sqrt((_RADIUS**2 - offsets**2).clip(min=0))
    centres = grey_dilation(_face(mesh, x, z), structure=ball, footprint=ball > 0)
    fitting = np.flatnonzero(np.isfinite(centres).any(axis=1))
    ribs = []
    for column in _spread(fitting):
        rows = np.flatnonzero(np.isfinite(centres[column]))
        for run in filter(len, np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)):
            track = np.column_stack([centres[column, run], z[run]]).astype(np.float32)
            corners = np.insert(cv2.approxPolyDP(track, _STRAY, False)[:, 0], 0, x[column], axis=1)
            ribs += [corners[i : i + 2] for i in range(len(corners) - 1)]
    return ribs


def _spread(columns: Array) -> Array:
    """Return some of `columns`, about a pitch apart, with the first and the last."""
    count = int(np.ceil(len(columns) * _SAMPLE / _PITCH)) + 1 if len(columns) else 0
    return np.unique(columns[np.linspace(0, len(columns) - 1, count).round().astype(int)])


def _face(mesh: trimesh.Trimesh, x: Array, z: Array) -> Array:
    """Return the y at which the object would meet the mesh, on a grid. It is infinite beside it."""
    rays = np.zeros((len(x), len(z), 6), np.float32)
    rays[..., 0], rays[..., 1], rays[..., 2], rays[..., 4] = x[:, None], -_RADIUS, z, 1
    hits = ray_scene(mesh).cast_rays(rays, nthreads=1)
    return np.asarray(hits["t_hit"].numpy() - _RADIUS, float)
