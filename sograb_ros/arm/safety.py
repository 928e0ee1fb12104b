"""Check a path against the table, the workspace, keep-out boxes and the arm's own body."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import pi, tau

import numpy as np
from numpy.typing import ArrayLike

from sograb_ros.arm.body import TCP, Spheres, fingers_and_tool
from sograb_ros.arm.chain import along_tool
from sograb_ros.arm.path import place
from sograb_ros.arm.robot import Robot
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.arm.trajectory import Trajectory, plan_move
from sograb_ros.devices import Move
from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array, Box

_STEP = 0.02  # rad of summed joint travel between checks: about 1 cm at the hand
_ROUNDING = 2e-4  # m, so that a path along the table or a wall of the workspace passes
_MAX_PRESS = 250.0  # N, the range of the wrist sensor
_FLOOR = -10.0  # m, down to which a raised table counts as solid
_CLAMPING = 0.028  # m from its flange to its forearm, within which a UR makes a protective stop
_ASTRAY = 0.05  # m outside the workspace, from which the tool is still brought home
_CREEP, _CREEP_TURN = 0.1, 0.25  # m/s of any link, and rad/s, on the way from an unknown place


def check_moves(moves: Iterable[Move], arm: ArmSettings) -> list[Trajectory]:
    """Plan `moves` one after another from home. Raise `InputError` at the first unsafe one.

    A person needs no plan, so an arm that is `manual` gets none.
    """
    if arm.by_hand:
        return []
    joints: ArrayLike = arm.home
    _ = arm.robot  # so that a fault in its URDF is not blamed on home
    with naming("arm.home"):
        plan_safe_move(arm.home, Move(joints=arm.home), arm)
    trajectories = []
    for number, move in enumerate(moves, start=1):
        with naming(f"move {number}"):
            trajectories.append(plan_safe_move(joints, move, arm))
        joints = trajectories[-1].positions[-1]
    return trajectories


def plan_safe_move(start_joints: ArrayLike, move: Move, arm: ArmSettings) -> Trajectory:
    """Plan one move. Raise `InputError` with the reason if any point of it is unsafe.

    An arm that was left too near something may move away from it, but no nearer. A press
    may be aimed lower than it may go, by as much as the arm gives way to its force.
    """
    if not 0 <= move.press_force <= _MAX_PRESS:
        raise InputError(f"a move may press with 0 to {_MAX_PRESS:g} N, not {move.press_force}")
    trajectory = plan_move(start_joints, move, arm)
    travel = np.abs(np.diff(trajectory.positions, axis=0)).sum(axis=1).cumsum()
    travel = np.concatenate([[0], travel])
    marks = np.interp(np.arange(0, travel[-1], _STEP), travel, trajectory.times)
    rests = trajectory.times[~trajectory.velocities.any(axis=1)]  # corners lie nearest to things
    give = arm.compliance * move.press_force
    _check_path(trajectory.at(np.union1d(marks, rests)), arm, move.tool_offset, give)
    return trajectory


def plan_first_move(start: Array, move: Move, arm: ArmSettings) -> Trajectory:
    """Plan a slow move from wherever the arm was found, or refuse one that no plan foresaw."""
    chain, limits = arm.robot.chain, arm.robot.limits
    tip = chain.forward(start, move.tool_offset)[:3, 3]
    if (outside := _distance(tip, arm.workspace)) > _ASTRAY:
        raise InputError(f"the tool is {1000 * outside:.0f} mm outside arm.workspace")
    turns = np.subtract(move.joints or start, start)
    unwound = start + tau * np.sign(turns)
    for joint in np.flatnonzero((np.abs(turns) > pi) & ~limits.outside(unwound))[:1]:
        degrees = np.degrees(turns[joint])
        raise InputError(f"joint {joint + 1} would turn by {degrees:.0f} degrees, and wind cables")
    path = plan_safe_move(start, move, arm)
    steps = np.diff(chain.frames(path.positions)[..., :3, 3], axis=0)
    fastest = (np.linalg.norm(steps, axis=2).max(axis=1) / np.diff(path.times)).max()
    slower = max(1.0, fastest / _CREEP, np.abs(path.velocities).max() / _CREEP_TURN)
    rates = path.velocities / slower, path.accelerations / slower**2
    return Trajectory(path.times * slower, path.positions, *rates, move.tool_offset)


def headroom(joints: Array, arm: ArmSettings, tool_offset: float) -> float:
    """Return the least height (m) of any moving part over the table, at rows of `joints`."""
    outline = _with_hand(arm.robot, arm.hand(tool_offset))[1]
    return float(_heights(outline, arm.robot.chain.frames(joints), arm).min())


@lru_cache(maxsize=16)
def _with_hand(robot: Robot, hand: tuple[float, float, float]) -> tuple[Spheres, Spheres]:
    fingers = fingers_and_tool(*hand)
    return Spheres.joined([robot.body, fingers]), Spheres.joined([robot.outline, fingers])


def _check_path(joints: Array, arm: ArmSettings, tool_offset: float, give: float) -> None:
    frames = arm.robot.chain.frames(joints)
    tips = along_tool(frames[:, TCP], tool_offset)[:, :3, 3]
    for depth, parts, problem in _intrusions(frames, tips, arm, tool_offset, give):
        excess = depth.copy()
        excess[:-1] -= np.minimum.accumulate(depth[:-1]).clip(min=0)  # no ground is given back
        if excess.max() > _ROUNDING:
            sample, sphere = np.unravel_index(excess.argmax(), depth.shape)
            raise InputError(
                f"the {parts[sphere]} would be {1000 * depth[sample, sphere]:.1f} mm {problem}, "
                f"with the tool at {place(tips[sample])}"
            )


def _intrusions(
    frames: Array, tips: Array, arm: ArmSettings, tool_offset: float, give: float
) -> Iterator[tuple[Array, Array, str]]:
    """Yield each rule with how far (m) each sphere breaks it at each sample, and their parts."""
    body, outline = _with_hand(arm.robot, arm.hand(tool_offset))
    centres = body.centres(frames)
    below = arm.table_clearance - _heights(outline, frames, arm) - give
    yield below.clip(min=0), outline.parts, "too low for the table (arm.table_clearance)"
    if arm.table_height > 0:
        low, high = arm.workspace.low[:2], arm.workspace.high[:2]
        table = Box(low=(*low, _FLOOR), high=(*high, 0))
        depth = arm.table_clearance + body.radii - _distance(centres, table)
        yield depth * _reaching_over(body, arm), body.parts, "too near the raised table"
    outside = np.minimum(*(_distance(np.add(tips, [0, 0, z]), arm.workspace) for z in (0, give)))
    yield outside[:, None], np.array(["tool"]), "outside arm.workspace"
    for name, box in arm.obstacles.items():
        depth = arm.clearance + body.radii - _distance(centres, box)
        yield depth, body.parts, f"too near the keep-out box {name!r}"
    for other, moving in arm.robot.can_meet.items():
        near = np.isin(body.parts, list(moving))
        shares = np.array([moving[part] for part in body.parts[near]])
        depth = arm.clearance * shares - body.gaps(centres, near, body.parts == other)
        yield depth, body.parts[near], f"too near the arm's own {other}"
    flange, forearm = outline.named("wrist_3_link"), body.named("forearm_link")  # as on every UR
    if len(flange.radii) and len(forearm.radii):
        both = Spheres.joined([flange, forearm])
        near = np.arange(len(both.radii)) < len(flange.radii)
        depth = _CLAMPING - both.gaps(both.centres(frames), near, ~near).min(axis=1, keepdims=True)
        yield depth, np.array(["flange"]), "too near the forearm, where a UR stops lest it clamp"


def _heights(outline: Spheres, frames: Array, arm: ArmSettings) -> Array:
    """Return how far (m) each sphere is over the table. The base stands on it, and is left out.

    Beside a raised table, the links that reach over it need only stay above their own base.
    """
    heights = outline.centres(frames)[..., 2] - outline.radii
    heights += max(arm.table_height, 0) * _reaching_over(outline, arm)
    return np.where(np.isin(outline.links, (0, 1)), np.inf, heights)


def _reaching_over(spheres: Spheres, arm: ArmSettings) -> Array:
    """Return which spheres lie between the base and the last link, which carries the hand."""
    return np.asarray((spheres.links > 1) & (spheres.links < len(arm.robot.chain)))


def _distance(points: Array, box: Box) -> Array:
    """Return each point's distance to the box, negative inside it."""
    beyond = np.maximum(np.subtract(box.low, points), np.subtract(points, box.high))
    outside = np.linalg.norm(beyond.clip(min=0), axis=-1)
    return np.asarray(outside + beyond.max(axis=-1).clip(max=0))
