"""CIELAB, in which equal distances between colours look about equally different."""

import cv2
import numpy as np

from sograb_ros.geometry import Array


def to_lab(rgb: Array) -> Array:
    """Convert RGB from 0 to 255, of shape (..., 3). Lightness runs from 0 to 100."""
    row = rgb.reshape(1, -1, 3).astype(np.float32) / 255
    return np.asarray(cv2.cvtColor(row, cv2.COLOR_RGB2Lab) if row.size else row).reshape(rgb.shape)
