"""The simulated rig of the grasp benchmark, which also plays its operator."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from sograb_ros.devices import Label
from sograb_ros.errors import InputError
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.hardness import Hardness, parse_hardness, young_modulus
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.rig.settings import Rig
from sograb_ros.rig.simulation import FingerSettings
from sograb_ros.sim.grasp.fin_ray import FinRay
from sograb_ros.sim.grasp.finger import Finger
from sograb_ros.sim.grasp.mesh_finger import MeshFinger
from sograb_ros.sim.grasp.placing import divided, placed, simulated_mesh
from sograb_ros.sim.grasp.world import GraspWorld
from sograb_ros.sim.rig import SimulatedRig
from sograb_ros.sim.world import BLACK


def make_finger(settings: FingerSettings) -> Finger:
    """Return the kind of finger that the settings describe."""
    if settings.fin_ray is not None:
        return FinRay(settings, settings.fin_ray)
    return Finger(settings) if settings.mesh is None else MeshFinger(settings)


class GraspRig(SimulatedRig):
    """An empty table and rigid fingers, until `stage` asks for others."""

    world: GraspWorld
    arm_colour = BLACK  # or the wrist would join the scan whenever it dips into the workspace

    def __init__(self, rig: Rig, objects: Iterable[ObjectSpec]) -> None:
        self._rig = rig
        self.table, self.grain = rig.sim.table_colour, rig.sim.table_grain
        specs = list(objects)
        self._meshes = {spec.name: simulated_mesh(spec) for spec in specs}
        self._physics = {spec.name: divided(spec, rig.sim) for spec in specs}
        self._moduli = {s.name: Material.of(None, s.modulus_kpa, s.foam_fit).modulus for s in specs}
        self._finger = Finger(FingerSettings())
        super().__init__(rig, rig.grasp.cameras, self._empty_world())

    def stage(self, task: str, details: Mapping[str, Label]) -> None:
        """Carry out `fit_gripper`, `clear_station` or `place_object`."""
        if task == "fit_gripper":
            self.fit_gripper(str(details["gripper"]))
        elif task == "clear_station":
            self.restart(self._empty_world(), 0)
        elif task == "place_object":
            hardness = details.get("hardness")
            self.place_object(str(details["object"]), hardness, int(details["seed"]))

    def fit_gripper(self, name: str) -> None:
        """Choose the fingers for the objects placed from now on."""
        fingers = self._rig.sim.fingers
        if name not in fingers:
            raise InputError(f"the simulator has no gripper {name!r}; it has {', '.join(fingers)}")
        self._finger = make_finger(fingers[name])

    def place_object(self, name: str, hardness: Hardness | None, seed: int) -> None:
        """Begin a trial, with open jaws and an object at rest. It may have no hardness."""
        if name not in self._meshes:
            raise InputError(f"the simulator's plan has no object {name!r}")
        rig = self._rig
        mesh = placed(self._meshes[name], rig.grasp.origin, rig.sim, seed)
        modulus = young_modulus(parse_hardness(hardness)) if hardness else self._moduli[name]
        modulus = math.inf if rig.sim.rigid_objects or not modulus else modulus
        hand, width = self.arm.pose(), rig.gripper.max_width
        world = GraspWorld(mesh, modulus, self._finger, self._physics[name], hand, width)
        world.settle()
        self.restart(world, seed)

    def series(self) -> int:
        """Set apart the frames between the closing and the lift, which a plan may leave out."""
        return int(np.array_equal(self.world.closed_at, self.world.hand))

    def _empty_world(self) -> GraspWorld:
        rig = self._rig
        hand, width = rig.arm.robot.chain.forward(rig.arm.home), rig.gripper.max_width
        return GraspWorld(None, math.inf, self._finger, rig.sim, hand, width)
