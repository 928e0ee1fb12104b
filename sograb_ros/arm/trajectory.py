"""Time a move so that it is smooth and stays inside the arm's limits."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, inf, isfinite

import numpy as np
import ruckig
from numpy.typing import ArrayLike
from scipy.interpolate import CubicHermiteSpline

from sograb_ros.arm.path import Segment, segments
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.devices import Move
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

_PERIOD = 0.02  # s between samples, at most; the controller fills in with splines
_RAMP = 0.1  # s in which the acceleration builds up; a jump in it trips Franka's reflexes
_HEADROOM = 0.98  # for peaks between the points at which a path is inspected
_INSPECTED = 16  # such points for each knot
_BEND_SHARE = 0.5  # of the acceleration that bends may take; the rest speeds up and brakes
_FEWEST_SAMPLES = 4  # so that the shortest move still shows its ramps
_NEGLIGIBLE = 1e-7  # rad; a shorter move is rounding
_SLOWEST = 0.001  # m/s, which bounds the size of a goal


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
    for segment in segments(start, move, arm):
        elapsed, (s, speed, acceleration) = _time(segment, arm, tool_speed)
        q, slope, bend = (segment.curve(s, order) for order in range(3))
        speed, acceleration = speed[:, None], acceleration[:, None]
        times.append(times[-1][-1] + elapsed)
        states.append(np.stack([q, slope * speed, slope * acceleration + bend * speed**2], axis=1))
    positions, velocities, accelerations = np.concatenate(states).swapaxes(0, 1)
    return Trajectory(np.concatenate(times), positions, velocities, accelerations, move.tool_offset)


def _time(segment: Segment, arm: ArmSettings, tool_speed: float) -> tuple[Array, Array]:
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
