"""Small operations on the masks of photos and top views."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sograb_ros.cloth.photo import Mask
from sograb_ros.geometry import Array

Point = tuple[float, float]

_SMALLEST = 0.003  # of the photo's area; anything less is a speck
_MARGIN = 0.42  # from the middle; what is centred beyond this is clutter along the frame
THREAD_PX = 5  # anything narrower than twice this is a thread, a seam or the edge of a sheet
_GRAZING = 0.1  # of `frame_contact`; under 1 % of the area is lost
_MOST = 0.6  # of the photo, or of an outline; a bedsheet framed with care covers under half
_SQUARE = 0.85  # of its rectangle; a garment with sleeves or legs fills less
_FOUR_SIDED = 0.95  # overlap of a flat towel with the four corners round it
_OFF_CENTRE_COST = 8  # a piece a third of the photo from the middle must be 2.5 times as large


@dataclass(frozen=True)
class Hints:
    """What is known of a photo beforehand. Each point is (x, y), from 0 to 1 across the photo."""

    cloth: list[Point] = field(default_factory=list)
    table: list[Point] = field(default_factory=list)
    markers: list[NDArray[np.float64]] = field(default_factory=list)  # four corners each


def pixels(points: object, shape: tuple[int, ...]) -> NDArray[np.int32]:
    """Return the column and row of each point of `Hints` in a picture of this shape."""
    shares = np.reshape(np.asarray(points), (-1, 2))
    return np.rint(shares * (shape[1] - 1, shape[0] - 1)).astype(np.int32)


def grow(mask: Mask, radius: int) -> Mask:
    """Move the edge outward by `radius` pixels, or inward if that is negative."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(radius) + 1,) * 2)
    operation = cv2.dilate if radius > 0 else cv2.erode
    grown, box = np.zeros(mask.shape, bool), box_round(mask, max(radius, 0))
    grown[box] = operation(mask[box].view(np.uint8), disc, borderValue=(0,)) > 0
    return grown


def box_round(mask: Mask, margin: int = 0) -> tuple[slice, slice]:
    """Return the rows and columns that hold the mask, which are quicker to work on."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows = slice(max(0, y - margin), y + max(1, height) + margin)
    return rows, slice(max(0, x - margin), x + max(1, width) + margin)


def outline_of(mask: Mask) -> NDArray[np.int32]:
    """Return the (x, y) pixels along the edge of the largest piece, in order."""
    return np.asarray(max(_outlines(mask), key=cv2.contourArea), np.int32).reshape(-1, 2)


def _outlines(mask: Mask) -> Sequence[Any]:
    return cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]


def filled(mask: Array, outlines: Sequence[Any] | None = None) -> Mask:
    """Return all that lies inside the mask's outlines, or some of them. Holes in lace are cloth."""
    outlines = _outlines(mask) if outlines is None else outlines
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), outlines, -1, 1, cv2.FILLED) > 0


def overlap(first: Mask, second: Mask) -> float:
    """Return the intersection over the union."""
    return int(np.count_nonzero(first & second)) / (int(np.count_nonzero(first | second)) or 1)


def frame_of(picture: Array) -> Array:
    """Return the pixels along the four sides."""
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def main_piece(mask: Mask, points: Sequence[Point] = ()) -> Mask:
    """Return the pieces under the clicked points, or else the largest near the photo's middle."""
    if points:
        piece = touching(mask, discs(points, mask.shape, 0))
    else:
        ranked = sorted(_outlines(mask), key=lambda outline: prominence(outline, mask.shape))
        piece = filled(mask, [best for best in ranked[-1:] if prominence(best, mask.shape)])
    return piece if np.count_nonzero(piece) >= _SMALLEST * piece.size else np.zeros_like(mask)


def prominence(outline: Array, shape: tuple[int, ...]) -> float:
    """Return an outline's area, less towards the frame, and 0 for clutter along it."""
    area, x, y = (cv2.moments(outline)[name] for name in ("m00", "m10", "m01"))
    away = np.abs(np.divide((x, y), area or 1) / shape[::-1] - 0.5)
    return float(area * np.exp(-_OFF_CENTRE_COST * away @ away) * (away.max() <= _MARGIN))


def largest_circle(mask: Mask) -> tuple[tuple[int, int], float]:
    """Return the (x, y) centre and the radius of the largest circle inside the mask."""
    depth = cv2.distanceTransform(
        np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE
    )
    # Where the circle can slide, as in a rectangle, take the middle of its travel.
    rows, columns = np.nonzero(depth >= 0.99 * depth.max())
    middle = np.argmin(np.hypot(rows - rows.mean(), columns - columns.mean()))
    return (int(columns[middle]) - 1, int(rows[middle]) - 1), float(depth.max())


def despeckled(mask: Mask) -> Mask:
    """Return `mask` without specks and threads that are under three pixels wide."""
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0


def trimmed(mask: Mask, radius: int = THREAD_PX) -> Mask:
    """Return the mask without its parts that are narrower than twice `radius`."""
    return grow(grow(mask, -radius), radius)


def largest(mask: Mask) -> Mask:
    """Return the largest connected part of `mask`."""
    return mask & filled(mask, sorted(_outlines(mask), key=cv2.contourArea)[-1:])


def touching(mask: Mask, seeds: Mask) -> Mask:
    """Return the connected parts of `mask` that overlap `seeds`."""
    count, labels = cv2.connectedComponents(np.ascontiguousarray(mask).view(np.uint8), None, 4)
    seeded = np.bincount(labels[mask & seeds], minlength=count) > 0
    return np.asarray(seeded.take(np.asarray(labels, np.intp)))


def closed(mask: Mask, radius: int) -> Mask:
    """Return the mask with its gaps that are narrower than twice `radius` bridged."""
    return mask | grow(grow(mask, radius), -radius)


def solid(mask: Mask) -> Mask:
    """Return `filled(mask)`, after bridging the slits that noise leaves in its edge."""
    return filled(closed(mask, 2))


def squareness(mask: Mask) -> float:
    """Return the share of its smallest enclosing rectangle that `mask` fills."""
    _, (width, height), _ = cv2.minAreaRect(outline_of(mask))
    return float(np.count_nonzero(mask) / (width + 1) / (height + 1))


def polygon_mask(polygon: Array, shape: tuple[int, ...]) -> Mask:
    """Return the mask of a polygon of columns and rows, placed to a sixteenth of a pixel."""
    corners = np.rint(polygon * 2**4).astype(np.int32)
    return cv2.fillPoly(np.zeros(shape, np.uint8), [corners], 1, shift=4) > 0


def fit_line(points: Array) -> tuple[Array, Array]:
    """Return the unit normal of the line that most `points` lie along, and a point on it."""
    dx, dy, x, y = cv2.fitLine(points.astype(np.float32), cv2.DIST_HUBER, 0, 0.01, 0.01).ravel()
    return np.array([-dy, dx], float), np.array([x, y], float)


def discs(points: Sequence[Point], shape: tuple[int, ...], radius: int) -> Mask:
    """Return a mask of this shape, with a disc at each point of `Hints`."""
    marks = np.zeros(shape, np.uint8)
    for centre in pixels(points, shape).tolist():
        cv2.circle(marks, centre, radius, (1,), cv2.FILLED)
    return marks.view(bool)


def hull(mask: Mask) -> Mask:
    """Return the smallest convex region that holds the largest piece."""
    return polygon_mask(cv2.convexHull(outline_of(mask)), mask.shape) if mask.any() else mask


def obeys(mask: Mask, hints: Hints) -> bool:
    """Return whether the mask holds every point on the cloth, and none on the table."""
    cloth, table = (mask[*pixels(each, mask.shape).T[::-1]] for each in (hints.cloth, hints.table))
    return bool(cloth.all() and not table.any())


def frame_contact(mask: Mask) -> float:
    """Return the length along which the mask touches the frame, over the root of its area."""
    return float(np.count_nonzero(frame_of(mask[1:-1, 1:-1])) / np.sqrt(max(1, mask.sum())))


def is_cut(mask: Mask) -> bool:
    """Return whether the frame cuts off more than a tip."""
    return frame_contact(mask) > _GRAZING


def fills_frame(mask: Mask) -> bool:
    """Return whether the mask is a rectangle that covers most of the photo, or lines its frame."""
    if not mask.any() or squareness(mask) < _SQUARE:
        return False
    from_middle = np.abs((outline_of(mask) + 0.5) / mask.shape[::-1] - 0.5).max(axis=1)
    return bool(mask.mean() > _MOST or np.mean(from_middle > _MARGIN) > _MOST)


def is_whole(mask: Mask) -> bool:
    """Return whether the mask could be a whole cloth, with table all round it."""
    return bool(mask.any()) and not is_cut(mask) and not fills_frame(mask)


def four_sided(mask: Mask) -> Mask:
    """Return the mask with its sides straightened if it has four, or else an empty one."""
    corners = cv2.approxPolyDP(cv2.convexHull(outline_of(mask)), max(mask.shape) / 30, True)[:, 0]
    drawn = polygon_mask(corners, mask.shape)
    return drawn & (len(corners) == 4 and overlap(mask, drawn) > _FOUR_SIDED)
