"""The corners and edges of a flat cloth, where the primitives make contact."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.geometry import Array

_SQUARE = 1.03  # a ratio of edges that a hand-cut square stays within


@dataclass(frozen=True)
class Outline:
    """Four corners on the table, as a person who faces the arm sees them.

    The top is the side nearest the arm's base, and the left is towards negative y.
    """

    corners: Array  # (4, 2): top left, top right, bottom right, bottom left

    @classmethod
    def rectangle(cls, centre: tuple[float, float], short: float, long: float) -> "Outline":
        """Return a cloth as the operator is asked to lay it: a short edge towards the arm."""
        signs = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
        return cls(np.asarray(centre) + signs * [long / 2, short / 2])

    @property
    def centre(self) -> Array:
        """The mean of the corners."""
        return np.asarray(self.corners.mean(axis=0))

    @property
    def _sides(self) -> Array:
        """The mean of the top and bottom edges, and that of the other two."""
        edges = np.linalg.norm(np.roll(self.corners, -1, axis=0) - self.corners, axis=1)
        return np.asarray(edges.reshape(2, 2).mean(axis=0))

    @property
    def size(self) -> tuple[float, float]:
        """The short and the long side."""
        return float(self._sides.min()), float(self._sides.max())

    def short_edge_middle(self) -> Array:
        """Return the middle of the short edge nearer the arm, which then hides the least."""
        middles = (self.corners + np.roll(self.corners, -1, axis=0)) / 2
        short = middles[np.tile(self._sides, 2) <= _SQUARE * self._sides.min()]
        return np.asarray(short[np.linalg.norm(short, axis=1).argmin()])
