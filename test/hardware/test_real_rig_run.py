"""The grasp benchmark through the hardware nodes, with the test as its operator."""

import numpy as np
import pytest
from hardware.stand_in_lab import QUICK

from sograb_ros.arm.settings import READY
from sograb_ros.drivers.clock import Clock
from sograb_ros.nodes.session import Session
from sograb_ros.nodes.topics import frames_of
from sograb_ros.runs.folder import Run
from sograb_ros.suites.registry import load_job

pytestmark = pytest.mark.usefixtures("no_reports")


def until(condition):
    assert Clock().wait(condition, 120)


class Operator:
    def __init__(self, lab, host, out, *settings):
        self.lab, self.out = lab, out
        self.runner = Session.prepare(lab.plan, lab.rig, out, [*QUICK, *settings]).start(host)
        self.control = self.runner.control
        until(lambda: self.control.state == "waiting" or self.runner.finished.is_set())

    def go_on(self, command, stop=lambda: False):
        """Give a command, then confirm each prompt until a fault, the end or `stop`."""
        self.control.command(command)

        def over():
            if self.control.state == "prompt":
                if "Place object" in self.control.prompt:
                    hardness = self.control.prompt[-3:]
                    self.lab.hand.stiffness = {"40A": 100.0, "60A": 3000.0, "85A": 200.0}[hardness]
                self.control.command("confirm")
            return self.control.state == "fault" or self.runner.finished.is_set() or stop()

        assert Clock().wait(over, 240), self.runner.status()
        return self.control.fault

    def results(self):
        return Run.open(self.out).results()


def test_faults_pause_the_run_and_the_grasps_are_scored_once_they_are_mended(
    lab, robot, host, tmp_path
):
    operator = Operator(lab, host, tmp_path / "run")
    assert robot.log == lab.hand.log == []  # nothing moves before the operator says so

    robot.reflex_on_motion = True
    assert "the arm has stopped" in operator.go_on("start")
    assert "clear error" not in robot.log
    robot.reflex_on_motion = False

    # As when a large cloud is dropped on the way: the trigger succeeds, and no frame comes.
    camera = next(node for node in host.nodes if node.get_name() == "camera_left")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(camera.advertise(frames_of("camera_left")), "publish", lambda frame: None)
        patch.setitem(vars(operator.runner.rig.timeouts), "capture", 0.5)
        # A slow machine may time the trigger out first.
        until(lambda: "camera_left sent no frame" in operator.go_on("resume"))
    assert robot.log.count("clear error") == 1

    lab.cameras["LEFT-SERIAL"].transfer_fails = True
    assert "camera_left/capture: the capture failed" in operator.go_on("resume")
    lab.cameras["LEFT-SERIAL"].transfer_fails = False
    until(lambda: lab.cameras["LEFT-SERIAL"].state.connected)
    np.testing.assert_allclose(robot.position, READY, atol=1e-9)
    assert operator.results() == []

    assert operator.go_on("resume") == ""
    assert operator.runner.failure is None
    soft, hard = operator.results()
    for row in (soft, hard):
        assert (row["outcome"], row["force_source"]) == ("success", "measured")
        assert 0.475 <= row["peak_force"] <= 0.75
    assert soft["dcd"] > hard["dcd"] > 0
    assert not Run.open(operator.out).manifest["simulated"]
    np.testing.assert_allclose(robot.position, READY, atol=1e-9)


def test_abort_stops_the_arm_on_its_way(lab, robot, host, tmp_path):
    robot.position, robot.pace = np.add(READY, [0.5, 0, 0, 0, 0, 0, 0]), 1.0
    operator = Operator(lab, host, tmp_path / "run", "rig.arm.speed=0.01")  # 20 s from home
    operator.go_on("start", stop=lambda: robot.position[0] < 0.499)
    operator.control.command("abort")
    until(operator.runner.finished.is_set)
    assert robot.goal.result == "cancelled"
    assert robot.position[0] > 0.1
    assert operator.results() == []


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("rig.gripper.mode=grasp", "cannot close to 0.5 N"),
        ("rig.cameras.camera_right.calibration_units=m", "calibration_units: mm"),
        ("plan.motion.grasp_height=0.005", "too low for the table"),
        ("rig.arm.keep_out.camera_left.low=[0.4,0.05,0]", "keep-out box 'camera_left'"),
    ],
)
def test_a_plan_that_the_rig_cannot_honour_starts_nothing(lab, sograb, tmp_path, setting, reason):
    out = tmp_path / "run"
    status, _, errors = sograb("run", lab.plan, "--rig", lab.rig, "--out", out, "--set", setting)
    assert (status, out.exists()) == (2, False)
    assert reason in errors


def test_a_rehearsal_makes_the_plans_moves_and_records_nothing(lab, robot, host, tmp_path):
    robot.fake = True
    operator = Operator(lab, host, tmp_path / "run", "rig.arm.franka.fake_hardware=true")
    assert (operator.go_on("start"), operator.runner.failure) == ("", None)
    assert robot.log == ["start", *["follow"] * 9]
    assert lab.hand.log == [] and not operator.out.exists()


def test_the_way_home_is_told_first_and_an_overshoot_is_noted(lab, robot, host, tmp_path):
    robot.position = np.add(READY, [0, 0, 0, 0, 0, 0, 0.2])
    lab.hand.object_width = 0.0545
    settings = "plan.hardnesses=[60]", "rig.gripper.max_step=0.002", "rig.gripper.settle_time=0.1"
    operator = Operator(lab, host, tmp_path / "run", *settings, "plan.settings.body.fit=true")
    operator.control.command("start")
    until(lambda: operator.control.state == "prompt")
    assert "joint 7 turns most, by 11 degrees" in operator.control.prompt
    assert robot.log == []
    assert operator.go_on("confirm") == ""
    (row,) = operator.results()
    assert row["peak_force"] > 0.75
    # This sensor runs in real time, so on a busy machine its lag may leave the hold too hard.
    assert ("held_too_hard" if row["squeezed_force"] > 0.75 else "overshot") in row["warning_codes"]


def test_what_a_fault_advises_leaves_the_run_resumable(lab):
    advised = {"rig.gripper.max_step": 0.0001, "rig.gripper.max_excess_force": 20}
    advised["plan.motion.slow_margin"] = 0.01
    usual, mended, other = (
        load_job(lab.plan, lab.rig, changes).fingerprint()
        for changes in ({}, advised, {"plan.motion.force": 1})
    )
    assert usual == mended != other
