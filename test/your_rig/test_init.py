"""`sograb init` beside running drivers."""

import io

import numpy as np
import pytest
from your_rig.lab import FOLLOW, GRIP, HOME, KNUCKLE, PATIENT, SHUT, until

from sograb_ros.nodes.hardware.doctor import examine, graph
from sograb_ros.nodes.hardware.setup import survey
from sograb_ros.runs.rig import load_rig


@pytest.fixture
def init(sograb, monkeypatch, tmp_path):
    def run(answers, topics):
        listed = survey.Survey.topics

        def once_discovered(self, kind):
            until(lambda: len(listed(self, kind)) >= topics.get(kind, 0))
            return listed(self, kind)

        monkeypatch.setattr(survey.Survey, "topics", once_discovered)
        monkeypatch.setattr("sys.stdin", io.StringIO(answers))
        return sograb("init", "--out", tmp_path / "mine.yaml")

    monkeypatch.setattr(survey, "DISCOVERY", 0)
    for module, name in (survey, "PATIENCE"), (graph, "LISTENING"), (examine, "PATIENCE"):
        monkeypatch.setattr(module, name, PATIENT)
    return run


def test_one_camera_needs_no_calibration_and_no_answer(open_lab, init, tmp_path, monkeypatch):
    monkeypatch.setattr(survey.Survey, "actions", lambda *_: [])  # offered, with control_msgs
    open_lab({"left": (0.3, 0.2, 0.3)}).stream("left", noise=0.0005)
    status, output, asked = init("", {"Image": 2})
    assert status == 0 and "The rig is ready." in output, asked
    rig = load_rig(tmp_path / "mine.yaml")
    (camera,) = rig.cameras.values()
    assert rig.arm.by_hand and camera.stream.colour
    assert camera.position[2] == pytest.approx(0.3, abs=0.001)
    assert "mine.yaml exists" in init("", {})[2]


def test_a_ur5e_is_set_up_from_its_topics_and_a_few_answers(open_lab, init, tmp_path, monkeypatch):
    lab = open_lab(table=-0.05)
    lab.stream("left", noise=0.0005, as_cloud=True)
    lab.links["left_color_optical_frame"] = "base_link", lambda: lab.in_base("left"), True
    offered = {"FollowJointTrajectory": [FOLLOW], "GripperCommand": [GRIP]}
    monkeypatch.setattr(survey.Survey, "actions", lambda _, kind: offered.get(kind, []))
    monkeypatch.setattr(examine, "check_packages", lambda rig: [])  # control_msgs may be absent
    arm, gripper = ["", "", "long", "150", ""], ["", "80", "0,5", "40", "", "0", str(SHUT)]
    status, output, asked = init(
        "\n".join(arm + gripper) + "\n", {"PointCloud2": 1, "String": 1, "JointState": 1}
    )
    assert status == 0, asked + output
    rig = load_rig(tmp_path / "mine.yaml")
    assert rig.arm.table_height == pytest.approx(-0.05, abs=0.001)
    assert (rig.gripper.forces, rig.gripper.command.joint) == ((0.5, 40), KNUCKLE)
    tcps = (each.arm.robot.chain.forward(HOME) for each in (rig, lab.truth))
    np.testing.assert_allclose(*tcps, atol=0.001)
    assert lab.log == []


def test_with_no_camera_nothing_is_written(init, tmp_path):
    status, _, errors = init("", {})
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "no depth camera streams here" in errors
