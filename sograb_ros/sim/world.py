"""What a simulated arm moves through and a simulated camera looks at."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from sograb_ros.geometry import Array, transform_points

Colour = tuple[int, int, int]
BLACK: Colour = (22, 22, 24)
WHITE: Colour = (240, 238, 232)
_CUBE = trimesh.creation.box((2, 2, 2))


@dataclass(frozen=True)
class Surface:
    """A triangle mesh of one colour, seen from either side."""

    vertices: Array  # (n, 3) in the base frame
    triangles: Array  # (m, 3) indices
    colour: Colour


class World(Protocol):
    """Physics that runs in lock-step: time passes only while the hand or its fingers move."""

    time: float  # s
    timestep: float  # s, the longest that the arm asks `advance` for
    width: float  # m between the fingers

    def advance(self, duration: float, hand: Array) -> None:
        """Let `duration` (s) pass, while the hand's TCP goes evenly to the 4x4 pose `hand`."""

    def surfaces(self) -> list[Surface]:
        """Return all that a camera could see now, but for the table at z = 0."""

    @property
    def force(self) -> float:
        """The squeeze in newtons."""

    def move_fingers(self, duration: float, width: float) -> None:
        """Let `duration` (s) pass, while the fingers go evenly to `width` (m)."""

    def closing_room(self, force: float) -> float:
        """Return how far (m) the fingers can close without the squeeze gaining over `force` (N)."""


def box_surface(pose: Array, half_size: ArrayLike, colour: Colour = BLACK) -> Surface:
    """Return a box centred on the 4x4 `pose`."""
    return Surface(transform_points(pose, _CUBE.vertices * half_size), _CUBE.faces, colour)


def wood_grain(points: Array) -> Array:
    """Return uneven streaks from -1 to 1 on the table, which run along x, 7 to 30 mm apart."""
    x, y = points[..., 0], points[..., 1]
    across = y + 0.004 * np.sin(23 * x + 31 * y) + 0.002 * np.sin(61 * x - 47 * y)
    return np.asarray((np.sin(210 * across) + np.sin(470 * across) + np.sin(890 * across)) / 3)
