"""The standard actions of an arm and of a gripper, which need control_msgs."""

from functools import partial
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

from control_msgs import action
from control_msgs.msg import JointTolerance
from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.arm.trajectory import Trajectory
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Goal
from sograb_ros.errors import InputError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.clients import Action, SentGoal
from sograb_ros.nodes.hardware.vendor import JointFeed
from sograb_ros.rig.gripper import GripperSettings

_LEAD_IN = 0.2  # s to blend from the last commanded position, which must not jump
_WHY_REJECTED = "is the controller active, and are these all of its joints?"


class RosTrajectoryLink:
    """What every arm's ROS driver offers."""

    def __init__(self, node: SograbNode, arm: ArmSettings, clock: Clock) -> None:
        following = self._following = arm.following
        self._names = arm.joint_names
        by_effort = not arm.urdf and arm.franka.command_interface == "effort"
        self._lead_in = 0.0 if by_effort else _LEAD_IN
        topic, stale_after = following.joint_states, following.stale_after
        self.joints = JointFeed(node, topic, self._names, stale_after, clock)
        kind, explain = action.FollowJointTrajectory, attrgetter("error_string")
        self._follow = Action[Any, Any](node, kind, following.action, explain, _WHY_REJECTED)

    def missing(self) -> str:
        """Name what is not there yet, or return ""."""
        return self.joints.missing() or ("" if self._follow.ready() else self._following.action)

    def follow(self, trajectory: Trajectory, slack: float) -> Goal:
        """Send a trajectory. A controller may have no tolerances of its own."""
        rates = (trajectory.positions, trajectory.velocities, trajectory.accelerations)
        points = [
            JointTrajectoryPoint(
                time_from_start=Duration(seconds=self._lead_in + time).to_msg(),
                positions=positions,
                velocities=velocities,
                accelerations=accelerations,
            )
            for time, positions, velocities, accelerations in zip(
                trajectory.times.tolist(), *(rate.tolist() for rate in rates), strict=True
            )
        ]
        goal = action.FollowJointTrajectory.Goal(
            trajectory=JointTrajectory(joint_names=self._names, points=points),  # no stamp: now
            path_tolerance=self._tolerances(self._following.path_tolerance + slack),
            goal_tolerance=self._tolerances(self._following.goal_tolerance + slack),
            goal_time_tolerance=Duration(seconds=self._following.settle_time).to_msg(),
        )
        return self._follow.send(goal)

    def _tolerances(self, position: float) -> list[JointTolerance]:
        return [JointTolerance(name=name, position=position) for name in self._names]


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
        sent = self._client.send(goal)
        return SimpleNamespace(outcome=partial(self._outcome, sent), cancel=sent.cancel)

    def _outcome(self, sent: SentGoal[Any]) -> str | None:
        """Without `allow_stalling`, ros2_control aborts the very goal that has gripped."""
        outcome, result = sent.outcome(), sent.result
        if outcome is None or result is None or (outcome and not result.stalled):
            return outcome
        positions = list(result.state.position) if self._parallel else [result.position]
        self.position = positions[0] if positions else self.position
        return ""
