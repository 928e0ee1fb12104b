"""Read a scene: a cloud, a depth image, or a list of views with their poses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, PositiveFloat

from sograb_ros.depth import (
    METRES_PER_COUNT,
    Intrinsics,
    counts_in_metres,
    depth_view,
    open_picture,
)
from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array, Box, View
from sograb_ros.grasp.clouds import columns
from sograb_ros.grasp.clouds.files import read_cloud
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.views.arrays import checked_scan, checked_view
from sograb_ros.grasp.views.intrinsics import read_intrinsics
from sograb_ros.limits import FURTHEST_CAMERA
from sograb_ros.poses import as_pose, read_numbers, read_pose
from sograb_ros.settings import RelativePath, Settings, parse_settings
from sograb_ros.units import METRES_PER, Units, agreed_scale

Scene = Scan | Sequence[View]  # one plain cloud, or the views of calibrated cameras

_IMAGE_SUFFIXES = (".png", ".tif", ".tiff")
_LIST_SUFFIXES = (".yaml", ".yml", ".json")
_LOSSY = ("JPEG", "WEBP", "AVIF")
_DEPTH_RANGE = (0.05, 5.0)  # m, of most of a grasp's depth image; else its scale is wrong


@dataclass(frozen=True)
class Reading:
    """What a user says of scenes, beyond what they hold. Each is an option of `measure` too."""

    units: Units = "m"  # of clouds, poses and depth images of floats
    box: Box | None = None  # m, in each scene's own frame
    intrinsics: Intrinsics | None = None  # of depth images
    depth_scale: float | None = None  # m for each count of an integer depth image
    empty: Any = None  # the scene without the object
    encoding: str = "utf-8"  # of tables


class _ViewEntry(Settings):
    file: RelativePath  # a cloud in the camera's frame, or a depth image
    pose: Any  # the camera in the common frame: a 4x4 matrix, or a file that holds one
    intrinsics: Any = None
    colour: RelativePath | None = None  # an image to which the depth image is aligned
    mask: RelativePath | None = None  # a picture that is not black on the object
    depth_scale: PositiveFloat | None = None


class _ViewList(Settings):
    views: tuple[_ViewEntry, ...] = Field(min_length=1, max_length=255)
    intrinsics: Any = None  # for views that give none
    depth_scale: PositiveFloat | None = None
    pose_units: Units | None = None  # by default those of the clouds


def read_scene(
    given: Any, reading: Reading, colour: Any = None, mask: Any = None, name: str = ""
) -> Scene:
    """Return a file or an array in metres. A depth image is one view, from the origin."""
    with naming(name or str(given)):
        scene = _read_file(Path(given), reading) if is_path(given) else _from_arrays(given, reading)
        if colour is None and mask is None:
            return scene
        if isinstance(scene, Scan) or len(scene[0].points) == 1:
            raise InputError("it is a cloud, and only a depth image takes a colour image or a mask")
        if len(scene) > 1:
            raise InputError("it has several views; give each its own `colour:` or `mask:`")
        view = scene[0] if colour is None else scene[0].coloured(_read_colours(colour))
        return [view if mask is None else view.masked(_read_mask(mask))]


def is_path(given: Any) -> bool:
    """Whether something names a file, and is not its content."""
    return isinstance(given, str | PathLike)


def _from_arrays(given: Any, reading: Reading) -> Scene:
    if given is None:
        raise InputError("there is no such capture")
    if isinstance(given, Scan):
        return checked_scan(given, reading.units)
    views = [given] if isinstance(given, View) else given
    if isinstance(views, list | tuple) and views and all(isinstance(v, View) for v in views):
        return [checked_view(view, reading.units) for view in views]
    with naming("give a file's path, an array, a Scan or views", catching=(TypeError, ValueError)):
        values = np.asarray(given, None if isinstance(given, np.ndarray) else float)
    if _is_image(values):
        return [_depth_view(values, None, reading)]
    return checked_scan(Scan(*columns.split_columns(values)), reading.units)


def _read_file(path: Path, reading: Reading) -> Scene:
    suffix = path.suffix.lower()
    if suffix in _LIST_SUFFIXES:
        return _read_views(path, reading)
    if suffix in _IMAGE_SUFFIXES:
        return [_depth_view(np.asarray(open_picture(path)), None, reading)]
    if suffix in columns.NUMPY_SUFFIXES and _is_image((arrays := columns.read_numpy(path))[0]):
        return [_depth_view(*arrays, reading)]
    return read_cloud(path, reading.units, reading.encoding)


def _read_views(path: Path, reading: Reading) -> list[View]:
    content = read_numbers(path)
    content = {"views": content} if isinstance(content, list) else content
    listed = parse_settings(_ViewList, content, path)
    views = []
    for number, entry in enumerate(listed.views, 1):
        source, optics = f"view {number}", entry.intrinsics or listed.intrinsics
        if entry.file.suffix.lower() in _LIST_SUFFIXES:
            raise InputError(f"{source}: its file must be a cloud or a depth image")
        lens = optics and read_intrinsics(optics, path.parent, reading.encoding)
        scale = entry.depth_scale or listed.depth_scale or reading.depth_scale
        own = replace(reading, intrinsics=lens or reading.intrinsics, depth_scale=scale)
        scene = read_scene(entry.file, own, entry.colour, entry.mask)
        units = listed.pose_units or reading.units
        if isinstance(entry.pose, str):
            pose = read_pose(path.parent / entry.pose, None, units, reading.encoding)
        else:
            pose = as_pose(entry.pose, source)
        pose[:3, 3] *= METRES_PER[units]
        if (distance := np.linalg.norm(pose[:3, 3])) > FURTHEST_CAMERA:
            raise InputError(f"{source}: the camera is {distance:.0f} m away; add pose_units: mm")
        if isinstance(scene, Scan):
            colours = None if scene.colours is None else scene.colours[None]
            scene = [View(scene.points[None].astype(np.float32), colours, pose)]
        views.append(replace(scene[0], pose=pose))
    return views


def _is_image(values: Array) -> bool:
    return values.squeeze().ndim == 2 and min(values.squeeze().shape) > columns.MOST_VALUES


def _depth_view(values: Array, colours: Array | None, reading: Reading) -> View:
    if (optics := reading.intrinsics) is None:
        raise InputError("a depth image needs its camera's --intrinsics")
    if (values := values.squeeze()).ndim != 2 or values.itemsize < 2:
        raise InputError("it is an 8-bit or colour picture; a depth image has one 16-bit channel")
    if values.dtype.kind == "f":
        depths, fix = values * METRES_PER[reading.units], "--units"
    else:
        scale = agreed_scale(reading.depth_scale, optics.depth_scale, "its intrinsics say")
        depths, fix = counts_in_metres(values, scale or METRES_PER_COUNT), "--depth-scale"
    seen = depths[np.isfinite(depths) & (depths > 0)]
    if not len(seen):
        raise InputError("no pixel has a depth")
    if not _DEPTH_RANGE[0] < (usual := np.median(seen)) < _DEPTH_RANGE[1]:
        raise InputError(f"its depths are about {usual:.2g} m; check {fix}")
    return depth_view(depths, optics, colours, np.eye(4))


def _read_colours(given: Any) -> Array:
    """Return (height, width, 3) uint8 RGB."""
    if is_path(given):
        with naming(given):
            return np.asarray(open_picture(Path(given)).convert("RGB"))
    if (values := np.asarray(given)).ndim != 3 or values.shape[2] not in (3, 4):
        raise InputError(f"a colour image has the shape (height, width, 3), not {values.shape}")
    return columns.as_colours(values[..., :3])


def _read_mask(given: Any) -> Array:
    if not is_path(given):
        return np.asarray(given)
    with naming(path := Path(given)):
        if path.suffix.lower() in columns.NUMPY_SUFFIXES:
            return columns.read_numpy(path)[0]
        image = open_picture(path)
    if image.format in _LOSSY:  # which leaves grey ripples beside every edge
        brightness = np.asarray(image.convert("RGB")).max(axis=2)
        return np.asarray(brightness > brightness.max() // 2)
    return np.asarray(image if image.mode.startswith(("I", "F")) else image.convert("RGBA"))
