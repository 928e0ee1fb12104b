"""A plane frame of elastic beams that may turn far, by the co-rotational method.

Each node has three unknowns: two displacements (m) and a rotation (rad). Each beam has three
strains, measured from its own chord so that a rigid turn strains nothing. With end rotations a and
b, they are its stretch, its even bend a - b and its S-bend a + b. The energy is ½ Σ k·strain².
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sograb_ros.geometry import Array

_SHEAR_MODULUS = 1 / 3  # of Young's, in a rubber
_MOST_BURIED = 0.5  # of a beam at one end; the last rib can be shorter than a wall is thick
_SHEAR_AREA = 5 / 6  # of a rectangle's, by Timoshenko


@dataclass(frozen=True)
class Frame:
    """Beams of rectangular section, fused where they meet."""

    nodes: Array  # (n, 2), m
    beams: Array  # (m, 2), the nodes at each one's ends
    thickness: Array  # (m,), m, in the plane
    width: float  # m, across the plane
    modulus: float  # Pa

    @cached_property
    def lengths(self) -> Array:
        """Each beam's length (m) at rest."""
        return np.asarray(np.linalg.norm(self._chords(self.nodes), axis=1))

    @cached_property
    def stiffness(self) -> Array:
        """(m, 3): each beam's k for its three strains, in N/m, N m and N m."""
        clear = self.lengths - self._buried.sum(axis=1)
        axial = self.modulus * self.width * self.thickness
        bending = axial * self.thickness**2 / 12 / clear
        shear = (self.thickness / clear) ** 2 / (_SHEAR_MODULUS * _SHEAR_AREA)
        s_bending = 3 * bending * (self.lengths / clear) ** 2 / (1 + shear)
        return np.column_stack([axial / self.lengths, bending, s_bending])

    @cached_property
    def _buried(self) -> Array:
        """(m, 2): the length (m) of each end that lies in a crossing member, and cannot bend."""
        along = self._chords(self.nodes) / self.lengths[:, None]
        crossing = np.abs(along @ (along[:, ::-1] * [-1, 1]).T) * self.thickness / 2
        meeting = (self.beams[:, :, None, None] == self.beams).any(axis=3)
        buried = (crossing[:, None] * meeting).max(axis=2)
        return np.asarray(np.minimum(buried, _MOST_BURIED * self.lengths[:, None]))

    def strains(self, moved: Array) -> tuple[Array, Array]:
        """Return the (m, 3) strains when the nodes have `moved` (n, 3), and their gradients.

        The gradients are (m, 4, 6), over the unknowns of each beam's two ends. The fourth is that
        of the ends' sideways offset, which a beam under tension resists as a string does.
        """
        rest, chords = self._chords(self.nodes), self._chords(self.nodes + moved[:, :2])
        lengths = np.linalg.norm(chords, axis=1, keepdims=True)
        along = chords / lengths
        across = along[:, ::-1] * [-1, 1]
        turn = np.arctan2(-(across * rest).sum(axis=1), (along * rest).sum(axis=1))
        first, second = moved[self.beams, 2].T - turn
        even = first - second
        # Taken about the middle of the part that bends, the two bends do not affect each other.
        shift = (self._buried[:, 0] - self._buried[:, 1]) / self.lengths
        stretch = lengths[:, 0] - self.lengths
        strains = np.column_stack([stretch, even, first + second + shift * even])

        gradients = np.zeros((len(self.beams), 4, 6))
        for row, direction in (0, along), (2, -2 * across / lengths), (3, across):
            gradients[:, row, :2], gradients[:, row, 3:5] = -direction, direction
        gradients[:, 1:3, 2], gradients[:, 1:3, 5] = 1, [-1, 1]
        gradients[:, 2] += shift[:, None] * gradients[:, 1]
        return strains, gradients

    def springs(self, moved: Array) -> tuple[Array, Array, Array]:
        """Return four linear springs a beam that act as the frame does about `moved`.

        They are its stiffnesses (m, 4), its present strains (m, 4) and its gradients (m, 4, 6).
        """
        strains, gradients = self.strains(moved)
        string = (self.stiffness[:, 0] * strains[:, 0]).clip(min=0) / self.lengths
        stiffness = np.column_stack([self.stiffness, string])
        return stiffness, np.pad(strains, [(0, 0), (0, 1)]), gradients

    def _chords(self, points: Array) -> Array:
        return np.asarray(points[self.beams[:, 1]] - points[self.beams[:, 0]])
