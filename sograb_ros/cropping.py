"""Cut a camera's frame down to a workspace, the same way live and from a bag."""

from itertools import product

import cv2
import numpy as np

from sograb_ros.geometry import Array, Box, View

Window = tuple[slice, slice]  # rows and columns

_AROUND = 0.05  # m round the workspace, which brings in the table that the object stands on
_BESIDE = 2  # pixels round the workspace's own, which show what lies behind its edges
_THINNING = 4  # pixels between the others that are kept; a table needs few, and a bag stays small
_GRID = 32  # pixels between those that show how a frame was projected
_FILLED = 0.25  # of those must be valid, so that the fit is not stretched far beyond them
_FEWEST = 100  # of them; a frame with fewer is quick to search whole


def crop_view(view: View, workspace: Box) -> View:
    """Return the smallest rectangle that holds the workspace and a sample of its surroundings.

    The other pixels are NaN. Cropping again changes nothing.
    """
    window, kept = crop_of(view, workspace)
    view, kept = cut_view(view, window), kept[..., None]
    points = np.where(kept, view.points, np.nan).astype(np.float32)
    return View(points, None if view.colours is None else view.colours * kept, view.pose)


def crop_of(view: View, workspace: Box) -> tuple[Window, Array]:
    """Return that rectangle, of one pixel at least, and which of its pixels are kept."""
    around = workspace.grown(_AROUND)
    rough = _on_grid(_outline(view, around))
    placed = in_base_frame(view.points[rough], view.pose)
    kept = grown(_inside(placed, workspace), 2 * _BESIDE + 1)
    sparse = np.s_[::_THINNING, ::_THINNING]
    kept[sparse] |= _inside(placed[sparse], around)
    if not (kept := kept & np.isfinite(placed[..., 2])).any():
        return np.s_[0:1, 0:1], np.zeros((1, 1), bool)
    tight = _on_grid(window_of(kept))
    rows, columns = (
        slice(outer.start + inner.start, outer.start + inner.stop)
        for outer, inner in zip(rough, tight, strict=True)
    )
    return (rows, columns), kept[tight]


def _on_grid(window: Window) -> Window:
    """Start a rectangle on a pixel that thinning keeps, so that a second crop keeps the same."""
    rows, columns = (slice((s.start or 0) // _THINNING * _THINNING, s.stop) for s in window)
    return rows, columns


def _outline(view: View, workspace: Box) -> Window:
    """Return a rectangle that holds the box's corners, as the camera would see them.

    A pinhole is fitted to a grid of pixels. The margin grows with the worst misfit, so a lens's
    distortion widens the rectangle, and a frame that no one camera took stays whole.
    """
    corners = np.array(list(product(*zip(workspace.low, workspace.high, strict=True))))
    corners = (corners - view.pose[:3, 3]) @ view.pose[:3, :3]
    x, y, z = np.moveaxis(view.points[::_GRID, ::_GRID], 2, 0).astype(float, order="C")
    with np.errstate(all="ignore"):
        rays = np.array([x / z, y / z, z / z])
    valid = np.isfinite(rays).all(axis=0)
    rays = rays.reshape(3, -1).compress(valid.ravel(), axis=1)
    pixels = _GRID * np.array(np.nonzero(valid), float)
    if valid.sum() < max(_FILLED * valid.size, _FEWEST) or corners[:, 2].min() <= 0:
        return slice(None), slice(None)
    moments = np.einsum("in,jn->ij", rays, rays)
    if min(valid.shape) < 2 or np.linalg.matrix_rank(moments, hermitian=True) < 3:
        return slice(None), slice(None)
    pinhole = np.linalg.solve(moments, np.einsum("in,jn->ij", rays, pixels))
    misfit = np.abs(np.einsum("ij,in->jn", pinhole, rays) - pixels).max()
    seen, margin = corners / corners[:, 2:] @ pinhole, _GRID + misfit / _FILLED
    ends = np.clip([seen.min(axis=0) - margin, seen.max(axis=0) + margin], 0, view.points.shape[:2])
    rows, columns = (slice(int(first), int(last) + 1) for first, last in ends.T)
    return rows, columns


def in_base_frame(points: Array, pose: Array) -> Array:
    """Move an image of points, in float32. A point that is not finite has no finite z."""
    points = points.astype(np.float32, copy=False)
    return np.asarray(cv2.transform(points, pose[:3])) if points.size else points


def _inside(points: Array, box: Box) -> Array:
    if not points.size:
        return np.zeros(points.shape[:2], bool)
    return np.asarray(cv2.inRange(points, *np.array([box.low, box.high], float)), bool)


def grown(mask: Array, width: int) -> Array:
    """Return the pixels that have some of a mask in the square of that `width` round them."""
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((width, width), np.uint8)), bool)


def window_of(mask: Array, margin: int = 0) -> Window:
    """Return the smallest rectangle that holds a mask, and so many pixels round it."""
    if not mask.any():
        return slice(0, 0), slice(0, 0)
    held = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    rows, columns = (slice(max(each[0] - margin, 0), each[-1] + 1 + margin) for each in held)
    return rows, columns


def cut_view(view: View, window: Window) -> View:
    """Return a rectangle of a view, uncopied."""
    colours = None if view.colours is None else view.colours[window]
    mask = None if view.mask is None else view.mask[window]
    return View(view.points[window], colours, view.pose, mask)
