import json
import math
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import trimesh
import yaml
from dashboard.operators import Viewer
from nodes.quick import until
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sograb_ros.msg import GraspScore, RunStatus, Trial, TrialTag
from std_msgs.msg import Header

from sograb_ros.arm.kinematics import forward
from sograb_ros.arm.settings import READY, ArmSettings
from sograb_ros.cli.running import rviz_window
from sograb_ros.geometry import Box
from sograb_ros.grasp.body.result import BodyFit, BodySurface
from sograb_ros.nodes.base import WARN
from sograb_ros.nodes.core import display, markers
from sograb_ros.nodes.core.robot_model import DESCRIPTION
from sograb_ros.nodes.dashboard import buttons, dashboard_node, follower
from sograb_ros.nodes.dashboard.dashboard_node import Dashboard
from sograb_ros.nodes.grasp import drawing
from sograb_ros.nodes.grasp.convert import encode_body
from sograb_ros.nodes.session import rviz_arguments
from sograb_ros.nodes.topics import PLANNED_PATH, STATUS, TRIAL, Topic
from sograb_ros.paths import CONFIG
from sograb_ros.runs import decode
from sograb_ros.runs.rig import load_rig

pytestmark = pytest.mark.usefixtures("no_reports")

RVIZ = yaml.safe_load((CONFIG / "dashboard.rviz").read_text())["Visualization Manager"]
DISPLAYS = {d["Topic"]["Value"].lstrip("/"): d for d in RVIZ["Displays"] if "Topic" in d}
TOPICS = {t.name: t for t in [PLANNED_PATH, *vars(display).values()] if isinstance(t, Topic)}
DRAWN_BY_OTHERS = (display.BENCHMARK.name, display.IMAGE.name)


def rviz_qos(shown):
    keys = {key: str(value).upper().replace(" ", "_") for key, value in shown["Topic"].items()}
    return QoSProfile(
        depth=shown["Topic"]["Depth"],
        durability=DurabilityPolicy[keys["Durability Policy"]],
        reliability=ReliabilityPolicy[keys["Reliability Policy"]],
    )


def words(latest):
    return " ".join(" ".join(m.text for array in latest for m in array.markers).split())


def position(marker):
    return decode.pose(marker.pose)[:3, 3]


def test_the_rviz_file_asks_for_each_topic_as_it_is_published():
    assert DISPLAYS.keys() == TOPICS.keys()
    for name, shown in DISPLAYS.items():
        assert shown["Class"] == f"rviz_default_plugins/{TOPICS[name].type.__name__}"
        assert rviz_qos(shown) == TOPICS[name].qos
    model, buttons = (shown for shown in RVIZ["Displays"] if "Topic" not in shown)
    assert rviz_qos({"Topic": model["Description Topic"]}) == DESCRIPTION.qos
    assert buttons["Interactive Markers Namespace"] == f"/{display.CONTROLS}"
    assert RVIZ["Tools"][0]["Class"] == "rviz_default_plugins/Interact"
    assert RVIZ["Global Options"]["Fixed Frame"] == ArmSettings().base_frame


def test_an_rviz_opened_late_shows_the_whole_state(host, start_run):
    runner = start_run(dashboard=True)
    for command in ("start", "confirm", "confirm"):
        until(lambda command=command: command in runner.status().commands)
        runner.control.command(command)
    until(lambda: runner.status().done and runner.status().prompt)

    viewer = host.add(Viewer)
    seen = {
        name: viewer.watch(TOPICS[name].type, name, rviz_qos(shown))
        for name, shown in DISPLAYS.items()
        if name not in DRAWN_BY_OTHERS
    }
    until(lambda: all(seen.values()))
    for expected in (
        "Trial 2 of 3: object B3, hardness 60, gripper FR",
        "1 of 3 done, about",
        "Place object B3, Shore 60A",
        "Last: outcome success",
        "FR held every grasp.",
    ):
        until(lambda expected=expected: expected in words(seen[display.TEXT.name]))
    until(lambda: "Last deformation" in words(seen[display.LEGEND.name]))
    assert "Before, x" in words(seen[display.LEGEND.name])
    assert " mm" in words(seen[display.LEGEND.name])
    assert "camera_left camera_right" in words(seen[display.SCENE.name])
    for (message,) in seen.values():
        for part in getattr(message, "markers", [message]):
            assert part.header.frame_id == RVIZ["Global Options"]["Fixed Frame"]

    def points(topic):
        return decode.cloud_points(decode.cloud_fields(seen[topic.name][0])).reshape(-1, 3)

    assert np.median(points(display.CAMERA_CLOUDS)[:, 2]) == pytest.approx(
        0, abs=0.002
    )  # the table
    across = np.histogram(points(display.OBJECT_CLOUDS)[:, 1], 3, (0.5, 1.4))[0]
    assert across.min() > 100


def test_faults_and_warnings_show_and_so_does_a_dead_runner(host):
    host.add(Dashboard, parameters={"set": ["rig.timeouts.silence=1.5"]})
    camera, runner = host.add(Viewer, "camera_left"), host.add(Viewer, "runner")
    text = camera.watch(display.TEXT.type, display.TEXT.name, display.TEXT.qos)
    until(lambda: "Waiting for a run" in words(text))
    camera.set_health(WARN, "it has drifted")
    status = RunStatus(benchmark="foam", state="fault", fault="the disk is full")
    runner.advertise(STATUS).publish(status)
    until(lambda: "Fault: the disk is full Warning: camera_left: it has drifted" in words(text))
    for timer in runner.timers:
        timer.cancel()
    until(lambda: "Fault: the runner has been silent" in words(text))


def test_the_fingers_stand_either_side_of_the_tool():
    joints = np.add(READY, 0.3)
    left, right = map(position, dashboard_node.robot(ArmSettings(), joints, 0.05)["fingers"])
    tool = forward(joints)
    assert np.linalg.norm((left + right) / 2 - tool[:3, 3]) < 0.02
    assert (left - right) @ tool[:3, 1] == pytest.approx(0.05 + 0.008)  # plus a finger's thickness


def test_a_box_has_twelve_edges():
    ends = markers.outline(Box(low=(0, 0, 0), high=(1, 2, 3)), markers.RED).points
    corners = np.array([(end.x, end.y, end.z) for end in ends])
    assert set(map(tuple, corners)) == set(product((0, 1), (0, 2), (0, 3)))
    assert np.abs(corners[::2] - corners[1::2]).sum() == 4 * (1 + 2 + 3)


def test_a_failed_grasp_has_no_map_and_no_legend():
    points, _, drawn = drawing.draw({}, GraspScore(colour_range_mm=math.nan))
    assert len(points) == 0
    assert [marker.text for marker in drawn] == ["Last deformation: none"]
    first, _ = markers.in_place_of_all("base", "legend", drawn).markers
    assert first.action == first.DELETEALL


def test_a_fitted_body_stands_beside_the_map_with_its_scale():
    ball = trimesh.creation.icosphere(2, 0.02)
    ones = np.ones(len(ball.vertices))
    surface = BodySurface(ball.vertices, ball.faces, 0 * ball.vertices, 0.04 * ones, ones, ones > 0)
    body = encode_body(TrialTag(), Header(), BodyFit({"mean_mm": 1.5}, surface=surface))
    points, _, drawn = drawing.draw({}, GraspScore(colour_range_mm=2.0, body=body))
    expected = {"Strain, x4", "darkest: 5 %", "mean 1.50 mm", "-2 mm", "+2 mm"}
    assert expected <= {marker.text for marker in drawn}
    assert np.ptp(points, axis=0) == pytest.approx([4 * 0.04] * 3, rel=0.03)


def test_text_keeps_to_the_letters_of_rvizs_font():
    assert markers.text("Bär\x1b指\nok", display.on_panel(0, 0), 0.03).text == "Bar??\nok"


def test_progress_in_words():
    labels = json.dumps({"sample": "RP1725", "speed_mm_s": 1.6})
    status = RunStatus(trial="t", labels_json=labels, number=8, total=900, done=7, time_left=7260.0)
    assert follower.trial_in_hand(status) == "Trial 8 of 900: sample RP1725, speed 1.6 mm/s"
    assert follower.progress(status) == "7 of 900 done, about 2 h 1 min left"


def on_screen(point):
    """Return a point's place in RViz's view, 45 degrees high, as shares of half that height."""
    view = RVIZ["Views"]["Current"]
    towards_eye = np.array([math.cos(view["Pitch"]), 0, math.sin(view["Pitch"])])
    offset = np.subtract(point, list(view["Focal Point"].values()))
    half_height = (view["Distance"] - offset @ towards_eye) * math.tan(math.pi / 8)
    return np.array([offset[1], offset @ np.cross(towards_eye, (0, 1, 0))]) / half_height


def test_the_buttons_are_in_view_and_abort_is_clear_of_the_menu(host):
    panel = buttons.Buttons(host.add(Viewer), "base", print)
    panel.show(None, {})
    places = {name: on_screen(position(marker)) for name, marker in panel.markers.items()}
    assert all(abs(right) < 1.3 and abs(up) < 0.9 for right, up in places.values())  # 1280 x 950
    assert places["abort"][0] < 0.4  # even in a window half as wide as it is high
    assert places["correct"][0] - places["abort"][0] > 0.8


def test_the_board_hides_the_rigs_boxes_behind_all_of_the_text():
    low, high = (on_screen(corner) for corner in (display.BOARD.low, display.BOARD.high))
    for right, z in product((-display.WIDTH / 2, display.WIDTH / 2), (0, display.TEXT_TOP)):
        assert (low < on_screen(display.on_panel(right, z))).all()
        assert (on_screen(display.on_panel(right, z)) < high).all()
    arm = load_rig("franka_zivid").arm
    assert (
        max(box.high[0] for box in (arm.workspace, *arm.keep_out.values())) < display.BOARD.low[0]
    )


@pytest.mark.parametrize(
    ("benchmark", "shown"), [("grasp", False), ("foam", False), ("cloth", True)]
)
def test_only_a_benchmark_with_pictures_opens_the_image(benchmark, shown):
    config = yaml.safe_load(Path(rviz_arguments(load_rig("sim"), benchmark)[1]).read_text())
    (image,) = (d for d in config["Visualization Manager"]["Displays"] if "Image" in d["Class"])
    assert image["Enabled"] == shown


def test_a_played_trial_shows_its_labels(host):
    host.add(Dashboard)
    player = host.add(Viewer)
    text = player.watch(display.TEXT.type, display.TEXT.name, display.TEXT.qos)
    trial = Trial(tag=TrialTag(trial="t1"), labels_json='{"object": "B3"}')
    until(lambda: player.publish(TRIAL, trial) or "Replay Trial t1: object B3" in words(text))


def test_the_window_outlives_the_run_until_it_is_closed(tmp_path, monkeypatch):
    rviz = tmp_path / "rviz2"
    rviz.write_text(f"#!/bin/sh\n/bin/sleep 0.3; echo > {tmp_path}/closed_by_its_user\n")
    rviz.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with rviz_window(load_rig("sim"), "grasp"):
        pass
    assert (tmp_path / "closed_by_its_user").exists()
