"""What a rig file says about its arm. The defaults describe the simulated one."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PrivateAttr, model_validator

from sograb_ros.arm.body import SPAN
from sograb_ros.arm.franka import READY, franka
from sograb_ros.arm.robot import Robot, UrdfSettings
from sograb_ros.geometry import Box
from sograb_ros.settings import RelativePath, Settings

Joints = Annotated[tuple[float, ...], Field(min_length=6, max_length=7)]
_Torques = Annotated[tuple[PositiveFloat, ...], Field(min_length=7, max_length=7)]
_Wrench = Annotated[tuple[PositiveFloat, ...], Field(min_length=6, max_length=6)]

TABLE_FRAME = "sograb_table"
_FINGER = 0.01  # m, the thickness of a usual finger
# m/N at the tool, over the table: from the gains in franka_fr3_moveit_config (600 N m/rad at the
# large joints), and from the joint impedance in libfranka's examples (3000 N m/rad).
_COMPLIANCE = {"effort": 0.00075, "position": 0.00015}


class FollowingSettings(Settings):
    """How closely a real arm must follow."""

    joint_states: str = "/joint_states"  # the topic of the arm's joints
    path_tolerance: PositiveFloat = 0.05  # rad on each joint, while moving
    goal_tolerance: PositiveFloat = 0.02  # rad on each joint, at the end
    tool_tolerance: PositiveFloat = 0.005  # m at the tool, at the end
    settle_time: PositiveFloat = 2.0  # s allowed after a trajectory to come within tolerance
    stale_after: PositiveFloat = 0.5  # s without a joint state before the arm is stopped
    answer_timeout: PositiveFloat = 10.0  # s for the driver to answer a request


class ControllerSettings(FollowingSettings):
    """The trajectory controller of any arm but a Franka."""

    action: str = ""  # its FollowJointTrajectory action
    compliance: NonNegativeFloat = Field(default=0.0, le=0.002)  # m/N that the tool gives way


class FrankaSettings(FollowingSettings):
    """How to reach franka_ros2, and how closely the arm must follow. An empty name is not used."""

    robot_ip: str = ""  # given: the launch file brings up franka_ros2; empty: it attaches
    controllers_file: RelativePath | None = None  # for that bringup, in place of Franka's own
    # what the controller commands: Franka's own sends effort, and position is stiffer in contact
    command_interface: Literal["effort", "position"] = "effort"
    compliance: NonNegativeFloat | None = Field(default=None, le=0.002)  # m/N; else as is usual
    fake_hardware: bool = False  # rehearse the moves on Franka's fake arm, and record nothing
    controller: str = "fr3_arm_controller"  # the joint trajectory controller
    controller_manager: str = "/controller_manager"  # ros2_control's node
    hardware_component: str = "FrankaHardwareInterface"  # activated again after a stop
    # controllers that are activated again after a stop
    broadcasters: tuple[str, ...] = ("joint_state_broadcaster", "franka_robot_state_broadcaster")
    joint_states: str = "/franka/joint_states"  # the topic of the arm's joints
    robot_state: str = "/franka_robot_state_broadcaster/robot_state"  # the topic of its errors
    error_recovery: str = "/action_server/error_recovery"  # clears a reflex stop
    recovery_kind: Literal["action", "service"] = "action"  # the Panda forks offer a service
    # the service that sets the two collision thresholds
    collision_service: str = "/service_server/set_force_torque_collision_behavior"
    collision_torques: _Torques = (25.0, 25.0, 22.0, 20.0, 19.0, 17.0, 14.0)  # N m; more stops it
    collision_wrench: _Wrench = (30.0, 30.0, 30.0, 25.0, 25.0, 25.0)  # N, then N m
    max_recoveries: int = Field(default=3, ge=0)  # from stops in motion that follow closely

    @property
    def action(self) -> str:
        """The controller's action, which lives beside its manager."""
        namespace = self.controller_manager.rpartition("/")[0]
        return f"{namespace}/{self.controller}/follow_joint_trajectory"


class ArmSettings(Settings):
    """An arm, and the space that it may move in. Every height in a rig counts from the table."""

    # simulated, a Franka through franka_ros2, any arm through its controller, or a person
    driver: Literal["sim", "franka_arm", "trajectory_arm", "manual"] = "sim"
    urdf: UrdfSettings | None = None  # of any arm but a Franka
    base: str = ""  # the frame, with z up, that cameras are calibrated in; empty: the robot's root
    table_height: float = Field(default=0.0, ge=-3, le=3)  # m, the table's z in that frame
    model: Literal["fr3", "panda"] = "fr3"  # of a Franka; decides the joint limits
    prefix: str = ""  # of a Franka's joint and frame names; empty: the model's name
    home: Joints = READY  # rad, the joints at which each trial begins and ends
    speed: float = Field(default=0.2, ge=0.01, le=1)  # share of the joints' limits
    tool_speed: float = Field(default=0.15, ge=0.001, le=1.7)  # m/s along straight lines
    # m that the fingers reach past the TCP
    fingertip: NonNegativeFloat = Field(default=0.0, le=0.5)
    workspace: Box = Box(low=(0.15, -0.5, 0.0), high=(0.85, 0.5, 0.75))  # for the tool's tip
    table_clearance: NonNegativeFloat = 0.0  # m kept between the table and fingers or tool
    keep_out: dict[str, Box] = Field(default_factory=dict)  # cameras and fixtures, by name
    clearance: NonNegativeFloat = 0.03  # m kept from keep-out boxes and the arm's own body
    franka: FrankaSettings = FrankaSettings()
    controller: ControllerSettings = ControllerSettings()

    _span: float = PrivateAttr(SPAN)

    @model_validator(mode="after")
    def _suits_a_real_arm(self) -> Self:
        for name in ("workspace", "fingertip", "table_clearance"):
            if self.is_real and name not in self.model_fields_set:
                raise ValueError(f"a real arm needs {name}: the default suits only the simulator")
        franka = self.franka
        if franka.fake_hardware and self.driver != "franka_arm":
            raise ValueError("fake_hardware rehearses a real rig, whose arm's driver is franka_arm")
        if (franka.robot_ip or franka.fake_hardware) and (self.model != "fr3" or self.prefix):
            raise ValueError(
                "robot_ip and fake_hardware bring up a plain FR3; start any other arm yourself"
            )
        return self

    @model_validator(mode="after")
    def _is_described(self) -> Self:
        if self.driver == "trajectory_arm" and not (self.urdf and self.controller.action):
            raise ValueError("a trajectory_arm needs urdf.file and controller.action")
        if self.urdf and self.driver in ("franka_arm", "manual"):
            raise ValueError(f"the driver {self.driver} takes no urdf")
        if self.urdf and "home" not in self.model_fields_set:
            raise ValueError("an arm with a urdf needs home: the default suits only a Franka")
        if self.base and not (self.urdf or self.by_hand):
            raise ValueError("a Franka's base is its link0, so it takes no base")
        return self

    @property
    def by_hand(self) -> bool:
        """Whether a person makes the moves."""
        return self.driver == "manual"

    @property
    def is_real(self) -> bool:
        """Whether a real robot makes them."""
        return self.driver not in ("sim", "manual")

    @property
    def robot(self) -> Robot:
        """The arm's kinematics, limits and body. Raises `InputError` for an unusable URDF."""
        if self.urdf is None:
            return franka(self.model, self.prefix, self.table_height)
        from sograb_ros.arm.urdf import read_urdf  # slow to load

        return read_urdf(self.urdf, self.base, self.table_height)

    @property
    def obstacles(self) -> dict[str, Box]:
        """The keep-out boxes, and the URDF's fixtures that no box of the same name replaces."""
        return {**self.robot.fixtures, **self.keep_out}

    def hand(self, tool_offset: float) -> tuple[float, float, float]:
        """Return the sizes (m) that `fingers_and_tool` takes."""
        return self.fingertip, tool_offset, self._span

    def opening_to(self, width: float) -> Self:
        """Return the arm with fingers that open to `width` (m)."""
        arm = self.model_copy()
        arm._span = max(SPAN, width + 2 * _FINGER)
        return arm

    @property
    def following(self) -> FrankaSettings | ControllerSettings:
        """The settings of the controller that the arm has."""
        return self.controller if self.urdf else self.franka

    @property
    def compliance(self) -> float:
        """How far (m) the tool gives way to each newton. The simulated arm is rigid."""
        given = self.following.compliance
        usual = _COMPLIANCE[self.franka.command_interface]
        return 0.0 if not self.is_real else usual if given is None else given

    @property
    def joint_names(self) -> list[str]:
        """The arm's joints, as `joint_states` names them."""
        return list(self.robot.joint_names)

    @property
    def finger_names(self) -> list[str]:
        """The hand's two joints. Each is half of the width."""
        return [self.named(f"finger_joint{number}") for number in (1, 2)]

    @property
    def base_link(self) -> str:
        """The robot's base frame in TF."""
        return self.base or (TABLE_FRAME if self.by_hand else self.robot.base_link)

    @property
    def base_frame(self) -> str:
        """The frame that every pose is given in: the base, raised or lowered to the table."""
        return TABLE_FRAME if self.table_height else self.base_link

    def named(self, part: str) -> str:
        """Return the full name of a Franka's joint or frame, such as `hand_tcp`."""
        return f"{self.prefix or self.model}_{part}"
