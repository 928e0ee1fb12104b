"""Photos as cameras and phones save them, turned upright and shrunk to a working size."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from sograb_ros.cloth.depth_maps import depth_sign
from sograb_ros.errors import InputError
from sograb_ros.limits import MAX_PIXELS

Rgb = NDArray[np.uint8]
Mask = NDArray[np.bool_]

_LONG_SIDE_PX = 1600  # one pixel of edge is then about 0.3 % of a cloth's area
_FEWEST_PX = 64  # on the short side; less is an icon
_FORMATS = ("JPEG", "PNG", "HEIF", "TIFF", "WEBP", "BMP")


@dataclass(frozen=True)
class Photo:
    """A working copy of a photo. Points and areas are always in pixels of the upright original."""

    name: str
    rgb: Rgb
    size: tuple[int, int]  # width and height of the original
    depth_sign: str = ""  # why it seems to be a depth map, if it does
    deep_grey: bool = False  # one channel of more than 8 bits, as any depth map may be

    def area_of(self, mask: Mask) -> float:
        """Return the area of a mask that covers the photo at any resolution."""
        return float(mask.mean()) * self.size[0] * self.size[1]

    @property
    def shrink(self) -> float:
        """Working pixels along one pixel of the original."""
        return max(self.rgb.shape[:2]) / max(self.size)


def load_photo(path: Path) -> Photo:
    """Read a JPEG, HEIC, PNG, TIFF, WebP or BMP file. Transparent parts become black."""
    register_heif_opener()
    try:
        # The warnings are of Pillow's own lower pixel limit, and of odd EXIF tags.
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            return _working_copy(image, str(path))
    except Image.DecompressionBombError:
        raise InputError(f"{path}: larger than the limit of {MAX_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: not a JPEG, HEIC, PNG, TIFF, WebP or BMP picture") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def load_mask(path: Path, photo: Photo) -> Mask:
    """Read a mask of `photo`, at any resolution: light or opaque for cloth, dark for the rest."""
    grey = load_photo(path).rgb.max(axis=2)
    if abs(grey.shape[1] / grey.shape[0] * photo.size[1] / photo.size[0] - 1) > 0.01:
        width, height = photo.size
        raise InputError(f"{path}: a mask needs the proportions of its photo, {width} x {height}")
    return resize_mask(grey > grey.max() / 2, photo.rgb.shape)


def fit(rgb: Rgb, long_side: int) -> Rgb:
    """Shrink a picture until its longer side is at most `long_side` pixels."""
    shrink = min(1.0, long_side / max(rgb.shape[:2]))
    size = max(1, round(rgb.shape[1] * shrink)), max(1, round(rgb.shape[0] * shrink))
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), np.uint8)


def resize_mask(mask: Mask, shape: tuple[int, ...]) -> Mask:
    """Return the mask with the rows and columns of `shape`."""
    method = cv2.INTER_AREA if shape[0] < mask.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(mask * np.uint8(255), (shape[1], shape[0]), interpolation=method) > 127


def _working_copy(image: Image.Image, name: str) -> Photo:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if min(width, height) < max(_FEWEST_PX, max(width, height) / 10):
        raise ValueError(f"{width} x {height} pixels is too few")
    shrink = min(1.0, _LONG_SIDE_PX / max(width, height))
    image.draft("RGB", (round(width * shrink), round(height * shrink)))
    image = upright = ImageOps.exif_transpose(image)
    if deep_grey := image.mode.startswith(("I", "F")):  # Pillow would clip it at 255
        grey = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
        image = Image.fromarray((grey * (255 / (grey.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    rgb = np.asarray(image.convert("RGB"))
    if (image.width > image.height) != (width > height):  # turned by a quarter
        width, height = height, width
    sign = depth_sign(np.asarray(upright) if deep_grey else rgb)
    return Photo(name, fit(rgb, _LONG_SIDE_PX), (width, height), sign, deep_grey)
