"""Read depth images, colour images and `CameraInfo`. They may come from rclpy or from a bag."""

import io
import re
import struct
from typing import Any

import numpy as np

from sograb_ros import depth
from sograb_ros.depth import Intrinsics, open_picture
from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array

VIEWER_STREAM = re.compile(r"device_\d+/sensor_\d+/(\w+)_\d+/image/data")  # RealSense Viewer's
_DEPTH_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4", "64FC1": "f8"}
_RGB_CHANNELS = {"rgb8": [0, 1, 2], "rgba8": [0, 1, 2], "bgr8": [2, 1, 0], "bgra8": [2, 1, 0]}
# compressed_depth_image_transport puts its format and two constants before the PNG.
_DEPTH_PREFIX = struct.Struct("<iff")


def encoding(image: Any) -> str:
    """Return the encoding of an `Image`, or of what a `CompressedImage` was made from."""
    return str(image.format.partition(";")[0].strip() if _is_compressed(image) else image.encoding)


def is_depth(image: Any, topic: str) -> bool:
    """Say whether an image holds depths. Infrared pictures are `mono16` too."""
    if stream := VIEWER_STREAM.fullmatch(topic):
        return stream[1] == "Depth"
    return encoding(image) in _DEPTH_TYPES and (encoding(image) != "mono16" or "depth" in topic)


def is_colour(image: Any) -> bool:
    """Say whether `colours` can read an image. Offered as compressedDepth, it is empty."""
    return len(image.data) > 0 and encoding(image) in (*_RGB_CHANNELS, "jpeg", "jpg", "png")


def depths(image: Any, metres_per_count: float = depth.METRES_PER_COUNT) -> Array:
    """Return a depth image as (height, width) metres, in which 0 or NaN is missing."""
    if not (kind := _DEPTH_TYPES.get(encoding(image))):
        raise InputError(f"a depth image is {encoding(image)!r:.40}, not 16UC1 or 32FC1")
    if not _is_compressed(image):
        values = pixels(image, kind, 1)[..., 0]
    elif "compressedDepth" not in image.format:
        values = np.asarray(open_picture(io.BytesIO(image.data)))
        if kind != "u2" or values.ndim != 2 or values.itemsize < 2:
            raise InputError(f"depths compressed as {image.format!r:.60} have lost their digits")
    elif "rvl" in image.format:
        raise InputError("depths compressed with RVL cannot be read; record them as PNG or raw")
    else:
        values = np.asarray(open_picture(io.BytesIO(image.data[_DEPTH_PREFIX.size :])))
        if kind != "u2":  # floats are stored as quantised inverse depths
            _, scale, offset = _DEPTH_PREFIX.unpack_from(bytes(image.data))
            values = scale / np.where(values > 0, values - offset, np.nan)
    return depth.counts_in_metres(values, metres_per_count) if kind == "u2" else values


def colours(image: Any) -> Array:
    """Return a colour image as (height, width, 3) uint8 RGB."""
    if _is_compressed(image):
        return np.asarray(open_picture(io.BytesIO(image.data)).convert("RGB"))
    if not (order := _RGB_CHANNELS.get(image.encoding)):
        raise InputError(f"a colour image is {image.encoding!r:.40}, not rgb8 or bgr8")
    return pixels(image, "u1", 4 if "a" in image.encoding else 3)[..., order]


def intrinsics(info: Any, rectified: bool) -> Intrinsics:
    """Read a `CameraInfo`: P for a `rectified` image, and K with the distortion for a raw one."""
    matrix = np.reshape(info.p, (3, 4)) if rectified and info.p[0] else np.reshape(info.k, (3, 3))
    fx, fy, cx, cy = matrix[[0, 1, 0, 1], [0, 1, 2, 2]].tolist()
    terms, model = ((), "") if rectified else (tuple(map(float, info.d)), info.distortion_model)
    whole = Intrinsics(fx, fy, cx, cy, (info.width, info.height), terms, model)
    roi = [getattr(info.roi, name) for name in depth.ROI_FIELDS]
    return whole.windowed(roi, (info.binning_x, info.binning_y))


def is_rectified(topic: str) -> bool:
    """Say whether a topic is named as image_pipeline names those without distortion."""
    return any(part.startswith("image_rect") for part in topic.split("/"))


def _is_compressed(image: Any) -> bool:
    return hasattr(image, "format")


def pixels(image: Any, kind: str, channels: int) -> Array:
    """Return a raw image as (height, width, channels), uncopied."""
    dtype = np.dtype(kind).newbyteorder(">" if image.is_bigendian else "<")
    pixel = channels * dtype.itemsize
    strides = max(image.step, image.width * pixel), pixel, dtype.itemsize
    with naming("an image does not match its own layout", catching=(ValueError, TypeError)):
        return np.ndarray((image.height, image.width, channels), dtype, image.data, 0, strides)
