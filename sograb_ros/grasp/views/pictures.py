"""Read a view's depth image, colour image and mask, from a file or an array."""

from os import PathLike
from typing import Any

import numpy as np
from PIL import Image

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.clouds.columns import as_colours
from sograb_ros.grasp.clouds.files import naming
from sograb_ros.limits import MAX_POINTS


def read_image(path: str | PathLike[str]) -> Image.Image:
    """Load a picture of bounded size."""
    with naming(str(path)):
        try:
            with Image.open(path) as image:
                if image.width * image.height > MAX_POINTS:
                    raise InputError(f"it has more than the limit of {MAX_POINTS:,} pixels")
                image.load()
                return image
        except (SyntaxError, Image.DecompressionBombError) as error:
            raise InputError(str(error)) from None


def read_colours(given: Any) -> Array:
    """Return (height, width, 3) uint8 RGB."""
    if isinstance(given, str | PathLike):
        return np.asarray(read_image(given).convert("RGB"))
    if (values := np.asarray(given)).ndim != 3 or values.shape[2] not in (3, 4):
        raise InputError(f"a colour image has the shape (height, width, 3), not {values.shape}")
    return values[..., :3] if values.dtype == np.uint8 else as_colours(values[..., :3])


def read_mask(given: Any) -> Array:
    """Return which pixels are neither black nor transparent."""
    if not isinstance(given, str | PathLike):
        return np.asarray(given)
    image = read_image(given)
    if image.mode.startswith(("I", "F")):  # more than eight bits
        return np.asarray(image) != 0
    values = np.asarray(image.convert("RGBA"))
    brightness = values[..., :3].max(axis=2) * (values[..., 3] > 0)
    # JPEG leaves grey ripples beside every edge.
    return np.asarray(brightness > (brightness.max() // 2 if image.format == "JPEG" else 0))
