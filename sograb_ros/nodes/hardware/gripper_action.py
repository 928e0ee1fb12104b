"""control_msgs' two gripper actions, as one."""

from typing import Any

from control_msgs import action

from sograb_ros.drivers.feed import Goal
from sograb_ros.errors import InputError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.clients import Action, SentGoal
from sograb_ros.rig.gripper import GripperSettings


class GripperAction:
    """A client of `GripperCommand` or of `ParallelGripperCommand`."""

    def __init__(self, node: SograbNode, gripper: GripperSettings) -> None:
        self._parallel = gripper.driver == "parallel_gripper_command"
        self._joint = gripper.command.joint
        if self._parallel and not hasattr(action, "ParallelGripperCommand"):
            raise InputError("this control_msgs is too old to have ParallelGripperCommand")
        self._kind = action.ParallelGripperCommand if self._parallel else action.GripperCommand
        cause = "its controller ended the goal before the fingers arrived"
        self._client = Action[Any, Any](node, self._kind, gripper.command.action, lambda _: cause)
        self.ready = self._client.ready
        self.position = gripper.command.open_position  # as the last result gave it

    def send(self, position: float, velocity: float, effort: float) -> Goal:
        """Send a goal, in the joint's own units. `GripperCommand` has no velocity."""
        goal = self._kind.Goal()
        if self._parallel:
            goal.command.name = [self._joint] if self._joint else []
            goal.command.position, goal.command.velocity = [position], [velocity]
            goal.command.effort = [effort]
        else:
            goal.command.position, goal.command.max_effort = position, effort
        return _MayStall(self._client.send(goal), self)

    def note(self, result: Any) -> None:
        """Keep the position that a goal ended at."""
        positions = list(result.state.position) if self._parallel else [result.position]
        self.position = positions[0] if positions else self.position


class _MayStall:
    """Without `allow_stalling`, ros2_control aborts the very goal that has gripped something."""

    def __init__(self, sent: SentGoal[Any], client: GripperAction) -> None:
        self._sent, self._client, self.cancel = sent, client, sent.cancel

    def outcome(self) -> str | None:
        outcome, result = self._sent.outcome(), self._sent.result
        if outcome is not None and result is not None and (result.stalled or not outcome):
            self._client.note(result)
            return ""
        return outcome
