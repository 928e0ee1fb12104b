"""Zivid's calibration files."""

from pathlib import Path

from sograb_ros.geometry import Array


def camera_pose(hand_eye: Path, multi_camera: Path | None, units: str) -> Array:
    """Return a camera's pose in the base frame."""
    raise NotImplementedError
