"""Where the cameras of another program's bag stood: from `/tf` and `/tf_static`, or from a file."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.limits import FURTHEST_CAMERA
from sograb_ros.poses import as_pose, check_fixed, read_calibration_file
from sograb_ros.runs.bags import Bag
from sograb_ros.runs.transforms import Transforms
from sograb_ros.settings import read_yaml


@dataclass(frozen=True)
class Frame:
    """One cloud or depth image of a bag. Times are ns since the epoch."""

    topic: str
    frame_id: str
    stamp: int  # when it was taken; the time at which it was received, if it has no stamp
    received: int
    twin: int = 0  # how many before it on its topic were received at the very same time


def read_links(bag: Bag) -> Transforms:
    """Return all that a bag has on `/tf` and `/tf_static`."""
    links = Transforms()
    topics = [topic for topic, kind in bag.topics.items() if kind.endswith("TFMessage")]
    for record in bag.records(topics):
        name = record.topic.rpartition("/")[2]  # a robot's namespace may come first
        for link in record.decode().transforms if name in ("tf", "tf_static") else ():
            links.add(link, name == "tf_static", record.time)
    return links


class PoseFile:
    """A YAML file that names each camera by topic or by frame.

    Each pose is a 4x4 matrix in metres, or the name of a calibration file. The bag's `links` join
    the frames that easy_handeye's files name; any other file is in millimetres.
    """

    def __init__(self, file: Path, links: Transforms, encoding: str = "utf-8") -> None:
        entries = read_yaml(file)
        if not isinstance(entries, dict):
            raise InputError(f"{file}: give each camera's frame or topic, a colon, and its pose")
        self._file, self._links, self._encoding = file, links, encoding
        self._base = ""  # that of the first file to name one
        self._entries = {str(name).strip().lstrip("/"): entry for name, entry in entries.items()}

    def pose(self, frame: Frame) -> Array:
        """Return the camera's pose in the base frame."""
        file, entries = self._file, self._entries
        entry = entries.get(frame.topic, entries.get(frame.frame_id))
        if entry is None:
            raise InputError(f"{file} has no pose for /{frame.topic} or {frame.frame_id!r}")
        if isinstance(entry, str):
            return self._calibrated(file.parent / entry, frame)
        pose = as_pose(entry, file)
        if np.linalg.norm(pose[:3, 3]) > FURTHEST_CAMERA:
            raise InputError(f"{file}: the pose of /{frame.topic} seems to be in mm; give metres")
        return pose

    def _calibrated(self, path: Path, frame: Frame) -> Array:
        found = read_calibration_file(path, "mm", self._encoding)
        check_fixed(found, path)
        if not found.parent:
            return found.pose
        self._base, times = self._base or found.parent, (frame.stamp, frame.received)
        try:
            lens = self._links.pose(frame.frame_id, found.child, *times)
            return self._links.pose(found.parent, self._base, *times) @ found.pose @ lens
        except InputError as error:
            places = f"it places {found.child!r} in {found.parent!r}"
            raise InputError(f"{path}: {places}, but {error}") from None


class TransformTree:
    """A bag's transforms, which place each message's own frame at its own stamp."""

    def __init__(self, bag: Bag, frame_ids: Collection[str], base_frame: str) -> None:
        self._bag, self._links = bag, read_links(bag)
        try:
            self._base = base_frame.lstrip("/") or self._links.common_base(list(frame_ids))
        except InputError as error:
            raise bag.error(str(error)) from None

    def pose(self, frame: Frame) -> Array:
        """Return the camera's pose in the base frame."""
        try:
            return self._links.pose(frame.frame_id, self._base, frame.stamp, frame.received)
        except InputError as error:
            cure = "for a fixed camera, give --poses FILE in metres, or another --base-frame"
            raise self._bag.error(f"{error}; {cure}") from None
