"""Check the arrays that a program gives, as the readers check what a file holds."""

from dataclasses import replace

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, View, all_axes, rigid_pose
from sograb_ros.grasp.clouds.columns import as_colours
from sograb_ros.grasp.scan import Scan
from sograb_ros.limits import FURTHEST_CAMERA, MAX_POINTS, check_limit
from sograb_ros.units import METRES_PER, UNIT_DIVIDE, Units, check_units

_SAMPLE = 2000  # points, which give a cloud's size


def checked_scan(scan: Scan, units: Units = "m") -> Scan:
    """Return a scan in metres, with colours from 0 to 255, or refuse it."""
    points = _points(scan.points, "(n, 3)", 2)
    if len(sample := _finite_sample(points)):
        check_units(sample, units)
    points = points if units == "m" else points * METRES_PER[units]
    return replace(scan, points=points, colours=_colours(scan.colours, points))


def checked_view(view: View, units: Units = "m") -> View:
    """Return a view in metres, with colours from 0 to 255, or refuse it."""
    points, pose = _points(view.points, "(height, width, 3)", 3), rigid_pose(view.pose, "a view")
    sample = _finite_sample(points)
    # A whole frame may take in a room, so it is in other units only if it is far away too.
    if len(sample) and (units != "m" or np.median(np.abs(sample[:, 2])) > UNIT_DIVIDE):
        check_units(sample, units)
    if units != "m":
        points, pose[:3, 3] = points * METRES_PER[units], pose[:3, 3] * METRES_PER[units]
    if (distance := np.linalg.norm(pose[:3, 3])) > FURTHEST_CAMERA:
        raise InputError(f"a view's camera is {distance:.0f} m away; is its pose in mm?")
    view = View(points, _colours(view.colours, points), pose, view.mask)
    return view if view.mask is None else view.masked(np.asarray(view.mask))


def _points(given: Array, shape: str, dimensions: int) -> Array:
    points = np.asarray(given)
    if points.ndim != dimensions or points.shape[-1] != 3 or points.dtype.kind not in "fiu":
        raise InputError(f"points must be numbers of shape {shape}, not {points.shape}")
    check_limit(points.size // 3, MAX_POINTS, "points")
    return points if points.dtype.kind == "f" else points.astype(float)


def _finite_sample(points: Array) -> Array:
    count = points.size // 3
    sample = points[np.unravel_index(np.arange(0, count, count // _SAMPLE + 1), points.shape[:-1])]
    return np.asarray(sample[all_axes(np.isfinite(sample)) & sample.any(axis=1)])


def _colours(given: Array | None, points: Array) -> Array | None:
    if given is None:
        return None
    if (colours := np.asarray(given)).shape != points.shape:
        raise InputError(f"colours of shape {colours.shape} do not fit points of {points.shape}")
    return as_colours(colours)
