"""A rig file: what the lab has."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import Field, PositiveFloat, ValidationInfo, field_validator, model_validator

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.cloth.station import ClothStation
from sograb_ros.errors import InputError
from sograb_ros.grasp.settings import GraspStation
from sograb_ros.rig.cameras import AgreementSettings, CameraSettings
from sograb_ros.rig.gripper import GripperSettings
from sograb_ros.rig.simulation import SimSettings
from sograb_ros.rig.squeezers import SIMULATED_SQUEEZERS, SqueezerSettings
from sograb_ros.settings import Settings

_NODE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")
_NO_NODE = ("external", "manual")


class Timeouts(Settings):
    """Seconds to wait before a node is given up."""

    startup: PositiveFloat = 240.0  # for every node to be ready; a camera can take over a minute
    heartbeat: PositiveFloat = 1.0  # without the runner, after which the devices stop
    silence: PositiveFloat = 5.0  # without a node's diagnostics
    action: PositiveFloat = 120.0  # for one motion, or for a closing to make progress
    capture: PositiveFloat = 30.0  # for one frame
    processing: PositiveFloat = 120.0  # for fusion, scoring or recording


class Recording(Settings):
    """What the bags keep."""

    full_frames: bool = False  # whole camera frames, not only the workspace's part
    reserve_mb: float = Field(200.0, ge=0)  # disk space that a run leaves free


class Rig(Settings):
    """The devices, where they stand, and how long to wait for them."""

    name: str = "rig"  # shown in reports and messages
    attended: bool = False  # prompt an operator even in simulation; a real rig always does
    encoding: str = Field("utf-8", exclude=True)  # of calibrations that are saved as tables
    arm: ArmSettings = ArmSettings()
    gripper: GripperSettings = GripperSettings()
    # by a plan's name for it, how a gripper differs; one that names a driver inherits nothing
    grippers: dict[str, GripperSettings] = Field(default_factory=dict)
    cameras: dict[str, CameraSettings] = Field(default_factory=dict)
    agreement: AgreementSettings = AgreementSettings()
    squeezers: dict[str, SqueezerSettings] = Field(default_factory=SIMULATED_SQUEEZERS.copy)
    grasp: GraspStation = GraspStation()
    cloth: ClothStation = ClothStation()
    sim: SimSettings = SimSettings()
    timeouts: Timeouts = Timeouts()
    recording: Recording = Recording()

    @field_validator("grippers", mode="before")
    @classmethod
    def _inherit(cls, grippers: Any, info: ValidationInfo) -> Any:
        if not isinstance(grippers, Mapping) or "gripper" not in info.data:
            return grippers
        usual = info.data["gripper"].model_dump(exclude_unset=True)
        return {name: _over(usual, own) for name, own in grippers.items()}

    @field_validator("cameras")
    @classmethod
    def _count_from_the_table(
        cls, cameras: dict[str, CameraSettings], info: ValidationInfo
    ) -> dict[str, CameraSettings]:
        height = info.data["arm"].table_height if "arm" in info.data else 0.0
        encoding = info.data.get("encoding", "utf-8")
        return {name: camera.in_rig(height, encoding) for name, camera in cameras.items()}

    @model_validator(mode="after")
    def _names_suit_ros(self) -> Self:
        for name in [*self.cameras, *self.squeezers]:
            if not _NODE_NAME.fullmatch(name):
                raise ValueError(f"{name!r} names a node, so use letters, digits and underscores")
        return self

    @model_validator(mode="after")
    def _tells_the_arm_of_its_fingers(self) -> Self:
        """A manual gripper's width, and a suction cup's, are those of the widest object."""
        jaws = (g for g in self.all_grippers if g.driver != "manual" and g.holds_by == "sides")
        vars(self)["arm"] = self.arm.opening_to(max((g.max_width for g in jaws), default=0))
        return self

    @property
    def all_grippers(self) -> tuple[GripperSettings, ...]:
        """The usual gripper, and each that differs from it."""
        return self.gripper, *self.grippers.values()

    def gripper_named(self, name: str) -> GripperSettings:
        """Return the gripper that a plan names."""
        own = (found for key, found in self.grippers.items() if key.lower() == name.lower())
        return next(own, self.gripper)

    def robot_nodes(
        self, cameras: Iterable[str], simulator: str, moves: bool = True
    ) -> dict[str, str]:
        """Return the executables, by node name, of `cameras` and of any arm and gripper."""
        kinds = {gripper.driver for gripper in self.all_grippers}
        if "sim" in kinds and len(kinds) > 1:
            raise InputError(f"rig {self.name} mixes real grippers with a simulated one")
        alone = next(iter(kinds)) if len(kinds) == 1 else ""
        gripper = alone if alone in ("sim", "franka_hand", "manual") else "gripper"
        drivers: dict[str, str] = {"arm": self.arm.driver, "gripper": gripper} if moves else {}
        for name in cameras:
            if name not in self.cameras:
                raise InputError(f"rig {self.name}: cameras has no {name}, which the plan needs")
            drivers[name] = self.cameras[name].driver
        if {*drivers.values()} <= {"sim"}:
            return {"sim": simulator}
        if mixed := ", ".join(name for name, driver in drivers.items() if driver == "sim"):
            raise InputError(f"rig {self.name} mixes real devices with simulated ones: {mixed}")
        return {name: driver for name, driver in drivers.items() if driver not in _NO_NODE}


def _over(usual: Mapping[str, Any], own: Any) -> Any:
    """Return a gripper's own settings, filled up from the usual gripper's."""
    if not isinstance(own, Mapping):
        return own
    own = {str(key).strip().lower(): value for key, value in own.items()}
    if "driver" in own:
        return own
    groups = [k for k in own if isinstance(usual.get(k), Mapping) and k not in ("grip", "release")]
    return {**usual, **own, **{key: _over(usual[key], own[key]) for key in groups}}
