"""A simulated arm and gripper, whose motions take a world's time along."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
import trimesh

from sograb_ros.arm.robot import Robot
from sograb_ros.arm.safety import plan_safe_move
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.devices import Grasp, GripperReading, Motion, Move
from sograb_ros.drivers.closing import close_to_force, holding
from sograb_ros.geometry import Array, transform_points
from sograb_ros.rig.gripper import GripperSettings
from sograb_ros.sim.world import Colour, Surface, World

_FORCE_STEP = 0.1  # share of the set force that one step of the physics may add
_REST_STEPS = 2  # after a move in contact, until the force reads true


class SimulatedArm:
    """A `devices.Arm` that follows the real one's trajectories. `on_step` may raise, to stop it."""

    def __init__(self, world: World, settings: ArmSettings, on_step: Callable[[], None]) -> None:
        self.world, self._settings, self._on_step = world, settings, on_step
        self.joints: Array = np.array(settings.home)
        self._robot = settings.robot

    def move(self, move: Move) -> Motion:
        """Carry out one move, or refuse it as the real arm's node would."""
        trajectory = plan_safe_move(self.joints, move, self._settings)
        started = self.world.time
        steps = math.ceil(trajectory.duration / self.world.timestep)
        path = trajectory.at(np.linspace(0, trajectory.duration, steps + 1)[1:])
        for joints, hand in zip(path, self._robot.chain.forward(path), strict=True):
            self.world.advance(trajectory.duration / steps, hand)
            self.joints = joints
            self._on_step()
        self.joints = trajectory.positions[-1]  # exactly, so that no trial depends on the last
        return Motion(self.pose(move.tool_offset), started, self.world.time)

    def pose(self, tool_offset: float = 0.0) -> Array:
        """Return the TCP's pose now, or that of a tip `tool_offset` (m) past it."""
        return self._robot.chain.forward(self.joints, tool_offset)

    def jump_home(self) -> None:
        """Be at home at once. The world must be made anew."""
        self.joints = np.array(self._settings.home)

    def surfaces(self, colour: Colour) -> list[Surface]:
        """Return the links up to the wrist. The hand belongs to the world."""
        frames = self._robot.chain.frames(self.joints)
        return [
            Surface(transform_points(frames[link], np.asarray(hull.vertices)), hull.faces, colour)
            for link, hull in _hulls(self._robot)
        ]


@cache
def _hulls(robot: Robot) -> list[tuple[int, trimesh.Trimesh]]:
    links = (shell for shell in robot.shells if not shell.of_gripper)
    return [(shell.link, trimesh.convex.convex_hull(shell.vertices)) for shell in links]


class SimulatedGripper:
    """A `devices.Gripper` with a fingertip sensor, which closes by the real one's logic."""

    def __init__(
        self, world: World, settings: GripperSettings, on_step: Callable[[], None]
    ) -> None:
        self._settings, self._on_step = settings, on_step
        self.restart(world)

    def restart(self, world: World) -> None:
        """Begin anew in `world`, holding nothing."""
        self.world = world
        self._set_force = 0.0
        self._history: list[GripperReading] = []

    def reading(self) -> GripperReading:
        """Return the gripper as it is now."""
        world = self.world
        held = holding(world.width, world.force, self._set_force, self._settings)
        return GripperReading(world.time, world.width, world.force, "measured", held)

    def record(self) -> None:
        """Keep the present reading for `readings`."""
        self._history.append(self.reading())

    def open(self, width: float, speed: float) -> None:
        """Move the fingers to `width` (m) at `speed` (m/s)."""
        self._set_force = 0.0
        limits = self._settings
        self.move(min(max(width, 0), limits.max_width), min(speed, limits.max_speed))

    def close(self, force: float, speed: float, slow_width: float) -> Grasp:
        """Close until `force` (N) or until shut, slowing from `slow_width` (m) inwards."""
        self._set_force = force
        peak = close_to_force(self, force, speed, slow_width, self._settings)
        return Grasp(self.reading(), peak)

    def readings(self, since: float, until: float) -> list[GripperReading]:
        """Return the readings between two times."""
        return [reading for reading in self._history if since <= reading.time <= until]

    def width(self) -> float:
        """Return the gap (m) between the fingers."""
        return self.world.width

    def force(self) -> float:
        """Return the squeeze (N)."""
        return self.world.force

    def move(self, width: float, speed: float, stop_force: float = math.inf) -> float:
        """Go to `width`, or stop at `stop_force` as Franka's hand cannot. Return the peak force."""
        world, peak = self.world, 0.0
        travel = speed * world.timestep
        while world.width != width and peak < stop_force:
            room = min(travel, world.closing_room(_FORCE_STEP * stop_force))
            peak = max(peak, self._step(np.clip(width, world.width - room, world.width + travel)))
        for _ in range(_REST_STEPS if world.force else 0):
            peak = max(peak, self._step(world.width))
        return peak

    def _step(self, width: float) -> float:
        self.world.move_fingers(self.world.timestep, float(width))
        self._on_step()
        return self.world.force
