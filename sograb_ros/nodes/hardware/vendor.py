"""Talk to a vendor's ROS driver from a node's worker thread."""

import importlib
import time
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import RigError, SograbError

SAMPLE_PERIOD = 0.02  # s


def load_link(module: str) -> Any:
    """Import the module of this package that needs the vendors' messages."""
    try:
        return importlib.import_module(f"{__package__}.{module}")
    except ImportError as error:
        raise SograbError(f"{error}; source the workspace that holds franka_ros2") from None


def on_ros_clock(node: Node, steady: float) -> float:
    """Return a time of `Clock` on the ROS clock, which the arm and the gripper share."""
    return float(node.get_clock().now().nanoseconds / 1e9 - (Clock().now() - steady))


def sensor_qos(depth: int) -> QoSProfile:
    """Return a profile that matches reliable and best-effort publishers alike."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


def sample(
    node: Node, kind: Any, topic: str, callback: Callable[[Any], None], raw: bool = False
) -> None:
    """Subscribe to a topic's newest message, once in each `SAMPLE_PERIOD` at most.

    Franka publishes at 1 kHz, more than rclpy can follow. A timer must keep the node awake.
    """
    node.create_subscription(
        kind, topic, callback, sensor_qos(1), callback_group=_Throttle(), raw=raw
    )


def call(client: Client, request: Any, timeout: float) -> Any:
    """Return a service's response, or raise `RigError` with the service's name."""
    if not Clock().wait(client.service_is_ready, timeout):
        raise RigError(f"nothing offers {client.srv_name}")
    future = client.call_async(request)
    if not Clock().wait(future.done, timeout):
        client.remove_pending_request(future)
        raise RigError(f"{client.srv_name} did not answer within {timeout:g} s")
    return future.result()


class VendorGoal:
    """A `feed.Goal` on an action. `explain` words the result of a failed one.

    The client is used only on the executor's thread, since rclpy's has no lock and would lose
    a quick reply.
    """

    def __init__(
        self, node: Node, client: ActionClient, request: Any, explain: Callable[[Any], str]
    ) -> None:
        executor: Any = node.executor
        self._on_executor = executor.create_task
        self._handle: Any = None
        self._cancelled = False
        self._outcome: str | None = None
        if client.server_is_ready():
            self._on_executor(self._pursue, client, request, explain)
        else:
            self._outcome = "its action server is not there"

    def outcome(self) -> str | None:
        """Return None while it runs, "" after a success, or else what went wrong."""
        return self._outcome

    def cancel(self) -> None:
        """Ask for it to end, even if it has not been accepted yet."""
        self._on_executor(self._cancel)

    async def _pursue(self, client: Any, request: Any, explain: Callable[[Any], str]) -> None:
        handle = await client.send_goal_async(request)
        if not handle.accepted:
            self._outcome = "the goal was rejected"
            return
        self._handle = handle
        if self._cancelled:
            self._cancel()
        response = await handle.get_result_async()
        if response.status == GoalStatus.STATUS_SUCCEEDED:
            self._outcome = ""
        else:
            self._outcome = explain(response.result) or "the goal was cancelled or aborted"

    def _cancel(self) -> None:
        self._cancelled = True
        if self._handle is not None and self._outcome is None:
            self._handle.cancel_goal_async()


class _Throttle(ReentrantCallbackGroup):
    """Keeps its subscription out of the executor's wait set for a while after each message."""

    _due = 0.0

    def can_execute(self, entity: Any) -> bool:
        return time.monotonic() >= self._due

    def beginning_execution(self, entity: Any) -> bool:
        self._due = time.monotonic() + 0.75 * SAMPLE_PERIOD  # due again by the timer's next tick
        return True
