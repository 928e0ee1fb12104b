"""Primitives on the simulated rig with no ROS, beside their ground truth. For tests only."""

from collections.abc import Mapping
from dataclasses import dataclass

from cloth.mesh_truth import true_ratio

from sograb_ros.cloth.overhead.ratio import Evidence
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings
from sograb_ros.cloth.protocol import ClothBench
from sograb_ros.cloth.sets import Cloth
from sograb_ros.devices import Label
from sograb_ros.geometry import Array, View
from sograb_ros.rig.settings import Rig
from sograb_ros.sim.cloth_rig import ClothRig


@dataclass(frozen=True)
class SimulatedTrial:
    """What the sensors gave, and what really happened."""

    evidence: Evidence
    true_ratio: float
    flat: Array  # the vertices as the cloth was laid


class SimulatedBench:
    """The cloth protocol, wired straight to the simulator. It is the protocol's operator."""

    def __init__(self, rig: Rig, cloths: list[Cloth], settings: PrimitiveSettings) -> None:
        self.rig = ClothRig(rig, cloths)
        self.bench = ClothBench(
            self.rig.arm, self.rig.gripper, self, self._capture, rig.arm, rig.cloth, settings
        )
        self._camera = rig.cloth.camera
        self._seed = 0
        self._meshes: list[Array] = []

    def run(self, cloth: Cloth, primitive: str, seed: int) -> SimulatedTrial:
        """Carry out one primitive."""
        self._seed = seed
        evidence = self.bench.run(cloth, primitive)
        assert self.rig.world.fabric is not None
        flat, final, triangles = self._meshes[0], self._meshes[-1], self.rig.world.fabric.triangles
        truth = true_ratio(flat, final, triangles, evidence.after.eye, evidence.folds)
        return SimulatedTrial(evidence, truth, flat)

    def step(self, name: str) -> None:
        """Go on at once."""

    def request(self, task: str, text: str, details: Mapping[str, Label] | None = None) -> None:
        """Have the simulator do the task."""
        self.rig.stage(task, {"seed": self._seed, **(details or {})})
        if task == "flatten_cloth":
            self._meshes = []

    def _capture(self) -> View:
        view = self.rig.capture(self._camera)
        if self.rig.world.fabric is not None:
            self._meshes.append(self.rig.world.fabric.vertices)
        return view
