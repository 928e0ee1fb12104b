"""What the running ROS graph offers. It only listens: no goal or command is sent."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from rclpy.action import get_action_names_and_types
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String

from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import RigError
from sograb_ros.geometry import View
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core.robot_model import DESCRIPTION
from sograb_ros.nodes.hardware.camera_stream import CameraStream
from sograb_ros.nodes.hardware.vendor import is_active, offered_qos, unsubscribe
from sograb_ros.rig.cameras import CameraSettings
from sograb_ros.runs import images

DISCOVERY = 3.0  # s for the drivers to be found
PATIENCE = 5.0  # s for a first message, or for TF to place it
_STREAM_PART = re.compile(r"/[^/]*(depth|point|cloud).*", re.IGNORECASE)  # after a camera's name


class Survey:
    """The topics and actions of the graph, and a first message of those that matter."""

    def __init__(self, node: SograbNode) -> None:
        self._node = node
        Clock().sleep(DISCOVERY)

    def actions(self, kind: str) -> list[str]:
        """Return the actions of a type, such as `GripperCommand`."""
        return _of_type(get_action_names_and_types(self._node), kind)

    def active(self, kind: str) -> list[str]:
        """Return those of them whose controller is active."""
        return [name for name in self.actions(kind) if is_active(self._node, name)]

    def topics(self, kind: str) -> list[str]:
        """Return the topics of a type that have a publisher."""
        listed = _of_type(self._node.get_topic_names_and_types(), kind)
        return [name for name in listed if self._node.count_publishers(name)]

    def description(self) -> str:
        """Return the robot's URDF, or ""."""
        names = [name for name in self.topics("String") if name.endswith("/robot_description")]
        heard = self._first(String, names[:1], DESCRIPTION.qos)
        return next((str(message.data) for message in heard.values()), "")

    def joints(self) -> dict[str, dict[str, float]]:
        """Return the positions on each `JointState` topic."""
        heard = self._first(JointState, self.topics("JointState"))
        return {name: dict(zip(m.name, m.position, strict=False)) for name, m in heard.items()}

    def cameras(self) -> dict[str, dict[str, str]]:
        """Return each camera's best `stream`, or for zivid-ros none, by the start of its topics."""
        pictures = self._first(Image, self.topics("Image"))
        plain, coloured = [], []
        for name, depth in pictures.items():
            if images.is_depth(depth, name):
                twins = [t for t, colour in pictures.items() if _is_aligned(depth, colour)]
                twins.sort(key=lambda t: images.is_rectified(t) != images.is_rectified(name))
                plain.append({"depth": name})
                coloured += [{"depth": name, "colour": twin} for twin in twins[:1]]
        clouds = [{"points": name} for name in self.topics("PointCloud2")]
        best: dict[str, dict[str, str]] = {}
        for stream in [*coloured, *clouds, *plain]:  # an image is smaller than its cloud
            topic = next(iter(stream.values()))
            best.setdefault(_STREAM_PART.sub("", topic) or topic, stream)
        served = {name for name, _ in self._node.get_service_names_and_types()}
        zivids = tuple(name for name in best if f"{name}/capture" in served)
        streams = {name: stream for name, stream in best.items() if not name.startswith(zivids)}
        return streams | {name: {} for name in zivids}

    def view(self, camera: CameraSettings, base_link: str) -> View:
        """Return a capture, or raise `RigError` with what keeps the camera from giving one."""
        stream = CameraStream(self._node, camera, base_link)

        def ready() -> bool:
            with suppress(RigError):
                stream.check()
                return True
            return False

        try:
            Clock().wait(ready, PATIENCE)
            return stream.capture(camera.stream.frames * PATIENCE, self._node.check_open)
        finally:
            stream.disconnect()

    def _first(self, kind: type, topics: list[str], qos: Any = None) -> dict[str, Any]:
        heard: dict[str, Any] = {}
        subscriptions = []
        for topic in topics:
            take, profile = partial(heard.__setitem__, topic), qos or offered_qos(self._node, topic)
            subscriptions.append(self._node.create_subscription(kind, topic, take, profile))
        Clock().wait(lambda: len(heard) == len(topics), PATIENCE)
        for subscription in subscriptions:
            unsubscribe(self._node, subscription)
        return {topic: heard[topic] for topic in topics if topic in heard}


def _of_type(listed: list[tuple[str, list[str]]], kind: str) -> list[str]:
    return sorted(name for name, types in listed if any(t.endswith(f"/{kind}") for t in types))


def _is_aligned(depth: Image, colour: Image) -> bool:
    shapes = [(image.header.frame_id, image.width, image.height) for image in (depth, colour)]
    return images.is_colour(colour) and shapes[0] == shapes[1]
