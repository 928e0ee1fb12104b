"""Which places a scan's cameras saw to be empty."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.register.sight import SIGHT_DOUBT, frame_about
from sograb_ros.grasp.scan import Scan

_MAX_CELLS = 500  # along a side of a depth map
_NEAREST = 1e-3  # m; keeps a place behind the camera from dividing by zero
_SHADOW_CELLS = 12  # how far aside the doubt about a line of sight is followed


def clearance(scan: Scan, places: Array, cell: float) -> Array:
    """Return how far (m) beyond each place some camera's rays went on.

    It is positive for a place that was seen empty, negative for a hidden one, and NaN where no
    ray came back. Depth maps are rebuilt from the object and its occluders, in cells (m).
    """
    found = np.full(len(places), np.nan)
    for hits, seen in _camera_views(scan, places):
        found = np.fmax(found, _beyond(hits, seen, cell, 1))
    return found


def clearance_along(points: Array, towards: Array, places: Array, cell: float) -> Array:
    """Do as `clearance` does, for one distant camera in about the direction `towards`."""
    frame = frame_about(-towards)
    hits, seen = (np.einsum("ij,nj->in", frame, each - points[0]) for each in (points, places))
    return _beyond(hits, seen, cell, _SHADOW_CELLS)


def _camera_views(scan: Scan, places: Array) -> Iterator[tuple[Array, Array]]:
    """Yield hits and places as (3, n): two image coordinates and the depth, all in metres."""
    for index, camera in enumerate(scan.cameras):
        own = scan.points.compress(scan.views == index, axis=0)
        if not len(own):  # a camera that saw nothing may not have looked
            continue
        hits = np.vstack([own, scan.occluders.compress(scan.occluder_views == index, axis=0)])
        distance = np.linalg.norm(own[0] - camera[:3, 3])
        views = [transform_points(np.linalg.inv(camera), each).T.copy() for each in (hits, places)]
        for view in views:
            view[:2] *= distance / np.maximum(view[2], _NEAREST)
        yield views[0], views[1]


def _beyond(hits: Array, places: Array, cell: float, margin: int) -> Array:
    """A hit blocks the cells around it, and a cone that widens behind it up to `margin` cells."""
    if not places.size:
        return np.empty(0)
    step = max(cell, np.ptp(places[:2], axis=1).max() / _MAX_CELLS)
    corner = places[:2].min(axis=1, keepdims=True) - (margin + 1.5) * step
    rows, columns = ((places[:2] - corner) / step).astype(int)
    depths = np.full((rows.max() + margin + 2, columns.max() + margin + 2), np.inf)
    # Hits outside the map fall on its rim, which no place looks at.
    cells = np.clip((hits[:2] - corner) / step, 0, np.array(depths.shape)[:, None] - 1)
    np.minimum.at(depths.ravel(), np.ravel_multi_index(cells.astype(int), depths.shape), hits[2])
    depths = ndimage.minimum_filter(depths, 3)
    returned = np.isfinite(depths[rows, columns])
    for _ in range(margin - 1):
        depths = np.minimum(depths, ndimage.minimum_filter(depths, 3) + step / SIGHT_DOUBT)
    return np.where(returned, depths[rows, columns] - places[2], np.nan)
