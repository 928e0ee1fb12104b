"""Name the likely mistake, where the views of one capture do not fit together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, View, all_axes, transform_points
from sograb_ros.planes import Plane, planes_in

_SAMPLE = 4000  # pixels of a view
_PARALLEL = 4.0  # degrees between two views of one table, by an ordinary calibration
_LEVEL = 0.025  # m between them, likewise
_TABLE = 0.04  # m, the least `radius` of a plane that shows anything
_FLATTER = 0.4  # of a table's band; a smaller gain is chance
_ON_THE_WRIST = 0.25  # m from the base's origin; a fixed camera so near would be inside the arm
_LINK = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_OPENGL = np.diag([1, -1, -1, 1])


def _resized(view: View) -> View:
    """Return the view as if its optical axis met the middle of the image."""
    rays = view.points[..., 0] / view.points[..., 2]
    columns = np.nonzero(valid := np.isfinite(rays))[1]
    slope, first = np.polyfit(columns, rays[valid], 1)
    scale = -first / (slope * rays.shape[1] / 2)
    corner = np.array([first, first * rays.shape[0] / rays.shape[1], 0]) * view.points[..., 2:]
    return replace(view, points=(view.points - corner) * (scale, scale, 1) + corner)


_MISTAKES: dict[str, Callable[[View], View]] = {
    "is inverted: it must take the camera's points to the shared frame, and OpenCV gives the "
    "opposite": lambda view: replace(view, pose=np.linalg.inv(view.pose)),
    "is that of camera_link, whose x axis points forward; give the optical frame's, with z "
    "forward": lambda view: replace(view, pose=view.pose @ _LINK),
    "has OpenGL's axes, with y up and z backward; negate its second and third columns": (
        lambda view: replace(view, pose=view.pose @ _OPENGL)
    ),
    "is right, but the intrinsics are for another resolution": _resized,
}


def check_depth(view: View, number: int) -> None:
    """Refuse a view whose table is flat only if its depths are distances from the lens."""
    points = _sample(view)
    straightened = points * points[:, 2:] / np.linalg.norm(points, axis=1, keepdims=True)
    bent, flat = (next(_tables(each), None) for each in (points, straightened))
    if flat is None or (bent and len(flat.own) < len(bent.own) / 2):  # a thin slice is no table
        return
    own = points[np.abs(flat.heights(straightened)) < flat.band]
    sag = np.sqrt(np.linalg.eigvalsh(np.cov(own.T))[0])
    if flat.noise < _FLATTER * sag and not (bent and bent.band <= flat.band):
        raise InputError(
            f"view {number} seems to hold each pixel's range from the lens, since its table is "
            "curved; give depth, which is measured along the optical axis"
        )


def check_poses(views: Sequence[View], certain: bool) -> None:
    """Refuse views whose tables do not meet, or any that are `certain` to be at odds."""
    if (meet := _tables_meet(views)) is not False and not certain:
        return
    subsets = [] if meet else [range(len(views)), *([each] for each in range(len(views)))]
    for chosen, (cause, mend) in product(subsets, _MISTAKES.items()):
        with np.errstate(all="ignore"):
            if _tables_meet([mend(v) if n in chosen else v for n, v in enumerate(views)]):
                whose = "each view" if len(chosen) > 1 else f"view {chosen[0] + 1}"
                raise InputError(f"the cameras' views do not meet; the pose of {whose} {cause}")
    for number, view in enumerate(views, 1):
        if 0 < np.linalg.norm(view.pose[:3, 3]) < _ON_THE_WRIST:
            raise InputError(
                f"the cameras' views do not meet; the pose of view {number} is so near the origin "
                "that it may be a wrist calibration, which needs the arm's pose at the capture"
            )
    raise InputError(
        "the cameras' views do not meet; check that each pose is its own camera's, that no camera "
        "has moved, and that the intrinsics and the depth scale are those of these images"
    )


def _tables_meet(views: Sequence[View]) -> bool | None:
    """Whether each view shares a plane with the first, seen from one side. None if unknown."""
    seen = [(v.pose, list(_tables(transform_points(v.pose, _sample(v))))) for v in views]
    if len(seen := [each for each in seen if each[1]]) < 2:
        return None
    (camera, own), *others = seen
    return all(
        any(_one_table(first, camera, second, pose) for first, second in product(own, planes))
        for pose, planes in others
    )


def _one_table(first: Plane, seen_from: Array, second: Plane, also_from: Array) -> bool:
    step = second.centre - first.centre
    normal = first.axes[2] + second.axes[2] * np.sign(first.axes[2] @ second.axes[2])
    return bool(
        first.is_like(second, (seen_from, also_from), _PARALLEL)
        and abs(step @ normal) / 2 < _LEVEL
        and np.linalg.norm(step) < 2 * (first.radius + second.radius)
    )


def _tables(points: Array) -> Iterator[Plane]:
    return (plane for plane in (planes_in(points) if len(points) else ()) if plane.radius > _TABLE)


def _sample(view: View) -> Array:
    points = view.points.reshape(-1, 3)
    points = points[np.random.default_rng(0).integers(len(points), size=_SAMPLE)].astype(float)
    return np.asarray(points[all_axes(np.isfinite(points)) & (points[:, 2] > 0)])
