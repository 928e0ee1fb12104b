"""Colour edges, and what a flood across the weak ones leaves dry."""

import cv2
import numpy as np
from numpy.typing import NDArray

from sograb_ros.cloth.masks import THREAD_PX, Hints, frame_of, grow, pixels, trimmed
from sograb_ros.cloth.photo import Mask, Rgb, fit

Field = NDArray[np.float32]

LONG_SIDE_PX = 720  # lengths in pixels are for a photo shrunk to this
STEPS_PER_DOUBLING = 3  # flood levels; an outline that lasts fewer is an accident
_FAINTEST_EDGE = 0.15  # CIELAB units a pixel: a step that the eye just fails to see
_MARKER_MARGIN = 0.15  # of a marker's size, which reaches onto the white paper round it


def edge_strength(lab: Field, blur: float) -> Field:
    """Return the colour gradient, less its broad part, which is all that a soft shadow has."""

    def gradient(sigma: float) -> Field:
        smooth = cv2.GaussianBlur(lab, (0, 0), sigma)
        squares = cv2.Sobel(smooth, -1, 1, 0) ** 2 + cv2.Sobel(smooth, -1, 0, 1) ** 2
        return np.sqrt(cv2.transform(squares, np.ones((1, 3))) / 64, dtype=np.float32)

    fine = gradient(blur)
    # Without this cap, the broad part of a strong edge would open gaps in a weak one beside it.
    floor = cv2.morphologyEx(fine, cv2.MORPH_OPEN, np.ones((round(8 * blur) + 1,) * 2, np.uint8))
    broad = np.minimum(gradient(4 * blur), 3 * floor)
    return np.asarray(np.maximum(fine - broad, 0), np.float32)


def flood_levels(strength: Field) -> NDArray[np.float64]:
    """Return levels from twice the table's noise up to the strongest edge."""
    margin = frame_of(strength[THREAD_PX:-THREAD_PX, THREAD_PX:-THREAD_PX])
    noise = min(np.median(strength[::4, ::4]), np.median(margin))  # cloth may fill either
    lowest, highest = np.log2(np.maximum([2 * noise, strength.max()], _FAINTEST_EDGE))
    return 2 ** np.arange(lowest, highest, 1 / STEPS_PER_DOUBLING)


def walls_above(strength: Field, level: float, blur: int) -> Mask:
    """Return the edges that hold back a flood of this level, with their small gaps closed."""
    square = np.ones((4 * blur - 1,) * 2, np.uint8)
    return cv2.morphologyEx((strength > level).view(np.uint8), cv2.MORPH_CLOSE, square) > 0


def left_dry(walls: Mask, hints: Hints) -> tuple[Mask, Mask]:
    """Return what stays dry in a flood from the whole frame, and from its longest open stretch.

    Markers and points on the table are sources too.
    """
    sources = np.zeros(walls.shape, np.uint8)
    for corners in hints.markers:
        widened = corners + _MARKER_MARGIN * (corners - corners.mean(axis=0))
        cv2.fillConvexPoly(sources, pixels(widened, walls.shape), 1)
    for column, row in pixels(hints.table, walls.shape):
        cv2.circle(sources, (int(column), int(row)), THREAD_PX, 1, cv2.FILLED)
    count, labels = cv2.connectedComponents((~walls | (sources > 0)).view(np.uint8), None, 4)
    basins = np.asarray(labels, np.int32)
    along_frame = np.bincount(frame_of(basins), minlength=count)
    along_frame[0] = 0  # the walls
    along_frame[basins[sources > 0]] = max(1, along_frame.max())
    whole, longest = along_frame < 1, along_frame < max(1, along_frame.max())
    dry = trimmed(np.asarray(whole.take(basins)))
    return dry, dry if (whole == longest).all() else trimmed(np.asarray(longest.take(basins)))


def snap(rgb: Rgb, rough: Mask, depth: int) -> Mask:
    """Move an outline in to the steepest line within `depth` pixels, at the size of `rgb`."""
    coarse = (~rough).astype(np.uint8) + 2 * grow(rough, -depth).astype(np.uint8)
    picture = cv2.GaussianBlur(fit(rgb, 2 * LONG_SIDE_PX), (0, 0), 1)
    seeds = cv2.resize(coarse, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    # The watershed overwrites the outermost pixels, and gives the divide to neither side.
    labels = cv2.watershed(
        np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge"), np.pad(seeds, 1, "edge").astype(np.int32)
    )[1:-1, 1:-1]
    share = np.select([labels == 2, labels == -1], [1.0, 0.5]).astype(np.float32)
    return cv2.resize(cv2.GaussianBlur(share, (0, 0), 1.5), rgb.shape[1::-1]) > 0.5
