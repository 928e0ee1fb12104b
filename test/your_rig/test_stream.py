"""A streaming camera on real topics, and what is said when something is amiss."""

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation
from your_rig.lab import PATIENT, until

from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import RigError
from sograb_ros.geometry import transform_points
from sograb_ros.nodes.hardware.camera_stream import CameraStream
from sograb_ros.nodes.hardware.vendor import JointFeed
from sograb_ros.runs.rig import load_rig


def problem_of(stream):
    try:
        stream.check()
    except RigError as error:
        return str(error)
    return ""


def test_a_wrist_camera_is_placed_by_tf_and_each_fault_has_its_line(open_lab, monkeypatch):
    lab = open_lab(table=0.05)
    wrist, optical = np.eye(4), np.eye(4)
    wrist[:3, 3], optical[:3, 3] = (0.05, 0, 0.02), (0, 0.015, 0)
    optical[:3, :3] = Rotation.from_euler("xz", (-90, -90), degrees=True).as_matrix()
    calibration = {
        "parameters": {
            "calibration_type": "eye_in_hand",
            "robot_effector_frame": "tool0",
            "tracking_base_frame": "left_link",
        },
        "transform": {
            "translation": {"x": 0.05, "y": 0, "z": 0.02},
            "rotation": {"x": 0, "y": 0, "z": 0, "w": 1},
        },
    }
    (lab.folder / "left.calib").write_text(yaml.safe_dump(calibration))
    cameras = {"left": lab.stream("left", reliable=False) | {"hand_eye": "left.calib"}}
    rig = load_rig(lab.rig_file(lab.real_arm(), lab.real_gripper(), cameras))
    source, settings = lab.cameras["left"], rig.cameras["left"]
    source.silent = True
    stream = CameraStream(lab, settings, rig.arm.base_link)
    until(lambda: "aligned_depth_to_color/image_raw has sent nothing" in problem_of(stream))

    source.silent = False
    until(lambda: "do not link 'tool0' to 'base_link'" in problem_of(stream))
    flange = lab.in_base("left") @ np.linalg.inv(wrist @ optical)
    lab.links["tool0"] = "base_link", lambda: flange, False
    lab.links[source.frame] = "left_link", lambda: optical, True
    until(lambda: not problem_of(stream))
    view = stream.capture(PATIENT, lambda: None)
    np.testing.assert_allclose(view.pose, lab.truth.cameras["left"].pose(), atol=1e-6)
    assert abs(np.nanmedian(transform_points(view.pose, view.points)[..., 2])) < 1e-4

    source.lag = PATIENT / 2  # such frames were taken before the trigger, perhaps in motion
    with pytest.raises(RigError, match="only 0 of 3 frames"):
        stream.capture(0.5, lambda: None)
    source.lag = -PATIENT
    until(lambda: "s ahead; set the camera's computer" in problem_of(stream))

    source.lag, lab.tf_stopped = 0.0, True
    monkeypatch.setattr(stream._transforms, "_stale_after", 0.3)
    until(lambda: "the transform of tool0 is stale" in problem_of(stream))

    lab.joint_names = [*lab.joint_names[:5], "flange_joint"]
    heard = JointFeed(lab, "/joint_states", rig.arm.joint_names, PATIENT, Clock())
    until(lambda: heard.missing().startswith("wrist_3_joint on /joint_states, which has "))
