"""Joint states and a `FollowJointTrajectory` action, as `drivers.arm.TrajectoryLink`."""

from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTolerance
from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.arm.trajectory import Trajectory
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Goal
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.clients import Action
from sograb_ros.nodes.hardware.vendor import JointFeed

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
        self._follow = Action(
            node,
            FollowJointTrajectory,
            following.action,
            lambda result: result.error_string,
            _WHY_REJECTED,
        )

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
        goal = FollowJointTrajectory.Goal(
            trajectory=JointTrajectory(joint_names=self._names, points=points),  # no stamp: now
            path_tolerance=self._tolerances(self._following.path_tolerance + slack),
            goal_tolerance=self._tolerances(self._following.goal_tolerance + slack),
            goal_time_tolerance=Duration(seconds=self._following.settle_time).to_msg(),
        )
        return self._follow.send(goal)

    def _tolerances(self, position: float) -> list[JointTolerance]:
        return [JointTolerance(name=name, position=position) for name in self._names]
