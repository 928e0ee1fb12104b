"""A camera's calibration files, in metres and checked for their unit."""

import math
from pathlib import Path

from sograb_ros.errors import InputError
from sograb_ros.poses import Calibration, read_pose_and_frames
from sograb_ros.units import METRES_PER

# m from the robot's base or the first camera. The span is under 1000, so no unit passes for both.
_NEAREST, _FARTHEST = 0.02, 6.0
_NOWHERE = 1e-9  # m; the first camera's pose in its own frame is zero, but for rounding


def camera_calibration(
    hand_eye: Path, multi_camera: Path | None, units: str, encoding: str = "utf-8"
) -> Calibration:
    """Return a camera's pose on the robot.

    `hand_eye` holds the first camera's, and `multi_camera` this one's in the first's frame.
    """
    first = read_calibration_file(hand_eye, units, encoding)
    if not first.pose[:3, 3].any():
        raise InputError(f"{hand_eye}: the camera would sit in the robot's base; is it hand-eye?")
    if multi_camera is None:
        return first
    second = read_calibration_file(multi_camera, units, encoding)
    return first._replace(pose=first.pose @ second.pose, child=second.child)


def read_calibration_file(path: Path, units: str, encoding: str = "utf-8") -> Calibration:
    """Return a pose in metres, and the frames that the file names."""
    found = read_pose_and_frames(path, None, encoding)
    if found.parent:
        if math.hypot(*found.pose[:3, 3]) > _FARTHEST:
            raise InputError(f"{path}: its transform must be in metres")
        return found
    found.pose[:3, 3] *= METRES_PER[units]
    distance = math.hypot(*found.pose[:3, 3])
    if distance > _NOWHERE and not _NEAREST <= distance <= _FARTHEST:
        other = "m" if units == "mm" else "mm"
        raise InputError(
            f"{path}: read in {units}, it puts the camera {distance:.3g} m away; "
            f"if the file is in {other}, set calibration_units: {other}"
        )
    return found
