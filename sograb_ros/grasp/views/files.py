"""Read a scene from any file: a cloud, a depth image, or a list of views with their poses."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydantic import Field, PositiveFloat

from sograb_ros.depth import METRES_PER_COUNT, Intrinsics, depth_view
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, Box, View
from sograb_ros.grasp.clouds.columns import MOST_VALUES, NUMPY_SUFFIXES, read_numpy
from sograb_ros.grasp.clouds.files import naming, read_cloud
from sograb_ros.grasp.clouds.pose import as_pose, read_numbers, read_pose
from sograb_ros.grasp.views.captures import Scene, empty_scene
from sograb_ros.grasp.views.intrinsics import read_intrinsics
from sograb_ros.limits import FURTHEST_CAMERA, MAX_POINTS
from sograb_ros.settings import RelativePath, Settings, parse_settings
from sograb_ros.units import METRES_PER, Units

_IMAGE_SUFFIXES = (".png", ".tif", ".tiff")
_LIST_SUFFIXES = (".yaml", ".yml", ".json")
_DEPTH_RANGE = (0.05, 5.0)  # m, of most of a grasp's depth image; else its scale is wrong


@dataclass(frozen=True)
class Reading:
    """What a user says of scan files, beyond what they hold."""

    units: Units = "m"  # of clouds, poses and depth images of floats
    box: Box | None = None  # m, in each file's own frame
    intrinsics: Intrinsics | None = None  # of depth images
    depth_scale: float = METRES_PER_COUNT  # m for each count of an integer depth image
    empty: Path | None = None  # a scan of the scene without the object

    def empty_points(self) -> Array | None:
        """Read that scan, if there is one."""
        return None if self.empty is None else empty_scene(read_scene(self.empty, self), self.box)


class _ViewEntry(Settings):
    file: RelativePath  # a cloud in the camera's frame, or a depth image
    pose: Any  # the camera in the common frame: a 4x4 matrix, or a file that holds one
    intrinsics: Any = None
    colour: RelativePath | None = None  # an image to which the depth image is aligned
    depth_scale: PositiveFloat | None = None


class _ViewList(Settings):
    views: tuple[_ViewEntry, ...] = Field(min_length=1, max_length=255)
    intrinsics: Any = None  # for views that give none
    depth_scale: PositiveFloat | None = None
    pose_units: Units | None = None  # by default those of the clouds


def read_scene(path: Path, reading: Reading) -> Scene:
    """Read a file, in metres. A depth image is one view, from a camera at the origin."""
    if path.suffix.lower() in _LIST_SUFFIXES:
        return _read_views(path, reading)
    view = _depth_view(path, reading, None)
    return read_cloud(path, reading.units) if view is None else [view]


def _read_views(path: Path, reading: Reading) -> list[View]:
    content = read_numbers(path)
    listed = parse_settings(
        _ViewList, {"views": content} if isinstance(content, list) else content, path
    )
    views = []
    for number, entry in enumerate(listed.views, 1):
        optics = entry.intrinsics or listed.intrinsics
        own = replace(
            reading,
            intrinsics=read_intrinsics(optics, path.parent) if optics else reading.intrinsics,
            depth_scale=entry.depth_scale or listed.depth_scale or reading.depth_scale,
        )
        view = _depth_view(entry.file, own, entry.colour) or _cloud_view(entry, reading.units)
        source, is_file = f"{path}: view {number}", isinstance(entry.pose, str)
        pose = read_pose(path.parent / entry.pose) if is_file else as_pose(entry.pose, source)
        pose[:3, 3] *= METRES_PER[listed.pose_units or reading.units]
        if (distance := np.linalg.norm(pose[:3, 3])) > FURTHEST_CAMERA:
            raise InputError(f"{source}: the camera is {distance:.0f} m away; add pose_units: mm")
        views.append(replace(view, pose=pose))
    return views


def _cloud_view(entry: _ViewEntry, units: Units) -> View:
    if entry.colour:
        raise InputError(f"{entry.file} is a cloud, and only a depth image takes a colour image")
    cloud = read_cloud(entry.file, units)
    colours = None if cloud.colours is None else cloud.colours[None]
    return View(cloud.points[None].astype(np.float32), colours, np.eye(4))


def _depth_view(path: Path, reading: Reading, colour: Path | None) -> View | None:
    """Return None if the file is no depth image."""
    colours = None
    if colour:
        with naming(colour):
            colours = np.asarray(_image(colour).convert("RGB"))
    with naming(path):
        if path.suffix.lower() in _IMAGE_SUFFIXES:
            values = np.asarray(_image(path))
        elif path.suffix.lower() in NUMPY_SUFFIXES:
            values, stored = read_numpy(path)
            values, colours = values.squeeze(), stored if colours is None else colours
            if values.ndim != 2 or min(values.shape) <= MOST_VALUES:
                return None
        else:
            return None
        if reading.intrinsics is None:
            raise InputError("a depth image needs its camera's --intrinsics")
        return depth_view(_metres(values, reading), reading.intrinsics, colours, np.eye(4))


def _metres(values: Array, reading: Reading) -> Array:
    if values.ndim != 2 or values.itemsize < 2:
        raise InputError("it is an 8-bit or colour picture; a depth image has one 16-bit channel")
    if values.dtype.kind == "f":
        depths, fix = values * METRES_PER[reading.units], "--units"
    else:  # some drivers mark a missing pixel with the largest count
        counts = np.where(values == np.iinfo(np.uint16).max, 0, values)
        depths, fix = counts * reading.depth_scale, "--depth-scale"
    seen = depths[np.isfinite(depths) & (depths > 0)]
    if not len(seen):
        raise InputError("no pixel has a depth")
    if not _DEPTH_RANGE[0] < (usual := np.median(seen)) < _DEPTH_RANGE[1]:
        raise InputError(f"its depths are about {usual:.2g} m; check {fix}")
    return np.asarray(depths)


def _image(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_POINTS:
                raise InputError(f"it has more than the limit of {MAX_POINTS:,} pixels")
            image.load()
            return image
    except (SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(str(error)) from None
