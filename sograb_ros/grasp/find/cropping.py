"""A scene's valid points in the workspace, before the object is sought among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sograb_ros.cropping import base_planes, inside_box, near_box, window_of
from sograb_ros.geometry import Array, Box, View, all_axes
from sograb_ros.grasp.find.ordering import in_order
from sograb_ros.grasp.find.outliers import first_of_each, spread_bound
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.views.files import Scene

_SINGLE_PRECISION = 16.0  # m from the origin, within which float32 resolves a micrometre


@dataclass(frozen=True)
class Cropped:
    """A scene as one scan in the base frame, and the pixels that its points came from."""

    scan: Scan
    pixels: Sequence[Array] = ()  # for each view, which pixels gave its points
    masks: Sequence[Array | None] = ()  # for each view that has a mask, its value at those points

    @classmethod
    def of(cls, scene: Scene, workspace: Box | None, tidy: bool = True) -> Self:
        """Crop a scene. To `tidy` it is to drop zeros and repeats, which mark missing points."""
        if isinstance(scene, Scan):
            return cls(_cloud_in(scene, workspace, tidy))
        parts, pixels, masks = zip(*(_view_in(v, workspace, tidy) for v in scene), strict=True)
        colours = [part.colours for part in parts if part.colours is not None]
        scan = Scan(
            points=np.concatenate([part.points for part in parts]),
            colours=np.concatenate(colours) if len(colours) == len(parts) else None,
            views=np.repeat(np.arange(len(parts), dtype=np.uint8), [len(part) for part in parts]),
            cameras=np.array([view.pose for view in scene], float),
        )
        return cls(scan, pixels, masks)

    def marked(self) -> tuple[Array, Array]:
        """Return which points are in a view with a mask, and which of those the mask holds."""
        masked, held = np.zeros((2, len(self.scan)), bool)
        for view, mask in enumerate(self.masks):
            if mask is not None:
                own = self.scan.views == view
                masked[own], held[own] = True, mask
        return masked, held

    def spread_bounds(self, points: Array, kept: Array, neighbours: int) -> Array:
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
                bounds[own] = spread_bound(planes, neighbours)[mask]
        return bounds


def _cloud_in(scan: Scan, workspace: Box | None, tidy: bool) -> Scan:
    """Return the valid points of a cloud from no known camera, sorted by place if shuffled."""
    points = scan.points
    valid = all_axes(np.isfinite(points)) if workspace is None else workspace.contains(points)
    if tidy:
        zeros = all_axes(points == 0)
        valid &= first_of_each(points) & ~(zeros & (zeros.sum() > 1))
    points = points.compress(valid, axis=0)
    if max(points.max(initial=0), -points.min(initial=0)) < _SINGLE_PRECISION:
        points = points.astype(np.float32, copy=False)
    return in_order(Scan(points, None if scan.colours is None else scan.colours[valid]))[0]


def _view_in(view: View, workspace: Box | None, tidy: bool) -> tuple[Scan, Array, Array | None]:
    """Return one view's valid points in the base frame, their pixels, and its mask at those."""
    if workspace is not None:
        view = near_box(view, workspace)
    planes = base_planes(view)
    inside = inside_box(planes, workspace)
    if tidy:
        inside &= view.points[..., 2] != 0
        if len(inside) == 1:
            inside &= first_of_each(view.points[0])
    colours = None if view.colours is None else _pick(np.moveaxis(view.colours, 2, 0), inside)
    mask = None if view.mask is None else view.mask[inside]
    return Scan(_pick(planes, inside), colours), inside, mask


def _pick(planes: Array, mask: Array) -> Array:
    return np.column_stack([plane[mask] for plane in planes])
