"""A Franka Hand, through franka_gripper. It is never homed unasked: that sweeps its stroke."""

import math

from franka_msgs.action import Grasp, Move
from franka_msgs.msg import GraspEpsilon
from sensor_msgs.msg import JointState

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Goal
from sograb_ros.drivers.grippers.parallel import HandLink
from sograb_ros.nodes.base import SograbNode, sensor_qos
from sograb_ros.nodes.clients import Action
from sograb_ros.rig.gripper import GripperSettings


class RosHandLink(HandLink):
    """The only code that knows franka_gripper's messages. Cancelling a goal stops the hand."""

    def __init__(self, node: SograbNode, gripper: GripperSettings, clock: Clock) -> None:
        topic = f"{gripper.namespace}/joint_states"
        super().__init__(topic, gripper, clock)
        node.create_subscription(JointState, topic, self._on_joints, sensor_qos(1))
        self._move = Action(node, Move, f"{gripper.namespace}/move")
        self._grasp = Action(node, Grasp, f"{gripper.namespace}/grasp")

    def move(self, width: float, speed: float) -> Goal:
        """Move the fingers under position control."""
        return self._move.send(Move.Goal(width=width, speed=speed))

    def grasp(self, force: float, speed: float) -> Goal:
        """Close and keep pressing."""
        # A grasp that ends outside epsilon stops pressing, so epsilon spans the whole stroke.
        epsilon = GraspEpsilon(inner=self._settings.max_width, outer=self._settings.max_width)
        goal = Grasp.Goal(width=0.0, epsilon=epsilon, speed=speed, force=force)
        return self._grasp.send(goal)

    def _on_joints(self, message: JointState) -> None:
        if len(message.position) == 2 and math.isfinite(sum(message.position)):
            self.widths.add(sum(message.position))  # each finger gives half of the width
