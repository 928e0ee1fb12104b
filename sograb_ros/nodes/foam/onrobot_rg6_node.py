"""The OnRobot RG6's node. Never run on hardware."""

from sograb_ros.nodes.foam.squeezer import SqueezerNode


class OnRobotRG6Node(SqueezerNode):
    """Squeezes between the gripper's fingers."""

    default_name = "onrobot_rg6"


NODE = OnRobotRG6Node
