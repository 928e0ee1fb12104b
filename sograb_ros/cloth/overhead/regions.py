"""Operations on the masks of top views."""

import cv2
import numpy as np
from scipy import ndimage

from sograb_ros.cloth.masks import filled, grow, outline_of
from sograb_ros.geometry import Array


def despeckled(mask: Array) -> Array:
    """Return `mask` without specks and threads that are under three cells wide."""
    square = np.ones((3, 3), np.uint8)
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, square).astype(bool)


def largest(mask: Array) -> Array:
    """Return the largest connected part of `mask`."""
    labels, count = ndimage.label(mask)
    return labels == 1 + np.bincount(labels.ravel())[1:].argmax() if count else mask


def touching(mask: Array, seeds: Array) -> Array:
    """Return the connected parts of `mask` that overlap `seeds`."""
    labels, _ = ndimage.label(mask)
    return np.isin(labels, np.unique(labels[mask & seeds]))


def solid(mask: Array) -> Array:
    """Return all that lies inside the outline of `mask`, so that holes in lace count as cloth."""
    return filled(mask | grow(grow(mask, 2), -2))


def squareness(mask: Array) -> float:
    """Return the share of its smallest enclosing rectangle that `mask` fills."""
    _, (width, height), _ = cv2.minAreaRect(outline_of(mask))
    return float(np.count_nonzero(mask) / (width + 1) / (height + 1))


def polygon_mask(polygon: Array, shape: tuple[int, ...]) -> Array:
    """Return the mask of a polygon of columns and rows."""
    mask = np.zeros(shape, np.uint8)
    cv2.fillPoly(mask, [np.rint(polygon * 16).astype(np.int32)], 1, shift=4)
    return mask.view(bool)
