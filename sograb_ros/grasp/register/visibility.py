"""A scan's lines of sight: where its cameras stood, and which places they saw to be empty."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.scan import Scan

_SAMPLE = 3000  # patches; they fix the line to a few degrees
_CELL = 1.3  # pitches; wide enough that a surface leaves few cells empty
_BEHIND = 2.0  # cells behind the nearest surface, from which a patch is another layer
_HIDDEN = 0.03  # share of patches that may seem hidden in one view, since its rays fan out
_SQUARELY = 0.02  # weight of seeing the surface squarely, which only settles ties
_SEARCH = ((80, np.pi / 2), (16, 0.25), (16, 0.1))  # directions tried, and within how many rad
_AT_ONCE = 16  # of those directions, whose depth maps stay in the processor's cache
_MAX_CELLS = 500  # along a side of a depth map
_NEAREST = 1e-3  # m; keeps a place behind the camera from dividing by zero


def clearance(scan: Scan, places: Array, cell: float) -> Array:
    """Return how far (m) beyond each place some camera's rays went on.

    It is positive for a place that was seen empty, negative for a hidden one, and NaN where no
    ray came back. Depth maps are rebuilt from the object and its occluders, in cells (m).
    """
    return np.asarray(
        np.fmax.reduce([np.full(len(places), np.nan), *clearances(scan, places, cell)])
    )


def clearances(scan: Scan, places: Array, cell: float) -> list[Array]:
    """Return the same for each camera that saw the object."""
    return [_beyond(hits, seen, cell) for hits, seen in _camera_views(scan, places)]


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


def _beyond(hits: Array, places: Array, cell: float) -> Array:
    """A hit blocks its own cell of the depth map, and those around it."""
    if not places.size:
        return np.empty(0)
    step = max(cell, np.ptp(places[:2], axis=1).max() / _MAX_CELLS)
    corner = places[:2].min(axis=1, keepdims=True) - 2.5 * step
    rows, columns = ((places[:2] - corner) / step).astype(int)
    depths = np.full((rows.max() + 3, columns.max() + 3), np.inf)
    # Hits outside the map fall on its rim, which no place looks at.
    cells = np.clip((hits[:2] - corner) / step, 0, np.array(depths.shape)[:, None] - 1)
    np.minimum.at(depths.ravel(), np.ravel_multi_index(cells.astype(int), depths.shape), hits[2])
    depths = ndimage.minimum_filter(depths, 3)[rows, columns]
    return np.where(np.isfinite(depths), depths - places[2], np.nan)


def line_of_sight(points: Array, normals: Array, density: Array, pitch: float) -> Array | None:
    """Return the direction, of either sign, along which no patch hides another.

    One camera cannot see a point behind another, and its points thin out as the surface turns away.
    Fused views have no such line, and give None. `pitch` is the distance (m) between patches.
    """
    step = -(-len(points) // _SAMPLE)
    points, normals = (points - points.mean(axis=0))[::step].astype(np.float32), normals[::step]
    density = density[::step] / density[::step].mean()
    cell, best = _CELL * pitch * np.sqrt(step), np.array([0.0, 0.0, 1.0])
    for count, reach in _SEARCH:
        directions = _cap(count, reach) @ frame_about(best)
        batches = np.split(directions, count // _AT_ONCE)
        hidden = np.concatenate([_hidden_shares(points, each, cell) for each in batches])
        facing = np.abs(directions @ normals.T)
        explained = (facing @ density) ** 2 / (np.square(facing).sum(axis=1) + 1e-9) / len(density)
        # A scan that was thinned to an even density says nothing by it, and gets no weight.
        chosen = np.argmin(hidden - density.std() * explained - _SQUARELY * facing.mean(axis=1))
        best = directions[chosen]
    return best if hidden[chosen] < _HIDDEN else None


def frame_about(direction: Array) -> Array:
    """Return three unit vectors at right angles, as rows. The last is the unit `direction`."""
    x, y, z = direction
    sign = np.copysign(1.0, z)  # Duff et al., 2017
    scale = -1 / (sign + z)
    mixed = x * y * scale
    first = [1 + sign * x * x * scale, sign * mixed, -sign * x]
    return np.array([first, [mixed, sign + y * y * scale, -y], direction])


def _cap(count: int, reach: float) -> Array:
    """Spread directions evenly within `reach` (rad) of the z axis, which is the first."""
    heights = 1 - (1 - np.cos(reach)) * np.arange(count) / count
    around = np.sqrt(1 - heights**2) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * np.arange(count))
    return np.column_stack([around.real, around.imag, heights])


def _hidden_shares(points: Array, directions: Array, cell: float) -> Array:
    """Count patches with nearer ones on every side, so that an occluding edge hides none."""
    frames = np.stack([frame_about(each) for each in directions], axis=1) / cell
    across, up, depths = frames.astype(np.float32) @ points.T
    columns, rows = ((a - a.min(axis=1, keepdims=True)).astype(np.intp) + 1 for a in (across, up))
    width, height = columns.max() + 2, rows.max() + 2
    cells = ((rows + height * np.arange(len(directions))[:, None]) * width + columns).ravel()
    hidden = np.zeros(len(directions))
    for signed in (depths.ravel(), -depths.ravel()):
        nearest = np.full(cells.max() + width + 1, np.inf, np.float32)
        np.minimum.at(nearest, cells, signed)
        cover = np.max([nearest.take(cells + aside) for aside in (-1, 1, -width, width)], axis=0)
        hidden += (signed > cover + _BEHIND).reshape(depths.shape).mean(axis=1) / 2
    return hidden
