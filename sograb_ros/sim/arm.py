"""An arm that follows the real one's trajectories exactly, and takes a world's time along."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
import trimesh

from sograb_ros.arm.robot import Robot
from sograb_ros.arm.safety import plan_safe_move
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.devices import Motion, Move
from sograb_ros.geometry import Array, transform_points
from sograb_ros.sim.world import Colour, Surface, World


class SimulatedArm:
    """A `devices.Arm`. `on_step` is called after each step, and stops the move if it raises."""

    def __init__(self, world: World, settings: ArmSettings, on_step: Callable[[], None]) -> None:
        self.world = world
        self.joints: Array = np.array(settings.home)
        self._settings = settings
        self._on_step = on_step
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
