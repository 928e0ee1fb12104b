"""Alignment by centre of mass and principal axes."""

from itertools import permutations, product

import numpy as np

from sograb_ros.geometry import Array, nearest_rotation, transform_points
from sograb_ros.grasp.register.surface import Surface

_DISTINCT = 0.06  # two axes whose lengths differ by less than this share have no set direction
_TURN_COST = 0.4  # a radian away from the estimate weighs as much as this log-ratio of lengths
_FLATTEST = 1e-4  # of the largest moment, so that a flat scan still has three axes


def axes_poses(fixed: Surface, moving: Surface, estimate: Array) -> list[Array]:
    """Return the poses that match centres and principal axes, the most plausible first.

    The shape does not say which way along an axis is forward, how two equal axes are turned, or
    which axis is which once a squeeze has changed their order. There the `estimate` is followed.
    """
    centre, lengths, axes = _principal(fixed)
    own_centre, own_lengths, own_axes = _principal(moving)
    own_centre, own_axes = transform_points(estimate, own_centre), estimate[:3, :3] @ own_axes
    distinct, own_distinct = _distinct(lengths), _distinct(own_lengths)
    candidates = []
    for order, signs in product(map(list, permutations(range(3))), product([1, -1], repeat=3)):
        paired = own_axes[:, order] * signs
        if np.linalg.det(axes @ paired.T) < 0:
            continue
        trusted = distinct & own_distinct[order]
        turn = nearest_rotation((axes * trusted) @ paired.T + 1e-6 * np.eye(3))
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = turn, centre - turn @ own_centre
        # Measured on the turned shape, since an untrusted pairing does not take effect.
        turned = np.linalg.norm(axes.T @ turn @ own_axes * own_lengths, axis=1)
        stretch = np.abs(np.log(lengths / turned)).sum()
        mismatch = np.abs(np.log(lengths / own_lengths[order])).sum()
        cost = max(stretch, mismatch) + _TURN_COST * turn_angle(pose)
        candidates.append((cost, pose @ estimate))
    return [pose for _, pose in sorted(candidates, key=lambda candidate: candidate[0])]


def turn_angle(pose: Array) -> float:
    """Return the angle (rad) through which a pose turns."""
    return float(np.arccos(np.clip((np.trace(pose[:3, :3]) - 1) / 2, -1, 1)))


def _principal(surface: Surface) -> tuple[Array, Array, Array]:
    """Return the centre, RMS lengths and axes."""
    areas = surface.areas
    moments, axes = np.linalg.eigh(np.cov(surface.points.T, aweights=areas))
    return (
        np.average(surface.points, axis=0, weights=areas),
        np.sqrt(np.maximum(moments, _FLATTEST * moments[-1])),
        axes,
    )


def _distinct(lengths: Array) -> Array:
    apart = np.diff(np.log(lengths)) > _DISTINCT
    return np.array([apart[0], apart.all(), apart[1]])
