"""A film of cloth primitives, from the approach to the result."""

from collections.abc import Mapping, Sequence

import numpy as np

from sograb_ros.cloth.protocol import ClothBench
from sograb_ros.devices import Label
from sograb_ros.geometry import View
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.folder import Run
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.sim.cloth_rig import ClothRig
from sograb_ros.sim.film import Film, Shot, Take
from sograb_ros.suites.cloth.plan import ClothPlan

_FRAMES = {"approach": 4, "stroke": 24, "result": 4}
_EYE = np.array([1.0, 0.7, 0.7])  # m from the middle of the motion
_SPAN = 3.0  # times the radius that holds the cloth throughout, which leaves room for the hand


def film(run: Run, trials: Sequence[PlannedTrial]) -> Film:
    """Play the trials again."""
    plan, rig = run.setup(ClothPlan)
    takes = [_Replay(plan, rig, trial).take for trial in trials]
    shown = np.vstack([shot.surfaces[-1].vertices for take in takes for shot in take.cut(_FRAMES)])
    target = (shown.min(axis=0) + shown.max(axis=0)) / 2
    reach = float(np.linalg.norm(shown - target, axis=1).max())
    return Film(takes, _FRAMES, target + _EYE, target, _SPAN * reach)


class _Replay:
    """Runs one trial's own protocol, as its operator."""

    def __init__(self, plan: ClothPlan, rig: Rig, trial: PlannedTrial) -> None:
        cloth = plan.cloth_named(str(trial.labels["cloth"]))
        self._primitive, self._seed = str(trial.labels["primitive"]), trial.seed
        self._sim = sim = ClothRig(rig, [cloth])
        self._camera, self._phase = rig.cloth.camera, ""
        self.take = Take(f"{self._primitive} of {cloth.name}")
        sim.on_step = self._keep
        devices = sim.arm, sim.gripper, self, self._capture
        ClothBench(*devices, rig.arm, rig.cloth, plan.motion).run(cloth, self._primitive)

    def step(self, name: str) -> None:
        """Follow the protocol's steps."""
        self._phase = {"approach": "approach", self._primitive: "stroke"}.get(name, self._phase)

    def request(self, task: str, text: str, details: Mapping[str, Label] | None = None) -> None:
        """Have the simulator do the task."""
        self._sim.stage(task, {"seed": self._seed, **(details or {})})

    def _capture(self) -> View:
        view = self._sim.capture(self._camera)
        if self._phase == "stroke":
            self._phase = "result"
            self._keep()
            self._phase = ""
        return view

    def _keep(self) -> None:
        if self._phase:
            self.take.add(self._phase, Shot(self._sim.world.surfaces(settled=False)))
