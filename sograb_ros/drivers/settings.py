"""What a rig file says about its gripper and cameras. The defaults describe simulated ones."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from sograb_ros.drivers.calibration import camera_pose
from sograb_ros.geometry import Array, Vector, look_at
from sograb_ros.settings import RelativePath, Settings


class ForceSensorSettings(Settings):
    """A fingertip sensor that publishes the force on one finger, in newtons."""

    topic: str = ""  # empty: the rig has none
    message: Literal["WrenchStamped", "Float32", "Float64"] = "WrenchStamped"
    axis: Literal["x", "y", "z"] = "z"  # of a wrench: the one that the squeeze acts along
    stale_after: PositiveFloat = 0.3  # s of silence before the closing stops
    min_force: PositiveFloat = 0.1  # N, the least that stands clear of the sensor's noise


class GripperSettings(Settings):
    """A parallel gripper, and how it closes to a force."""

    driver: Literal["sim", "franka_hand"] = "sim"
    mode: Literal["stepped", "grasp"] = "stepped"  # on a measured force, or the hand's own grasp
    max_width: PositiveFloat = 0.08  # m
    shut_width: NonNegativeFloat = 0.002  # m; at or below this, nothing is between the fingers
    max_speed: PositiveFloat = 0.1  # m/s
    slow_speed: PositiveFloat = 0.02  # m/s, near contact
    max_step: PositiveFloat = 0.0005  # m closed between two looks at the force
    min_step: PositiveFloat = 0.00002  # m
    settle_time: NonNegativeFloat = 0.1  # s after a real hand's step, before the force is read
    max_overshoot: PositiveFloat = 0.5  # share of the set force by which the peak may pass it
    holding_share: float = Field(default=0.1, gt=0, lt=1)  # of the set force; less is a drop
    force_sensor: ForceSensorSettings = ForceSensorSettings()
    namespace: str = "/franka_gripper"  # of franka_ros2's actions
    stale_after: PositiveFloat = 1.0  # s without a width from the hand
    answer_timeout: PositiveFloat = 10.0  # s for the hand to answer a request

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_step > self.max_step:
            raise ValueError("min_step must not be above max_step")
        if self.shut_width >= self.max_width:
            raise ValueError("shut_width must be below max_width")
        return self


class AgreementSettings(Settings):
    """When to warn that real cameras no longer agree."""

    max_gap: PositiveFloat = 0.002  # m between their views of one surface
    max_drift: PositiveFloat = 0.0005  # m by which that gap may grow during a run


class CameraSettings(Settings):
    """A depth camera. Calibration files give its pose; without them, `position` and `target` do."""

    driver: Literal["sim", "zivid_camera", "external"] = "sim"  # external: zivid-ros's own node
    width: int = Field(default=612, ge=8, le=8192)  # pixels of a simulated frame
    height: int = Field(default=512, ge=8, le=8192)
    fov: float = Field(default=0.6, gt=0, lt=3)  # rad, across the width
    position: Vector = (0.5, 0.45, 0.35)  # m, in the base frame
    target: Vector = (0.5, 0.0, 0.05)
    hand_eye: RelativePath | None = None  # eye-to-hand: the first camera in the base frame
    multi_camera: RelativePath | None = None  # this camera in the first camera's frame
    calibration_units: Literal["mm", "m"] = "mm"
    serial_number: str = ""
    file_camera: RelativePath | None = None  # a .zfc file, in place of a camera
    settings_file: RelativePath | None = None  # capture settings exported from Zivid Studio
    connect_timeout: PositiveFloat = 180.0  # s; a connection can take over a minute

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.multi_camera and not self.hand_eye:
            raise ValueError("multi_camera also needs hand_eye, the first camera's calibration")
        if self.driver != "sim" and not self.hand_eye:
            raise ValueError("a real camera needs hand_eye, the file of its calibration")
        if self.driver == "zivid_camera":
            if bool(self.serial_number) == bool(self.file_camera):
                raise ValueError("give either serial_number or file_camera")
            if not self.settings_file:
                raise ValueError("a Zivid needs settings_file, exported from Zivid Studio")
        if self.position == self.target:
            raise ValueError("position and target must differ")
        return self

    def pose(self) -> Array:
        """Return the camera's optical frame in the base frame, 4x4, in metres."""
        if self.hand_eye is None:
            return look_at(self.position, self.target)
        return camera_pose(self.hand_eye, self.multi_camera, self.calibration_units)


def optical_frame(camera: str) -> str:
    """Return the TF frame of a camera's clouds."""
    return f"{camera}_optical_frame"
