"""Cut a camera's frame down to a workspace, the same way live and from a bag."""

import numpy as np

from sograb_ros.geometry import Array, Box, View

_ROUNDING = 1e-4  # m; far more than two ways of summing in float32 can differ
_BLOCK = 131_072  # pixels tested at once, so that their sums stay in the processor's cache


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
    """Narrow a frame one axis at a time, so that most pixels cost one dot product."""
    for axis in range(3):
        direction, offset = view.pose[axis, :3].astype(np.float32), view.pose[axis, 3]
        low = float(workspace.low[axis] - offset - _ROUNDING)
        high = float(workspace.high[axis] - offset + _ROUNDING)
        height, width = view.points.shape[:2]
        between, rows = np.empty((height, width), bool), _BLOCK // max(width, 1) + 1
        with np.errstate(invalid="ignore", over="ignore"):
            for start in range(0, height, rows):
                along = view.points[start : start + rows] @ direction
                np.logical_and(along >= low, along <= high, out=between[start : start + rows])
        view = cut_view(view, window_of(between))
    return view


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
    return View(view.points[window], colours, view.pose)
