"""Make one steady frame out of several from a streaming depth camera."""

from collections.abc import Sequence

import numpy as np

from sograb_ros.errors import RigError
from sograb_ros.geometry import Array, View
from sograb_ros.neighbours import Tree

_FURTHEST = 20.0  # m, for the median point; beyond it the numbers are millimetres
_AHEAD = 0.99  # share of the points that lie before a camera; the rest may be corrupt
_PITCH_SAMPLE = 500  # points, from which the angle between pixels is found
# The optical axes in a camera's body frame, which has x forward and z up (REP 103).
_OPTICAL_IN_BODY = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]], np.float32)


def optical_view(view: View) -> View:
    """Return a frame with z forward, and NaN for each missing point. Some drivers send zeros."""
    valid = np.asarray(np.isfinite(view.points).all(axis=-1) & view.points.any(axis=-1))
    if not valid.any():
        raise RigError("its frames hold no points; is it covered, or nearer than its range?")
    seen = view.points[valid][:: int(valid.sum()) // 10_000 + 1]
    if (distance := np.median(np.linalg.norm(seen, axis=1))) > _FURTHEST:
        raise RigError(f"its points are {distance:.0f} m away; they must be in metres")
    points = np.where(valid[..., None], view.points, np.float32(np.nan))
    forward = int(np.abs(np.median(seen, axis=0)).argmax())
    if forward == 1 or np.mean(seen[:, forward] > 0) < _AHEAD:
        raise RigError("its points are not in the camera's own frame; name the driver's own topic")
    if forward == 2:
        return View(points, view.colours, view.pose)
    return View(points @ _OPTICAL_IN_BODY[:3, :3], view.colours, view.pose @ _OPTICAL_IN_BODY)


def median_view(views: Sequence[View]) -> View:
    """Return, for each pixel that most frames saw, its point of median depth with its colour.

    A point that was measured is taken, since a mean across an edge would float between surfaces.
    """
    if len(views) == 1:
        return views[0]
    if any(len(view.points) == 1 for view in views):
        views = _by_pixel(views)
    if len({(view.points.shape, view.colours is None) for view in views}) > 1:
        raise RigError("its frames differ in size; do two cameras publish on one topic?")
    points = np.stack([view.points for view in views])
    seen = np.isfinite(points[..., 2]).sum(axis=0)
    # Between two middle depths, alternate from pixel to pixel, so that the surface has no bias.
    middle = (seen - np.arange(seen.size).reshape(seen.shape) % 2).clip(min=0) // 2
    chosen = np.take_along_axis(points[..., 2].argsort(axis=0), middle[None], axis=0)[..., None]
    median = np.take_along_axis(points, chosen, axis=0)[0]
    median[2 * seen <= len(views)] = np.nan
    colours = [view.colours for view in views if view.colours is not None]
    colour = np.take_along_axis(np.stack(colours), chosen, axis=0)[0] if colours else None
    return View(median, colour, views[-1].pose)


def _by_pixel(views: Sequence[View]) -> list[View]:
    """Line up unordered clouds with the fullest. A pixel's points all lie on one ray."""
    valid = [np.isfinite(view.points[..., 2]) for view in views]
    slopes = [_slopes(view.points[own]) for view, own in zip(views, valid, strict=True)]
    rays = max(slopes, key=len)
    pitch = np.median(Tree(rays).nearest(rays[:: len(rays) // _PITCH_SAMPLE + 1], 2)[0][..., -1])
    lined_up = []
    for view, own, found in zip(views, valid, slopes, strict=True):
        gaps, nearest = Tree(found).nearest(rays)
        points = view.points[own][nearest]
        points[gaps > pitch / 2] = np.nan
        colours = None if view.colours is None else view.colours[own][nearest][None]
        lined_up.append(View(points[None], colours, view.pose))
    return lined_up


def _slopes(points: Array) -> Array:
    return np.asarray(points[:, :2] / points[:, 2:].clip(min=np.finfo(np.float32).eps))
