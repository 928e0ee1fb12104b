"""A finger of flat pads, which every other kind extends.

A finger is described shut and on the +y side, in the frame of the TCP: its face lies at y = 0."""

import numpy as np
from numpy.typing import ArrayLike
from trimesh.transformations import translation_matrix

from sograb_ros.geometry import Array
from sograb_ros.rig.simulation import FingerSettings
from sograb_ros.sim.hand import FINGER_SPAN, FINGER_THICKNESS, FINGER_WIDTH, finger_pads
from sograb_ros.sim.world import Surface, box_surface

RELAXATION = 0.005  # s, damping over stiffness, of the fingers and the object
FINGER_MARGIN = 0.0003  # m from a finger at which its contacts are found
RIB_RADIUS = FINGER_THICKNESS / 2
_RIB_PITCH = 0.004  # m, about the size of the object's triangles


class Finger:
    """Pads side by side, each on its own spring. One stiff pad is a rigid finger."""

    def __init__(self, settings: FingerSettings) -> None:
        self.settings = settings
        self.joints = 0  # besides the drive's and the pads'
        self.size = np.array([FINGER_WIDTH, FINGER_THICKNESS, FINGER_SPAN[1] - FINGER_SPAN[0]])  # m

    def faces(self, side: str) -> list[str]:
        """Return what each pad carries, as MJCF. Names in it begin with `side`."""
        root, tip = FINGER_SPAN[0] + RIB_RADIUS, FINGER_SPAN[1] - RIB_RADIUS
        return [
            "".join(
                capsule([x, RIB_RADIUS, root], [x, RIB_RADIUS, tip], RIB_RADIUS)
                for x in centre[0] + rib_places(2 * half[0])
            )
            for centre, half in finger_pads(self.settings.pads)
        ]

    def tendons(self, side: str) -> str:
        """Return the springs between its joints, as MJCF."""
        return ""

    def surfaces(self, pads: Array, joints: Array) -> list[Surface]:
        """Return what a camera sees, with each pad's face at the y that `pads` gives."""
        return [
            box_surface(translation_matrix(np.add(centre, [0, y, 0])), half, self.settings.colour)
            for (centre, half), y in zip(finger_pads(len(pads)), pads, strict=True)
        ]


def rib_places(width: float) -> Array:
    """Return the x (m) of the round ribs that face a pad of this width."""
    count = max(round(width / _RIB_PITCH), 1)
    return (np.arange(count) - (count - 1) / 2) * width / count


def capsule(start: ArrayLike, end: ArrayLike, radius: float) -> str:
    """Return one rib. A narrow box would slip sideways through the object's skin."""
    return f"""<geom type="capsule" fromto="{text(start)} {text(end)}" size="{radius}"
        mass="0.002" margin="{FINGER_MARGIN}"/>"""


def text(values: ArrayLike) -> str:
    """Return numbers as an attribute of MJCF holds them."""
    return " ".join(map(str, np.ravel(values)))
