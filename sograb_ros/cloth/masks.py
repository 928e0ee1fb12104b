"""Small operations on the masks of photos."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sograb_ros.cloth.photo import Mask

SMALLEST_CLOTH = 0.003  # of the photo's area; anything less is a speck
MARGIN = 0.42  # from the middle; what is centred beyond this is clutter along the frame


@dataclass(frozen=True)
class Hints:
    """What is known of a photo beforehand. Each point is (x, y), from 0 to 1 across the photo."""

    cloth: list[tuple[float, float]] = field(default_factory=list)
    table: list[tuple[float, float]] = field(default_factory=list)
    markers: list[NDArray[np.float64]] = field(default_factory=list)  # four corners each


def pixels(points: object, shape: tuple[int, ...]) -> NDArray[np.int32]:
    """Return the column and row of each point of `Hints` in a picture of this shape."""
    return np.rint(np.reshape(np.asarray(points), (-1, 2)) * (shape[1] - 1, shape[0] - 1)).astype(
        np.int32
    )


def grow(mask: Mask, radius: int) -> Mask:
    """Move the edge outward by `radius` pixels, or inward if that is negative."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(radius) + 1,) * 2)
    operation = cv2.dilate if radius > 0 else cv2.erode
    return operation(mask.view(np.uint8), disc, borderValue=(0,)) > 0


def outline_of(mask: Mask) -> NDArray[np.int32]:
    """Return the (x, y) pixels along the edge of the largest piece, in order."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return np.asarray(max(contours, key=cv2.contourArea), np.int32).reshape(-1, 2)


def filled(mask: Mask) -> Mask:
    """Return all that lies inside the mask's outlines, so that holes in lace count as cloth."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), contours, -1, 1, cv2.FILLED) > 0


def overlap(first: Mask, second: Mask) -> float:
    """Return the intersection over the union."""
    return int(np.count_nonzero(first & second)) / (int(np.count_nonzero(first | second)) or 1)


def frame_of(picture: NDArray[Any]) -> NDArray[Any]:
    """Return the pixels along the four sides."""
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def main_piece(mask: Mask, hints: Hints) -> Mask:
    """Return the pieces under the clicked points, or else the largest near the photo's middle."""
    _, labels, stats, centres = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    if hints.cloth:
        columns, rows = pixels(hints.cloth, mask.shape).T
        piece = np.isin(labels, labels[rows, columns]) & mask
    else:
        off_centre = np.nan_to_num(centres / mask.shape[::-1] - 0.5)
        weight = stats[:, cv2.CC_STAT_AREA] * np.exp(-8 * (off_centre**2).sum(axis=1))
        weight[np.abs(off_centre).max(axis=1) > MARGIN] = weight[0] = 0
        piece = (labels == np.argmax(weight)) & mask
    return piece if piece.mean() >= SMALLEST_CLOTH else np.zeros_like(mask)


def largest_circle(mask: Mask) -> tuple[tuple[int, int], float]:
    """Return the (x, y) centre and the radius of the largest circle inside the mask."""
    depth = cv2.distanceTransform(
        np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE
    )
    # Where the circle can slide, as in a rectangle, take the middle of its travel.
    rows, columns = np.nonzero(depth >= 0.99 * depth.max())
    middle = np.argmin(np.hypot(rows - rows.mean(), columns - columns.mean()))
    return (int(columns[middle]) - 1, int(rows[middle]) - 1), float(depth.max())
