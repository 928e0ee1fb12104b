"""Camera calibration files: Zivid's, easy_handeye2's, or a plain 4x4 table."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, rigid_pose
from sograb_ros.limits import MAX_SETTINGS_BYTES

_METRES_PER = {"mm": 0.001, "m": 1.0}
# m from the robot's base or the first camera. The span is under 1000, so no unit passes for both.
_NEAREST, _FARTHEST = 0.02, 6.0
_NOWHERE = 1e-9  # m; the first camera's pose in its own frame is zero, but for rounding
_YAML = (".yaml", ".yml", ".calib")
_UNIT_LENGTH = 0.01  # by which a quaternion's length may miss 1, from rounding


class Calibration(NamedTuple):
    """Where a camera is. A file that names no frames leaves them empty."""

    pose: Array  # 4x4 in metres, of `child` in `parent`
    parent: str = ""  # empty: the robot's base
    child: str = ""  # empty: the frame of the camera's points
    on_wrist: bool = False


def camera_calibration(hand_eye: Path, multi_camera: Path | None, units: str) -> Calibration:
    """Return a camera's pose on the robot.

    `hand_eye` holds the first camera's, and `multi_camera` this one's in the first's frame.
    """
    first = read_calibration_file(hand_eye, units)
    if not first.pose[:3, 3].any():
        raise InputError(f"{hand_eye}: the camera would sit in the robot's base; is it hand-eye?")
    if multi_camera is None:
        return first
    second = read_calibration_file(multi_camera, units)
    return first._replace(pose=first.pose @ second.pose, child=second.child)


def read_calibration_file(path: Path, units: str) -> Calibration:
    """Return a pose in metres, and the frames that the file names."""
    document = _document(path) if path.suffix.lower() in _YAML else None
    if _entry(document, "transform") is not None:
        return _from_easy_handeye(document, path)
    numbers = _from_yaml(document, path) if path.suffix.lower() in _YAML else _from_table(path)
    with np.errstate(over="ignore", invalid="ignore"):
        pose = rigid_pose(numbers, str(path))
        pose[:3, 3] *= _METRES_PER[units]
        distance = float(np.linalg.norm(pose[:3, 3]))
    if distance > _NOWHERE and not _NEAREST <= distance <= _FARTHEST:
        other = "m" if units == "mm" else "mm"
        raise InputError(
            f"{path}: read in {units}, it puts the camera {distance:.3g} m away; "
            f"if the file is in {other}, set calibration_units: {other}"
        )
    return Calibration(pose)


def _from_easy_handeye(document: Any, path: Path) -> Calibration:
    parameters, transform = _entry(document, "parameters"), _entry(document, "transform")
    try:
        shift, turn = (
            np.array([float(_entry(_entry(transform, part), axis)) for axis in axes])
            for part, axes in (("translation", "xyz"), ("rotation", "xyzw"))
        )
    except (TypeError, ValueError):
        raise InputError(f"{path}: its transform needs a translation and a rotation") from None
    if not (abs(np.linalg.norm(turn) - 1) < _UNIT_LENGTH and np.linalg.norm(shift) < _FARTHEST):
        raise InputError(f"{path}: its transform must be in metres, with a unit quaternion")
    kind = _entry(parameters, "calibration_type")
    if kind not in ("eye_in_hand", "eye_on_base"):
        raise InputError(f"{path}: its calibration_type must be eye_in_hand or eye_on_base")
    parent = "robot_effector_frame" if kind == "eye_in_hand" else "robot_base_frame"
    frames = [_entry(parameters, key) for key in (parent, "tracking_base_frame")]
    if not all(frame and isinstance(frame, str) for frame in frames):
        raise InputError(f"{path}: it needs its {parent} and its tracking_base_frame")
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_quat(turn).as_matrix(), shift
    return Calibration(pose, frames[0], frames[1], on_wrist=kind == "eye_in_hand")


def _from_table(path: Path) -> Array:
    from sograb_ros.tables import read_table  # rig files are read by every node; tables are not

    return np.column_stack([column.numbers() for column in read_table(path, max_rows=16).columns])


def _document(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_SETTINGS_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_SETTINGS_BYTES:,} bytes")
        # OpenCV's first line is not valid YAML, and only the base loader ignores its tag.
        text = path.read_text("utf-8-sig").replace("%YAML:", "#")
        return yaml.load(text, yaml.BaseLoader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (yaml.YAMLError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not UTF-8 YAML: {' '.join(str(error).split()):.160}") from None


def _from_yaml(document: Any, path: Path) -> Array:
    data = _entry(_entry(document, "floatmatrix") or _entry(document, "posestate"), "data")
    if not isinstance(data, list):
        raise InputError(f"{path}: no FloatMatrix with its Data, nor PoseState with its data")
    if len(data) == 4 and all(isinstance(row, list) and len(row) == 4 for row in data):
        data = [cell for row in data for cell in row]
    try:
        return np.array([float(cell) for cell in data]).reshape(4, 4)
    except (TypeError, ValueError):
        raise InputError(f"{path}: the data must be four rows of four numbers") from None


def _entry(mapping: Any, name: str) -> Any:
    items = mapping.items() if isinstance(mapping, dict) else ()
    return next((value for key, value in items if key.lower() == name), None)
