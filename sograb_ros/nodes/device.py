"""The base of every node that moves something."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup

from sograb_ros.devices import Move
from sograb_ros.drivers.clock import Clock, attentive_time
from sograb_ros.errors import RigError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.clients import Answer, Asked, Interface
from sograb_ros.nodes.topics import HEARTBEAT


@dataclass(frozen=True)
class Goal(Generic[Asked, Answer]):
    """A goal in progress."""

    request: Asked
    result: Answer  # for the handler to fill
    feedback: Callable[[object], None]
    stop_reason: Callable[[], str]  # empty while the goal may go on

    def check(self) -> None:
        """Raise `RigError` if the goal must stop. Call it often, and halt the device on it."""
        if reason := self.stop_reason():
            raise RigError(reason)


class DeviceNode(SograbNode):
    """Serves actions that stop when they are cancelled or the runner's heartbeat ends."""

    _last_beat: float | None = None

    @cached_property
    def planned_moves(self) -> list[Move]:
        """The moves that the plan was checked with, or none without a plan."""
        return self.job.plan.moves(self.rig) if self.option("plan") else []

    def serve_action(
        self,
        kind: type[Interface[Asked, Answer]],
        name: str,
        handler: Callable[[Goal[Asked, Answer]], None],
        device: str = "",
    ) -> None:
        """Offer an action whose `handler` runs on the worker. A failure goes into `error`.

        Actions that name the same `device` take one goal at a time between them.
        """
        if self._last_beat is None:
            self._last_beat = -self.rig.timeouts.heartbeat
            self._busy: set[str] = set()
            self.subscribe(HEARTBEAT, self._on_heartbeat)
        device = device or name

        def accept(_: object) -> GoalResponse:
            # A goal that queued behind another would start when nobody expects it.
            if device in self._busy:
                return GoalResponse.REJECT
            self._busy.add(device)
            return GoalResponse.ACCEPT

        def carry_out(goal: Goal[Asked, Answer]) -> None:
            # A runner that has only just started may have its goal here before its first beat.
            Clock().wait(self._heard_runner, self.rig.timeouts.heartbeat, self.check_open)
            goal.check()
            handler(goal)

        async def execute(handle: ServerGoalHandle) -> Answer:
            goal = Goal(
                handle.request, kind.Result(), handle.publish_feedback, lambda: self._stop(handle)
            )
            error = await self.on_worker(lambda: carry_out(goal), answered=True)
            setattr(goal.result, "error", error)  # noqa: B010  (every action here has the field)
            self._busy.discard(device)
            if not error:
                handle.succeed()
            elif handle.is_cancel_requested:
                handle.canceled()
            else:
                handle.abort()
            return goal.result

        ActionServer(
            self,
            kind,
            name,
            execute,
            goal_callback=accept,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
            result_timeout=10,  # s; every status message lists the goals still kept
        )

    def _on_heartbeat(self, _: object) -> None:
        self._last_beat = attentive_time()

    def _heard_runner(self) -> bool:
        return attentive_time() - (self._last_beat or 0.0) < self.rig.timeouts.heartbeat

    def _stop(self, handle: ServerGoalHandle) -> str:
        if handle.is_cancel_requested:
            return "cancelled"
        if self.closing.is_set():
            return "it is shutting down"
        return "" if self._heard_runner() else "stopped, since the runner's heartbeat is silent"
