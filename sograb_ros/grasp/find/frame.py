"""One camera's points in the base frame, and the pixels that they came from."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from sograb_ros.cropping import Window, crop_of, cut_view, in_base_frame
from sograb_ros.geometry import Array, Box, View, all_axes
from sograb_ros.grasp.find.edges import flying, onto_depth
from sograb_ros.grasp.find.outliers import first_of_each
from sograb_ros.grasp.ordering import in_order
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.views.files import Scene
from sograb_ros.threads import side_by_side

_SINGLE_PRECISION = 16.0  # m from the origin, within which float32 resolves a micrometre
_BORDER = 0.06  # of a frame's side; an aligned depth image has no depth in about so much


@dataclass(frozen=True)
class Frame:
    """A view's valid points. A cloud from no known camera is a frame with no pixels."""

    scan: Scan  # in and around the workspace
    inside: Array  # (n,) which points are in the workspace
    usable: Array  # (n,) which of those could be the object's
    sides: Array  # (k, n) whether a point lies at each side of the frame, or past each of the box
    mask: Array | None = None  # (n,) the user's
    depth: Array | None = None  # m, of the pixels in `window`; NaN in all but the points' own
    picture: Array | None = None  # their RGB
    places: Array | None = None  # (n,) each point's pixel there, counted along the rows
    window: Window = (slice(0, 0), slice(0, 0))
    shape: tuple[int, int] = (0, 0)  # of the whole image

    @classmethod
    def of_cloud(cls, scan: Scan, workspace: Box | None, tidy: bool) -> Self:
        """Take a cloud's valid points, sorted by place if they were shuffled."""
        points = scan.points
        valid = all_axes(np.isfinite(points)) if workspace is None else workspace.contains(points)
        if tidy:
            zeros = all_axes(points == 0)
            valid &= first_of_each(points) & ~(zeros & (zeros.sum() > 1))
        points = points.compress(valid, axis=0)
        if max(points.max(initial=0), -points.min(initial=0)) < _SINGLE_PRECISION:
            points = points.astype(np.float32, copy=False)
        scan = in_order(Scan(points, None if scan.colours is None else scan.colours[valid]))[0]
        every = np.ones(len(scan), bool)
        return cls(scan, every, every, np.zeros((0, len(scan)), bool))

    @classmethod
    def of_view(cls, view: View, workspace: Box | None, tidy: bool) -> Self:
        """Take a view's valid points, and set its flying pixels aside."""
        height, width = view.points.shape[:2]
        if workspace is None:
            window, valid = np.s_[0:height, 0:width], all_axes(np.isfinite(view.points))
        else:
            window, valid = crop_of(view, workspace)
        view = cut_view(view, window)
        if tidy:
            valid &= (view.points[..., 2] != 0) & (height > 1 or first_of_each(view.points[0]))
        places = np.flatnonzero(valid)
        points = in_base_frame(_at(view.points, places)[None], view.pose)[0]
        depth, picture = np.where(valid, view.points[..., 2], np.nan), view.colours
        if tidy and height > 1 and picture is not None:
            shown = cv2.copyTo(picture, valid.view(np.uint8)) if workspace else picture
            picture = onto_depth(shown, depth)
        colours = None if picture is None else _at(picture, places)
        scan = Scan(points, colours, np.zeros(len(points), np.uint8), np.array([view.pose], float))
        if workspace is not None:
            low, high = np.array([workspace.low, workspace.high], np.float32)[..., None]
            sides = np.vstack([(axes := points.T.copy()) < low, axes > high])
        else:
            place = np.divide(np.divmod(places, width), [[height], [width]])[: 2 * (height > 1)]
            sides = np.vstack([place < _BORDER, place > 1 - _BORDER])
        usable = inside = np.asarray(~sides.any(axis=0) | (workspace is None))
        if tidy and height > 1:
            usable = inside & ~flying(view.points, depth).take(places)
        mask = None if view.mask is None else view.mask.take(places)
        pictures = depth, picture if height > 1 else None, places
        return cls(scan, inside, usable, sides, mask, *pictures, window, (height, width))

    @property
    def has_pixels(self) -> bool:
        """Whether its points came as an image."""
        return self.shape[0] > 1

    def masked(self) -> Array:
        """Return the points that the user's mask holds, which are none without one."""
        return self.usable & (False if self.mask is None else self.mask)

    def within(self, centre: Array, radius: float) -> Array:
        """Return which points lie within a radius (m) of a place."""
        along = zip(self.scan.points.T, centre.tolist(), strict=True)
        return np.asarray(sum(np.square(axis - middle) for axis, middle in along) < radius**2)

    def image(self, values: Array) -> Array:
        """Lay one value for each point out as the pixels of `window`, with zeros between."""
        assert self.depth is not None
        image = np.zeros(self.depth.shape, values.dtype)
        image.ravel()[self.places] = values
        return image

    def whole_image(self, chosen: Array) -> Array:
        """Return the `chosen` points as a mask of the whole image."""
        mask = np.zeros(self.shape, bool)
        mask[self.window] = self.image(chosen)
        return mask

    def at_points(self, image: Array) -> Array:
        """Undo `image`."""
        return np.asarray(image.ravel()[self.places])

    def pixels(self) -> Array:
        """Return each point's column and row in the whole image."""
        assert self.depth is not None and self.places is not None
        rows, columns = np.divmod(self.places, self.depth.shape[1])
        return np.column_stack([columns + self.window[1].start, rows + self.window[0].start])

    def moved(self, pose: Array) -> Self:
        """Return the frame once its camera has been moved by a 4x4 pose."""
        scan = self.scan
        if np.allclose(pose, np.eye(4), atol=1e-7):
            return self
        moved = replace(scan, points=scan.moved_points(pose), cameras=pose @ scan.cameras)
        return replace(self, scan=moved)


def _at(image: Array, places: Array) -> Array:
    return np.asarray(image.reshape(-1, 3).take(places, axis=0))


def frames_of(scene: Scene, workspace: Box | None, tidy: bool = True) -> list[Frame]:
    """Crop a scene. To `tidy` it is to drop zeros, repeats and flying pixels."""
    if isinstance(scene, Scan):
        return [Frame.of_cloud(scene, workspace, tidy)]
    return side_by_side(lambda view: Frame.of_view(view, workspace, tidy), scene)
