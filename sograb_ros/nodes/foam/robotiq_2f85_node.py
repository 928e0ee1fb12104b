"""The Robotiq 2F-85's node. Never run on hardware."""

from sograb_ros.nodes.foam.squeezer import SqueezerNode


class Robotiq2F85Node(SqueezerNode):
    """Squeezes between the gripper's fingers."""

    default_name = "robotiq_2f85"


NODE = Robotiq2F85Node
