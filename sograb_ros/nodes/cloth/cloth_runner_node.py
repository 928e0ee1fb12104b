"""Runs a cloth plan."""

import numpy as np

from sograb_ros.cloth.by_hand import HandBench
from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.protocol import ClothBench
from sograb_ros.geometry import Array, View
from sograb_ros.manual import ManualGripper
from sograb_ros.nodes.cloth.convert import views_message
from sograb_ros.nodes.cloth.topics import VIEWS
from sograb_ros.nodes.cloth.wiring import WIRING
from sograb_ros.nodes.core import markers
from sograb_ros.nodes.core.display import BENCHMARK
from sograb_ros.nodes.core.remote import RemoteGripper
from sograb_ros.nodes.core.runner import Runner
from sograb_ros.nodes.topics import CAPTURE
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.suites.cloth.benchmark import CLOTH
from sograb_ros.suites.cloth.plan import ClothPlan

_ABOVE_TABLE = 0.002  # m, so that RViz does not draw the outline inside the table


class ClothRunner(Runner):
    """Gives the primitives their devices, and shows each path before the arm follows it."""

    benchmark, wiring = CLOTH, WIRING
    sends = (CAPTURE, VIEWS)
    parking_prompt = (
        "Take the cloth and the weight away, and stand clear: "
        "the gripper will open and the arm will park."
    )

    def setup(self) -> None:
        """Connect to the devices."""
        super().setup()
        self._plan = self.plan_as(ClothPlan)
        self.advertise(BENCHMARK)
        manual = self.rig.gripper.driver == "manual"
        self._bench = (HandBench if self.rig.arm.by_hand else ClothBench)(
            arm=self.arm,
            gripper=ManualGripper(self) if manual else RemoteGripper(self),
            operator=self,
            capture=self._capture,
            arm_settings=self.rig.arm,
            station=self.rig.cloth,
            settings=self._plan.motion,
            show=self._show,
        )

    def park(self) -> None:
        """Open the gripper, and leave the camera's view."""
        self._bench.recover()

    def run_trial(self, trial: PlannedTrial) -> None:
        """Carry out one primitive, and publish what the camera saw."""
        cloth = self._plan.cloth_named(str(trial.labels["cloth"]))
        evidence = self._bench.run(cloth, str(trial.labels["primitive"]))
        self.log.publish(VIEWS, views_message(evidence, self.header(self.rig.arm.base_frame)))

    def _capture(self) -> View:
        frames = self.cameras.capture()
        if self.rig.recording.full_frames:  # the recorder keeps the frames that a capture names
            self.announce(self.control.step, frames)
        return self.cameras.view(frames[0])

    def _show(self, outline: Outline, path: Array) -> None:
        corners = np.pad(outline.corners, ((0, 0), (0, 1)), constant_values=_ABOVE_TABLE)
        groups = {
            "outline": [markers.strip([*corners, corners[0]], markers.GREEN)],
            "path": [markers.strip(path, markers.AMBER)],
        }
        self.publish(BENCHMARK, markers.marker_array(self.rig.arm.base_frame, groups))


NODE = ClothRunner
