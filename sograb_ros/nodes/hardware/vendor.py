"""Talk and listen to a vendor's ROS driver."""

import importlib
from functools import cache
from types import ModuleType
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import JointState

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed
from sograb_ros.errors import SograbError
from sograb_ros.geometry import Array
from sograb_ros.nodes.base import SograbNode, sensor_qos
from sograb_ros.nodes.clients import Service
from sograb_ros.runs import decode

_client = cache(Service[Any, Any])


def load_link(module: str, package: str = f"{__package__}.") -> ModuleType:
    """Import the module of this package that needs the vendors' messages."""
    try:
        return importlib.import_module(package + module)
    except ImportError as error:
        raise SograbError(f"{error}; source the workspace of the robot's ROS driver") from None


def ask(node: Node, kind: Any, service: str, request: Any, timeout: float = 5.0) -> Any:
    """Call a driver's service, through the one client that the node keeps for it."""
    return _client(node, kind, service).call(request, timeout)


def now_ns(node: Node) -> int:
    """Return the time on the ROS clock."""
    return int(node.get_clock().now().nanoseconds)


def on_ros_clock(node: Node, steady: float) -> float:
    """Return a time of `Clock` on the ROS clock, which the arm and the gripper share."""
    return now_ns(node) / 1e9 - (Clock().now() - steady)


def offered_qos(node: Node, topic: str) -> QoSProfile:
    """Return the surest profile that a topic's publishers match. Best effort loses large frames."""
    offers = {each.qos_profile.reliability for each in node.get_publishers_info_by_topic(topic)}
    return QoSProfile(depth=1) if offers == {ReliabilityPolicy.RELIABLE} else sensor_qos(1)


def unsubscribe(node: Node, subscription: Subscription) -> None:
    """End a subscription on the executor's thread, which may be waiting on it."""
    if node.executor:
        node.executor.create_task(node.destroy_subscription, subscription)


class JointFeed(Feed[Array]):
    """The joints `names`, on a topic that a gripper's driver may publish on too."""

    def __init__(
        self, node: SograbNode, topic: str, names: list[str], stale_after: float, clock: Clock
    ) -> None:
        super().__init__(topic, stale_after, clock)
        self._joints = names
        self.named: set[str] = set()  # every joint that the topic has carried
        node.sample(JointState, topic, self._take)

    def missing(self) -> str:
        """Name the topic, or the joints that it lacks, or return ""."""
        if self.fresh():
            return ""
        absent = [name for name in self._joints if name not in self.named]
        if not (absent and self.named):
            return f"{self._name}, which is silent"
        return f"{', '.join(absent)} on {self._name}, which has {', '.join(sorted(self.named))}"

    def _take(self, message: JointState) -> None:
        self.named = self.named | set(message.name)
        if (joints := decode.joints(message, self._joints)) is not None:
            self.add(joints)
