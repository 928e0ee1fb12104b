"""Single nodes: what goes over the wire, and what they say of their health."""

import sys
import time

import numpy as np
import pytest
from hardware.stand_in_franka import StandInArm, behind_links
from hardware.stand_in_lab import PATIENT, POSES, QUICK
from sensor_msgs.msg import PointCloud2
from sograb_ros.action import MoveArm
from sograb_ros.msg import CameraFrame, Capture, TrialTag

from sograb_ros.arm.settings import READY
from sograb_ros.devices import Motion, Move
from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import InputError, RigError
from sograb_ros.geometry import transform_points
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.remote import RemoteArm, RemoteCameras, RemoteGripper
from sograb_ros.nodes.device import Goal
from sograb_ros.nodes.hardware.camera_watch_node import CameraWatch
from sograb_ros.nodes.hardware.gripper_node import GripperNode
from sograb_ros.nodes.hardware.trajectory_arm_node import ArmNode
from sograb_ros.nodes.hardware.zivid_camera_node import ZividCameraNode
from sograb_ros.nodes.topics import CAPTURE, DIAGNOSTICS, Topic, frames_of
from sograb_ros.runs import decode

CAMERAS = ["camera_left", "camera_right"]
TURNED = Move(joints=(0.2, *READY[1:]))


@pytest.fixture
def start(lab, host):
    """Start nodes on the lab's rig, and return a commander that waits for them."""

    def start(nodes, *settings, connect=lambda commander: None):
        parameters = {"rig": str(lab.rig), "set": [*QUICK, *settings]}
        for name, kind in nodes.items():
            host.add(kind, name, parameters)
        commander = host.add(Commander, "commander", parameters)
        device = connect(commander)
        commander.await_ready(list(nodes), 120)
        return commander, device

    return start


def until_not_ready(commander, name, reason):
    def said():
        try:
            commander.await_ready([name], 0)
        except RigError as error:
            return reason in str(error)

    commander.wait(said, PATIENT, f"{name} did not say {reason!r}")


def test_an_unplugged_camera_holds_up_the_run_until_it_is_back(lab, start):
    commander, cameras = start(
        {"camera_left": ZividCameraNode}, connect=lambda c: RemoteCameras(c, ["camera_left"])
    )
    lab.cameras["LEFT-SERIAL"].plugged_in = False
    until_not_ready(commander, "camera_left", "lost its connection")
    lab.cameras["LEFT-SERIAL"].plugged_in = True
    commander.await_ready(["camera_left"], 120)

    (frame,) = cameras.capture()
    view = cameras.view(frame)
    assert frame.header.frame_id == "camera_left_optical_frame"
    heights = transform_points(view.pose, view.points)[..., 2]
    assert np.nanpercentile(heights, [5, 99]) == pytest.approx([0, 0.03], abs=3e-4)


def test_old_firmware_ends_the_start_with_its_cause(lab, host):
    lab.cameras["LEFT-SERIAL"].old_firmware = True
    node = host.add(ZividCameraNode, "camera_left", {"rig": str(lab.rig)})
    assert node.finished.wait(PATIENT)
    assert "camera_left: camera LEFT-SERIAL needs other firmware" in str(node.failure)


def test_a_camera_that_moves_during_a_run_is_warned_of(start):
    nodes = dict.fromkeys(CAMERAS, ZividCameraNode) | {"camera_watch": CameraWatch}

    def connect(commander):
        commander.advertise(CAPTURE)
        return RemoteCameras(commander, CAMERAS)

    commander, cameras = start(nodes, connect=connect)
    for attempt in range(5):
        frames = cameras.capture()
        frames[1].pose.position.z += 0.001 * (attempt >= 3)
        commander.advertise(CAPTURE).publish(Capture(tag=TrialTag(attempt=attempt), frames=frames))
    (warning,) = commander.wait(commander.cautions, PATIENT, "no warning")
    assert "drifted apart, from 0.0 mm to 1.0 mm" in warning


def test_a_silent_force_sensor_holds_up_the_run(lab, robot, start):
    commander, _ = start({"gripper": GripperNode}, "rig.gripper.force_sensor.stale_after=0.5")
    lab.hand.sensor_silent, lab.hand.forces._stale_after = True, 0.5
    until_not_ready(commander, "gripper", "force sensor")


@pytest.mark.parametrize("kind", [ArmNode, GripperNode, ZividCameraNode])
def test_no_real_device_runs_on_the_simulators_rig(host, kind):
    with pytest.raises(InputError, match="rig sim has no"):
        host.add(kind)


def test_the_arm_stops_when_the_runners_heartbeat_ends(robot, start):
    robot.pace, settings = 1.0, ("rig.arm.speed=0.01", "rig.timeouts.heartbeat=1.5")
    commander, arm = start({"arm": ArmNode}, *settings, connect=RemoteArm)

    def die_once_it_moves():
        if robot.position[0] > 0:
            for timer in commander.timers:
                timer.cancel()

    commander.create_timer(0.1, die_once_it_moves)
    with pytest.raises(RigError, match="heartbeat is silent"):
        arm.move(Move(joints=(0.5, *READY[1:])))
    assert robot.goal.result == "cancelled"
    assert 0 < robot.position[0] < 0.4


def test_a_goal_carries_its_tolerances_after_the_thresholds(franka_ros2, start):
    _, arm = start({"arm": ArmNode}, connect=RemoteArm)
    motion = arm.move(TURNED)
    assert np.arctan2(motion.pose[1, 3], motion.pose[0, 3]) == pytest.approx(0.2, abs=0.02)
    assert motion.finished == pytest.approx(time.time(), abs=PATIENT)
    (goal,), (thresholds,) = franka_ros2.trajectory_goals, franka_ros2.thresholds
    assert [(t.name, t.position) for t in goal.path_tolerance] == [
        (f"fr3_joint{number}", 0.05) for number in range(1, 8)
    ]
    assert {t.position for t in goal.goal_tolerance} == {0.02}
    assert goal.goal_time_tolerance.sec == 2
    assert list(thresholds.upper_force_thresholds_nominal) == [30, 30, 30, 25, 25, 25]


def test_franka_ros2s_refusals_are_put_into_words(lab, franka_ros2, start):
    _, arm = start({"arm": ArmNode}, connect=RemoteArm)
    lab.arm.rejecting = True
    with pytest.raises(RigError, match="the goal was rejected"):
        arm.move(TURNED)
    lab.arm.rejecting, lab.arm.frozen = False, True
    with pytest.raises(RigError, match="reported success, but"):
        arm.move(TURNED)
    franka_ros2.robot_state.robot_mode = franka_ros2.robot_state.ROBOT_MODE_REFLEX
    franka_ros2.robot_state.current_errors.joint_reflex = True
    with pytest.raises(RigError, match=r"a reflex \(joint_reflex\)"):
        arm.move(TURNED)


def test_the_hands_own_grasp_keeps_pressing_on_a_soft_object(lab, franka_ros2, start):
    settings = "rig.gripper.mode=grasp", "rig.gripper.force_sensor.topic=''"
    _, gripper = start({"gripper": GripperNode}, *settings, connect=RemoteGripper)
    lab.hand.stiffness = 2000.0
    reading = gripper.close(30, 0.1, 0.057).reading
    assert (reading.force, reading.force_source, reading.holding) == (30, "commanded", True)
    assert reading.width == pytest.approx(0.055 - 30 / 2000, abs=0.001)


def test_the_camera_poses_reach_a_late_listener_of_tf(start):
    messages = pytest.importorskip("tf2_msgs.msg", reason="tf2_msgs comes with a ROS install")
    commander, _ = start({"camera_watch": CameraWatch})
    heard = []
    commander.subscribe(Topic("/tf_static", messages.TFMessage, latched=True), heard.append)
    transforms = commander.wait(lambda: heard, PATIENT, "no transforms")[0].transforms
    for found, name, pose in zip(transforms, CAMERAS, POSES.values(), strict=True):
        assert (found.header.frame_id, found.child_frame_id) == (
            "fr3_link0",
            f"{name}_optical_frame",
        )
        matrix = decode.pose_from_parts(found.transform.translation, found.transform.rotation)
        np.testing.assert_allclose(matrix, pose, atol=1e-9)


def test_a_closing_that_makes_progress_outlasts_the_timeout_of_a_motion(lab, robot, start):
    commander, gripper = start({"gripper": GripperNode}, connect=RemoteGripper)
    renewals, wait = set(), commander.wait

    def watched(found, timeout, failure, progressed=lambda: 0.0):
        return wait(lambda: renewals.add(progressed()) or found(), timeout, failure, progressed)

    commander.wait = watched
    gripper.close(0.5, 0.1, 0.06)
    assert len(renewals) > 3
    patient_until = time.monotonic() + 0.2
    assert wait(lambda: time.monotonic() > patient_until, 0.1, "", lambda: time.monotonic())


def test_a_panda_forks_state_names_its_stop(lab, franka_ros2, start, host, monkeypatch):
    from franka_msgs import msg

    monkeypatch.setattr(msg, "FrankaState", msg.FrankaRobotState, raising=False)
    monkeypatch.delattr(msg, "FrankaRobotState")
    monkeypatch.delitem(sys.modules, "sograb_ros.nodes.hardware.arm_link", raising=False)
    franka_ros2.robot_state.robot_mode = franka_ros2.robot_state.ROBOT_MODE_USER_STOPPED
    commander, arm = start({"arm": ArmNode}, connect=RemoteArm)
    link = next(node for node in host.nodes if node.get_name() == "arm")._link
    commander.wait(link.states.fresh, PATIENT, "no robot state")
    with pytest.raises(RigError, match="its user stop is pressed; free the user stop"):
        arm.move(TURNED)


def test_failed_work_is_an_error_that_warns_the_trial_and_blocks_no_other(start):
    def connect(commander):
        return [commander.advertise(topic) for topic in (CAPTURE, frames_of("camera_left"))]

    commander, (captures, frames) = start({"camera_watch": CameraWatch}, connect=connect)
    heard = []
    commander.subscribe(DIAGNOSTICS, lambda report: heard.extend(report.status))
    frames.publish(PointCloud2(width=5, height=1))
    captures.publish(Capture(frames=[CameraFrame(camera="camera_left")]))
    (warning,) = commander.wait(commander.cautions, PATIENT, "no warning")
    assert warning.startswith("camera_watch: its last work failed: ")
    commander.wait(lambda: any(each.level == each.ERROR for each in heard), PATIENT, "no error")
    commander.await_ready(["camera_watch"], PATIENT)


def test_the_arm_lets_a_tool_press_as_hard_as_its_plan_says(host, monkeypatch):
    behind_links(monkeypatch, StandInArm(Clock()))
    given = {"rig": "foam_lab", "plan": "foam_paper"}
    given["set"] = [
        f"rig.squeezers.{key}=x"
        for key in ("robotiq_2f85.port", "onrobot_rg6.host", "robotiq_ft300.port")
    ]
    node, moves = host.add(ArmNode, parameters=given), []
    node._arm.move = lambda move, guard: moves.append(move) or Motion(np.eye(4), 0, 0)
    for straight, offset in (True, 0.07), (False, 0.07), (True, 0.0):
        request = MoveArm.Goal(straight=straight, tool_offset=offset)
        node._move(Goal(request, MoveArm.Result(), print, str))
    assert [move.press_force for move in moves] == [node.job.plan.max_force, 0, 0]
