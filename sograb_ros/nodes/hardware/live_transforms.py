"""Listen to TF, and refuse to place a camera by a transform that has stopped coming."""

import threading
from functools import partial
from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile

from sograb_ros.errors import InputError, RigError
from sograb_ros.geometry import Array
from sograb_ros.nodes.base import SograbNode, sensor_qos
from sograb_ros.nodes.core.robot_model import tf_message
from sograb_ros.nodes.hardware.vendor import now_ns
from sograb_ros.runs.transforms import Transforms

_KEPT = 2000  # of each link: longer than a capture, at 100 Hz
_DEPTH = 100  # as tf2's own listener has


class LiveTransforms:
    """Subscribes when it is first needed, so a camera with a fixed pose needs no tf2_msgs."""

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
        try:
            with self._lock:
                now = now_ns(self._node)
                for child, newest in self._links.latest(frame, base, now).items():
                    self._check_age(child, (now - newest) / 1e9)
                return self._links.pose(frame, base, stamp, now)
        except InputError as error:
            raise RigError(str(error)) from None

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

    def _check_age(self, child: str, age: float) -> None:
        if abs(age) > self._stale_after:
            raise RigError(
                f"the transform of {child} is stale: it is stamped {abs(age):.0f} s "
                f"{'ago' if age > 0 else 'ahead'}; is its publisher running, on this clock?"
            )
