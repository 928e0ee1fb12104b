"""All that the planner knows of an arm, and the settings that it is read from."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import radians

import numpy as np
from pydantic import PositiveFloat

from sograb_ros.arm.body import Spheres
from sograb_ros.arm.chain import Chain, JointLimits
from sograb_ros.geometry import Array, Box, Vector, top_down
from sograb_ros.settings import RelativePath, Settings


class UrdfSettings(Settings):
    """The description of an arm of six or seven revolute joints, and where its gripper holds."""

    file: RelativePath  # expanded, not xacro, and with collision shapes
    tip_link: str = "tool0"  # the link that carries the gripper, with z out of it
    tcp: Vector = (0.0, 0.0, 0.0)  # m in that link, midway between the fingers' pads
    tcp_yaw_deg: float = 0.0  # about z, from that link's y to where the fingers open
    # rad/s² on each joint at full speed; a URDF has no such limit
    acceleration: PositiveFloat = 5.0

    @property
    def tcp_pose(self) -> Array:
        """The TCP in the tip link's frame, 4x4."""
        return top_down(self.tcp, radians(self.tcp_yaw_deg)) @ np.diag([1, -1, -1, 1])


@dataclass(frozen=True)
class Shell:
    """A convex piece of the body, in metres in one of the chain's frames."""

    part: str
    link: int
    vertices: Array  # (n, 3)
    of_gripper: bool = False


@dataclass(frozen=True, eq=False)
class Robot:
    """An arm with its hand, but without the fingers."""

    joint_names: tuple[str, ...]
    base_link: str
    chain: Chain
    limits: JointLimits
    body: Spheres  # encloses every link
    outline: Spheres  # reaches just as far as the links do in any direction, for the table
    # For each part, those further along the arm that it can meet, with the share of the clearance
    # that they must keep. Neighbours always touch, and the joint limits keep them safe.
    can_meet: Mapping[str, Mapping[str, float]]
    shells: tuple[Shell, ...]  # what a camera sees
    fixtures: Mapping[str, Box]  # what its URDF puts beside it, by link
