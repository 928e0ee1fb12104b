"""Pose files: a matrix as text, JSON, YAML or NumPy, or Zivid's or easy_handeye's calibration."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array, rigid_pose
from sograb_ros.limits import MAX_SETTINGS_BYTES, read_limited
from sograb_ros.settings import read_yaml
from sograb_ros.tables import name_key, read_table
from sograb_ros.units import METRES_PER

_KEYS = ("transform", "transforms", "transformation", "matrix", "pose", "init")
_ZIVID_KEYS = ("floatmatrix", "posestate", "data")
_ROS1 = "transformation"  # the key of ROS 1's easy_handeye, which has x, y, z and qx to qw
_MOST_NUMBERS = 16
_NO_NUMBERS = KeyError, TypeError, ValueError, OverflowError
_UNIT_LENGTH = 0.01  # by which a quaternion's length may miss 1, from rounding
# m from the robot's base or the first camera. The span is under 1000, so no unit passes for both.
_NEAREST, _FARTHEST = 0.02, 6.0
_NOWHERE = 1e-9  # m; the first camera's pose in its own frame is zero, but for rounding


class Calibration(NamedTuple):
    """Where a camera is. Only easy_handeye's files name frames, and those are in metres."""

    pose: Array  # 4x4, of `child` in `parent`
    parent: str = ""  # empty: the robot's base
    child: str = ""  # empty: the frame of the camera's points
    on_wrist: bool = False


def read_pose(
    path: Path, clouds: tuple[Path, Path] | None = None, units: str = "m", encoding: str = "utf-8"
) -> Array:
    """Read a pose, with its translation in `units`. Only easy_handeye's files say their own.

    JSON and YAML may hold the matrix under a key such as `transform`, or one pose for each of the
    `clouds` (BEFORE and AFTER) under its file name. The result then moves AFTER onto BEFORE.
    """
    found = read_pose_and_frames(path, clouds, encoding)
    check_fixed(found, path)
    if found.child.endswith("link") and "optical" not in found.child:
        raise InputError(
            f"{path}: it places the link {found.child!r}, and only TF can join that to the "
            "optical frame; give the pose of the points' own frame as a matrix"
        )
    found.pose[:3, 3] /= METRES_PER[units] if found.parent else 1
    return found.pose


def read_calibration_file(path: Path, units: str, encoding: str = "utf-8") -> Calibration:
    """Return a pose in metres, and the frames that the file names."""
    found = read_pose_and_frames(path, None, encoding)
    found.pose[:3, 3] *= 1 if found.parent else METRES_PER[units]
    distance = math.hypot(*found.pose[:3, 3])
    if found.parent and distance > _FARTHEST:
        raise InputError(f"{path}: its transform must be in metres")
    if not found.parent and distance > _NOWHERE and not _NEAREST <= distance <= _FARTHEST:
        other = "m" if units == "mm" else "mm"
        raise InputError(
            f"{path}: read in {units}, it puts the camera {distance:.3g} m away; "
            f"if the file is in {other}, set calibration_units: {other}"
        )
    return found


def check_fixed(found: Calibration, path: Path) -> None:
    """Refuse a wrist camera's calibration where a pose in the room is needed."""
    if found.on_wrist:
        raise InputError(
            f"{path}: an eye_in_hand calibration places the camera on the moving "
            f"{found.parent!r}, so it is no fixed pose"
        )


def read_pose_and_frames(
    path: Path, clouds: tuple[Path, Path] | None = None, encoding: str = "utf-8"
) -> Calibration:
    """Return what `read_pose` does, with any frames that the file names."""
    if (content := read_numbers(path, encoding)) is None:
        raise InputError(f"{path}: holds no 4x4 or 3x4 matrix")
    while entries := _entries(content):
        if "rotation" in _entries(entries.get("transform")) or "qw" in _entries(entries.get(_ROS1)):
            return _from_easy_handeye(entries, path)
        own = [entries.get(name_key(c.name), entries.get(name_key(c.stem))) for c in clouds or ()]
        if own and None not in own:
            return Calibration(np.linalg.inv(as_pose(own[0], path)) @ as_pose(own[1], path))
        known = [entries[key] for key in _KEYS + _ZIVID_KEYS if key in entries]
        if not known and len(entries) != 1:
            wanted = "`transform`, nor a pose for each cloud," if clouds else "`transform`"
            raise InputError(f"{path}: no {wanted} in {', '.join(map(str, content)):.100}")
        content = (known or list(entries.values()))[0]
    return Calibration(as_pose(content, path))


def read_numbers(path: Path, encoding: str = "utf-8") -> Any:
    """Return a small matrix from a text or NumPy file, or whatever a JSON or YAML file holds."""
    match path.suffix.lower():
        case ".yaml" | ".yml" | ".calib":
            return read_yaml(path)
        case ".json":
            content = read_limited(path, MAX_SETTINGS_BYTES)
            with naming(f"{path}: not JSON", catching=(ValueError, RecursionError)):
                return json.loads(content)
        case ".npy":
            with naming(path, catching=(OSError, ValueError)):
                matrix = np.lib.format.open_memmap(path, "r")  # only the header, and no pickle
            return matrix if matrix.size <= _MOST_NUMBERS else None
    table = read_table(path, max_rows=_MOST_NUMBERS, encoding=encoding)
    return np.column_stack([column.numbers() for column in table.columns])


def as_pose(numbers: Any, source: Path | str) -> Array:
    """Return 4x4 or 3x4 numbers as a rigid pose, or refuse them in the name of `source`."""
    with naming(f"{source}: a pose needs four rows of four finite numbers", catching=_NO_NUMBERS):
        matrix = np.array(numbers, float).squeeze()
    if matrix.shape in ((16,), (12,), (3, 4)):
        matrix = np.vstack([matrix.reshape(-1, 4), [0, 0, 0, 1]])[:4]
    with np.errstate(over="ignore", invalid="ignore"):
        pose = rigid_pose(matrix, str(source))
    # Rounded digits would read as a stretch.
    pose[:3, :3] = Rotation.from_matrix(pose[:3, :3]).as_matrix()
    return pose


def _from_easy_handeye(entries: Mapping[str, Any], path: Path) -> Calibration:
    parameters = _entries(entries.get("parameters")) or entries  # ROS 1's first layout is flat
    parts = _entries(entries.get("transform"))
    with naming(f"{path}: its transform needs a translation and a rotation", catching=_NO_NUMBERS):
        if flat := _entries(entries.get(_ROS1)):
            parts = {"translation": flat, "rotation": {axis: flat[f"q{axis}"] for axis in "xyzw"}}
        shift = np.array([float(_entries(parts["translation"])[axis]) for axis in "xyz"])
        turn = np.array([float(_entries(parts["rotation"])[axis]) for axis in "xyzw"])
    if not (abs(np.linalg.norm(turn) - 1) < _UNIT_LENGTH and np.isfinite(shift).all()):
        raise InputError(f"{path}: its transform needs finite numbers, and a unit quaternion")
    kind = parameters.get("calibrationtype")
    if isinstance(on_hand := parameters.get("eyeonhand"), bool):
        kind = "eye_in_hand" if on_hand else "eye_on_base"
    if kind not in ("eye_in_hand", "eye_on_base"):
        raise InputError(
            f"{path}: its calibration_type must be eye_in_hand or eye_on_base, or else its "
            "eye_on_hand true or false"
        )
    parent = "robot_effector_frame" if kind == "eye_in_hand" else "robot_base_frame"
    frames = [parameters.get(name_key(key), "") for key in (parent, "tracking_base_frame")]
    if not all(frame and isinstance(frame, str) for frame in frames):
        raise InputError(f"{path}: it needs its {parent} and its tracking_base_frame")
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_quat(turn).as_matrix(), shift
    parent, child = (frame.lstrip("/") for frame in frames)  # as ROS 1 may write them
    return Calibration(pose, parent, child, on_wrist=kind == "eye_in_hand")


def _entries(content: Any) -> dict[str, Any]:
    """Return a mapping's values by their `name_key`, and none for anything else."""
    items = content.items() if isinstance(content, Mapping) else ()
    return {name_key(str(key)): value for key, value in items}
