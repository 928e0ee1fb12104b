"""The arm's node, under the name that it has on a Franka."""

from sograb_ros.nodes.hardware.trajectory_arm_node import ArmNode

NODE = ArmNode
