"""Fuse calibrated views into one scan of the object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from sograb_ros.cropping import base_planes, inside_box, near_box, window_of
from sograb_ros.geometry import Array, Box, View, all_axes
from sograb_ros.grasp.find import outliers as filters
from sograb_ros.grasp.find.isolation import isolate
from sograb_ros.grasp.find.ordering import in_order
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings

_SINGLE_PRECISION = 16.0  # m from the origin, within which float32 resolves a micrometre


@dataclass(frozen=True)
class Cropped:
    """A scene's valid points in the workspace, before the object is sought among them."""

    scan: Scan
    pixels: Sequence[Array] = ()  # for each view, a mask of the pixels that gave its points

    @classmethod
    def of_views(
        cls, views: Sequence[View], workspace: Box | None, settings: FilterSettings
    ) -> Self:
        """Merge views in the base frame."""
        parts, pixels = zip(*(_in_workspace(v, workspace, settings) for v in views), strict=True)
        colours = [part.colours for part in parts if part.colours is not None]
        scan = Scan(
            points=np.concatenate([part.points for part in parts]),
            colours=np.concatenate(colours) if len(colours) == len(parts) else None,
            views=np.repeat(np.arange(len(parts), dtype=np.uint8), [len(part) for part in parts]),
            cameras=np.array([view.pose for view in views], float),
        )
        return cls(scan, pixels)

    @classmethod
    def of_cloud(cls, scan: Scan, workspace: Box | None, settings: FilterSettings) -> Self:
        """Take a cloud from no known camera, and sort it by place if it is shuffled."""
        points = scan.points
        valid = all_axes(np.isfinite(points)) if workspace is None else workspace.contains(points)
        if settings.find_object:
            zeros = all_axes(points == 0)
            valid &= filters.first_of_each(points) & ~(zeros & (zeros.sum() > 1))
        points = points.compress(valid, axis=0)
        if max(points.max(initial=0), -points.min(initial=0)) < _SINGLE_PRECISION:
            points = points.astype(np.float32, copy=False)
        scan = in_order(Scan(points, None if scan.colours is None else scan.colours[valid]))[0]
        return cls(scan)

    def filtered(self, settings: FilterSettings, like: Scan | None, empty: Array | None) -> Scan:
        """Return the object. Outliers go last, so that what else was in view has no say in them."""
        kept, warnings = isolate(self.scan, settings, like, empty)
        if 1 < settings.outlier_neighbours < kept.sum():
            points = self.scan.points.compress(kept, axis=0)
            bounds = partial(self._spread_bounds, points, kept, settings.outlier_neighbours)
            kept[kept] = filters.inliers(points, bounds, settings)
        scan = replace(self.scan.only(kept), warnings=tuple(warnings))
        return _on_grid(scan, settings.voxel) if settings.voxel and len(scan) else scan

    def _spread_bounds(self, points: Array, kept: Array, neighbours: int) -> Array:
        """Return at least each kept point's spread (m), or NaN where its pixels do not say."""
        bounds = np.full(len(points), np.nan, np.float32)
        own = slice(0, 0)  # each view's points follow those of the view before
        for view, inside in enumerate(self.pixels):
            mask = inside.copy()
            mask[inside] = kept[self.scan.views == view]
            own = slice(own.stop, own.stop + int(np.count_nonzero(mask)))
            if len(mask := mask[window_of(mask)]) > 1:
                planes = np.full((3, *mask.shape), np.nan, np.float32)
                for plane, values in zip(planes, points[own].T, strict=True):
                    plane[mask] = values
                bounds[own] = filters.spread_bound(planes, neighbours)[mask]
        return bounds


def fuse(
    views: Sequence[View],
    workspace: Box | None,
    settings: FilterSettings,
    like: Scan | None = None,
    empty: Array | None = None,
) -> Scan:
    """Merge views in the base frame, and keep the object that is in the workspace.

    For a later capture, `like` is the ungrasped scan. `empty` holds the points (n, 3) of the scene
    without the object.
    """
    return Cropped.of_views(views, workspace, settings).filtered(settings, like, empty)


def filter_scan(
    scan: Scan,
    workspace: Box | None,
    settings: FilterSettings,
    like: Scan | None = None,
    empty: Array | None = None,
) -> Scan:
    """Do as `fuse` does for a cloud that came from a file, and so from no known camera.

    Shuffled points come back sorted by place.
    """
    return Cropped.of_cloud(scan, workspace, settings).filtered(settings, like, empty)


def _in_workspace(
    view: View, workspace: Box | None, settings: FilterSettings
) -> tuple[Scan, Array]:
    """Return one view's valid points in the base frame, and which pixels they are."""
    if workspace is not None:
        view = near_box(view, workspace)
    planes = base_planes(view)
    inside = inside_box(planes, workspace)
    if settings.find_object:
        inside &= view.points[..., 2] != 0  # many drivers send a missing point as zeros
        if len(inside) == 1:
            inside &= filters.first_of_each(view.points[0])
    colours = None if view.colours is None else _pick(np.moveaxis(view.colours, 2, 0), inside)
    return Scan(_pick(planes, inside), colours), inside


def _pick(planes: Array, mask: Array) -> Array:
    return np.column_stack([plane[mask] for plane in planes])


def _on_grid(scan: Scan, size: float) -> Scan:
    """Keep the mean of each voxel, as seen by the first camera that saw into it."""
    cells, counts = filters.voxel_cells(scan.points, size)
    colours = scan.colours
    if colours is not None:
        colours = filters.cell_means(colours, cells, counts).round().astype(np.uint8)
    return replace(
        scan,
        points=filters.cell_means(scan.points, cells, counts).astype(scan.points.dtype),
        colours=colours,
        views=scan.views[np.unique(cells, return_index=True)[1]] if len(scan.views) else scan.views,
    )
