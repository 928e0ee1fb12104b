"""Read a camera's calibration file."""

from pathlib import Path

from sograb_ros.geometry import Array
from sograb_ros.poses import read_calibration_file


def read_calibration(path: Path, units: str = "mm") -> Array:
    """Read a 4x4 pose, and return it in metres. easy_handeye's files are always in metres."""
    return read_calibration_file(path, units).pose
