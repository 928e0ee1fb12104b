"""Listen to any streaming depth camera, and take steady, placed frames from it."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from std_msgs.msg import Header

from sograb_ros.depth import depth_view
from sograb_ros.drivers.clock import Clock, Guard
from sograb_ros.drivers.frame_median import median_view, optical_view
from sograb_ros.errors import RigError, naming
from sograb_ros.geometry import Array, View
from sograb_ros.nodes.base import SograbNode, sensor_qos
from sograb_ros.nodes.core.robot_model import tf_message
from sograb_ros.nodes.hardware.vendor import now_ns, offered_qos, unsubscribe
from sograb_ros.nodes.topics import first_field
from sograb_ros.rig.cameras import CameraSettings
from sograb_ros.runs import decode, images
from sograb_ros.runs.transforms import Transforms

_KEPT = 2000  # of each link: longer than a capture, at 100 Hz
_DEPTH = 100  # as tf2's own listener has
_AHEAD = 0.1  # s by which a stamp may be in the future; more could pass off a frame of a move
_STILL = 0.001  # m, or radians, that a camera may move during a capture


class LiveTransforms:
    """TF, which refuses a stale link. It subscribes when first needed, as that takes tf2_msgs."""

    def __init__(self, node: SograbNode, stale_after: float) -> None:
        self._node, self._stale_after = node, stale_after
        self._links, self._lock, self._listening = Transforms(), threading.Lock(), False

    def add(self, message: Any, static: bool) -> None:
        """Take a `TFMessage`."""
        with self._lock:
            for link in message.transforms:
                self._links.add(link, static, now_ns(self._node), _KEPT)

    def pose(self, frame: str, base: str, stamp: int) -> Array:
        """Return a frame's pose in `base` at a stamp (ns), or raise `RigError` with the cause."""
        if frame == base:
            return np.eye(4)
        if not self._listening:
            self.listen()
            self._listening = True
        with naming(frame, RigError), self._lock:
            now = now_ns(self._node)
            for child, newest in self._links.latest(frame, base, now).items():
                if abs(age := (now - newest) / 1e9) > self._stale_after:
                    cure = "is its publisher running, on this clock?"
                    raise RigError(f"the transform of {child} is stale: it {_stamped(age)}; {cure}")
            return self._links.pose(frame, base, stamp, now)

    def reaches(self, frame: str, base: str, stamp: int) -> bool:
        """Say whether every moving link between two frames has been sent as late as a stamp."""
        with self._lock:
            newest = self._links.latest(frame, base, now_ns(self._node))
        return all(time >= stamp for time in newest.values())

    def listen(self) -> None:
        """Subscribe to both topics."""
        if not (kind := tf_message()):
            raise RigError("its pose needs TF; source a ROS 2 install, which has tf2_msgs")
        latched = QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        for topic, qos in ("/tf", sensor_qos(_DEPTH)), ("/tf_static", latched):
            take = partial(self.add, static=qos is latched)
            self._node.create_subscription(kind, topic, take, qos)


class _Frame(NamedTuple):
    stamp: int  # ns; the time of arrival, if the driver gives none
    arrived: int
    frame_id: str
    data: bytes


class _Topic:
    """The newest message of a topic, still serialised, since most are never used."""

    def __init__(self, node: SograbNode, kind: type, name: str) -> None:
        self.name = name
        self.newest: _Frame | None = None
        self.on_frame: Callable[[_Frame], None] = lambda frame: None
        self._node, self._kind = node, kind
        self._subscription: Subscription | None = None

    def connect(self) -> None:
        """Subscribe once there is a publisher, and anew if it comes back with another QoS."""
        offers = self._node.get_publishers_info_by_topic(self.name)
        for offer in offers:
            if not offer.topic_type.endswith(f"/{self._kind.__name__}"):
                raise RigError(f"{self.name} is a {offer.topic_type}, not a {self._kind.__name__}")
        qos, had = offered_qos(self._node, self.name), self._subscription
        if offers and (had is None or had.qos_profile.reliability != qos.reliability):
            self.disconnect()
            subscribe = self._node.create_subscription
            self._subscription = subscribe(self._kind, self.name, self._take, qos, raw=True)

    def disconnect(self) -> None:
        """Stop listening."""
        if self._subscription:
            unsubscribe(self._node, self._subscription)
        self._subscription = None

    def latest(self, stale_after: float = np.inf) -> _Frame:
        """Return the newest message, or raise `RigError` if it is no guide to the present."""
        if (frame := self.newest) is None:
            heard = "has sent nothing" if self._subscription else "has no publisher"
            raise RigError(f"{self.name} {heard}; start the camera's driver, or correct the name")
        if (silence := (now_ns(self._node) - frame.arrived) / 1e9) > stale_after:
            raise RigError(f"{self.name} has been silent for {silence:.0f} s")
        age = (frame.arrived - frame.stamp) / 1e9
        if np.isfinite(stale_after) and not -_AHEAD <= age <= stale_after:
            raise RigError(f"{self.name} {_stamped(age)}; set the camera's computer to this clock")
        return frame

    def read(self, frame: _Frame | None = None) -> Any:
        """Unpack a message, or the newest."""
        return deserialize_message((frame or self.latest()).data, self._kind)

    def _take(self, data: bytes) -> None:
        header, now = first_field(data, Header), now_ns(self._node)
        stamp = decode.nanoseconds(header.stamp) or now
        self.newest = _Frame(stamp, now, header.frame_id.lstrip("/"), data)
        self.on_frame(self.newest)


class CameraStream:
    """One camera's topics. The node must be spinning, and must call `check` now and then."""

    def __init__(self, node: SograbNode, camera: CameraSettings, base_link: str) -> None:
        self._node, self._camera, self._base = node, camera, base_link
        stream = self._stream = camera.stream
        self._calibration = None if stream.tf else camera.calibration()
        self._transforms = LiveTransforms(node, stream.stale_after)
        kind, name = (PointCloud2, stream.points) if stream.points else (Image, stream.depth)
        self._frames = _Topic(node, kind, name)
        info = stream.info or f"{stream.depth.rpartition('/')[0]}/camera_info"
        self._info = _Topic(node, CameraInfo, info) if stream.depth else None
        self._colours = _Topic(node, Image, stream.colour) if stream.colour else None
        self._topics = [topic for topic in (self._frames, self._info, self._colours) if topic]

    def check(self) -> None:
        """Subscribe to whichever topics have appeared. Raise `RigError` unless it can capture."""
        for topic in self._topics:
            topic.connect()
        self._check_frames()

    def disconnect(self) -> None:
        """Stop listening."""
        for topic in self._topics:
            topic.disconnect()

    def glimpse(self) -> View:
        """Return the newest frame alone, after a `check`."""
        return self._view(self._frames.latest())

    def capture(self, timeout: float, guard: Guard) -> View:
        """Return the median of the first frames that are stamped after the rig has settled."""
        since, wanted = now_ns(self._node) + round(1e9 * self._stream.settle), self._stream.frames
        taken: dict[int, _Frame] = {}

        def take(frame: _Frame) -> None:
            if min(frame.stamp, frame.arrived) >= since and len(taken) < wanted:
                taken[frame.stamp] = frame

        def enough() -> bool:
            self._check_frames()
            coloured = not self._colours or self._colours.latest().stamp >= since
            return len(taken) == wanted and coloured and self._placed(max(taken))

        self._frames.on_frame = take
        try:
            if not Clock().wait(enough, timeout, guard):
                raise RigError(
                    f"only {len(taken)} of {wanted} frames came on {self._frames.name} within "
                    f"{timeout:g} s, or no colour or transform as late as they"
                )
        finally:
            self._frames.on_frame = lambda frame: None
        views = [self._view(frame) for frame in taken.values()]
        if any(np.abs(view.pose - views[0].pose).max() > _STILL for view in views):
            raise RigError("it moved during the capture; raise its stream.settle")
        return median_view(views)

    def _check_frames(self) -> None:
        """Raise `RigError` with the cause, unless fresh frames arrive and their pose is known."""
        stale_after, colours = self._stream.stale_after, self._colours
        frame = self._frames.latest(stale_after)
        if self._info:
            self._info.latest()
        if colours and colours.latest(stale_after).frame_id != frame.frame_id:
            raise RigError(f"{self._frames.name} is not aligned to {colours.name}")
        self._pose(frame)

    def _placed(self, stamp: int) -> bool:
        """Say whether TF has caught up with a frame. An earlier transform may be of the move."""
        frame_id = self._frames.latest().frame_id
        return all(self._transforms.reaches(*pair, stamp) for pair in self._links(frame_id))

    def _links(self, frame_id: str) -> list[tuple[str, str]]:
        """Return the frames, each with the one it is sought in, that TF must link."""
        if (known := self._calibration) is None:
            return [(frame_id, self._base)]
        return [(known.parent or self._base, self._base), (frame_id, known.child or frame_id)]

    def _pose(self, frame: _Frame) -> Array:
        links = [self._transforms.pose(*pair, frame.stamp) for pair in self._links(frame.frame_id)]
        known = self._calibration
        return self._camera.from_base(links[0] @ known.pose @ links[1] if known else links[0])

    def _view(self, frame: _Frame) -> View:
        message, pose = self._frames.read(frame), self._pose(frame)
        with naming(self._frames.name, RigError):
            if self._info is None:
                view = decode.view(message, pose)
            else:
                depths = images.depths(message, self._stream.depth_scale)
                lens = images.intrinsics(self._info.read(), images.is_rectified(self._frames.name))
                colours = images.colours(self._colours.read()) if self._colours else None
                view = depth_view(depths, lens, colours, pose)
        view = optical_view(view)
        # A position and a target are the optical frame's, whichever way the cloud's own is turned.
        aimed = not (self._stream.tf or self._camera.hand_eye)
        return View(view.points, view.colours, pose) if aimed else view


def _stamped(age: float) -> str:
    return f"is stamped {abs(age):.1f} s {'ago' if age > 0 else 'ahead'}"
