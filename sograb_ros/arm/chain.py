"""The kinematics of any chain of revolute joints."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import atan2, remainder, tau

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares, leastsq

from sograb_ros.geometry import Array

MARGIN = 0.03  # rad kept from each end of a range, so that tracking error cannot reach it
_POSE_FREEDOMS = 6
_ROLL_JOINTS = [2, 4]  # of seven: the upper arm's and the forearm's, which swing the elbow aside
_POSTURE_WEIGHT = 1e-3  # m per rad: settles the spare freedom and costs micrometres
_NUDGE = 0.05  # rad; from an arm in one plane, a solver sees no side to lean to
_POSE_TOLERANCE = 5e-5  # m, and on each element of the rotation: half an arm's repeatability
_FIRST_STEP = 0.02  # share of the unknowns' size; a longer first step can jump to another branch


@dataclass(frozen=True)
class JointLimits:
    """How far and how fast each joint may turn, in radians and seconds."""

    low: Array
    high: Array
    velocity: Array
    acceleration: Array
    # At a distance d from a range's end, the FR3 allows only sqrt(gain * d) - offset.
    braking_gain: Array | float = np.inf
    braking_offset: Array | float = 0.0

    def outside(self, joints: Array) -> Array:
        """Return which values, of shape (..., n), are out of range or within `MARGIN` of it."""
        return ~((joints >= self.low + MARGIN) & (joints <= self.high - MARGIN))

    def velocity_at(self, joints: Array) -> Array:
        """Return the speed allowed in both directions at `joints`, of shape (..., n)."""
        room = np.minimum(joints - self.low, self.high - joints).clip(min=np.finfo(float).tiny)
        return np.clip(np.sqrt(self.braking_gain * room) - self.braking_offset, 0, self.velocity)


def along_tool(pose: Array, distance: float) -> Array:
    """Return poses, of shape (..., 4, 4), moved by `distance` (m) along their own z."""
    moved = np.array(pose, dtype=float)
    moved[..., :3, 3] += distance * moved[..., :3, 2]
    return moved


class Chain:
    """Joint i turns about `axes[i]`, in the frame that `origins[i]` places on the link before.

    `base` places the first link in the rig's frame, and `tcp` the tool on the last link.
    """

    def __init__(
        self, base: Array, origins: Sequence[Array], axes: Sequence[ArrayLike], tcp: Array
    ) -> None:
        self.base, self.origins, self.tcp = base, np.array(origins), tcp
        self.axes = np.array(axes, float)
        self.axes /= np.linalg.norm(self.axes, axis=1, keepdims=True)
        # Rodrigues: a turn by q is along + cos(q) (1 - along) + sin(q) cross.
        along, cross = np.zeros((2, len(self), 4, 4))
        along[:, :3, :3], along[:, 3, 3] = self.axes[:, :, None] * self.axes[:, None], 1
        cross[:, :3, :3] = np.cross(np.eye(3), self.axes[:, None])
        self._terms = [self.origins @ term for term in (along, np.eye(4) - along, cross)]
        self._cross = cross[:, :3, :3]
        self._spare = _ROLL_JOINTS if len(self) > _POSE_FREEDOMS else []

    def __len__(self) -> int:
        return len(self.origins)

    def frames(self, joints: ArrayLike) -> Array:
        """Return the poses of the base, each link and the TCP: (..., n + 2, 4, 4) for (..., n)."""
        angles = np.asarray(joints, dtype=float)[..., None, None]
        fixed, cosine, sine = self._terms
        steps = fixed + np.cos(angles) * cosine + np.sin(angles) * sine
        frames = np.empty((*steps.shape[:-3], len(self) + 2, 4, 4))
        frames[..., 0, :, :] = pose = self.base
        for index in range(len(self)):
            frames[..., index + 1, :, :] = pose = pose @ steps[..., index, :, :]
        frames[..., -1, :, :] = pose @ self.tcp
        return frames

    def forward(self, joints: ArrayLike, tool_offset: float = 0.0) -> Array:
        """Return the TCP's 4x4 pose, or that of a tip `tool_offset` (m) past it."""
        return along_tool(self.frames(joints)[..., -1, :, :], tool_offset)

    def inverse(self, pose: Array, posture: ArrayLike, limits: JointLimits) -> Array | None:
        """Return joints that put the TCP at `pose`, or None if `limits` allow none near `posture`.

        The elbow leans as in `posture` where it can, and the arm never flips to another branch.
        The answer does not depend on where the arm is, so a checked pose is always reached alike.
        """
        posture = np.asarray(posture, dtype=float)
        seed = self._facing(pose, posture, limits)
        joints = self.inverse_near(pose, seed, posture)
        if joints is not None and not limits.outside(joints).any():
            return joints
        low, high = limits.low + 2 * MARGIN, limits.high - 2 * MARGIN
        leaning = np.clip(seed + _NUDGE, low, high)
        joints = least_squares(
            self._error, leaning, self._slopes, bounds=(low, high), args=(pose, posture)
        ).x
        return joints if self._reaches(joints, pose, seed) else None

    def inverse_near(self, pose: Array, seed: Array, posture: Array) -> Array | None:
        """Return the solution that continues from `seed`, whatever the joint limits, or None."""
        # MINPACK's first step is a share of the unknowns, so they are kept away from zero.
        shifted = leastsq(
            lambda joints: self._error(joints - tau, pose, posture),
            seed + tau,
            Dfun=lambda joints: self._slopes(joints - tau),
            diag=np.ones(len(self)),
            factor=_FIRST_STEP,
            full_output=True,
        )[0]
        return shifted - tau if self._reaches(shifted - tau, pose, seed) else None

    def _error(self, joints: Array, pose: Array, posture: Array) -> Array:
        missed = (self.frames(joints)[-1] - pose)[:3].ravel()
        return np.concatenate([missed, _POSTURE_WEIGHT * (joints - posture)[self._spare]])

    def _slopes(self, joints: Array, *_: Array) -> Array:
        """Return the Jacobian of `_error`: a joint turns each column of the pose about its axis."""
        frames = self.frames(joints)
        turns, columns = frames[1:-1, :3, :3], frames[-1:, :3].repeat(len(self), axis=0)
        columns[..., 3] -= frames[1:-1, :3, 3]
        turned = turns @ self._cross @ turns.swapaxes(1, 2) @ columns
        weights = _POSTURE_WEIGHT * np.eye(len(self))[self._spare]
        return np.concatenate([turned.reshape(len(self), -1).T, weights])

    def _axes_in(self, frames: Array) -> Array:
        return np.asarray(np.einsum("nij,nj->ni", frames[1:-1, :3, :3], self.axes))

    def _reaches(self, joints: Array, pose: Array, seed: Array) -> bool:
        if not np.abs(self.forward(joints) - pose).max() < _POSE_TOLERANCE:
            return False
        return bool(self._spare) or self._branch(joints) * self._branch(seed) >= 0

    def _branch(self, joints: Array) -> float:
        """Return the determinant of a six-joint arm's Jacobian, which a flip would negate."""
        frames = self.frames(joints)
        axes = self._axes_in(frames)
        return float(np.linalg.det(np.hstack([axes, np.cross(frames[1:-1, :3, 3], axes)])))

    def _facing(self, pose: Array, posture: Array, limits: JointLimits) -> Array:
        """Return `posture` with the base turned towards `pose` and the hand turned to its yaw."""
        seed, frames = posture.copy(), self.frames(posture)
        axis, shoulder = self._axes_in(frames)[0], frames[1, :3, 3]
        here, there = (np.cross(axis, at[:3, 3] - shoulder) for at in (frames[-1], pose))
        seed[0] += atan2(np.cross(here, there) @ axis, here @ there)
        frames = self.frames(seed)
        axis, turn = self._axes_in(frames)[-1], pose[:3, :3] @ frames[-1, :3, :3].T
        sine = (turn - turn.T)[[2, 0, 1], [1, 2, 0]] @ axis
        seed[-1] += atan2(sine, np.trace(turn) - axis @ turn @ axis)
        middle = (limits.low + limits.high) / 2
        for joint in np.flatnonzero(limits.outside(seed)):
            seed[joint] = middle[joint] + remainder(seed[joint] - middle[joint], tau)
        return seed
