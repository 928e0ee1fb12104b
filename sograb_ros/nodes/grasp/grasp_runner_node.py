"""Runs a grasp plan."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from sograb_ros.arm.safety import check_moves
from sograb_ros.caveats import Caveat
from sograb_ros.devices import Gripper, Label, Move
from sograb_ros.drivers.closing import WIDTH_ERROR
from sograb_ros.errors import TrialError
from sograb_ros.grasp.find.finder import EMPTY, empty_scene
from sograb_ros.grasp.protocol.by_hand import HandCycle
from sograb_ros.grasp.protocol.cycle import UNGRASPED, GraspCycle
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.score import Outcome
from sograb_ros.manual import ManualGripper
from sograb_ros.msg import ObjectCloud, RunResults
from sograb_ros.nodes.core.remote import RemoteGripper
from sograb_ros.nodes.core.runner import Runner
from sograb_ros.nodes.grasp.convert import empty_cloud, outcome_message
from sograb_ros.nodes.grasp.topics import EMPTY_SCENE, OBJECT_CLOUD, OUTCOME
from sograb_ros.nodes.grasp.wiring import WIRING
from sograb_ros.nodes.topics import CAPTURE, RESULTS
from sograb_ros.runs.folder import Row
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.suites.grasp.benchmark import GRASP
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.recorded import decode_scan


class GraspRunner(Runner):
    """Gives the five steps their devices. It is also their scanner."""

    benchmark, wiring = GRASP, WIRING
    sends = (CAPTURE, EMPTY_SCENE, OUTCOME)

    def setup(self) -> None:
        """Connect to the devices."""
        super().setup()
        self._plan = self.plan_as(GraspPlan)
        self._empty: ObjectCloud | None = None
        self._doubts: tuple[Caveat, ...] = ()  # of this trial's scans
        self._gripper = RemoteGripper(self)
        # Of several grippers, nobody knows which is on the arm until one has been asked for.
        self._switches = bool(self.rig.grippers) and "gripper" in self._plan.devices(self.rig)
        self._fitted: str | None = None if self._switches else self._plan.grippers[0]
        self._rows: list[Row] = []  # as the recorder has them, with any corrections
        if self._plan.stop_early:
            self.subscribe(RESULTS, self._on_results)
            self.loop.settled = self._settled

    def park(self) -> None:
        """Open the gripper, and go home."""
        gripper = self.rig.gripper_named(self._fitted or "")
        if self._fitted is not None and gripper.driver != "manual":
            if self._switches:
                self._gripper.fit(self._fitted)
            self._gripper.open(gripper.max_width, self._plan.motion.closing_speed)
        if not self.rig.arm.by_hand:
            self.arm.move(Move(joints=self.rig.arm.home, tool_offset=gripper.tool_offset))

    def run_trial(self, trial: PlannedTrial) -> None:
        """Have the rig set up, make the grasp, and publish its outcome."""
        cycle = self._cycle(trial.labels)
        self._fit(str(trial.labels["gripper"]), cycle)
        if self._plan.settings.filter.empty_scene:
            self._empty = self._empty or self._scan_empty_station()
            self.log.publish(EMPTY_SCENE, self._empty)  # each time, so that each bag stands alone
        placed = {key: trial.labels[key] for key in ("object", "hardness") if key in trial.labels}
        self.ensure("place_object", self._plan.placing(placed), placed)
        attempt = cycle.run()
        verdict = attempt.verdict
        # Scoring looks at no scan of a failed grasp, but the verdict may rest on one.
        doubts = self._doubts if verdict.outcome == Outcome.UNSUCCESSFUL else ()
        if self.control.was_paused and verdict.t_dropped is not None:
            raise TrialError("the object fell in a trial that was paused, so its times do not hold")
        if verdict.outcome != Outcome.SUCCESS:
            self.forget("place_object")  # it lies wherever it fell
        source = attempt.grasp.reading.force_source
        force = None if source == "none" else cycle.motion.force
        verdict = replace(verdict, warnings=verdict.warnings + doubts)
        outcome = outcome_message(verdict, attempt.estimate, cycle.grips, force)
        outcome.peak_force, outcome.force_source = float(attempt.grasp.peak_force), source
        self.log.publish(OUTCOME, outcome)

    def capture(self, phase: str) -> None:
        """Trigger the cameras in turn, and say which frames belong together."""
        self.announce(phase, self.cameras.capture())

    def scan(self, phase: str) -> Scan:
        """Wait for fusion's cloud of a capture."""
        scan = decode_scan(self.log.receive(OBJECT_CLOUD, "fusion", lambda m: m.phase == phase))
        self._doubts = (() if phase == UNGRASPED else self._doubts) + scan.warnings
        if phase == UNGRASPED and len(scan) < MIN_POINTS:
            self._empty = None  # the object may have been left in it
        return scan

    def _on_results(self, results: RunResults) -> None:
        self._rows = json.loads(results.rows_json)
        self.notify()

    def _settled(self) -> bool:
        timeout, done = self.rig.timeouts.processing, len(self.loop.done)
        self.wait(lambda: len(self._rows) >= done, timeout, "the recorder sent no results")
        return self._plan.settled(self._rows)

    def _cycle(self, labels: Mapping[str, Label]) -> GraspCycle:
        own, arm = self.rig.gripper_named(str(labels["gripper"])), self.rig.arm
        spec = self._plan.object_named(str(labels["object"]))
        gripper: Gripper = ManualGripper(self) if own.driver == "manual" else self._gripper
        kind = partial(HandCycle, ask=self.control.ask_outcome) if arm.by_hand else GraspCycle
        return kind(
            arm=self.arm,
            gripper=gripper,
            scanner=self,
            operator=self,
            path=self._plan.path(self.rig, spec, own.tool_offset),
            motion=self._plan.motion_of(labels),
            open_width=own.max_width,
            shut_width=own.shut_width + WIDTH_ERROR,
            max_overshoot=own.max_overshoot,
            holds_by_top=own.holds_by == "top",
            check=partial(check_moves, arm=arm),
        )

    def _fit(self, name: str, cycle: GraspCycle) -> None:
        opens = self._switches and name != self._fitted
        text = f"Fit gripper {name}{', and stand clear: it will open' * opens}"
        self.ensure("fit_gripper", text, {"gripper": name})
        if self._switches:  # each time, since the gripper's node may have been restarted
            self._fitted = None
            self._gripper.fit(name)
            self._fitted = name
        if opens:
            cycle.let_go()

    def _scan_empty_station(self) -> ObjectCloud:
        self.forget("place_object")
        self.request("clear_station", "Take the object away, so that the empty station is scanned")
        self.announce(EMPTY, frames := self.cameras.capture())
        points = empty_scene(list(map(self.cameras.view, frames)), self.rig.grasp.workspace)
        return empty_cloud(self.header(self.rig.arm.base_frame), points)


NODE = GraspRunner
