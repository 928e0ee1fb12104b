"""A world that holds only the calibration board, in the hand."""

import numpy as np
from trimesh.transformations import compose_matrix

from sograb_ros.geometry import Array, transform_points
from sograb_ros.rig.board import SIZE, black_cells
from sograb_ros.sim.hand import hand_surfaces
from sograb_ros.sim.world import BLACK, WHITE, Surface, box_surface

# As a person would clamp it: hanging from the fingers, and a little askew.
_HELD = compose_matrix(angles=(-1.55, 0.02, 0.03), translate=(0.004, 0, 0.075))


def board_surfaces(pose: Array) -> list[Surface]:
    """Return the board, whose printed face is at the 4x4 `pose`."""
    cells = black_cells()
    corners = np.argwhere(cells)[:, None, ::-1] + [(0, 0), (1, 0), (1, 1), (0, 1)]
    flat = (corners.reshape(-1, 2) / cells.shape[::-1] - 0.5) * SIZE * (1, -1)
    ink = transform_points(pose, np.c_[flat, np.full(len(flat), 2e-5)])
    triangles = 4 * np.arange(len(corners))[:, None, None] + [(0, 1, 2), (0, 2, 3)]
    plate = box_surface(pose, (*SIZE / 2 + 0.01, 1e-5), WHITE)
    return [plate, Surface(ink, triangles.reshape(-1, 3), BLACK)]


class BoardWorld:
    """As much of a `World` as an arm and its cameras need."""

    time, timestep, width, force = 0.0, 1.0, 0.0, 0.0
    hand = np.eye(4)

    def advance(self, duration: float, hand: Array) -> None:
        """Carry the board along."""
        self.time, self.hand = self.time + duration, hand

    def surfaces(self) -> list[Surface]:
        """Return the hand and the board."""
        return [*hand_surfaces(self.hand, np.zeros((2, 1))), *board_surfaces(self.hand @ _HELD)]
