"""Photos as cameras and phones save them, turned upright and shrunk to a working size.

A depth map is told from a photo here. A flat cloth is thinner than the noise of most depth cameras,
so it has no outline in one. The edge of an area with no depth would pass for the cloth's.
"""

import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener
from scipy.spatial import KDTree

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.limits import MAX_PIXELS

Rgb = NDArray[np.uint8]
Mask = NDArray[np.bool_]

_LONG_SIDE_PX = 1600  # one pixel of edge is then about 0.3 % of a cloth's area
_FEWEST_PX = 64  # on the short side; less is an icon
_FORMATS = ("JPEG", "PNG", "HEIF", "TIFF", "WEBP", "BMP")

_SAMPLED_SIDE_PX = 400
_HOLES = 0.002  # of the pixels; a camera's dead pixels are fewer
_GAP = 0.3  # of the median value; no depth is this near, but a photo's black fades through it
_STRAY = 0.05  # pixels in that gap, over the holes
_MOSTLY = 0.9  # of the pixels; the rest may be labels drawn on the map
_FEWEST_SHADES = 16  # a mask or a drawing has fewer
_ON_SCALE = 6  # of 255, from the nearest colour of a scale; JPEG moves a colour about this far
_COLOUR_SCALES = (
    cv2.COLORMAP_JET,
    cv2.COLORMAP_TURBO,
    cv2.COLORMAP_VIRIDIS,
    cv2.COLORMAP_PLASMA,
    cv2.COLORMAP_INFERNO,
    cv2.COLORMAP_MAGMA,
)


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

    def enlargement(self, size: tuple[int, int]) -> float:
        """Return its pixels for one of a photo of `size`, or 1 if its shape shows a crop."""
        across, down = np.divide(sorted(self.size), sorted(size))
        return float(across * down) if abs(across / down - 1) < 0.005 else 1.0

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
    sign = _depth_sign(np.asarray(upright) if deep_grey else rgb)
    return Photo(name, fit(rgb, _LONG_SIDE_PX), (width, height), sign, deep_grey)


def _depth_sign(pixels: Array) -> str:
    """Return what shows that a picture, of one channel or three, is a depth map. Or nothing."""
    step = 1 + max(pixels.shape) // _SAMPLED_SIDE_PX
    pixels = pixels[::step, ::step]
    if pixels.dtype.kind == "f":
        return "its pixels are floating-point numbers"
    if pixels.ndim == 3:
        grey = (pixels[..., 0] == pixels[..., 1]) & (pixels[..., 1] == pixels[..., 2])
        if grey.mean() < _MOSTLY:
            return "its colours are those of a false-colour scale" * _is_false_colour(pixels)
        pixels = np.where(grey, pixels[..., 0], np.median(pixels[grey]))
    return "it is grey, with holes that have no value" * _has_holes(pixels)


def _has_holes(grey: Array) -> bool:
    """Return whether some pixels are exactly 0, with next to no dark ones between."""
    missing = grey == 0
    valid = grey[~missing]
    if missing.mean() < _HOLES or len(np.unique(valid)) < _FEWEST_SHADES:
        return False
    return bool(np.count_nonzero(valid < _GAP * np.median(valid)) < _STRAY * missing.sum())


def _is_false_colour(rgb: Array) -> bool:
    colours = rgb[::10, ::10].reshape(-1, 3)
    colours = colours[colours.any(axis=1)]  # holes are black
    for scale in _COLOUR_SCALES:
        bgr = cv2.applyColorMap(np.arange(256, dtype=np.uint8), scale).reshape(-1, 3)
        for table in (bgr, bgr[:, ::-1]):
            distances, nearest = KDTree(table).query(colours, distance_upper_bound=_ON_SCALE)
            on_scale = np.isfinite(distances)
            if on_scale.sum() > _MOSTLY * len(colours):
                return len(np.unique(nearest[on_scale])) >= _FEWEST_SHADES
    return False
