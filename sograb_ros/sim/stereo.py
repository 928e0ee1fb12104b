"""Active stereo: two eyes see a projector's dots, and their pictures are matched."""

from functools import lru_cache

import cv2
import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

_DOT_SHARE, _DOT_BLUR = 0.05, 0.9  # dots a pixel, and their standard deviation in pixels
_ROOM_LIGHT, _DOT_LIGHT = 40, 450  # grey levels on white; a lone dot peaks at a fifth of its own
_BLACK_RETURN = 0.3  # of white's, as most black dyes are paler in infrared
_BLOCK = 9  # pixels a side that are matched together; an edge fattens by up to half of it
_BEND, _JUMP = 8 * _BLOCK**2, 32 * _BLOCK**2  # the usual penalties, and then the usual filters
_FILTERS = {"preFilterCap": 63, "uniquenessRatio": 10, "speckleWindowSize": 50, "speckleRange": 1}
_SPARE = 4  # pixels of disparity that are searched beyond the scene's own
_MOST_COSTS = 5e8  # pixels times disparities, for which the matcher needs 2 GB


@lru_cache(4)
def _pattern(serial: int, shape: tuple[int, ...]) -> Array:
    dots = np.random.default_rng(serial).random(shape) < _DOT_SHARE
    return _ROOM_LIGHT + _DOT_LIGHT * cv2.GaussianBlur(dots.astype("f4"), (0, 0), _DOT_BLUR)


def infrared(parallax: Array, rgb: Array, serial: int, random: np.random.Generator) -> Array:
    """Return an eye's picture of a scene, where the projected dots lie `parallax` pixels left."""
    pattern, (rows, columns) = _pattern(serial, parallax.shape), np.indices(parallax.shape, "f4")
    lit_by = columns + np.nan_to_num(parallax)
    light = cv2.remap(pattern, lit_by, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)
    grey = (rgb[..., 0] + rgb[..., 1] + rgb[..., 2]) / 3  # `mean` is slow over so short an axis
    light *= (_BLACK_RETURN + (1 - _BLACK_RETURN) * grey / 255) * np.isfinite(parallax)
    return np.asarray(random.normal(light, 1).clip(0, 255), np.uint8)  # one grey level of noise


def matched_disparity(left: Array, right: Array, true: Array) -> Array:
    """Return the left picture's disparity in pixels, or NaN. The `true` one bounds the search."""
    known = np.nan_to_num(true).clip(max=left.shape[1])
    least = max(int(known.min()) - _SPARE, 0)
    count = 16 * int(np.ceil((known.max() + _SPARE - least) / 16))
    mode = cv2.STEREO_SGBM_MODE_HH4  # the default looks only upwards, which biases a slope
    matcher = cv2.StereoSGBM.create(least, count, _BLOCK, _BEND, _JUMP, mode=mode, **_FILTERS)
    margin = least + count  # columns at the left that the matcher skips
    if len(left) * (left.shape[1] + margin) * count > _MOST_COSTS:
        raise InputError("the stereo frame is too large to simulate; lower its width and height")
    padded = (np.pad(picture, ((0, 0), (margin, 0))) for picture in (left, right))
    found = matcher.compute(*padded)[:, margin:].astype(np.float32) / 16
    return np.where((found > least) & (np.arange(left.shape[1]) >= true), found, np.nan)
