"""Operations on masks."""

import cv2
import numpy as np
from scipy import ndimage

from sograb_ros.geometry import Array


def grown(mask: Array, cells: int) -> Array:
    """Return `mask` widened by `cells` on every side."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * cells + 1, 2 * cells + 1))
    return cv2.dilate(mask.astype(np.uint8), disc).astype(bool)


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
    closed = ~grown(~grown(mask, 2), 2)
    return np.asarray(ndimage.binary_fill_holes(mask | closed))


def boundary(mask: Array) -> Array:
    """Return the column and row of each cell round the largest part of `mask`."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return np.asarray(max(contours, key=cv2.contourArea)[:, 0], np.float32)


def filled(polygon: Array, shape: tuple[int, ...]) -> Array:
    """Return the mask of a polygon of columns and rows."""
    mask = np.zeros(shape, np.uint8)
    cv2.fillPoly(mask, [np.rint(polygon * 16).astype(np.int32)], 1, shift=4)
    return mask.view(bool)
