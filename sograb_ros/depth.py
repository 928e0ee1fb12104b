"""Turn a depth image into points, whether it came from a file, a bag or a live camera."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
from PIL import Image

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, View, transform_points
from sograb_ros.limits import MAX_POINTS

METRES_PER_COUNT = 0.001  # of an integer depth image, by ROS's convention (REP 118)
FISHEYE = ("equidistant", "fisheye", "kannala_brandt4")
_OPENCV = ("", "plumb_bob", "rational_polynomial", "brown_conrady", "radtan")
# librealsense projects with both as OpenCV does, but for the order of two small terms.
_REALSENSE = ("inverse_brown_conrady", "modified_brown_conrady")
ROI_FIELDS = ("x_offset", "y_offset", "width", "height")  # of a `CameraInfo`'s region of interest
_BEHIND = 1.03  # times the nearest depth two pixels away; no measurable slope is so steep
_OFF_CENTRE = 0.05  # of a side; a lens's own decentring is less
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
    depth_scale: float | None = None  # m for each count, if their file says

    def __post_init__(self) -> None:
        numbers = [self.fx, self.fy, self.cx, self.cy, *self.distortion]
        if not (np.isfinite(numbers).all() and min(self.fx, self.fy) > 0):
            raise InputError("the intrinsics have no focal length; is the camera calibrated?")
        if any(self.distortion) and self.model not in FISHEYE + _OPENCV + _REALSENSE:
            raise InputError(
                f"the distortion model {self.model!r:.40} is not plumb_bob, rational_polynomial "
                "or equidistant"
            )

    @property
    def matrix(self) -> Array:
        """The 3x3 camera matrix, K."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def windowed(self, roi: Sequence[int], binning: Sequence[int]) -> Self:
        """Return the optics of a binned part of the sensor. As in `CameraInfo`, 0 is not set."""
        across, down = (max(each, 1) for each in binning)
        width, height = self.size or (0, 0)
        size = (roi[2] or width) // across, (roi[3] or height) // down
        cx, cy = (self.cx - roi[0]) / across, (self.cy - roi[1]) / down
        scaled = replace(self, fx=self.fx / across, fy=self.fy / down, cx=cx, cy=cy)
        return replace(scaled, size=size if all(size) else None)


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
        raise InputError(
            f"the intrinsics are for another size than the image's {width}x{height}; if it is "
            "only cropped, give them in a file with that width and height"
        )
    with np.errstate(invalid="ignore", over="ignore"):
        depth = np.where(np.isfinite(depth) & (depth > 0), depth, np.nan).astype(np.float32)
    view = View(_rays(optics, width, height) * depth[..., None], None, pose)
    return view if colours is None else view.coloured(colours)


def colour_view(view: View, picture: Array, optics: Intrinsics, into_lens: Array) -> View:
    """Colour a view from another lens's picture. Points that it did not see become missing."""
    import cv2

    if optics.size != picture.shape[1::-1]:
        raise InputError("the colour image's intrinsics are for another size")
    seen = transform_points(into_lens, view.points)
    pixels = np.nan_to_num((seen @ optics.matrix.T)[..., :2] / seen[..., 2:], nan=-1)
    opaque = np.dstack([picture, np.ones_like(picture[..., 0])])
    straight = cv2.undistort(opaque, optics.matrix, np.array(optics.distortion))
    colours = cv2.remap(straight, pixels.astype(np.float32), None, cv2.INTER_NEAREST)
    shown = colours[..., 3] > 0
    # Cells of two depth pixels leave no gaps in what is in front.
    cells = (pixels[shown] / picture.shape[1] * shown.shape[1] / 2).astype(int).clip(0)
    cells, depths = cells @ [1, shown.shape[1]], seen[shown, 2]
    np.minimum.at(nearest := np.full(cells.max(initial=0) + 1, np.inf), cells, depths)
    shown[shown] = depths < _BEHIND * nearest[cells]
    return View(np.where(shown[..., None], view.points, np.nan), colours[..., :3], view.pose)


def _is_centred(optics: Intrinsics, width: int, height: int) -> bool:
    """Say whether the optical axis meets the middle. A resize moves it alike on both axes."""
    x, y = optics.cx / width - 0.5, optics.cy / height - 0.5
    return max(abs(x), abs(y)) < 1 / 6 and not (x * y > 0 and min(abs(x), abs(y)) > _OFF_CENTRE)


@functools.lru_cache(maxsize=8)
def _rays(optics: Intrinsics, width: int, height: int) -> Array:
    """Return each pixel's point at a depth of 1."""
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(float)
    if any(optics.distortion) or optics.model in FISHEYE:
        pixels = _undistorted(pixels.reshape(-1, 1, 2), optics).reshape(pixels.shape)
    slopes = (pixels - (optics.cx, optics.cy)) / (optics.fx, optics.fy)
    return np.dstack([slopes, np.ones((height, width))]).astype(np.float32)


def _undistorted(pixels: Array, optics: Intrinsics) -> Array:
    import cv2  # slow to load, and most depth images are rectified already

    matrix, terms = optics.matrix, np.array(optics.distortion, float)
    try:
        if optics.model in FISHEYE:
            return cv2.fisheye.undistortPoints(pixels, matrix, terms[:4], P=matrix)
        until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, *_UNDISTORT_LIMITS
        return cv2.undistortImagePoints(pixels, matrix, terms, None, until)
    except cv2.error:
        raise InputError(f"{len(terms)} distortion terms do not fit the model") from None
