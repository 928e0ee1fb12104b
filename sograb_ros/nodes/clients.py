"""Typed clients of services and actions, which any thread may use."""

import threading
import time
from collections.abc import Callable
from operator import attrgetter
from typing import Generic, TypeVar, cast

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.node import Node
from rclpy.task import Future

from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import RigError

Asked = TypeVar("Asked")
Answer = TypeVar("Answer")


class Interface(Generic[Asked, Answer]):
    """What a generated service or action is to mypy, in the stubs that `make types` writes."""

    Result: Callable[[], Answer]  # of an action


class Service(Generic[Asked, Answer]):
    """The client of one service. `send` gives a future, to poll, await or cancel."""

    def __init__(self, node: Node, kind: type[Interface[Asked, Answer]], name: str) -> None:
        client = node.create_client(kind, name)
        self.name, self.ready = name, client.service_is_ready
        self.send: Callable[[Asked], Future] = client.call_async

    def call(self, request: Asked, timeout: float) -> Answer:
        """Return the response, or raise `RigError` with the service's name."""
        if not Clock().wait(self.ready, timeout):
            raise RigError(f"nothing offers {self.name}")
        future = self.send(request)
        if not Clock().wait(future.done, timeout):
            future.cancel()
            raise RigError(f"{self.name} did not answer within {timeout:g} s")
        return cast(Answer, future.result())


class Action(Generic[Asked, Answer]):
    """The client of one action. `explain` words the result of a goal that failed."""

    def __init__(
        self,
        node: Node,
        kind: type[Interface[Asked, Answer]],
        name: str,
        explain: Callable[[Answer], str] = attrgetter("error"),
        why_rejected: str = "is it busy?",
    ) -> None:
        self.node, self.name, self.explain, self.why_rejected = node, name, explain, why_rejected
        self.client = ActionClient(node, kind, name)
        self.ready: Callable[[], bool] = self.client.server_is_ready

    def send(self, goal: Asked, on_end: Callable[[], None] = lambda: None) -> "SentGoal[Answer]":
        """Send a goal, and do not wait for it."""
        return SentGoal(self, goal, on_end)


class SentGoal(Generic[Answer]):
    """A goal in flight, and a `drivers.feed.Goal`.

    Only the executor's thread touches rclpy's client, which has no lock and loses a quick reply.
    """

    def __init__(
        self, action: Action[Asked, Answer], goal: Asked, on_end: Callable[[], None]
    ) -> None:
        if action.node.executor is None:
            raise RigError(f"{action.node.get_name()} is not running")
        self.ended = threading.Event()
        self.progressed = time.monotonic()  # when it was sent, or last gave feedback
        self.result: Answer | None = None
        self.cancel_asked = self.was_cancelled = False
        self._on_executor, self._on_end = action.node.executor.create_task, on_end
        self._handle: ClientGoalHandle | None = None
        self._problem = ""
        if action.ready():
            self._on_executor(self._pursue, action, goal)
        else:
            self._end("its action server is not there")

    def outcome(self) -> str | None:
        """Return None while it runs, "" after a success, or else what went wrong."""
        return self._problem if self.ended.is_set() else None

    def cancel(self) -> None:
        """Ask for it to end, even if it has not been accepted yet."""
        self.cancel_asked = True
        self._on_executor(self._cancel)

    async def _pursue(self, action: Action[Asked, Answer], goal: Asked) -> None:
        handle = await action.client.send_goal_async(goal, self._on_feedback)
        if not handle.accepted:
            return self._end(f"the goal was rejected; {action.why_rejected}")
        self._handle = handle
        self._cancel()
        reply = await handle.get_result_async()
        self.result, self.was_cancelled = reply.result, reply.status == GoalStatus.STATUS_CANCELED
        if reply.status == GoalStatus.STATUS_SUCCEEDED:
            return self._end("")
        return self._end(action.explain(reply.result) or "the goal was cancelled or aborted")

    def _on_feedback(self, _: object) -> None:
        self.progressed = time.monotonic()

    def _cancel(self) -> None:
        if self.cancel_asked and self._handle is not None and not self.ended.is_set():
            self._handle.cancel_goal_async()

    def _end(self, problem: str) -> None:
        self._problem = problem
        self.ended.set()
        self._on_end()
