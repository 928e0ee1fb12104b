"""An arm, a gripper and cameras in one world, with no ROS."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from sograb_ros.devices import Label
from sograb_ros.geometry import View
from sograb_ros.rig.settings import Rig
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.robot import SimulatedArm, SimulatedGripper
from sograb_ros.sim.world import BLACK, Colour, World

_EXACT = {"calibration_error": 0.0, "calibration_error_deg": 0.0}


class SimulatedRig:
    """The simulated devices. A benchmark overrides `stage`, and calls `restart` for each trial."""

    table: Colour = BLACK
    grain = 0.0
    arm_colour: Colour = (205, 205, 210)

    def __init__(self, rig: Rig, cameras: Iterable[str], world: World) -> None:
        self.world = world
        self.on_step: Callable[[], None] = lambda: None  # may raise, to stop a motion
        self.arm = SimulatedArm(world, rig.arm, self._stepped)
        self.gripper = SimulatedGripper(world, rig.gripper, self._stepped)
        self.cameras = {}
        for name in cameras:
            camera = rig.cameras[name]
            optics = camera.width, camera.height, camera.fov
            spared = _EXACT if name in rig.sim.exact_cameras else {}
            sensor, serial = rig.sim.sensor.model_copy(update=spared), zlib.crc32(name.encode())
            self.cameras[name] = RayCamera(camera.pose(), *optics, sensor, serial)
        self._seed = 0
        self._captures: Counter[tuple[str, int]] = Counter()

    def restart(self, world: World, seed: int) -> None:
        """Carry on in a new world, in which nothing depends on what came before but the clock."""
        world.time = math.ceil(self.world.time) + 1
        self.world = self.arm.world = world
        self.gripper.restart(world)
        self._seed = seed
        self._captures.clear()

    def stage(self, task: str, details: Mapping[str, Label]) -> None:
        """Do what an operator is asked to. Tasks such as standing clear need nothing."""

    def series(self) -> int:
        """Return the series of a frame taken now. It changes the noise of no other series."""
        return 0

    def capture(self, camera: str) -> View:
        """Return one frame. It takes no simulated time."""
        key = camera, self.series()
        self._captures[key] += 1
        seed = [self._seed, list(self.cameras).index(camera), self._captures[key], key[1]]
        surfaces = [*self.world.surfaces(), *self.arm.surfaces(self.arm_colour)]
        return self.cameras[camera].capture(surfaces, seed, self.table, self.grain)

    def _stepped(self) -> None:
        self.gripper.record()
        self.on_step()
