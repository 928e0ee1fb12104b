"""Turn a depth image into points, whether it came from a file, a bag or a live camera."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, View
from sograb_ros.limits import MAX_POINTS

METRES_PER_COUNT = 0.001  # of an integer depth image, by ROS's convention (REP 118)
_FISHEYE = ("equidistant", "fisheye", "kannala_brandt4")
_OPENCV = ("", "plumb_bob", "rational_polynomial", "brown_conrady", "radtan")
# At most so many steps, down to so many pixels: OpenCV's 5 leave pixels in a wide lens's corners.
_UNDISTORT_LIMITS = 40, 1e-4


@dataclass(frozen=True)
class Intrinsics:
    """A camera's optics, in pixels. The middle of the first pixel is at 0, 0."""

    fx: float
    fy: float
    cx: float
    cy: float
    size: tuple[int, int] | None = None  # the width and height that they hold for, if known
    distortion: tuple[float, ...] = ()  # in OpenCV's order
    model: str = ""  # as `CameraInfo` names it

    def __post_init__(self) -> None:
        numbers = [self.fx, self.fy, self.cx, self.cy, *self.distortion]
        if not (np.isfinite(numbers).all() and min(self.fx, self.fy) > 0):
            raise InputError("the intrinsics have no focal length; is the camera calibrated?")
        if any(self.distortion) and self.model not in _FISHEYE + _OPENCV:
            raise InputError(
                f"the distortion model {self.model!r:.40} is not plumb_bob, rational_polynomial "
                "or equidistant"
            )


def open_picture(source: Path | BinaryIO) -> Image.Image:
    """Load a camera's picture of bounded size."""
    try:
        with Image.open(source) as picture:
            if picture.width * picture.height > MAX_POINTS:
                raise InputError(f"an image has more than the limit of {MAX_POINTS:,} pixels")
            picture.load()
            return picture
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or f"the image is damaged: {error}"
        raise InputError(cause) from None


def counts_in_metres(counts: Array, metres_per_count: float) -> Array:
    """Scale an integer depth image. Some drivers mark a missing pixel with the largest count."""
    return np.where(counts == np.iinfo(np.uint16).max, 0, counts * metres_per_count)


def depth_view(depth: Array, optics: Intrinsics, colours: Array | None, pose: Array) -> View:
    """Return the points of a (height, width) image of metres along the optical axis.

    A pixel that is not finite and above zero is missing.
    """
    height, width = depth.shape
    if not 0 < depth.size <= MAX_POINTS:
        raise InputError(f"a depth image must have from 1 to {MAX_POINTS:,} pixels")
    expected = optics.size or (width, height)
    if expected != (width, height) or not (optics.size or _is_centred(optics, width, height)):
        raise InputError(f"the intrinsics are for another size than the image's {width}x{height}")
    with np.errstate(invalid="ignore", over="ignore"):
        depth = np.where(np.isfinite(depth) & (depth > 0), depth, np.nan).astype(np.float32)
    view = View(_rays(optics, width, height) * depth[..., None], None, pose)
    return view if colours is None else view.coloured(colours)


def _is_centred(optics: Intrinsics, width: int, height: int) -> bool:
    """Say whether the optical axis meets the middle third, as it does at the right resolution."""
    return 1 / 3 < optics.cx / width < 2 / 3 and 1 / 3 < optics.cy / height < 2 / 3


@functools.lru_cache(maxsize=8)
def _rays(optics: Intrinsics, width: int, height: int) -> Array:
    """Return each pixel's point at a depth of 1."""
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(float)
    if any(optics.distortion) or optics.model in _FISHEYE:
        pixels = _undistorted(pixels.reshape(-1, 1, 2), optics).reshape(pixels.shape)
    slopes = (pixels - (optics.cx, optics.cy)) / (optics.fx, optics.fy)
    return np.dstack([slopes, np.ones((height, width))]).astype(np.float32)


def _undistorted(pixels: Array, optics: Intrinsics) -> Array:
    import cv2  # slow to load, and most depth images are rectified already

    matrix = np.array([[optics.fx, 0, optics.cx], [0, optics.fy, optics.cy], [0, 0, 1]])
    terms = np.array(optics.distortion, float)
    try:
        if optics.model in _FISHEYE:
            return cv2.fisheye.undistortPoints(pixels, matrix, terms[:4], P=matrix)
        until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, *_UNDISTORT_LIMITS
        return cv2.undistortImagePoints(pixels, matrix, terms, None, until)
    except cv2.error:
        raise InputError(f"{len(terms)} distortion terms do not fit the model") from None
