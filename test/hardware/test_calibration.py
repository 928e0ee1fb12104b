from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.drivers.calibration import read_calibration
from sograb_ros.errors import InputError
from sograb_ros.geometry import look_at
from sograb_ros.rig.cameras import CameraSettings, check_aim

POSE = np.array([[0, -1, 0, 0.5], [1, 0, 0, -0.25], [0, 0, 1, 0.75], [0, 0, 0, 1]])
CURRENT = """\
__version__: {serializer: 1, data: 1}
FloatMatrix:
  Data: [
    [0, -1, 0, 500],
    [1, 0, 0, -2.5e2],
    [0, 0, 1, 750],
    [0, 0, 0, 1]]
"""
OLDER = """\
%YAML:1.0
---
PoseState: !!opencv-matrix
   rows: 4
   cols: 4
   dt: d
   data: [ 0., -1., 0., 5.0e+02, 1., 0., 0., -250.,
       0., 0., 1., 750., 0., 0., 0., 1. ]
"""
TABLE = "0,-1,0,500\n1,0,0,-250\n0,0,1,750\n0,0,0,1\n"


def saved(folder, text, name="pose.yaml"):
    (folder / name).write_text(text, "utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", CURRENT),
        ("a.YML", "\ufeff" + OLDER.replace("\n", "\r\n")),
        ("a.csv", TABLE),
        ("a.csv", "Hand-eye\n\n" + TABLE.replace(",", ";").replace("500", "500,0")),
        ("a.txt", TABLE.replace(",", " ")),
    ],
)
def test_each_format_gives_the_pose_in_metres(tmp_path, name, text):
    np.testing.assert_allclose(read_calibration(saved(tmp_path, text, name)), POSE)


@pytest.mark.parametrize(
    ("name", "position"),
    [
        ("eth_transform.csv", (-0.155677, -1.041601, 1.078036)),
        ("eyeInHandTransform.yaml", (-0.026884, 0.066909, -0.033392)),
        ("robotTransform.yaml", (0.5695, 0.3177, 0.5693)),
        ("multicamera_transform_0.csv", (0, 0, 0)),
        ("multicamera_transform_1.csv", (0.338841, -0.123211, 0.074745)),
        ("multicamera_transform_2.csv", (-0.089220, -0.054816, 0.022654)),
    ],
)
def test_zivids_own_files(shared_data, name, position):
    pose = read_calibration(shared_data / "zivid_calibration" / name)
    np.testing.assert_allclose(pose[:3, 3], position, atol=1e-6)


def test_the_second_camera_is_placed_from_the_first(tmp_path):
    beside = saved(tmp_path, "1,0,0,100\n0,1,0,0\n0,0,1,0\n0,0,0,1\n", "second.csv")
    pose = CameraSettings(hand_eye=saved(tmp_path, CURRENT), multi_camera=beside).pose()
    np.testing.assert_allclose(pose[:3, 3], (0.5, -0.15, 0.75))  # the first one's x is the base's y


def test_the_wrong_unit_is_refused_with_the_right_one(tmp_path):
    in_metres = tmp_path / "pose.csv"
    np.savetxt(in_metres, POSE, delimiter=",")
    with pytest.raises(InputError, match=r"pose\.csv: read in mm.*calibration_units: m$"):
        read_calibration(in_metres)
    with pytest.raises(InputError, match=r"calibration_units: mm$"):
        read_calibration(saved(tmp_path, CURRENT), "m")
    np.testing.assert_allclose(read_calibration(in_metres, "m"), POSE)


def test_an_inverted_calibration_is_refused(tmp_path):
    pose, file = look_at((0.5, 0.45, 0.35), (0.5, 0, 0)), tmp_path / "pose.csv"
    camera = CameraSettings(driver="external", hand_eye=file, calibration_units="m")
    np.savetxt(file, pose, delimiter=",")
    check_aim("camera_left", camera, (0.5, 0, 0))
    np.savetxt(file, np.linalg.inv(look_at((0.9, 0.45, 0.35), (0.5, 0, 0))), delimiter=",")
    with pytest.raises(InputError, match="must be eye-to-hand"):
        check_aim("camera_left", camera, (0.5, 0, 0))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "holds no 4x4"),
        (CURRENT[:90], "line 5: .*but found '<stream end>'"),
        (CURRENT.replace("750", "far"), "four rows of four finite numbers"),
        (CURRENT.replace("750", "nan"), "finite"),
        (CURRENT.replace("[0, -1,", "[0, -2,"), "not a rotation"),
        (CURRENT + "#" * 1_000_000, "larger than the limit"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_named(tmp_path, text, reason):
    with pytest.raises(InputError, match=rf"pose\.yaml: .*{reason}"):
        read_calibration(saved(tmp_path, text))


@settings(max_examples=200)
@given(
    st.sampled_from([("a.yaml", CURRENT), ("a.yaml", OLDER), ("a.csv", TABLE)]),
    st.integers(0, 160),
    st.integers(0, 20),
    st.binary(max_size=4) | st.text("[]{}:,&*!?-e9 \n'", max_size=8).map(str.encode),
)
def test_a_damaged_file_gives_a_pose_or_one_line(tmp_path_factory, sample, start, length, damage):
    path, content = tmp_path_factory.getbasetemp() / sample[0], sample[1].encode()
    path.write_bytes(content[:start] + damage + content[start + length :])
    with suppress(InputError):
        assert np.linalg.det(read_calibration(path)) == pytest.approx(1, abs=0.02)
