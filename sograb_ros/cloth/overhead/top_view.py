"""A camera's frame, resampled onto a square grid on the table."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from sograb_ros.cloth.station import ClothStation
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, View, transform_points

_LENS_SAMPLES, _MIN_LENS_SAMPLES = 5000, 100  # points: ample, and a dozen for each of eight terms
_MAX_LENS_ERROR = 2.0  # pixels; a real lens fits within one
_DEPTH_GAP = 2.5  # cells of missing depth that are bridged: dropped pixels, not black cloth
_BASE_RADIUS = 0.2  # m round the first joint, which the arm's shoulder fills
_MAX_DISTORTION = 0.1  # of the frame's long side; no usable lens moves a point further


@dataclass(frozen=True)
class TopView:
    """What the camera sees along its ray through each cell of the table.

    Rows run along x and columns along y, so the arm's base is at the top, as for a person who
    faces it. Each cell covers the same area of table, so counting cells measures area.
    """

    colours: Array  # (rows, columns, 3) uint8 RGB; black from a camera with no colour
    heights: Array  # (rows, columns) float32, z of what the ray hit; NaN where unknown
    in_frame: Array  # (rows, columns) bool
    eye: Array  # (3,) the camera's position
    origin: Array  # (2,) x and y of the first cell's centre
    cell: float

    @cached_property
    def smooth_heights(self) -> Array:
        """The heights with small gaps bridged and noise reduced, keeping edges sharp."""
        gap, nearest = ndimage.distance_transform_edt(np.isnan(self.heights), return_indices=True)
        smooth = cv2.medianBlur(self.heights[*nearest], 5)
        return np.where(gap > _DEPTH_GAP, np.float32("nan"), smooth)

    def table_points(self) -> Array:
        """Return x and y of every cell, as (rows, columns, 2)."""
        return _grid(self.origin, self.cell, self.heights.shape)

    def at_base(self) -> Array:
        """Return the cells that show something next to the arm's first joint."""
        table = self.table_points()  # what a ray hits is nearer the camera, if it is raised
        hits = table + (self.eye[:2] - table) * (self.heights / self.eye[2])[..., None]
        return np.asarray(np.hypot(hits[..., 0], hits[..., 1]) < _BASE_RADIUS)

    def pixels(self, points: ArrayLike) -> Array:
        """Return the column and row at which points of shape (..., 3) appear."""
        offset = np.asarray(points, float) - self.eye
        table = self.eye[:2] - offset[..., :2] * self.eye[2] / offset[..., 2:]
        return np.asarray((table - self.origin) / self.cell)[..., ::-1]

    def area(self, mask: Array) -> float:
        """Return the area of table that `mask` covers, in m²."""
        return float(np.count_nonzero(mask) * self.cell**2)


def top_view(view: View, station: ClothStation) -> TopView:
    """Resample an organised frame onto the station's rectangle of table."""
    height, width = view.points.shape[:2]
    if min(height, width) < 2:
        raise InputError("cloth needs an organised cloud, with one point for each pixel")
    origin = np.add(station.low, station.cell / 2)
    shape = tuple(round(side / station.cell) for side in np.subtract(station.high, station.low))
    table = np.dstack([_grid(origin, station.cell, shape), np.zeros(shape)])
    columns, rows = _project(view, transform_points(np.linalg.inv(view.pose), table))
    in_frame = (columns >= 0) & (columns <= width - 1) & (rows >= 0) & (rows <= height - 1)
    if not in_frame.any():
        raise InputError("the camera does not see the cloth station; check its pose")

    nearest = np.rint([rows.clip(0, height - 1), columns.clip(0, width - 1)]).astype(int)
    heights = transform_points(view.pose, view.points[nearest[0], nearest[1]])[..., 2]
    heights[~(in_frame & np.isfinite(heights))] = np.nan
    colours = np.zeros((*shape, 3), np.uint8)
    if view.colours is not None:
        colours = cv2.remap(view.colours, columns, rows, cv2.INTER_LINEAR)
    eye = view.pose[:3, 3].copy()
    return TopView(colours, heights.astype(np.float32), in_frame, eye, origin, station.cell)


def _grid(origin: Array, cell: float, shape: tuple[int, ...]) -> Array:
    return np.asarray(origin + np.moveaxis(np.indices(shape), 0, -1) * cell)


def _project(view: View, points: Array) -> tuple[Array, Array]:
    """Return the column and row of `points`, given in the camera's frame; -1 outside the frame.

    A cloud comes with no intrinsics, so the lens is fitted to the cloud's own points. This also
    places the pixels that have a colour and no depth, as black cloth often does.
    """
    step = max(1, int(np.sqrt(view.points[..., 0].size / _LENS_SAMPLES)))
    sample = view.points[::step, ::step].astype(float)
    valid = np.isfinite(sample).all(axis=-1) & (sample[..., 2] > 0)
    if np.count_nonzero(valid) < _MIN_LENS_SAMPLES:
        raise InputError("the overhead frame has almost no depth; check the camera's exposure")
    terms, pixels = _lens_terms(sample[valid]), np.argwhere(valid)[:, ::-1] * step
    lens = np.linalg.lstsq(terms, pixels, rcond=None)[0]
    if np.median(np.abs(terms @ lens - pixels)) > _MAX_LENS_ERROR:
        raise InputError("the overhead cloud is not in its camera's optical frame")
    pinhole = np.linalg.lstsq(terms[:, :3], pixels, rcond=None)[0]

    wanted = _lens_terms(points)
    found = wanted @ lens
    # Far outside the frame, the distortion terms can bend a point back into it.
    distortion = np.abs(found - wanted[..., :3] @ pinhole).max(axis=-1) / max(view.points.shape)
    found[(distortion > _MAX_DISTORTION) | (points[..., 2] <= 0)] = -1
    return found[..., 0].astype(np.float32), found[..., 1].astype(np.float32)


def _lens_terms(points: Array) -> Array:
    depth = np.maximum(points[..., 2], 1e-6)
    x, y = points[..., 0] / depth, points[..., 1] / depth
    radial = x * x + y * y
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y, x * radial, y * radial], axis=-1)
