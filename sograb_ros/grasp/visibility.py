"""Which places a scan's cameras saw to be empty."""

import numpy as np

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.scan import Scan

_MAX_CELLS = 1000  # along a side of a depth map


def seen_empty(scan: Scan, places: Array, cell: float) -> Array:
    """Return which `places` some camera looked through, to something at least a `cell` behind.

    Each camera's depth map is rebuilt from the object and its occluders, in cells about `cell`
    (m) wide. Where nothing in the workspace was hit, the camera saw through it.
    """
    empty = np.zeros(len(places), bool)
    for index, camera in enumerate(scan.cameras):
        hits = scan.points.compress(scan.views == index, axis=0)
        if not len(hits) or not len(places):  # a camera that saw nothing may not have looked
            continue
        to_camera = np.linalg.inv(camera)
        occluders = scan.occluders.compress(scan.occluder_views == index, axis=0)
        hit_rays, hit_depths = _rays(transform_points(to_camera, np.vstack([hits, occluders])))
        rays, depths = _rays(transform_points(to_camera, places))

        step = max(cell / np.median(hit_depths[::50]), np.ptp(rays, axis=1).max() / _MAX_CELLS)
        corner = rays.min(axis=1, keepdims=True) - 2.5 * step
        rows, columns = ((rays - corner) / step).astype(int)
        depth_map = np.full((rows.max() + 3, columns.max() + 3), np.inf)
        # Hits outside the map fall on its rim, which no place looks at.
        cells = np.clip((hit_rays - corner) / step, 0, np.array(depth_map.shape)[:, None] - 1)
        np.minimum.at(
            depth_map.ravel(), np.ravel_multi_index(cells.astype(int), depth_map.shape), hit_depths
        )
        around = [depth_map[rows + i, columns + j] for i in (-1, 0, 1) for j in (-1, 0, 1)]
        empty |= np.min(around, axis=0) > depths + cell
    return empty


def _rays(points: Array) -> tuple[Array, Array]:
    """Return image coordinates (2, n) and depths of points in a camera's frame."""
    depths = np.maximum(points[:, 2], 1e-3)
    return np.ascontiguousarray(points[:, :2].T) / depths, depths
