"""The shape of a move in joint space, before it is timed."""

from dataclasses import dataclass
from math import ceil, hypot

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from sograb_ros.arm.chain import along_tool
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.devices import Move
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, rigid_pose

_KNOT_SPACING = 0.02  # m between solutions of the inverse kinematics; a spline fills the rest
_KNOT_TURN = 0.15  # rad of turn between them
_LINE_TOLERANCE = 2e-4  # m that the tool may stray between knots: twice its repeatability
_FEWEST_STEPS = 3  # between knots, which a cubic needs
_FINER = 4  # times more points, to inspect a spline and to refit one that strays
_LONGEST_LINE = 4.0  # m, more than an arm's span


@dataclass(frozen=True)
class Segment:
    """A smooth piece of path. The arm rests at both ends."""

    curve: CubicSpline  # joints (rad) against progress, from 0 to 1
    length: float = 0.0  # m along a straight line; 0 for a move in joint space


def segments(start: Array, move: Move, arm: ArmSettings) -> list[Segment]:
    """Return one segment for each target of `move`, or refuse a target that is out of reach."""
    robot = arm.robot
    if bool(len(move.joints)) == bool(len(move.poses)):
        raise InputError("a move needs either joints or poses")
    if len(move.joints):
        if len(move.joints) != len(start):
            raise InputError(f"a move needs {len(start)} joints, not {len(move.joints)}")
        return [_joint_segment(start, np.array(move.joints, dtype=float), arm)]
    found = []
    for given in move.poses:
        pose = rigid_pose(given, "the move")
        pose[:3, :3] = Rotation.from_matrix(pose[:3, :3]).as_matrix()  # undo rounding
        if move.straight:
            found.append(_straight_segment(start, pose, move.tool_offset, arm))
        else:
            end = robot.chain.inverse(along_tool(pose, -move.tool_offset), arm.home, robot.limits)
            if end is None:
                raise InputError(f"{place(pose[:3, 3])} is out of the arm's reach")
            found.append(_joint_segment(start, end, arm))
        start = found[-1].curve(1.0)
    return found


def place(position: Array) -> str:
    """Write a position for a message."""
    return "({:.3f}, {:.3f}, {:.3f}) m".format(*position.round(3) + 0.0)


def _joint_segment(start: Array, end: Array, arm: ArmSettings) -> Segment:
    _check_range(np.array([start, end]), arm)
    return Segment(CubicSpline([0, 1], [start, end]))


def _straight_segment(start: Array, goal: Array, tool_offset: float, arm: ArmSettings) -> Segment:
    chain = arm.robot.chain
    origin = chain.forward(start, tool_offset)
    travel = goal[:3, 3] - origin[:3, 3]
    turn = Rotation.from_matrix(goal[:3, :3] @ origin[:3, :3].T).as_rotvec()
    length = float(np.linalg.norm(travel))
    if length > _LONGEST_LINE:
        raise InputError(f"{place(goal[:3, 3])} is out of the arm's reach")
    steps = ceil(max(_FEWEST_STEPS, length / _KNOT_SPACING, hypot(*turn) / _KNOT_TURN))
    line = f"the straight line from {place(origin[:3, 3])} to {place(goal[:3, 3])}"
    for count in (steps, _FINER * steps):
        progress = np.linspace(0, 1, count + 1)
        poses = np.tile(np.eye(4), (count + 1, 1, 1))
        poses[:, :3, :3] = Rotation.from_rotvec(np.outer(progress, turn)).as_matrix()
        poses[:, :3, :3] = poses[:, :3, :3] @ origin[:3, :3]
        poses[:, :3, 3] = origin[:3, 3] + np.outer(progress, travel)
        knots = [start]
        for pose in along_tool(poses[1:], -tool_offset):
            joints = chain.inverse_near(pose, knots[-1], start)
            if joints is None:
                raise InputError(f"{line} leaves the arm's reach")
            knots.append(joints)
        curve = CubicSpline(progress, knots)
        between = np.linspace(0, 1, _FINER * count + 1)
        _check_range(curve(between), arm, f" on {line}")
        tips = chain.forward(curve(between), tool_offset)[:, :3, 3]
        strayed = np.linalg.norm(tips - origin[:3, 3] - np.outer(between, travel), axis=1)
        if strayed.max() < _LINE_TOLERANCE:
            return Segment(curve, length)
    raise InputError(f"{line} passes too near a singularity")


def _check_range(joints: Array, arm: ArmSettings, where: str = "") -> None:
    limits = arm.robot.limits
    for sample, joint in np.argwhere(limits.outside(joints))[:1]:
        raise InputError(
            f"joint {joint + 1} would be at {joints[sample, joint]:.3f} rad{where}, at or past "
            f"the end of its range ({limits.low[joint]:.5g} to {limits.high[joint]:.5g})"
        )
