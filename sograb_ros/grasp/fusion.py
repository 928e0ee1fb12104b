"""Fuse calibrated views into one scan of the object."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from sograb_ros.geometry import Array, Box, View
from sograb_ros.grasp import filters
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings

_ROUNDING = 1e-4  # m; far more than two ways of summing in float32 can differ
_OCCLUDER_STEP = 2.0**-12  # m; finer than visibility needs, and zero bits compress in a bag


def crop_view(view: View, workspace: Box) -> View:
    """Return the smallest rectangle of pixels that holds the workspace, with NaN outside the box.

    Cropping again changes nothing. A view that misses the box becomes one NaN pixel.
    """
    view = _near(view, workspace)
    inside = _inside(_base_planes(view), workspace)
    if not inside.any():
        colours = None if view.colours is None else np.zeros((1, 1, 3), np.uint8)
        return View(np.full((1, 1, 3), np.nan, np.float32), colours, view.pose)
    window = _window(inside)
    view, inside = _cut(view, window), inside[window][..., None]
    points = np.where(inside, view.points, np.nan).astype(np.float32)
    return View(points, None if view.colours is None else view.colours * inside, view.pose)


def fuse(views: Sequence[View], workspace: Box | None, settings: FilterSettings) -> Scan:
    """Merge views in the base frame, and filter by box, colour, outliers and voxel grid."""
    with ThreadPoolExecutor() as threads:  # NumPy lets go of the GIL on whole frames
        found = threads.map(lambda view: _object_in(view, workspace, settings), views)
        parts, bounds = zip(*found, strict=True)
    colours = [part.colours for part in parts if part.colours is not None]
    indices = np.arange(len(parts), dtype=np.uint8)
    scan = Scan(
        points=np.concatenate([part.points for part in parts]),
        colours=np.concatenate(colours) if len(colours) == len(parts) else None,
        views=np.repeat(indices, [len(part) for part in parts]),
        cameras=np.array([view.pose for view in views], float),
        occluders=np.concatenate([part.occluders for part in parts]),
        occluder_views=np.repeat(indices, [len(part.occluders) for part in parts]),
    )
    if 1 < settings.outlier_neighbours < len(scan):
        scan = _keep(scan, filters.inliers(scan.points, np.concatenate(bounds), settings))
    return _on_grid(scan, settings.voxel) if settings.voxel and len(scan) else scan


def filter_scan(scan: Scan, workspace: Box | None, settings: FilterSettings) -> Scan:
    """Filter a cloud that came from a file, and so from no known camera."""
    colours = None if scan.colours is None else scan.colours[None]
    fused = fuse([View(scan.points[None], colours, np.eye(4))], workspace, settings)
    return Scan(fused.points, fused.colours)


def _object_in(view: View, workspace: Box | None, settings: FilterSettings) -> tuple[Scan, Array]:
    """Return one view's points of the object's colour, and the bounds on their spread."""
    if workspace is not None:
        view = _near(view, workspace)
    planes = _base_planes(view)
    inside = wanted = _inside(planes, workspace)
    if view.colours is not None and settings.colour_tolerance:
        wanted = inside & filters.has_object_colour(view.colours, settings)
    occluders = np.round(_pick(planes, inside & ~wanted) / _OCCLUDER_STEP) * _OCCLUDER_STEP

    window = _window(wanted)
    view, planes, wanted = _cut(view, window), planes[:, window[0], window[1]], wanted[window]
    points = _pick(planes, wanted)
    bounds = np.full(len(points), np.nan, np.float32)
    if len(wanted) > 1 and settings.outlier_neighbours > 1:
        masked = np.where(wanted, planes, np.float32(np.nan))
        bounds = filters.spread_bound(masked, settings.outlier_neighbours)[wanted]
    colours = None if view.colours is None else _pick(np.moveaxis(view.colours, 2, 0), wanted)
    return Scan(points, colours, occluders=occluders), bounds


def _near(view: View, workspace: Box) -> View:
    """Narrow a frame one axis at a time, so that most pixels cost one dot product."""
    for axis in range(3):
        direction, offset = view.pose[axis, :3].astype(np.float32), view.pose[axis, 3]
        low = float(workspace.low[axis] - offset - _ROUNDING)
        high = float(workspace.high[axis] - offset + _ROUNDING)
        with np.errstate(invalid="ignore", over="ignore"):
            along = view.points @ direction
        view = _cut(view, _window((along >= low) & (along <= high)))
    return view


def _base_planes(view: View) -> Array:
    """Return x, y and z in the base frame as (3, height, width).

    A matrix product would round differently for a cropped frame than for a whole one.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        x, y, z = np.ascontiguousarray(np.moveaxis(view.points, 2, 0), np.float32)
        rows = view.pose[:3].astype(np.float32)
        return np.array([row[0] * x + row[1] * y + row[2] * z + row[3] for row in rows])


def _inside(planes: Array, workspace: Box | None) -> Array:
    if workspace is None:
        return np.asarray(np.isfinite(planes).all(axis=0))
    low, high = np.array([workspace.low, workspace.high], np.float32)[..., None, None]
    return np.asarray(((planes >= low) & (planes <= high)).all(axis=0))


def _window(mask: Array) -> tuple[slice, slice]:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not len(rows):
        return slice(0, 0), slice(0, 0)
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def _cut(view: View, window: tuple[slice, slice]) -> View:
    colours = None if view.colours is None else view.colours[window]
    return View(view.points[window], colours, view.pose)


def _pick(planes: Array, mask: Array) -> Array:
    return np.column_stack([plane[mask] for plane in planes])


def _keep(scan: Scan, kept: Array) -> Scan:
    return replace(
        scan,
        points=scan.points.compress(kept, axis=0),
        colours=None if scan.colours is None else scan.colours.compress(kept, axis=0),
        views=scan.views[kept],
        occluders=np.concatenate([scan.occluders, scan.points.compress(~kept, axis=0)]),
        occluder_views=np.concatenate([scan.occluder_views, scan.views[~kept]]),
    )


def _on_grid(scan: Scan, size: float) -> Scan:
    """Keep the mean of each voxel, as seen by the first camera that saw into it."""
    cells, counts = filters.voxel_cells(scan.points, size)
    colours = scan.colours
    if colours is not None:
        colours = filters.cell_means(colours, cells, counts).round().astype(np.uint8)
    return replace(
        scan,
        points=filters.cell_means(scan.points, cells, counts).astype(np.float32),
        colours=colours,
        views=scan.views[np.unique(cells, return_index=True)[1]],
    )
