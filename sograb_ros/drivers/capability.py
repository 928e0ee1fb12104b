"""Whether a rig's gripper and cameras can do what a plan asks. Nothing here touches a device."""

import numpy as np
from numpy.typing import ArrayLike

from sograb_ros.drivers.settings import CameraSettings, GripperSettings
from sograb_ros.errors import InputError

HAND_FORCES = (30.0, 70.0)  # N: the least that a Franka Hand's grasp applies, the most it holds
_WIDEST_VIEW = np.radians(35)  # from the optical axis; more than the corner of any Zivid's frame


def check_force(gripper: GripperSettings, force: float) -> None:
    """Raise `InputError`, with the reason, if the gripper cannot close to `force` (N)."""
    if gripper.driver != "franka_hand":  # another gripper's node refuses what it cannot do
        return
    least, most = HAND_FORCES
    sensor = gripper.force_sensor
    if not 0 < force <= most:
        reason = f"a Franka Hand holds at most {most:g} N"
    elif gripper.mode == "grasp" and force < least:
        reason = (
            f"a Franka Hand's own grasp applies at least {least:g} N; "
            "fit a fingertip sensor and set gripper.mode: stepped"
        )
    elif gripper.mode == "stepped" and not sensor.topic:
        reason = (
            "a Franka Hand reports no force; set gripper.force_sensor.topic, "
            f"or gripper.mode: grasp for {least:g} to {most:g} N"
        )
    elif gripper.mode == "stepped" and force < sensor.min_force:
        reason = f"the fingertip sensor resolves only {sensor.min_force:g} N (its min_force)"
    else:
        return
    raise InputError(f"the rig cannot close to {force:g} N: {reason}")


def check_aim(name: str, camera: CameraSettings, point: ArrayLike) -> None:
    """Raise `InputError` if the camera's calibration is unusable, or points away from `point`."""
    pose = camera.pose()
    if camera.hand_eye is None:
        return
    x, y, z = (np.asarray(point) - pose[:3, 3]) @ pose[:3, :3]
    angle = np.arctan2(np.hypot(x, y), z)
    if angle > _WIDEST_VIEW:
        raise InputError(
            f"{name}: by its calibration it looks {np.degrees(angle):.0f} degrees past the "
            "place of work; hand_eye must be eye-to-hand (the camera in the robot's base frame)"
        )
