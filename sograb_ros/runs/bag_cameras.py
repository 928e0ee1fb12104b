"""The cameras of another program's bag: their topics, their frames, and each frame's points."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, islice
from math import inf
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.spatial import KDTree

from sograb_ros.caveats import Caveat, RigWarning
from sograb_ros.depth import METRES_PER_COUNT, depth_view
from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array, View, transform_points
from sograb_ros.runs import decode, images
from sograb_ros.runs.bags import Bag
from sograb_ros.runs.camera_poses import Frame, PoseFile, read_links
from sograb_ros.runs.decode import FRAME_SUFFIX
from sograb_ros.settings import RelativePath, Settings
from sograb_ros.units import METRES_PER, UNIT_DIVIDE, Units, check_units

_CLOUD, _INFO = "sensor_msgs/msg/PointCloud2", "sensor_msgs/msg/CameraInfo"
_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
# Frames that REP 105 and arms' drivers give to the room or the robot, and never to a lens.
_FIXED_FRAME = re.compile(r"(.*/)?(world|map|odom|table|base|base_link|base_footprint|\w+_link0)")
COLOUR_LAG = 500_000_000  # ns between a depth image and a colour image of the same still scene
_COPIED = 0.99  # of a filtered topic's points lie on the raw one's; a second camera sees more
_ONE_HOUSING = 0.1  # m; lenses nearer than this that fire together are one device's
_COPY_SAMPLE = 2000  # points
_NEIGHBOURS = 9  # a pixel and those around it


class CameraChoice(Settings):
    """Which topics of a bag are its cameras, and how to read them."""

    topics: tuple[str, ...] = Field((), max_length=16)  # clouds or depth images, one a camera
    poses: RelativePath | None = None  # a file of camera poses, in place of /tf and /tf_static
    encoding: str = "utf-8"  # of poses that are saved as tables
    base_frame: str = ""  # empty: the root of the bag's transforms
    units: Units = "m"  # of the clouds, and of depth images of floats
    # m for each count of a 16-bit depth image; by default what the bag says, or else 0.001
    depth_scale: PositiveFloat | None = None
    # whether depth images are free of distortion; by default, if their topic says image_rect
    rectified: bool | None = None
    pair_by: Literal["stamp", "order"] = "stamp"  # order: the nth frame of each camera


class BagCameras:
    """Lists the frames of each camera, and reads one on request."""

    def __init__(self, bag: Bag, choice: CameraChoice) -> None:
        self._bag, self._choice = bag, choice
        self._index: dict[str, list[Frame]] = {}
        self.warnings: list[Caveat] = []
        self._list(topics := self._topics())
        self._links, self._base = read_links(bag), choice.base_frame.lstrip("/")
        self._file = choice.poses and PoseFile(choice.poses, self._links, choice.encoding)
        if not (self._file or self._base):
            frame_ids = dict.fromkeys(frame.frame_id for t in topics for frame in self._index[t])
            with naming(bag):
                self._base = self._links.common_base(list(frame_ids))
        self.frames = {topic: self._index[topic] for topic in self._without_copies(topics)}
        for one, other in combinations((frames[0] for frames in self.frames.values()), 2):
            is_one_lens = one.frame_id == other.frame_id and "optical" in one.frame_id
            if is_one_lens and not (choice.poses or self.warnings):
                raise InputError(
                    f"{bag}: /{one.topic} and /{other.topic} share one frame name; give --poses by "
                    "topic if they are two cameras, or else choose one with --topic"
                )

    def pose(self, frame: Frame) -> Array:
        """Return a camera's pose, from the file or else by its own frame at its own stamp."""
        if self._file:
            return self._file.pose(frame)
        try:
            return self._links.pose(frame.frame_id, self._base, frame.stamp, frame.received)
        except InputError as error:
            cure = "for a fixed camera, give --poses FILE in metres, or another --base-frame"
            raise InputError(f"{self._bag}: {error}; {cure}") from None

    def view(self, frame: Frame) -> View:
        """Return a frame's points in metres, with its camera's pose."""
        pose, message, units = self.pose(frame), self._message(frame), self._choice.units
        place = f"the frame stamped {frame.stamp / 1e9:.3f} on /{frame.topic}"
        with naming(f"{self._bag.path}: {place}"):
            if self._bag.topics[frame.topic] == _CLOUD:
                view = decode.view(message, pose)
            else:
                view = self._from_depths(frame, message, pose)
            valid = np.isfinite(view.points).all(axis=-1) & view.points.any(axis=-1)
            if not valid.any():
                raise InputError("it has no finite points")
            if units == "mm" or np.median(np.abs(view.points[valid])) > UNIT_DIVIDE:
                check_units(view.points[valid], units)  # a room may well be 5 m across
        scale = np.where(valid, METRES_PER[units], np.nan).astype(np.float32)
        view = replace(view, points=view.points * scale[..., None])
        return _from_no_camera(view) if _FIXED_FRAME.fullmatch(frame.frame_id) else view

    def _topics(self) -> list[str]:
        chosen = list(dict.fromkeys(topic.lstrip("/") for topic in self._choice.topics))
        clouds = list(self._firsts(_CLOUD))
        if clouds and not chosen:
            # zivid-ros also publishes each frame without colour, and its normals.
            return [topic for topic in clouds if f"/{topic}".endswith(FRAME_SUFFIX)] or clouds
        depths = [t for t, image in self._firsts(*_IMAGES).items() if images.is_depth(image, t)]
        if not (known := clouds + depths):
            raise InputError(f"{self._bag}: it has no PointCloud2 topic, and no depth images")
        if absent := [topic for topic in chosen if topic not in known]:
            raise InputError(f"{self._bag}: no clouds on /{absent[0]}; it has /{', /'.join(known)}")
        # image_transport offers each image in several forms; the raw one is exact.
        plainest = sorted(depths, key=lambda t: (t.endswith("/compressed"), len(t)), reverse=True)
        forms = {_raw_topic(topic): topic for topic in plainest}
        return chosen or [topic for topic in depths if topic in forms.values()]

    def _firsts(self, *kinds: str) -> dict[str, Any]:
        """Return the first message on each topic of these types, unless it is silent."""
        topics = self._bag.topics_of(*kinds)
        return {t: record.decode() for t in topics for record in islice(self._bag.records([t]), 1)}

    def _list(self, topics: Iterable[str]) -> None:
        """Add the frames of topics to the index, in one pass."""
        found: dict[str, list[Frame]] = {t: [] for t in topics if t not in self._index}
        twins = Counter[tuple[str, int]]()
        for record in self._bag.records(found):
            message, key = record.decode(), (record.topic, record.time)
            stamp = decode.nanoseconds(message.header.stamp) or record.time
            frame = Frame(record.topic, _frame_id(message), stamp, record.time, twins[key])
            found[record.topic].append(frame)
            twins[key] += 1
        self._index |= found

    def _message(self, frame: Frame) -> Any:
        records = self._bag.records([frame.topic], at=frame.received)
        return next(islice(records, frame.twin, None)).decode()

    def _nearest(self, topic: str, frame: Frame, by: str = "stamp", most: float = inf) -> Frame:
        """Return a topic's frame that is nearest in time, which must be within `most` ns."""
        self._list([topic])
        lags = {each: abs(getattr(each, by) - getattr(frame, by)) for each in self._index[topic]}
        if min(lags.values()) > most:
            raise InputError(f"/{topic} has no image of that time")
        return min(lags, key=lags.__getitem__)

    def _from_depths(self, frame: Frame, message: Any, pose: Array) -> View:
        choice, by_name = self._choice, images.is_rectified(frame.topic)
        scale = (choice.depth_scale or METRES_PER_COUNT) / METRES_PER[choice.units]
        depths = images.depths(message, scale)
        info = self._message(self._nearest(self._info_topic(frame), frame))
        optics = images.intrinsics(info, by_name if choice.rectified is None else choice.rectified)
        return depth_view(depths, optics, self._colours(frame, depths.shape), pose)

    def _info_topic(self, frame: Frame) -> str:
        """Find the `CameraInfo` beside a depth image, or else one that names the same frame."""
        infos, name = self._firsts(_INFO), _raw_topic(frame.topic)
        beside = f"{name.rpartition('/')[0]}/camera_info".lstrip("/")
        alike = [topic for topic, info in infos.items() if _frame_id(info) == frame.frame_id]
        if beside in infos and (beside in alike or not alike):
            return beside
        if not alike:
            raise InputError(f"the bag has no CameraInfo for it, such as /{beside}")
        return max(alike, key=lambda topic: _shared_start(topic, name))

    def _colours(self, frame: Frame, shape: tuple[int, ...]) -> Array | None:
        """Return the colour image to which a depth image is aligned, if the bag has one."""

        def kinship(topic: str) -> tuple[int, bool]:
            alike = images.is_rectified(topic) == images.is_rectified(frame.topic)
            return _shared_start(topic, frame.topic), alike

        firsts = self._firsts(*_IMAGES)
        aligned = [topic for topic, image in firsts.items() if _frame_id(image) == frame.frame_id]
        coloured = [topic for topic in aligned if images.is_colour(firsts[topic])]
        for topic in sorted(coloured, key=kinship, reverse=True):
            if images.colours(firsts[topic]).shape[:2] == shape:
                return images.colours(self._message(self._nearest(topic, frame, most=COLOUR_LAG)))
        return None

    def _without_copies(self, topics: list[str]) -> list[str]:
        """Of topics that show one camera's frames, keep the fullest: copies distort the DCD."""
        copies = set[str]()
        for one, other in combinations(topics, 2):
            if not {one, other} & copies and (copy := self._copy_among(one, other)):
                copies.add(copy)
                if self._choice.topics:
                    self.warnings.append(RigWarning.ONE_CAMERA_TWICE(first=one, second=other))
        return [topic for topic in topics if self._choice.topics or topic not in copies]

    def _copy_among(self, one: str, other: str) -> str | None:
        """Return the topic to leave out, if the two share a frame or a stamp and their points."""
        stamps = {frame.stamp for frame in self._index[one]}
        shared = next((frame for frame in self._index[other] if frame.stamp in stamps), None)
        second = shared or self._index[other][0]
        first = self._nearest(one, second)
        if not shared and first.frame_id != second.frame_id:
            return None
        try:
            views = {frame.topic: self.view(frame) for frame in (second, first)}
        except InputError:  # which is reported if the frame is ever chosen
            return None
        points = {topic: _in_base(view) for topic, view in views.items()}
        fewer, more = sorted(points.values(), key=len)
        names = {first.frame_id, second.frame_id}
        gap = np.linalg.norm(np.subtract(*(view.pose[:3, 3] for view in views.values())))
        two_lenses = len(names) == 2 and all("optical" in name for name in names)
        if not ((two_lenses and gap < _ONE_HOUSING) or _lies_on(fewer, more)):
            return None
        return min(views, key=lambda topic: (views[topic].colours is not None, len(points[topic])))


def _from_no_camera(view: View) -> View:
    """Put the origin beyond every point, so that nothing later takes it for a camera's place."""
    shift = np.eye(4)
    shift[2, 3] = np.nanmax(view.points[..., 2]) + 0.01  # m; a depth of zero means missing
    return View(view.points - shift[:3, 3].astype(np.float32), view.colours, view.pose @ shift)


def _frame_id(message: Any) -> str:
    return str(message.header.frame_id.lstrip("/"))


def _raw_topic(topic: str) -> str:
    return topic.removesuffix("/compressedDepth").removesuffix("/compressed")


def _shared_start(one: str, other: str) -> int:
    parts = zip(one.split("/"), other.split("/"), strict=False)
    return next((index for index, (a, b) in enumerate(parts) if a != b), len(one))


def _in_base(view: View) -> Array:
    return transform_points(view.pose, view.points[np.isfinite(view.points[..., 0])])


def _lies_on(points: Array, surface: Array) -> bool:
    """Say whether nearly all points are as near the surface as its own points are to each other."""
    tree = KDTree(surface, balanced_tree=False)
    gaps, nearest = tree.query(points[:: len(points) // _COPY_SAMPLE + 1])
    spacing = tree.query(surface[nearest], [_NEIGHBOURS])[0][:, 0]
    return bool(np.mean(gaps <= spacing) >= _COPIED)
