"""Plan a move: its shape in joint space, and then a smooth timing within the arm's limits."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, hypot, inf, isfinite
from typing import NamedTuple

import numpy as np
import ruckig
from numpy.typing import ArrayLike
from scipy.interpolate import CubicHermiteSpline, CubicSpline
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
_PERIOD = 0.02  # s between samples, at most; the controller fills in with splines
_RAMP = 0.1  # s in which the acceleration builds up; a jump in it trips Franka's reflexes
_HEADROOM = 0.98  # for peaks between the points at which a path is inspected
_INSPECTED = 16  # such points for each knot
_BEND_SHARE = 0.5  # of the acceleration that bends may take; the rest speeds up and brakes
_FEWEST_SAMPLES = 4  # so that the shortest move still shows its ramps
_NEGLIGIBLE = 1e-7  # rad; a shorter move is rounding
_SLOWEST = 0.001  # m/s, which bounds the size of a goal


class _Segment(NamedTuple):
    curve: CubicSpline  # joints (rad) against progress from 0 to 1, at both of which the arm rests
    length: float = 0.0  # m along a straight line; 0 for a move in joint space


def _segments(start: Array, move: Move, arm: ArmSettings) -> list[_Segment]:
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


def _joint_segment(start: Array, end: Array, arm: ArmSettings) -> _Segment:
    _check_range(np.array([start, end]), arm)
    return _Segment(CubicSpline([0, 1], [start, end]))


def _straight_segment(start: Array, goal: Array, tool_offset: float, arm: ArmSettings) -> _Segment:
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
            return _Segment(curve, length)
    raise InputError(f"{line} passes too near a singularity")


def _check_range(joints: Array, arm: ArmSettings, where: str = "") -> None:
    limits = arm.robot.limits
    for sample, joint in np.argwhere(limits.outside(joints))[:1]:
        raise InputError(
            f"joint {joint + 1} would be at {joints[sample, joint]:.3f} rad{where}, at or past "
            f"the end of its range ({limits.low[joint]:.5g} to {limits.high[joint]:.5g})"
        )


@dataclass(frozen=True)
class Trajectory:
    """Samples of one move, from rest to rest. Each array of joints has shape (samples, n)."""

    times: Array  # s, from 0
    positions: Array  # rad
    velocities: Array  # rad/s
    accelerations: Array  # rad/s^2
    tool_offset: float = 0.0  # m, as in the move

    @property
    def duration(self) -> float:
        """Seconds from start to end."""
        return float(self.times[-1])

    def at(self, time: ArrayLike) -> Array:
        """Return the joints at one time or many. Beyond either end, the arm stands still."""
        return np.asarray(self._spline(np.clip(time, 0, self.duration)))

    def sketch(self, arm: ArmSettings) -> Array:
        """Return enough of the tool's poses to draw its path."""
        joints = self.at(np.linspace(0, self.duration, 21))
        return arm.robot.chain.forward(joints, self.tool_offset)

    @cached_property
    def _spline(self) -> CubicHermiteSpline:
        return CubicHermiteSpline(self.times, self.positions, self.velocities)


def plan_move(start_joints: ArrayLike, move: Move, arm: ArmSettings) -> Trajectory:
    """Return the trajectory of `move`, which rests at each pose. It knows of no obstacle."""
    if not (move.speed == 0 or move.speed >= _SLOWEST):
        raise InputError(f"a move's speed must be at least {_SLOWEST} m/s, not {move.speed}")
    if not (isfinite(move.tool_offset) and move.tool_offset >= 0):
        raise InputError(f"a tool's offset must be 0 m or more, not {move.tool_offset}")
    start = np.array(start_joints, dtype=float)
    if len(start) != (count := len(arm.robot.chain)):
        raise InputError(f"the arm has {count} joints, not {len(start)}")
    tool_speed = min(move.speed or inf, arm.tool_speed)
    times, states = [np.zeros(1)], [np.array([[start, np.zeros(count), np.zeros(count)]])]
    for segment in _segments(start, move, arm):
        elapsed, (s, speed, acceleration) = _time(segment, arm, tool_speed)
        q, slope, bend = (segment.curve(s, order) for order in range(3))
        speed, acceleration = speed[:, None], acceleration[:, None]
        times.append(times[-1][-1] + elapsed)
        states.append(np.stack([q, slope * speed, slope * acceleration + bend * speed**2], axis=1))
    positions, velocities, accelerations = np.concatenate(states).swapaxes(0, 1)
    return Trajectory(np.concatenate(times), positions, velocities, accelerations, move.tool_offset)


def _time(segment: _Segment, arm: ArmSettings, tool_speed: float) -> tuple[Array, Array]:
    """Return times after the start, and the progress s with its two derivatives at each.

    With joints q(s), the velocity is q' ds/dt and the acceleration q' d2s/dt2 + q'' (ds/dt)^2.
    The bounds on s come from the worst point of the path, and Ruckig finds the profile.
    """
    limits = arm.robot.limits
    grid = np.linspace(0, 1, _INSPECTED * (len(segment.curve.x) - 1) + 1)
    slope, bend = (np.abs(segment.curve(grid, order)) for order in (1, 2))
    scale = float(slope.max())  # rad, so that Ruckig sees numbers of an ordinary size
    if scale < _NEGLIGIBLE:
        return np.array([_PERIOD]), np.array([[1.0], [0.0], [0.0]])
    velocity = np.minimum(arm.speed * limits.velocity, limits.velocity_at(segment.curve(grid)))
    velocity, acceleration = _HEADROOM * velocity, _HEADROOM * arm.speed * limits.acceleration
    top_speed = 1 / max(
        (slope / velocity).max(),
        np.sqrt((bend / (_BEND_SHARE * acceleration)).max()),
        segment.length / tool_speed,
    )
    top_acceleration = 1 / (slope / (acceleration - bend * top_speed**2)).max()

    # One target only: given waypoints, Ruckig's free edition would ask a web service.
    request, profile = ruckig.InputParameter(1), ruckig.Trajectory(1)
    request.current_position, request.target_position = [0.0], [scale]
    request.max_velocity = [scale * top_speed]
    request.max_acceleration = [scale * top_acceleration]
    request.max_jerk = [scale * top_acceleration / _RAMP]
    ruckig.Ruckig(1).calculate(request, profile)
    count = max(_FEWEST_SAMPLES, ceil(profile.duration / _PERIOD))
    times = np.linspace(0, profile.duration, count + 1)[1:]
    states = np.array([profile.at_time(time) for time in times])[:, :, 0] / scale
    states[-1] = (1, 0, 0)  # the controller rejects a goal that does not end exactly at rest
    return times, states.T
