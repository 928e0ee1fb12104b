import json
import threading
from functools import partial

import pytest
from nodes.quick import until
from rclpy.node import Node
from rclpy.parameter import Parameter

from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.hardware.doctor import examine, graph
from sograb_ros.nodes.hardware.doctor.graph import look_at_zivid_ros
from sograb_ros.rig.cameras import CameraSettings


@pytest.fixture
def doctor(sograb):
    def run(rig, *settings):
        options = [word for setting in settings for word in ("--set", setting)]
        status, output, _ = sograb("doctor", "--rig", rig, "--json", *options)
        return status, {found["item"]: found for found in json.loads(output)["findings"]}

    return run


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(graph, "LISTENING", 0.2)


def test_the_simulated_rig_passes_with_nothing_running(sograb):
    status, output, _ = sograb("doctor", "--rig", "sim")
    assert status == 0
    assert "The rig is ready." in output


def test_the_unfilled_rig_lists_what_is_missing_with_a_fix(doctor, impatient):
    status, found = doctor("franka_zivid")
    assert status == 1
    for item in (
        "topic /franka/joint_states",
        "action /fr3_arm_controller/follow_joint_trajectory",
        "action /franka_gripper/move",
        "topic /fingertip/wrench",
        "calibration of camera_right",
        "file of camera_left",
    ):
        assert found[item]["state"] == "missing"
        assert found[item]["fix"]
    assert found["arm paths"]["state"] == "fine"


def test_what_is_wrong_is_told_from_what_is_missing(lab, doctor, impatient):
    lab.cameras["LEFT-SERIAL"].old_firmware = True
    lab.cameras["RIGHT-SERIAL"].plugged_in = False
    _, found = doctor(
        lab.rig, "rig.cameras.camera_right.calibration_units=m", "rig.grasp.origin=[0.5,0,-0.01]"
    )
    assert found["camera camera_left"]["fix"] == "update its firmware in Zivid Studio"
    assert found["camera camera_right"]["state"] == "missing"
    assert found["calibration of camera_left"]["detail"] == "at (0.750, 0.450, 0.350) m"
    assert found["calibration of camera_right"]["state"] == "wrong"
    assert "too low for the table" in found["arm paths"]["detail"]


def test_a_driver_that_hangs_does_not_hold_up_the_rest(lab, doctor, impatient, monkeypatch):
    over = threading.Event()
    monkeypatch.setattr(lab.sdk, "Application", lambda: over.wait(120))
    monkeypatch.setattr(examine, "PATIENCE", 0.5)
    monkeypatch.setattr(examine, "_check_graph", lambda rig: [])
    status, found = doctor(lab.rig)
    over.set()
    assert (status, found["cameras"]["detail"]) == (1, "no answer within 0.5 s")


def test_a_whole_rig_passes_and_nothing_is_asked_of_it(lab, franka_ros2, doctor):
    status, found = doctor(lab.rig)
    assert status == 0, found
    assert found["topic /fingertip/wrench"]["detail"] == "0.70 N"
    assert lab.arm.log == lab.hand.log == []

    _, found = doctor(lab.rig, "rig.arm.prefix=fer", "rig.gripper.force_sensor.message=Float32")
    assert found["topic /franka/joint_states"]["state"] == "wrong"
    assert found["topic /fingertip/wrench"]["state"] == "wrong"


def test_a_zivid_ros_node_needs_its_serial_number_and_its_settings(host):
    doctor = host.add(SograbNode, "doctor")
    vendor = Node("zivid_camera", namespace="camera_left", context=host.context)
    names = ("serial_number", "file_camera_path", "settings_file_path", "settings_yaml")
    vendor.declare_parameters("", [(name, "") for name in names])
    doctor.executor.add_node(vendor)
    camera = CameraSettings(driver="external", hand_eye="x", serial_number="A")
    for given, state, detail in (
        ({}, "wrong", "the two can swap"),
        ({"serial_number": "B"}, "wrong", "the calibration is of A"),
        ({"serial_number": "A"}, "wrong", "every capture fails"),
        ({"settings_file_path": "s.yml"}, "fine", "camera A"),
    ):
        vendor.set_parameters([Parameter(name, value=value) for name, value in given.items()])
        look = partial(look_at_zivid_ros, doctor, "camera_left", camera)
        until(lambda look=look: look().state != "note")
        assert (look().state, detail in look().detail) == (state, True)


def test_a_ros2_that_cannot_load_the_launch_files_is_wrong(tmp_path, monkeypatch):
    ros2 = tmp_path / "ros2"
    ros2.write_text("#!/bin/sh\necho \"No module named 'pydantic'\" >&2; echo failed >&2; exit 1\n")
    ros2.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    (found,) = examine.check_launch()
    assert (found.state, found.detail) == ("wrong", "No module named 'pydantic'")
