"""Cut a camera's frame down to a workspace, the same way live and from a bag."""

from itertools import product

import numpy as np

from sograb_ros.geometry import Array, Box, View

_ROUNDING = 1e-4  # m; far more than two ways of summing in float32 can differ
_GRID = 32  # pixels between those that show how a frame was projected
_FILLED = 0.25  # of those must be valid, so that the fit is not stretched far beyond them
_FEWEST = 100  # of them; a frame with fewer is quick to search whole


def crop_view(view: View, workspace: Box) -> View:
    """Return the smallest rectangle of pixels that holds the workspace, with NaN outside the box.

    Cropping again changes nothing. A view that misses the box becomes one NaN pixel.
    """
    view = near_box(view, workspace)
    inside = inside_box(base_planes(view), workspace)
    if not inside.any():
        colours = None if view.colours is None else np.zeros((1, 1, 3), np.uint8)
        return View(np.full((1, 1, 3), np.nan, np.float32), colours, view.pose)
    window = window_of(inside)
    view, inside = cut_view(view, window), inside[window][..., None]
    points = np.where(inside, view.points, np.nan).astype(np.float32)
    return View(points, None if view.colours is None else view.colours * inside, view.pose)


def near_box(view: View, workspace: Box) -> View:
    """Narrow a frame to where the box shows, and then one axis at a time, the height first."""
    view = cut_view(view, _outline(view, workspace))
    for axis in (2, 0, 1):
        direction, offset = view.pose[axis, :3].astype(np.float32), view.pose[axis, 3]
        low = float(workspace.low[axis] - offset - _ROUNDING)
        high = float(workspace.high[axis] - offset + _ROUNDING)
        with np.errstate(invalid="ignore", over="ignore"):
            along = view.points @ direction
        view = cut_view(view, window_of((along >= low) & (along <= high)))
    return view


def _outline(view: View, workspace: Box) -> tuple[slice, slice]:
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


def base_planes(view: View) -> Array:
    """Return x, y and z in the base frame as (3, height, width).

    A matrix product would round differently for a cropped frame than for a whole one.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        x, y, z = np.ascontiguousarray(np.moveaxis(view.points, 2, 0), np.float32)
        rows = view.pose[:3].astype(np.float32)
        return np.array([row[0] * x + row[1] * y + row[2] * z + row[3] for row in rows])


def inside_box(planes: Array, workspace: Box | None) -> Array:
    """Return which pixels are finite, and in the workspace if there is one."""
    if workspace is None:
        return np.asarray(np.isfinite(planes).all(axis=0))
    low, high = np.array([workspace.low, workspace.high], np.float32)[..., None, None]
    return np.asarray(((planes >= low) & (planes <= high)).all(axis=0))


def window_of(mask: Array) -> tuple[slice, slice]:
    """Return the smallest rectangle that holds a mask."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not len(rows):
        return slice(0, 0), slice(0, 0)
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def cut_view(view: View, window: tuple[slice, slice]) -> View:
    """Return a rectangle of a view, uncopied."""
    colours = None if view.colours is None else view.colours[window]
    mask = None if view.mask is None else view.mask[window]
    return View(view.points[window], colours, view.pose, mask)
