"""`sograb init` beside running drivers."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import JointState, PointCloud2
from std_srvs.srv import Trigger
from your_rig.lab import FOLLOW, GRIP, HOME, KNUCKLE, PATIENT, SHUT, until

from sograb_ros.arm.franka import READY
from sograb_ros.errors import RigError
from sograb_ros.nodes.hardware import vendor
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


def test_a_franka_is_paired_with_cameras_that_await_calibration(
    open_lab, init, tmp_path, monkeypatch
):
    lab = open_lab()
    lab.stream("left")
    joints = JointState(name=[f"fr3_joint{n}" for n in range(1, 8)], position=READY)
    out = lab.create_publisher(JointState, "/franka/joint_states", 1)
    lab.create_timer(0.05, lambda: out.publish(joints))
    lab.create_publisher(WrenchStamped, "/tip", 1)
    lab.serve(Trigger, "/zivid/capture", print)  # zivid-ros sends nothing until it is triggered
    for topic in ("/zivid/points/xyzrgba", "/zivid/normals/xyz"):
        lab.create_publisher(PointCloud2, topic, 1)
    offered = {"Grasp": ["/franka_gripper/grasp"]}
    monkeypatch.setattr(survey.Survey, "actions", lambda _, kind: offered.get(kind, []))
    monkeypatch.setattr(examine, "_check_graph", lambda rig: [])  # the rest of it is not running
    view = survey.Survey.view

    def impatient_view(*arguments):  # TF will never place this camera
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(survey, "PATIENCE", 0.3)
            return view(*arguments)

    monkeypatch.setattr(survey.Survey, "view", impatient_view)
    answers = ["", "12", "", "/tip", "", "", "", "", "500", "0", ""]
    _, output, asked = init(
        "\n".join(answers) + "\n", {"Image": 2, "JointState": 2, "PointCloud2": 2}
    )
    rig = load_rig(tmp_path / "mine.yaml")
    assert (rig.arm.driver, rig.arm.fingertip, rig.grasp.origin) == (
        "franka_arm",
        0.012,
        (0.5, 0, 0),
    )
    assert (rig.gripper.driver, rig.gripper.force_sensor.topic) == ("franka_hand", "/tip")
    drivers = {name: camera.driver for name, camera in rig.cameras.items()}
    assert drivers == {"camera_left": "stream_camera", "zivid": "external"}
    assert "sograb hand-eye" in asked and "run sograb hand-eye" in output


def test_only_an_active_controller_is_offered_and_passed(open_lab, init, sograb, monkeypatch):
    lab, idle = open_lab(), "/joint_trajectory_controller/follow_joint_trajectory"
    states = {idle: SimpleNamespace(state="inactive")}
    monkeypatch.setattr(vendor, "controller_of", lambda _, action: states.get(action))
    monkeypatch.setattr(survey.Survey, "actions", lambda *_: [idle, FOLLOW])
    assert survey.Survey(lab).active("FollowJointTrajectory") == [FOLLOW]
    states[FOLLOW] = states[idle]
    rig = lab.rig_file(lab.real_arm(), {"driver": "manual"}, {"left": lab.aimed("left")})
    assert "no trajectory controller is active" in init("", {"Image": 2})[2]
    for seconds in (0.5, 2, 10):  # a busy machine may need longer to hear the arm
        monkeypatch.setattr(graph, "LISTENING", seconds)
        status, output, _ = sograb("doctor", "--rig", rig)
        if "waiting for" not in output:
            break
    assert (status, "is not active" in output) == (1, True)


def test_a_gripper_whose_controller_ignores_the_effort_makes_no_grasp(monkeypatch):
    found = SimpleNamespace(name="c", state="active", claimed_interfaces=["knuckle/position"])
    monkeypatch.setattr(vendor, "controller_of", lambda *_: found)
    gripper = load_rig("ur5e_realsense").gripper
    with pytest.raises(RigError, match="would ignore the force"):
        vendor.check_effort(None, gripper)
    found.claimed_interfaces.append("knuckle/set_gripper_max_effort")
    vendor.check_effort(None, gripper)
