"""What a rig file says about its gripper, and the forces that it can close to."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from sograb_ros.errors import InputError
from sograb_ros.rig.squeezers import ModbusSettings, SqueezerSettings
from sograb_ros.settings import Settings

HAND_FORCES = (30.0, 70.0)  # N: the least that a Franka Hand's grasp applies, the most it holds
COMMANDED = ("gripper_command", "parallel_gripper_command")
ON_MODBUS = ("robotiq_2f85", "onrobot_rg6")
_FORCES = {"franka_hand": HAND_FORCES, "robotiq_2f85": (20.0, 235.0), "onrobot_rg6": (25.0, 120.0)}
_Channel = Annotated[int, Field(ge=0, le=255)]


class ForceSensorSettings(Settings):
    """A fingertip sensor that publishes the force on one finger, in newtons."""

    topic: str = ""  # empty: the rig has none
    message: Literal["WrenchStamped", "Float32", "Float64"] = "WrenchStamped"  # the topic's type
    axis: Literal["x", "y", "z"] = "z"  # of a wrench: the one that the squeeze acts along
    stale_after: PositiveFloat = 0.3  # s of silence before the closing stops
    min_force: PositiveFloat = 0.1  # N, the least that stands clear of the sensor's noise


class CommandSettings(Settings):
    """A GripperCommand or ParallelGripperCommand action. Positions are in its joint's m or rad."""

    action: str = ""  # its name
    open_position: float = 0.0  # at max_width
    closed_position: float = 0.0  # where the fingers meet
    joint: str = ""  # the one that it drives; empty: no joint state tells of it
    joint_states: str = "/joint_states"  # the topic of that joint
    effort_per_newton: PositiveFloat = 1.0  # in a goal's effort, for each newton of grip
    # whether Robotiq's driver takes the goals, in its own units; empty: if a name above says so
    robotiq: bool | None = None
    still_time: NonNegativeFloat = 0.3  # s at rest after a result, before a move counts as over


class SwitchSettings(Settings):
    """A command to grip and one to let go. Give either `topic` or `service`."""

    topic: str = ""  # that the commands are published on
    service: str = ""  # that they are sent to
    type: str = "std_msgs/msg/Bool"  # of that topic or service
    grip: Any = True  # the command's fields by name, or else the value of its field data
    release: Any = False  # likewise
    wait: NonNegativeFloat = Field(default=1.0, le=60)  # s for either to take effect
    holding_topic: str = ""  # a steady stream of std_msgs/Bool, such as a vacuum switch's


class GripperSettings(Settings):
    """A gripper, and how it closes."""

    # switch: an on/off or pressure command; manual: a person
    driver: Literal[
        "sim",
        "franka_hand",
        "gripper_command",
        "parallel_gripper_command",
        "robotiq_2f85",
        "onrobot_rg6",
        "switch",
        "manual",
    ] = "sim"
    mode: Literal["stepped", "grasp"] = "stepped"  # on a measured force, or the hand's own grasp
    # N, the least and the most that its own grasp applies; a gripper action needs them
    forces: tuple[PositiveFloat, PositiveFloat] | None = None
    colour: tuple[_Channel, _Channel, _Channel] | None = None  # RGB, which the scans leave out
    # m by which it holds further out than the arm's TCP
    tool_offset: NonNegativeFloat = Field(default=0.0, le=0.5)
    # top: it comes down onto the object, as suction does
    holds_by: Literal["sides", "top"] = "sides"
    max_width: PositiveFloat = 0.08  # m between the open fingers
    shut_width: NonNegativeFloat = 0.002  # m at which the jaws count as shut
    max_speed: PositiveFloat = 0.1  # m/s, the quickest that a plan may close
    slow_speed: PositiveFloat = 0.02  # m/s, near contact
    max_step: PositiveFloat = 0.0005  # m closed in each step until the object is felt
    min_step: PositiveFloat = 0.00002  # m closed in the smallest step, near the set force
    settle_time: NonNegativeFloat = 0.1  # s after a real hand's step, before the force is read
    # share of the set force; a closing that passes it by more eases off, and the trial says so
    max_overshoot: PositiveFloat = 0.5
    max_excess_force: PositiveFloat = 10.0  # N past the set force, beyond which that is a fault
    holding_share: float = Field(default=0.1, gt=0, lt=1)  # of the set force; less is a drop
    force_sensor: ForceSensorSettings = ForceSensorSettings()
    namespace: str = "/franka_gripper"  # of franka_ros2's actions
    stale_after: PositiveFloat = 1.0  # s without a width from the hand
    answer_timeout: PositiveFloat = 10.0  # s for the hand to answer a request
    command: CommandSettings = CommandSettings()
    switch: SwitchSettings = SwitchSettings()
    modbus: ModbusSettings = ModbusSettings()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.min_step > self.max_step:
            raise ValueError("min_step must not be above max_step")
        if self.shut_width >= self.max_width:
            raise ValueError("shut_width must be below max_width")
        command, switch = self.command, self.switch
        if self.driver in COMMANDED and not (command.action and self.forces):
            raise ValueError("a gripper action needs command.action, and its data sheet's forces")
        if self.driver in COMMANDED and command.open_position == command.closed_position:
            raise ValueError("give command.open_position and command.closed_position")
        if self.driver == "switch" and bool(switch.topic) == bool(switch.service):
            raise ValueError("give either switch.topic or switch.service")
        if self.driver == "switch" and switch.grip == switch.release:
            raise ValueError("switch.grip and switch.release must differ")
        if self.driver in ON_MODBUS:
            self.squeezer().check_address()
        if self.forces and self.forces[0] > self.forces[1]:
            raise ValueError("forces are the least and then the most")
        return self

    @property
    def has_jaws(self) -> bool:
        """Whether a run sets its width and its force."""
        return self.driver not in ("switch", "manual")

    @property
    def force_range(self) -> tuple[float, float]:
        """The least and the most (N) that its own grasp applies."""
        return self.forces or _FORCES.get(self.driver, HAND_FORCES)

    @property
    def steps(self) -> bool:
        """Whether a force under that least one is reached in steps, on the fingertip sensor."""
        return self.mode == "stepped" and bool(self.force_sensor.topic)

    def squeezer(self) -> SqueezerSettings:
        """Return a Modbus gripper as its driver takes it. Only a foam's stress needs an area."""
        values = {"driver": self.driver, "jaw_area": 0.001, **self.modbus.model_dump()}
        return SqueezerSettings.model_validate(values)


def check_force(gripper: GripperSettings, force: float) -> None:
    """Raise `InputError`, with the reason, if the gripper cannot close to `force` (N)."""
    if gripper.driver == "sim" or not gripper.has_jaws:
        return
    (least, most), sensor = gripper.force_range, gripper.force_sensor
    franka = gripper.driver == "franka_hand"
    name = "a Franka Hand" if franka else "the gripper"
    if not 0 < force <= most:
        reason = f"{name} holds at most {most:g} N"
    elif franka and gripper.mode == "stepped" and not sensor.topic:
        reason = (
            "a Franka Hand reports no force; set gripper.force_sensor.topic, "
            f"gripper.mode: grasp for {least:g} to {most:g} N, or the plan's motion.squeeze"
        )
    elif not gripper.steps and force < least:
        reason = (
            f"{name}'s own grasp applies at least {least:g} N; "
            "use a fingertip sensor with gripper.mode: stepped, or the plan's motion.squeeze"
        )
    elif gripper.steps and force < sensor.min_force:
        reason = f"the fingertip sensor resolves only {sensor.min_force:g} N (its min_force)"
    else:
        return
    raise InputError(f"the rig cannot close to {force:g} N: {reason}")
