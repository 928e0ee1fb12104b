"""What other ROS tools, and a person at a terminal, expect of the nodes."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from nodes.quick import until, write_job
from sensor_msgs.msg import JointState
from sograb_ros.msg import GraspScore
from std_msgs.msg import Header

from sograb_ros.arm.kinematics import forward
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.nodes.base import WARN, SograbNode
from sograb_ros.nodes.core import processor
from sograb_ros.nodes.core.host import node_class
from sograb_ros.nodes.core.robot_model import DESCRIPTION, RobotModel, Tree, robot_description
from sograb_ros.nodes.dashboard.follower import headline
from sograb_ros.nodes.grasp.topics import OBJECT_CLOUD, OUTCOME, SCORE
from sograb_ros.nodes.topics import HEALTH, JOINT_STATES, TRIAL, Topic
from sograb_ros.runs import decode
from sograb_ros.runs.bags import read_bag

pytestmark = pytest.mark.usefixtures("no_reports")

ROOT = Path(__file__).parents[2]


def first_bag(run):
    return sorted(run.glob("trials/*"))[0]


def test_the_systems_python_finds_the_active_environments_packages():
    if sys.prefix == sys.base_prefix:
        pytest.skip("no virtual environment is in use")
    code = "from sograb_ros.environment import *; use_active_environment(); import rosbags"
    outside = [sys._base_executable, "-S", "-c", code]
    for root, status in (sys.prefix, 0), ("", 1):
        given = {"VIRTUAL_ENV": root, "PYTHONPATH": str(ROOT)}
        assert subprocess.run(outside, env=given, capture_output=True).returncode == status


def test_a_simulated_trials_stamps_come_from_one_clock(recorded):
    stamps = {}
    for record in read_bag(sorted(recorded.glob("trials/*"))[-1]):
        message = record.decode()
        if header := getattr(getattr(message, "cloud", message), "header", None):
            stamps.setdefault(record.topic, []).append(decode.seconds(header.stamp))
    start, *_, end = sorted(stamps["joint_states"])
    assert len(stamps) >= 5 and start > 0
    for topic, times in stamps.items():
        assert start - 1e-6 <= min(times) <= max(times) <= end + 1e-6, topic


def test_a_bag_latches_its_trial_and_leaves_time_for_discovery(recorded):
    first, second, *_ = read_bag(first_bag(recorded))
    assert first.topic == "trial" and second.time - first.time > 1e9
    assert "durability: transient_local" in (first_bag(recorded) / "metadata.yaml").read_text()


@pytest.mark.parametrize("with_trial", [True, False])
def test_scoring_hears_a_trial_sent_before_it_started_or_says_what_is_missing(
    host, recorded, monkeypatch, with_trial
):
    monkeypatch.setattr(processor, "_LOOK_PERIOD", 0.1)
    records, player, heard = list(read_bag(first_bag(recorded))), host.add(SograbNode, "play"), []
    if with_trial:
        player.advertise(TRIAL).publish(records[0].data)
    host.add(node_class("scoring"))
    player.subscribe(SCORE, heard.append)
    player.subscribe(HEALTH, lambda health: health.level == WARN and heard.append(health))
    until(lambda: player.count_publishers(SCORE.name))
    for topic in (OBJECT_CLOUD, OUTCOME):
        publisher = player.advertise(topic)
        until(publisher.get_subscription_count)
        for record in records:
            if record.topic == topic.name:
                publisher.publish(record.data)
    answer = until(lambda: heard)[0]
    if with_trial:
        assert isinstance(answer, GraspScore) and answer.score > 0.5
    else:
        assert "0 on trial, 3 on grasp/object_cloud, 1 on grasp/outcome" in answer.message


def test_a_stalled_start_names_what_it_waits_for(host, tmp_path):
    plan, rig = write_job(tmp_path)
    runner = host.add(node_class("grasp_runner"), parameters={"plan": str(plan), "rig": str(rig)})
    until(lambda: headline(runner.status()).endswith("starting, no word from recorder"))


def test_a_slow_disk_does_not_silence_the_recorder(host, tmp_path):
    plan, rig = write_job(tmp_path)
    given = {"plan": str(plan), "rig": str(rig), "out": str(tmp_path / "run")}
    recorder, arm = host.add(node_class("recorder"), parameters=given), host.add(SograbNode, "arm")
    writing, written, reports = threading.Event(), threading.Event(), []

    class SlowTake:
        def write(self, *_):
            writing.set()
            assert written.wait(120)

    recorder._take = SlowTake()
    try:
        until(lambda: arm.publish(JOINT_STATES, JointState()) or writing.is_set())
        arm.subscribe(HEALTH, lambda health: reports.append(health.node))
        until(lambda: reports.count("recorder") >= 2, 60)
    finally:
        recorder._take = None
        written.set()


def test_a_node_whose_work_never_ends_still_dies_on_sigterm():
    code = """
import threading
from sograb_ros.nodes import base
from sograb_ros.nodes.core import host
class Stuck(base.SograbNode):
    default_name, closing_time = "stuck", 0.2
    def start(self):
        self.on_worker(lambda: print(flush=True) or threading.Event().wait())
host.node_class = lambda name: Stuck
host.main()
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, **pipes) as node:
        try:
            node.stdout.readline()
            os.kill(node.pid, signal.SIGTERM)
            assert b"Timeout" in node.communicate(timeout=120)[1]
        finally:
            node.kill()


def pose_in_base(transforms, frame):
    by_child, pose = {each.child_frame_id: each for each in transforms}, np.eye(4)
    while not frame.endswith("_link0"):
        step = by_child[frame]
        pose = decode.pose_from_parts(step.transform.translation, step.transform.rotation) @ pose
        frame = step.header.frame_id
    return pose


@pytest.mark.parametrize(("model", "prefix"), [("fr3", "fr3"), ("panda", "left")])
def test_the_description_agrees_with_the_arms_kinematics(model, prefix):
    arm, joints = (
        ArmSettings(model=model, prefix=prefix),
        np.random.default_rng(0).uniform(-1, 1, 7),
    )
    positions = dict(zip([*arm.joint_names, *arm.finger_names], [*joints, 0.02, 0.02], strict=True))
    tree = Tree(robot_description(arm))
    found = [
        each for fixed in (False, True) for each in tree.transforms(Header(), positions, fixed)
    ]
    tool = pose_in_base(found, f"{prefix}_hand_tcp")
    np.testing.assert_allclose(tool, forward(joints), atol=1e-6)
    left, right = (
        pose_in_base(found, f"{prefix}_{side}finger")[:3, 3] for side in ("left", "right")
    )
    np.testing.assert_allclose(left - right, 0.04 * tool[:3, 1], atol=1e-6)


def test_the_arm_and_the_cameras_reach_a_late_listener_of_tf(host):
    messages = pytest.importorskip("tf2_msgs.msg", reason="tf2_msgs comes with a ROS install")
    node, listener, heard = host.add(SograbNode, "runner"), host.add(SograbNode, "listener"), {}
    RobotModel(node)
    until(lambda: listener.count_publishers(DESCRIPTION.name))
    static, moving = (
        Topic("/tf_static", messages.TFMessage, latched=True),
        Topic("/tf", messages.TFMessage),
    )
    for topic in (static, moving, DESCRIPTION):
        listener.subscribe(topic, lambda message, topic=topic: heard.update({topic: message}))
    until(lambda: len(heard) == 3)
    found = [*heard[static].transforms, *heard[moving].transforms]
    assert pose_in_base(found, "fr3_hand_tcp")[:3, 3] == pytest.approx(
        [0.3069, 0, 0.4869], abs=1e-4
    )
    assert pose_in_base(found, "camera_left_optical_frame")[:3, 3] == pytest.approx(
        [0.5, 0.45, 0.35]
    )
