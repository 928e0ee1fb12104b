"""Flaws that depth cameras of every kind have."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from sograb_ros.geometry import Array
from sograb_ros.rig.simulation import SensorSettings

_SWELLS = (6, 8)  # independent values of the distortion, down and across the frame
_EDGE = 0.004  # m; a smaller step in depth is within a surface's own curve or noise
_FAR = 100.0  # m, which stands for a missing depth


def true_pose(pose: Array, sensor: SensorSettings, random: np.random.Generator) -> Array:
    """Return a pose turned about its own origin and shifted, by the errors of calibration."""
    axis, way = (each / np.linalg.norm(each) for each in random.standard_normal((2, 3)))
    turn = Rotation.from_rotvec(sensor.calibration_error_deg * axis, degrees=True).as_matrix()
    error = np.block([[turn, sensor.calibration_error * way[:, None]], [np.zeros(3), 1]])
    return np.asarray(pose @ error)


def smooth_field(width: int, height: int, random: np.random.Generator) -> Array:
    """Return a smooth random picture whose root mean square is 1."""
    coarse = random.standard_normal(_SWELLS, np.float32)
    field = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return np.asarray(field / np.sqrt(np.mean(field**2)))


def with_flying_pixels(depth: Array, share: float, random: np.random.Generator) -> Array:
    """Put a `share` of the pixels on each side of a step anywhere between its two depths."""
    near = cv2.erode(np.nan_to_num(depth, nan=_FAR), np.ones((3, 3)))
    far = cv2.dilate(np.nan_to_num(depth), np.ones((3, 3)))
    at_step = np.abs(near + far - 2 * depth) > _EDGE  # zero on a slope, however steep
    chance, mix = random.random((2, *depth.shape), np.float32)
    return np.where(at_step & (chance < share), near + mix * (far - near), depth)
