"""Talk and listen to a vendor's ROS driver."""

import importlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType

import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import Subscription
from sensor_msgs.msg import JointState

from sograb_ros.drivers.clock import Clock, Guard
from sograb_ros.drivers.feed import Feed
from sograb_ros.errors import SograbError
from sograb_ros.geometry import Array
from sograb_ros.nodes.topics import Message
from sograb_ros.runs import decode

SAMPLE_PERIOD = 0.02  # s
_SPIN = 0.2  # s of callbacks between two looks at what they have brought


def load_link(module: str) -> ModuleType:
    """Import the module of this package that needs the vendors' messages."""
    try:
        return importlib.import_module(f"{__package__}.{module}")
    except ImportError as error:
        raise SograbError(f"{error}; source the workspace of the robot's ROS driver") from None


@contextmanager
def listening(name: str) -> Iterator[tuple[Node, Guard]]:
    """Join the lab's network. Give a node, and the guard that runs its callbacks during a wait."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node, executor = Node(name, context=context), SingleThreadedExecutor(context=context)
    executor.add_node(node)

    def spin() -> None:
        pause = time.monotonic() + _SPIN
        while time.monotonic() < pause:
            executor.spin_once(timeout_sec=SAMPLE_PERIOD)

    try:
        yield node, spin
    finally:
        node.destroy_node()
        context.try_shutdown()


def now_ns(node: Node) -> int:
    """Return the time on the ROS clock."""
    return int(node.get_clock().now().nanoseconds)


def on_ros_clock(node: Node, steady: float) -> float:
    """Return a time of `Clock` on the ROS clock, which the arm and the gripper share."""
    return now_ns(node) / 1e9 - (Clock().now() - steady)


def sensor_qos(depth: int) -> QoSProfile:
    """Return a profile that matches reliable and best-effort publishers alike."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


def offered_qos(node: Node, topic: str) -> QoSProfile:
    """Return the surest profile that a topic's publishers match. Best effort loses large frames."""
    offers = {each.qos_profile.reliability for each in node.get_publishers_info_by_topic(topic)}
    return QoSProfile(depth=1) if offers == {ReliabilityPolicy.RELIABLE} else sensor_qos(1)


def unsubscribe(node: Node, subscription: Subscription) -> None:
    """End a subscription on the executor's thread, which may be waiting on it."""
    if node.executor:
        node.executor.create_task(node.destroy_subscription, subscription)


def sample(
    node: Node,
    kind: type[Message],
    topic: str,
    callback: Callable[[Message], None],
    raw: bool = False,
) -> None:
    """Subscribe to a topic's newest message, once in each `SAMPLE_PERIOD` at most.

    Franka publishes at 1 kHz, more than rclpy can follow. A timer must keep the node awake.
    """
    node.create_subscription(
        kind, topic, callback, sensor_qos(1), callback_group=_Throttle(), raw=raw
    )


class JointFeed(Feed[Array]):
    """The joints `names`, on a topic that a gripper's driver may publish on too."""

    def __init__(
        self, node: Node, topic: str, names: list[str], stale_after: float, clock: Clock
    ) -> None:
        super().__init__(topic, stale_after, clock)
        self._joints = names
        self.named: set[str] = set()  # every joint that the topic has carried
        sample(node, JointState, topic, self._take)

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


class _Throttle(ReentrantCallbackGroup):
    """Keeps its subscription out of the executor's wait set for a while after each message."""

    _due = 0.0

    def can_execute(self, entity: object) -> bool:
        return time.monotonic() >= self._due

    def beginning_execution(self, entity: object) -> bool:
        self._due = time.monotonic() + 0.75 * SAMPLE_PERIOD  # due again by the timer's next tick
        return True
