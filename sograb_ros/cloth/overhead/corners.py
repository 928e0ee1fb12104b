"""Four corners from the mask of a flat cloth."""

import cv2
import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth.masks import fit_line, outline_of, overlap, polygon_mask
from sograb_ros.cloth.overhead.top_view import TopView
from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.geometry import Array

_RECTANGULAR = 0.92  # overlap over union of the cloth and its four edges
_EDGE_REACH = 0.35  # of a side's length, either way from its middle; corners curl beyond it
_CORNER_STRAY = 0.25  # of the short side; edges that cross further from the box are not straight
_FEWEST_CELLS = 5  # along an edge, to fit a line to


def find_outline(mask: Array, view: TopView) -> Outline:
    """Fit a line to each edge of `mask`, so that a curled or rounded corner does not matter."""
    cells = outline_of(mask)
    points = cells[:, ::-1].astype(float)
    box = _in_order(cv2.boxPoints(cv2.minAreaRect(cells))[:, ::-1].astype(float))
    lines = [_edge(points, start, end) for start, end in zip(box, np.roll(box, -1, 0), strict=True)]
    crossings = np.cross(np.roll(lines, 1, axis=0), lines)
    with np.errstate(divide="ignore", invalid="ignore"):
        corners = crossings[:, :2] / crossings[:, 2:]
    if not (np.abs(corners - box) < _CORNER_STRAY * np.ptp(box, axis=0).min()).all():
        corners = box  # a shape with no four straight edges
    return Outline(view.origin + corners * view.cell)


def corner_warnings(outline: Outline, mask: Array, view: TopView) -> list[Caveat]:
    """Warn of a cloth whose contact points mean little, because it has no four straight edges."""
    fitted = polygon_mask(view.pixels(np.pad(outline.corners, ((0, 0), (0, 1)))), mask.shape)
    return [ClothWarning.NOT_RECTANGULAR()] if overlap(fitted, mask) < _RECTANGULAR else []


def _in_order(box: Array) -> Array:
    offsets = box - box.mean(axis=0)
    clockwise = box[np.argsort(-np.arctan2(offsets[:, 1], offsets[:, 0]))]
    return np.roll(clockwise, -clockwise.sum(axis=1).argmin(), axis=0)


def _edge(points: Array, start: Array, end: Array) -> Array:
    """Return the homogeneous line through the boundary cells along one side of a box."""
    length = np.linalg.norm(end - start)
    along = (end - start) / length
    outward = np.array([-along[1], along[0]])
    position, offset = (points - start) @ along / length, (points - start) @ outward
    near = (np.abs(position - 0.5) < _EDGE_REACH) & (offset > np.min(offset) / 4)
    if np.count_nonzero(near) < _FEWEST_CELLS:
        return np.append(outward, -outward @ start)
    normal, on_line = fit_line(points[near])
    normal *= np.sign(outward @ normal)
    # The true edge lies half a cell beyond the centres of the last cells.
    return np.append(normal, -normal @ on_line - 0.5 * np.abs(normal).max())
