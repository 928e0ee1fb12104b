"""Where the cameras of another program's bag stood: from `/tf` and `/tf_static`, or from a file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array
from sograb_ros.limits import FURTHEST_CAMERA
from sograb_ros.poses import as_pose, check_fixed, read_calibration_file
from sograb_ros.runs.bags import Bag
from sograb_ros.runs.transforms import Transforms
from sograb_ros.settings import read_yaml


class Frame(NamedTuple):
    """One cloud or depth image of a bag. Times are ns since the epoch."""

    topic: str
    frame_id: str
    stamp: int  # when it was taken; the time at which it was received, if it has no stamp
    received: int
    twin: int = 0  # how many before it on its topic were received at the very same time


def read_links(bag: Bag) -> Transforms:
    """Return all that a bag has on `/tf` and `/tf_static`."""
    links = Transforms()
    for record in bag.records(bag.topics_of("tf2_msgs/msg/TFMessage")):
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
        if not isinstance(entries := read_yaml(file), dict):
            raise InputError(f"{file}: give each camera's frame or topic, a colon, and its pose")
        self._file, self._links, self._encoding = file, links, encoding
        self._base = ""  # that of the first file to name one
        self._entries = {str(name).strip().lstrip("/"): entry for name, entry in entries.items()}

    def pose(self, frame: Frame) -> Array:
        """Return the camera's pose in the base frame."""
        file, entries = self._file, self._entries
        if (entry := entries.get(frame.topic, entries.get(frame.frame_id))) is None:
            raise InputError(f"{file} has no pose for /{frame.topic} or {frame.frame_id!r}")
        if isinstance(entry, str):
            return self._calibrated(file.parent / entry, frame)
        if np.linalg.norm((pose := as_pose(entry, file))[:3, 3]) > FURTHEST_CAMERA:
            raise InputError(f"{file}: the pose of /{frame.topic} seems to be in mm; give metres")
        return pose

    def _calibrated(self, path: Path, frame: Frame) -> Array:
        check_fixed(found := read_calibration_file(path, "mm", self._encoding), path)
        if not found.parent:
            return found.pose
        self._base, times = self._base or found.parent, (frame.stamp, frame.received)
        with naming(f"{path}, which places {found.child!r} in {found.parent!r}"):
            lens = self._links.pose(frame.frame_id, found.child, *times)
            return self._links.pose(found.parent, self._base, *times) @ found.pose @ lens
