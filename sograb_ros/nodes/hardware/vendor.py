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
from sograb_ros.errors import RigError, SograbError
from sograb_ros.geometry import Array
from sograb_ros.nodes.base import SograbNode, sensor_qos
from sograb_ros.nodes.clients import Service
from sograb_ros.rig.gripper import GripperSettings
from sograb_ros.runs import decode

_client = cache(Service[Any, Any])


def load_link(module: str) -> ModuleType:
    """Import the module of this package that needs the vendors' messages."""
    try:
        return importlib.import_module(f"{__package__}.{module}")
    except ImportError as error:
        raise SograbError(f"{error}; source the workspace of the robot's ROS driver") from None


def interface(name: str, folder: str = "msg") -> Any:
    """Return a type such as `std_msgs/msg/Bool`, or `std_msgs/Bool`, of any sourced package."""
    package, kind = name.split("/")[0], name.split("/")[-1]
    try:
        return getattr(importlib.import_module(f"{package}.{folder}"), kind)
    except (ImportError, AttributeError):
        raise RigError(f"there is no {package}/{folder}/{kind}; source its workspace") from None


def ask(node: Node, kind: Any, service: str, request: Any, timeout: float = 5.0) -> Any:
    """Call a driver's service, through the one client that the node keeps for it."""
    return _client(node, kind, service).call(request, timeout)


def now_ns(node: Node) -> int:
    """Return the time on the ROS clock."""
    return int(node.get_clock().now().nanoseconds)


def on_ros_clock(node: Node, steady: float) -> float:
    """Return a time of `Clock` on the ROS clock, which the arm and the gripper share."""
    return now_ns(node) / 1e9 - (Clock().now() - steady)


def offered_qos(node: Node, topic: str, depth: int = 1) -> QoSProfile:
    """Return the surest profile that a topic's publishers match. Best effort loses large frames."""
    offers = {each.qos_profile.reliability for each in node.get_publishers_info_by_topic(topic)}
    return QoSProfile(depth=depth) if offers == {ReliabilityPolicy.RELIABLE} else sensor_qos(depth)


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


def controller_of(node: SograbNode, action: str) -> Any:
    """Return its `ControllerState`, or None if no controller manager has it."""
    for name, types in node.get_service_names_and_types():
        if "controller_manager_msgs/srv/ListControllers" in types and node.count_services(name):
            kind = interface("controller_manager_msgs/ListControllers", "srv")
            for each in ask(node, kind, name, kind.Request()).controller:
                if f"/{action.lstrip('/')}".startswith(f"{name.rsplit('/', 2)[0]}/{each.name}/"):
                    return each
    return None


def is_active(node: SograbNode, action: str) -> bool:
    """Say whether an action would take a goal, as far as ros2_control knows."""
    return (found := controller_of(node, action)) is None or found.state == "active"


def check_effort(node: SograbNode, gripper: GripperSettings) -> None:
    """Raise `RigError` if the gripper would press with another force than its goal's."""
    found, (least, most) = controller_of(node, gripper.command.action), gripper.force_range
    claimed = found.claimed_interfaces if found and found.state == "active" else ["effort"]
    if least < most and not any("effort" in name or "force" in name for name in claimed):
        raise RigError(
            f"{found.name} has no effort interface, so it would ignore the force; set its "
            "max_effort_interface, and start it again"
        )
