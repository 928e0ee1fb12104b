"""A Fin-Ray finger: two walls that meet at the tip, joined by ribs, all printed as one piece."""

import math
from itertools import pairwise

import numpy as np
import trimesh

from sograb_ros.geometry import Array
from sograb_ros.rig.simulation import FingerSettings, FinRaySettings
from sograb_ros.sim.grasp.finger import RELAXATION, RIB_RADIUS, Finger, capsule, rib_places, text
from sograb_ros.sim.grasp.frame import Frame
from sograb_ros.sim.hand import FINGER_SPAN
from sograb_ros.sim.world import Surface

_FACE_BEAM = 0.005  # m at most; round a 55 mm object, such straight pieces stray by 0.1 mm
_PIECES = 2  # of every other span, the fewest in which it can buckle
_CLAMPED = 2  # the first nodes, which are the roots of the two walls
_DENSITY = 1200.0  # kg/m³, of polyurethane
_JOINTS = ("slide", "0 1 0"), ("slide", "0 0 1"), ("hinge", "1 0 0")
_SLAB = trimesh.creation.box()


def fin_ray_frame(design: FinRaySettings) -> tuple[Frame, list[int]]:
    """Return the finger's frame in the hand's y and z, and its face's nodes from root to tip."""
    tip = np.array([design.wall / 2, FINGER_SPAN[1]])
    roots = [tip - [0, design.length], tip - [-design.depth, design.length]]
    nodes = [*roots, tip]
    beams: list[tuple[int, int]] = []
    thickness: list[float] = []

    def join(start: int, end: int, pieces: int, thick: float) -> list[int]:
        """Add a row of beams between two nodes, and return its nodes."""
        chain = [start, *range(len(nodes), len(nodes) + pieces - 1), end]
        nodes.extend(np.linspace(nodes[start], nodes[end], pieces + 1)[1:-1])
        beams.extend(pairwise(chain))
        thickness.extend([thick] * pieces)
        return chain

    bays = design.ribs + 1
    face_pieces = max(math.ceil(round(design.length / bays / _FACE_BEAM, 6)), _PIECES)
    face = join(0, 2, bays * face_pieces, design.wall)
    back = join(1, 2, bays * _PIECES, design.wall)
    for rib in range(1, bays):
        join(face[rib * face_pieces], back[rib * _PIECES], _PIECES, design.rib_wall)
    sizes = np.array(nodes), np.array(beams), np.array(thickness)
    return Frame(*sizes, design.width, design.modulus), face


class FinRay(Finger):
    """Each free node of the frame is a body, and each of its springs a tendon over their joints.

    MuJoCo then solves the finger, the object and their contacts together.
    """

    def __init__(self, settings: FingerSettings, design: FinRaySettings) -> None:
        super().__init__(settings)
        self.frame, self._face = fin_ray_frame(design)
        self.joints = 3 * (len(self.frame.nodes) - _CLAMPED)
        self.size = np.array([design.width, design.depth + design.wall, design.length])
        self._free = np.repeat(self.frame.beams >= _CLAMPED, 3, axis=1)  # (beams, 6)

    def faces(self, side: str) -> list[str]:
        """Return the nodes' bodies. Those of the face carry the ribs that touch the object."""
        frame = self.frame
        halves = _DENSITY * frame.width * frame.thickness * frame.lengths / 2
        masses = np.bincount(frame.beams.ravel(), np.repeat(halves, 2))
        bodies = []
        for node in range(_CLAMPED, len(frame.nodes)):
            joints = "".join(
                f'<joint name="{side}{node}_{axis}" type="{kind}" axis="{direction}"/>'
                for axis, (kind, direction) in enumerate(_JOINTS)
            )
            inertia = text([masses[node] * _FACE_BEAM**2] * 3)
            bodies.append(
                f"""<body pos="0 {text(frame.nodes[node])}">{joints}{self._ribs(node)}
                  <inertial pos="0 0 0" mass="{masses[node]}" diaginertia="{inertia}"/>
                </body>"""
            )
        mount = '<inertial pos="0 0 0" mass="0.01" diaginertia="1e-6 1e-6 1e-6"/>'
        return [mount + "".join(bodies)]

    def tendons(self, side: str) -> str:
        """Return four tendons a beam. `springs` gives their true coefficients before each step."""
        tendons = []
        for ends, stiffness in zip(self.frame.beams, self.frame.stiffness, strict=True):
            joints = "".join(
                f'<joint joint="{side}{node}_{axis}" coef="1"/>'
                for node in ends[ends >= _CLAMPED]
                for axis in range(3)
            )
            tendons += [
                f'<fixed stiffness="1" damping="{k * RELAXATION}">{joints}</fixed>'
                for k in (*stiffness, 0)
            ]
        return "".join(tendons)

    def springs(self, joints: Array) -> tuple[Array, Array, Array]:
        """Return the tendons' stiffnesses, rest lengths and coefficients, about `joints`."""
        moved = self._moved(joints)
        stiffness, strains, gradients = self.frame.springs(moved)
        lengths = np.einsum("bsj,bj->bs", gradients, moved[self.frame.beams].reshape(-1, 6))
        free = np.broadcast_to(self._free[:, None], gradients.shape)
        return stiffness.ravel(), (lengths - strains).ravel(), gradients[free]

    def surfaces(self, pads: Array, joints: Array) -> list[Surface]:
        """Return a slab for each beam."""
        frame = self.frame
        ends = (frame.nodes + self._moved(joints)[:, :2] + [pads[0], 0])[frame.beams]
        along = ends[:, 1] - ends[:, 0]
        across = along[:, ::-1] * [-1, 1] / np.linalg.norm(along, axis=1, keepdims=True)
        x, y, z = _SLAB.vertices.T[:, None, :, None]
        thick = across * frame.thickness[:, None]
        in_plane = ends.mean(axis=1)[:, None] + y * thick[:, None] + z * along[:, None]
        corners = np.insert(in_plane, 0, frame.width * x[..., 0], axis=2)
        triangles = _SLAB.faces + len(_SLAB.vertices) * np.arange(len(ends))[:, None, None]
        return [Surface(corners.reshape(-1, 3), triangles.reshape(-1, 3), self.settings.colour)]

    def _moved(self, joints: Array) -> Array:
        return np.vstack([np.zeros((_CLAMPED, 3)), joints.reshape(-1, 3)])

    def _ribs(self, node: int) -> str:
        """Face a node's share of the wall as a rigid finger is faced, so that the two compare."""
        if node not in self._face:
            return ""
        y, z = self.frame.nodes[node]
        half = self.size[2] / (len(self._face) - 1) / 2
        end = min(half, FINGER_SPAN[1] - RIB_RADIUS - z)
        if round(end + half, 6) <= 0:  # the round end of the last ribs covers the tip
            return ""
        return "".join(
            capsule([x, RIB_RADIUS - y, -half], [x, RIB_RADIUS - y, end], RIB_RADIUS)
            for x in rib_places(self.size[0])
        )
