"""All that the planner knows of an arm."""

from collections.abc import Mapping
from dataclasses import dataclass

from sograb_ros.arm.body import Spheres
from sograb_ros.arm.chain import Chain
from sograb_ros.arm.limits import JointLimits
from sograb_ros.geometry import Array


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
