"""Take out of a photo all that a photo of the empty table also shows."""

import cv2
import numpy as np

from sograb_ros.caveats import ClothWarning
from sograb_ros.cloth.finder import Found, find_cloth
from sograb_ros.cloth.masks import Hints
from sograb_ros.cloth.photo import Rgb

_BLACK_LEVEL = 16  # of 255; keeps the noise of two dark pixels from passing for a change
_SHAKE = 0.002  # of the photo's long side: how far a fixed camera's picture may shift
_CHANGED = 0.15  # the logarithm of a ratio of colours; noise and flicker give less
_FEWEST_EDGES = 0.01  # of the pixels; a plainer table cannot show whether the camera moved
_MOVED = 0.25  # of the empty table's edges; a cloth hides fewer, and a shift spoils more
_GREY = 128


def find_against(empty: Rgb, rgb: Rgb, hints: Hints) -> Found:
    """Find the cloth in the photo divided by the empty one, unless the camera has moved."""
    now, before = (
        np.log(cv2.GaussianBlur(each.astype(np.float32), (3, 3), 0) + _BLACK_LEVEL)
        for each in (rgb, empty)
    )
    gains = (now - before)[::4, ::4]
    margin = np.pad(np.zeros(np.subtract(gains.shape[:2], 4), bool), 2, constant_values=True)
    now -= np.median(gains[margin], axis=0)  # the change of exposure
    # A shake could bring any value from `low` to `high` to a pixel.
    window = np.ones((2 * max(1, round(_SHAKE * max(rgb.shape))) + 1,) * 2, np.uint8)
    low, high = cv2.erode(before, window), cv2.dilate(before, window)
    change = now - np.clip(now, low, high)
    found = find_cloth(np.clip(_GREY * np.exp(change), 0, 255).astype(np.uint8), hints)

    # The camera has moved if the edges in the empty photo are no longer in their places.
    edges = ((high - low).max(axis=2) > 2 * _CHANGED) & ~found.mask
    changed = cv2.dilate((np.abs(change).max(axis=2) > _CHANGED).view(np.uint8), window) > 0
    if edges.mean() > _FEWEST_EDGES and changed[edges].mean() > _MOVED:
        return find_cloth(rgb, hints).warned(ClothWarning.EMPTY_PHOTO_MOVED())
    return found
