"""Pose files, which every command and the rig read in the same way."""

import json
from contextlib import suppress

import cv2
import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sograb_ros.drivers.calibration import read_calibration
from sograb_ros.errors import InputError
from sograb_ros.poses import as_pose, read_calibration_file, read_pose
from sograb_ros.runs.camera_poses import Frame, PoseFile
from sograb_ros.runs.transforms import Transforms

POSE = [[0, -1, 0, 0.25], [1, 0, 0, -0.5], [0, 0, 1, 1e-05], [0, 0, 0, 1]]
IN_METRES = np.array([[0, -1, 0, 0.5], [1, 0, 0, -0.25], [0, 0, 1, 0.75], [0, 0, 0, 1]])
IN_MM = IN_METRES * [[1, 1, 1, 1000], [1, 1, 1, 1000], [1, 1, 1, 1000], [1, 1, 1, 1]]
EASY_HANDEYE = """\
parameters: {calibration_type: eye_on_base, robot_base_frame: base, tracking_base_frame: left}
transform:
  translation: {x: 0.5, y: -0.25, z: 0.75}
  rotation: {x: 0, y: 0, z: 0.7071068, w: 0.7071068}
"""
ROS1_POSE = "transformation: {qw: 0.707107, qx: 0, qy: 0, qz: 0.707107, x: 5e-1, y: -0.25, z: 0.75}"
HANDEYE = {
    "a.calib": EASY_HANDEYE,
    "flat.yaml": f"""\
eye_on_hand: false
robot_base_frame: /base
tracking_base_frame: /left
{ROS1_POSE}
""",
    "nested.yaml": f"""\
parameters:
  eye_on_hand: false
  namespace: /ur5_eye_on_base/
  robot_base_frame: base
  robot_effector_frame: tool0
  tracking_base_frame: left
{ROS1_POSE}
""",
}


def save_with_opencv(path):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    storage.write("PoseState", IN_MM)
    storage.release()


ZIVID = {"__version__": {"serializer": 1, "data": 1}, "FloatMatrix": {"Data": IN_MM.tolist()}}
WRITERS = {
    "a.txt": lambda path: np.savetxt(path, IN_MM[:3]),
    "a.csv": lambda path: np.savetxt(path, IN_MM, delimiter=","),
    "a.npy": lambda path: np.save(path, IN_MM),
    "a.json": lambda path: path.write_text(json.dumps({"transform": IN_MM.tolist()})),
    "zivid.yaml": lambda path: path.write_text(yaml.safe_dump(ZIVID)),
    "opencv.yml": save_with_opencv,
} | dict.fromkeys(HANDEYE, lambda path: path.write_text(HANDEYE[path.name]))


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_serves_a_scan_a_rig_and_a_bag(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    assert read_pose(path) == pytest.approx(IN_METRES if name in HANDEYE else IN_MM)
    assert read_calibration(path) == pytest.approx(IN_METRES)
    (tmp_path / "poses.yaml").write_text(f"/left: {name}\nright: {IN_METRES[:3].tolist()}\n")
    for frame in Frame("left", "left", 0, 0), Frame("points", "right", 0, 0):
        assert PoseFile(tmp_path / "poses.yaml", Transforms()).pose(frame) == pytest.approx(
            IN_METRES
        )


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("x: 0.5", "x: 500", "must be in metres"),
        ("x: 0.5", "x: .nan", "finite numbers"),
        ("w: 0.7071068", "w: 1", "unit quaternion"),
        (", w: 0.7071068", "", "a translation and a rotation"),
        ("eye_on_base", "eye_in_hand", "robot_effector_frame"),
        ("eye_on_base", "both", "calibration_type"),
    ],
)
def test_a_wrong_easy_handeye2_file_is_refused(tmp_path, right, wrong, cause):
    (tmp_path / "a.calib").write_text(EASY_HANDEYE.replace(right, wrong))
    with pytest.raises(InputError, match=rf"a\.calib: .*{cause}"):
        read_calibration(tmp_path / "a.calib")


@pytest.mark.parametrize("name", HANDEYE)
def test_a_wrist_or_a_link_is_no_views_pose(tmp_path, name):
    wrist = HANDEYE[name].replace("false", "true").replace("eye_on_base,", "eye_in_hand,")
    if "tool0" not in wrist:
        wrist = wrist.replace("robot_base_frame", "robot_effector_frame").replace("base", "tool0")
    (path := tmp_path / name).write_text(wrist.replace("tracking_tool0", "tracking_base"))
    assert read_calibration_file(path, "mm")[1:] == ("tool0", "left", True)
    with pytest.raises(InputError, match=r"eye_in_hand .* 'tool0', so it is no fixed pose"):
        read_pose(path)
    path.write_text(HANDEYE[name].replace("left", "camera_link"))
    with pytest.raises(InputError, match=r"'camera_link'.* optical frame"):
        read_pose(path)


def test_rounded_digits_stretch_nothing():
    true = Rotation.from_rotvec([0.3, -1.1, 0.7]).as_matrix()
    found = as_pose(np.c_[true.round(3), [1, 2, 3]], "typed")[:3, :3]
    assert found.T @ found == pytest.approx(np.eye(3), abs=1e-12)
    assert found == pytest.approx(true, abs=1e-3)


def rows(separator, count=4):
    return "\n".join(separator.join(map(str, row)) for row in POSE[:count])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pose.txt", "# AFTER onto BEFORE\n" + rows("  ")),
        ("pose.txt", rows("\t", count=3)),
        ("pose.txt", rows(" ").replace("\n", " ")),
        ("pose.csv", rows(", ")),
        ("pose.CSV", "\ufeff" + rows(";").replace(".", ",").replace("\n", "\r\n")),
        ("pose.json", json.dumps(POSE)),
        ("pose.json", json.dumps({"score": 1, "transform": POSE}, indent="\t")),
        ("pose.json", json.dumps({"transforms": {"a.ply": np.eye(4).tolist(), "b": POSE}})),
        ("pose.yaml", f"Pose: {POSE}"),
    ],
)
def test_a_pose_in_each_form(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    pose = read_pose(tmp_path / name, (tmp_path / "a.ply", tmp_path / "b.ply"))
    assert pose == pytest.approx(np.array(POSE))


def test_a_pose_from_numpy_and_poses_that_are_not(tmp_path):
    path = tmp_path / "pose.npy"
    np.save(path, POSE)
    assert read_pose(path) == pytest.approx(np.array(POSE))
    for matrix, cause in [(np.transpose(POSE), "transposed"), (np.eye(3), "four rows")]:
        np.save(path, matrix)
        with pytest.raises(InputError, match=cause):
            read_pose(path)


@given(
    st.recursive(
        st.none() | st.floats() | st.integers() | st.text(max_size=3) | st.just(POSE),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["pose", "a", "b"]), inner),
        max_leaves=6,
    ),
    st.sampled_from([".json", ".yaml", ".npy", ".txt"]),
)
def test_fuzzed_poses_are_rigid_or_refused(tmp_path_factory, content, suffix):
    path = tmp_path_factory.getbasetemp() / f"fuzzed{suffix}"
    path.write_text(json.dumps(content))
    with suppress(InputError):
        pose = read_pose(path, (path.with_name("a.ply"), path.with_name("b.ply")))
        assert np.linalg.det(pose) == pytest.approx(1)
