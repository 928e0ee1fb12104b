"""Poses, boxes and camera frames, in metres and radians."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import model_validator

from sograb_ros.errors import InputError
from sograb_ros.settings import Settings

Array = NDArray[Any]
Vector = tuple[float, float, float]
SIGMAS_PER_MEDIAN = 1.4826  # of the absolute value of a normal variable


def all_axes(tests: Array) -> Array:
    """Return where x, y and z all pass. `all` takes ten times as long over so short an axis."""
    return np.asarray(tests[..., 0] & tests[..., 1] & tests[..., 2])


def dot(first: Array, second: Array) -> Array:
    """Return the dot product of each pair of rows."""
    return np.asarray(np.einsum("ij,ij->i", first, second))


def transform_points(pose: Array, points: Array) -> Array:
    """Apply a 4x4 pose to points of shape (..., 3)."""
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def nearest_rotation(matrix: Array) -> Array:
    """Return the rotation that is closest to a 3x3 matrix, or to each of several."""
    left, _, right = np.linalg.svd(matrix)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return np.asarray(left @ right)


def rigid_part(start: Array, end: Array, weights: Array) -> Array:
    """Return the 4x4 pose that best lays the points `end` back on `start` (Kabsch's method).

    Several sets of points and weights give a pose for each.
    """
    shares = (weights / weights.sum(axis=-1, keepdims=True))[..., None, :]
    centre, own = shares @ start, shares @ end
    turn = nearest_rotation((shares * (start - centre).swapaxes(-1, -2)) @ (end - own))
    pose = np.tile(np.eye(4), (*turn.shape[:-2], 1, 1))
    pose[..., :3, :3] = turn
    pose[..., :3, 3] = (centre - own @ turn.swapaxes(-1, -2))[..., 0, :]
    return pose


def top_down(position: ArrayLike, yaw: float = 0.0) -> Array:
    """Return a tool pose that points at the table. At yaw 0 the fingers open along y."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    pose = np.eye(4)
    pose[:3, :3] = [[cos, sin, 0], [sin, -cos, 0], [0, 0, -1]]
    pose[:3, 3] = position
    return pose


def look_at(eye: ArrayLike, target: ArrayLike) -> Array:
    """Return the pose of an upright camera (x right, y down, z forward) aimed at `target`."""
    forward = np.subtract(target, eye, dtype=float)
    forward /= np.linalg.norm(forward)
    up = [0, 0, 1] if abs(forward[2]) < 0.999 else [1, 0, 0]  # overhead: x is up in the picture
    right = np.cross(forward, up)
    right /= np.linalg.norm(right)
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, np.asarray(eye)])
    return pose


def rigid_pose(matrix: ArrayLike, source: str) -> Array:
    """Return `matrix` as a 4x4 rotation and translation, or refuse it in the name of `source`."""
    try:
        pose = np.array(matrix, dtype=float)
    except (TypeError, ValueError):
        pose = np.empty(0)
    if pose.shape != (4, 4) or not np.isfinite(pose).all():
        raise InputError(f"{source}: a pose needs four rows of four finite numbers")
    if not np.allclose(pose[3], [0, 0, 0, 1], atol=1e-6):
        raise InputError(f"{source}: the last row of a pose must be 0 0 0 1; is it transposed?")
    rotation = pose[:3, :3]
    if not np.allclose(rotation.T @ rotation, np.eye(3), atol=5e-3) or np.linalg.det(rotation) < 0:
        raise InputError(f"{source}: the upper left 3x3 block is not a rotation")
    return pose


class Box(Settings):
    """An axis-aligned box between two corners."""

    low: Vector  # m, the corner with the least x, y and z
    high: Vector  # m, the opposite corner

    @model_validator(mode="after")
    def _has_volume(self) -> Self:
        if any(low >= high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError("low must be below high on every axis")
        return self

    def grown(self, margin: float) -> "Box":
        """Return a box that is larger by `margin` (m) on every side."""
        return Box(low=tuple(np.subtract(self.low, margin)), high=tuple(np.add(self.high, margin)))

    def contains(self, points: Array) -> Array:
        """Return which points, of shape (..., 3), lie inside. NaN lies outside."""
        return all_axes((points >= self.low) & (points <= self.high))


@dataclass(frozen=True)
class View:
    """What one calibrated camera saw. An unorganised cloud has a height of 1."""

    points: Array  # (height, width, 3) float32 in the camera's frame; NaN where missing
    colours: Array | None  # (height, width, 3) uint8 RGB
    pose: Array  # (4, 4), the camera in the robot's base frame
    mask: Array | None = None  # (height, width), true on the object; it replaces the search

    def coloured(self, colours: Array) -> Self:
        """Return the view with a colour image."""
        return replace(self, colours=self._aligned(colours, "colour image"))

    def masked(self, mask: Array) -> Self:
        """Return the view with a mask: a picture that is neither black nor clear on the object."""
        self._aligned(mask, "mask")
        if mask.dtype.kind == "f" and not np.isin(mask, (0, 1, 255)).all():
            raise InputError("a mask of floats must hold only 0 and 1; apply your threshold first")
        held = mask != 0
        if held.ndim == 3:
            held = held[..., :3].any(axis=2) & held[..., 3:].all(axis=2)
        if np.concatenate([held[0], held[-1], held[:, 0], held[:, -1]]).mean() > 0.5:
            raise InputError(
                "the mask marks most of the frame's edge; make it black off the object"
            )
        return replace(self, mask=held)

    def _aligned(self, picture: Array, name: str) -> Array:
        height, width = self.points.shape[:2]
        if picture.shape[:2] != (height, width) or picture.ndim > 3:
            raise InputError(f"the {name} is not aligned to the {width}x{height} depth image")
        return picture
