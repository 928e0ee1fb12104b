"""`sograb hand-eye`, against the simulator's true poses."""

import io
import json
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.linalg import inv
from scipy.spatial.transform import Rotation
from your_rig.lab import HOME

from sograb_ros.errors import InputError, RigError
from sograb_ros.geometry import View, look_at, top_down, transform_points
from sograb_ros.nodes.hardware.setup.calibration import write_poses
from sograb_ros.rig.board import Sight, find_board
from sograb_ros.rig.hand_eye import Shot, place_cameras
from sograb_ros.rig.posing import Posing
from sograb_ros.runs.rig import load_rig
from sograb_ros.sim.board import BoardWorld, board_surfaces
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.robot import SimulatedArm

STEREO = load_rig("sim_stereo")
CORNERS = np.array([(x, y, 0) for x in np.arange(-2.5, 3) for y in np.arange(-1.5, 2)]) * 0.025


def stereo_camera(name):
    camera = STEREO.cameras[name]
    optics = camera.width, camera.height, camera.fov
    return RayCamera(camera.pose(), *optics, STEREO.sim.sensor, zlib.crc32(name.encode()))


def assert_near(found, true, degrees=0.2, metres=0.001):
    miss = inv(true) @ found
    assert np.degrees(Rotation.from_matrix(miss[:3, :3]).magnitude()) < degrees
    assert np.linalg.norm(miss[:3, 3]) < metres


def pose(position, turn=(0, 0, 0)):
    found = np.eye(4)
    found[:3, :3], found[:3, 3] = Rotation.from_rotvec(turn).as_matrix(), position
    return found


def exact_shots(camera, turns, slip=0.0, scale=1.0):
    shots = []
    for number, turn in enumerate(turns):
        hand = pose((0.5, 0, 0.2) + 0.1 * np.roll(turn, 1), turn)
        board = inv(camera) @ hand @ pose((0.01, slip * (number > 5), -0.05))
        points, normal = transform_points(board, scale * CORNERS), board[:3, 2]
        sight = Sight(CORNERS, points[:, :2] / points[:, 2:], normal / (normal @ points[0]))
        shots.append(Shot(hand, {"a": sight}))
    return shots


def test_sim_stereos_cameras_are_found_within_a_fifth_of_a_degree_and_a_millimetre(sograb):
    status, output, _ = sograb("hand-eye", "--rig", "sim_stereo", "--json")
    result = json.loads(output)
    assert (status, result["simulated"], result["warnings"]) == (0, True, [])
    assert list(result["cameras"]) == list(STEREO.cameras)
    for name, found in result["cameras"].items():
        assert_near(np.array(found["pose"]), stereo_camera(name).true_pose)
        assert 0 < found["across_mm"] < 1


def test_a_wrist_camera_is_found_from_a_board_on_the_table():
    rig, camera = load_rig("sim_ur5e"), stereo_camera("camera_left")
    arm = SimulatedArm(BoardWorld(), rig.arm, lambda: None)
    mount = pose((0.07, 0.01, -0.08), (0.05, -0.1, 0.3))
    board = board_surfaces(pose((0.5, 0.01, 0.003), (0, 0, 0.4)))
    camera.true_pose = arm.pose() @ mount
    mount = inv(arm.pose()) @ look_at(camera.true_pose[:3, 3], (0.5, 0, 0))

    def look():
        camera.true_pose = arm.pose() @ mount
        return [camera.capture(board, len(posing.shots))]

    posing = Posing(rig, ["a"], look, bool, print, on_wrist=True)
    posing.by_arm(arm)
    assert_near(place_cameras(posing.shots, ["a"])["a"].pose, mount)
    np.testing.assert_allclose(arm.joints, rig.arm.home, atol=1e-9)


def test_with_no_arm_one_board_places_both_cameras():
    cameras, random = [stereo_camera(name) for name in STEREO.cameras], np.random.default_rng(0)
    boards = [pose((0.5, 0, 0.003), (0, 0, -np.pi / 2))]
    for _ in range(12):
        place = np.add((0.5, 0, 0.05), random.uniform(-0.02, 0.02, 3))
        boards.append(
            pose(place, random.uniform(-1, 1, 3) * (0.25, 0.5, 0))
            @ pose(0, (0, 0, random.uniform(-3, 3)))
        )

    def look():
        return [
            each.capture(board_surfaces(boards[len(posing.shots)]), len(posing.shots))
            for each in cameras
        ]

    posing = Posing(
        STEREO, list(STEREO.cameras), look, lambda _: len(posing.shots) < len(boards), print
    )
    posing.with_no_arm(0.003)
    for found, camera in zip(
        place_cameras(posing.shots, posing.names).values(), cameras, strict=True
    ):
        assert_near(found.pose, camera.true_pose)
        assert found.error < 0.001


@settings(max_examples=8)
@given(st.integers(0, 1000), st.floats(0.94, 1.03))
def test_exact_sights_give_the_exact_pose_whatever_the_printers_scale(seed, scale):
    random = np.random.default_rng(seed)
    camera = look_at(random.uniform((0.2, -0.3, 0.6), (0.8, 0.3, 0.9)), (0.5, 0, 0.1))
    shots = exact_shots(camera, random.uniform(-0.4, 0.4, (9, 3)), scale=scale)
    (found,) = place_cameras(shots, ["a"]).values()
    assert_near(found.pose, camera, 1e-3, 1e-5)
    assert found.error < 1e-5


def test_a_slip_shows_on_the_held_out_poses_and_poor_poses_are_refused():
    camera, turns = (
        look_at((0.5, 0.3, 0.7), (0.5, 0, 0.1)),
        np.random.default_rng(1).uniform(-0.4, 0.4, (12, 3)),
    )
    assert place_cameras(exact_shots(camera, turns, slip=0.01), ["a"])["a"].error > 0.003
    with pytest.raises(RigError, match="turn about one axis"):
        place_cameras(exact_shots(camera, turns * (0, 0, 1)), ["a"])
    with pytest.raises(RigError, match="a saw the board in 5 poses"):
        place_cameras(exact_shots(camera, turns[:5]), ["a"])
    with pytest.raises(InputError, match="depth image with colour"):
        find_board(View(np.ones((1, 9, 3)), np.ones((1, 9, 3), np.uint8), np.eye(4)))


def test_a_real_rig_is_calibrated_through_its_drivers_and_keeps_its_comments(
    open_lab, sograb, monkeypatch
):
    lab = open_lab(table=-0.1, size=(424, 320), fov=0.8)
    lab.sim.series = lambda: 0
    lab.sim.restart(BoardWorld(), 0)
    camera = lab.stream("left", noise=0.0005, frames=1) | {"hand_eye": "none_yet.yaml"}
    file = lab.rig_file(lab.real_arm(), lab.real_gripper(), {"left": camera})
    file.write_text(before := "# mine\n" + file.read_text())
    monkeypatch.setattr("sys.stdin", io.StringIO("\n\n"))  # Enter confirms nothing
    assert (sograb("hand-eye", "--rig", file)[0], lab.log, file.read_text()) == (2, [], before)
    monkeypatch.setattr("sys.stdin", io.StringIO("ok\n" * 3))
    status, output, asked = sograb("hand-eye", "--rig", file)
    assert (status, "held out" in output) == (0, True), asked
    assert_near(load_rig(file).cameras["left"].pose(), lab.truth.cameras["left"].pose())
    assert file.read_text().startswith("# mine")


def test_a_wrist_cameras_file_is_given_in_the_link_that_tf_knows(open_lab):
    lab = open_lab()
    arm = lab.real_arm()
    arm["urdf"] = arm["urdf"] | {"tcp_yaw_deg": 90}
    file = lab.rig_file(arm, lab.real_gripper(), {"left": lab.aimed("left")})
    rig, in_tcp = load_rig(file), top_down((0.05, 0, -0.1))
    write_poses(file, rig, {"left": in_tcp}, on_wrist=True)
    found, frames = load_rig(file).cameras["left"].calibration(), rig.arm.robot.chain.frames(HOME)
    assert found.parent == "tool0"  # which lies on the last link
    np.testing.assert_allclose(frames[-2] @ found.pose, frames[-1] @ in_tcp, atol=1e-6)


def test_the_board_is_printed_on_a4(sograb, tmp_path):
    assert sograb("hand-eye", "--board", tmp_path / "board.pdf")[0] == 0
    assert b"/MediaBox [ 0 0 595.27" in (tmp_path / "board.pdf").read_bytes()


def test_a_jogged_arm_gives_shots_only_while_it_rests(monkeypatch):
    hands = iter([pose((0.5, 0, z)) for z in (0.2, 0.2, 0.3, 0.31)])
    answers, told = iter([True, True, False]), []
    monkeypatch.setattr("sograb_ros.rig.posing.find_board", lambda view: "a sight")
    posing = Posing(STEREO, ["a"], lambda: [None], lambda _: next(answers), told.append)
    posing.by_jogging(lambda: next(hands))
    ((carrier, sights),) = posing.shots
    assert (carrier[2, 3], sights) == (0.2, {"a": "a sight"})
    assert "was moving" in told[-1]
