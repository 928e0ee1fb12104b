"""What a rig says about each device that squeezes a foam."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from sograb_ros.devices import ForceSource
from sograb_ros.errors import InputError
from sograb_ros.foam.settings import PAPER_2F85, PAPER_RG6, UNCHANGED, Formula
from sograb_ros.settings import Settings

Driver = Literal["robotiq_2f85", "onrobot_rg6", "robotiq_ft300", "vendor_topics"]


@dataclass(frozen=True)
class Model:
    """What one kind of device can do."""

    title: str
    needs: tuple[str, ...]  # a real one needs one of these settings
    unit: int  # its Modbus address as delivered
    formula: Formula
    stroke: float  # m
    max_force: float  # N
    top_speed: float | None  # m/s; None where we cannot set the speed
    slowest: float = 0.0  # m/s; anything slower is made of steps


MODELS: dict[Driver, Model] = {
    "robotiq_2f85": Model("Robotiq 2F-85", ("port",), 9, PAPER_2F85, 0.085, 235, 0.150, 0.02),
    "onrobot_rg6": Model("OnRobot RG6", ("host",), 65, PAPER_RG6, 0.160, 120, None),
    "robotiq_ft300": Model("Robotiq FT300", ("port", "wrench_topic"), 9, UNCHANGED, 0.3, 250, 0.1),
    "vendor_topics": Model("vendor's ROS driver", ("vendor",), 0, UNCHANGED, 1.0, 1e4, None),
}


class TopicField(Settings):
    """One number in a vendor's message: `offset + scale * field`."""

    topic: str  # that the vendor's driver publishes
    field: str  # dotted, such as wrench.force.z or position.0
    scale: float = 1.0  # multiplies the field
    offset: float = 0.0  # is then added


class VendorSettings(Settings):
    """Where a vendor's own ROS driver publishes a squeeze that the lab's controller makes."""

    width: TopicField  # m between the jaws
    signal: TopicField  # what the calibration turns into newtons
    force_source: ForceSource = "measured"  # how the device comes by its force
    start_within: PositiveFloat = 120.0  # s for the squeeze to begin
    rest: PositiveFloat = 5.0  # s without motion that end it


class PressSettings(Settings):
    """The plate that the arm presses down with."""

    position: tuple[float, float, float] = (0.5, 0.0, 0.0)  # m, the middle of the sample's base
    yaw: float = 0.0  # rad, the hand's turn about the vertical
    tool_offset: NonNegativeFloat = 0.03  # m from the hand's TCP to the plate's face
    min_width: PositiveFloat = 0.008  # m; the depth limit: the plate stays this far above the base
    latency: NonNegativeFloat = 0.0  # s by which the force lags the joint states; 0 measures it


class ModbusSettings(Settings):
    """How to reach a 2F-85 or an RG6 with no ROS driver."""

    port: str | None = None  # a serial device
    host: str | None = None  # the RG6's Compute Box
    tcp_port: int = Field(default=502, ge=1, le=65535)  # the Compute Box's Modbus port
    unit: int | None = Field(default=None, ge=1, le=247)  # Modbus address, if not the model's own
    timeout: PositiveFloat = 0.2  # s of silence that stop a motion
    pad_thickness: NonNegativeFloat = 0.0  # m, both added pads together


class SqueezerSettings(ModbusSettings):
    """One squeezing device. No address has a default."""

    driver: Driver = "robotiq_2f85"  # the kind of device
    simulated: bool = False  # talk to a simulated device, which needs no address
    jaw_area: PositiveFloat = Field(lt=0.25)  # m², one jaw's pad or the press's plate
    calibration: Formula | None = None  # signal to newtons, highest power first; else the paper's
    open_count: int = Field(default=3, ge=0, le=100)  # 2F-85: its position when fully open
    # 2F-85: where the bare fingers would meet
    closed_count: int = Field(default=230, ge=150, le=255)
    first_force: PositiveFloat = Field(default=25.0, le=120)  # N, the RG6's first target
    force_step: float = Field(default=1.0, ge=0.1)  # N between the RG6's targets
    press: PressSettings = PressSettings()
    wrench_topic: str | None = None  # FT300: a vendor driver's WrenchStamped, in place of `port`
    vendor: VendorSettings | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.driver == "vendor_topics") != bool(self.vendor):
            raise ValueError("the driver vendor_topics needs `vendor`, and no other takes it")
        if self.simulated and self.vendor:
            raise ValueError("a vendor's ROS driver cannot be simulated")
        if self.calibration is not None and not 2 <= len(self.calibration) <= 8:
            raise ValueError("calibration needs 2 to 8 coefficients, highest power first")
        return self

    def check_address(self) -> None:
        """Refuse a real device that the rig does not say how to reach."""
        needs = self.model.needs
        if not self.simulated and not any(getattr(self, name) for name in needs):
            raise InputError(f"the rig must give the {self.model.title} its {' or '.join(needs)}")

    @property
    def model(self) -> Model:
        """What this kind of device can do."""
        return MODELS[self.driver]

    @property
    def formula(self) -> Formula:
        """The polynomial from the raw signal to newtons."""
        return self.calibration or self.model.formula

    @property
    def uses_arm(self) -> bool:
        """Whether the arm does the squeezing."""
        return self.driver == "robotiq_ft300"


_PADS: dict[Driver, float] = {"robotiq_2f85": 16e-4, "onrobot_rg6": 25e-4, "robotiq_ft300": 25e-4}
# A busy machine must not look like a silent device, hence the long timeout.
SIMULATED_SQUEEZERS: dict[str, SqueezerSettings] = {
    driver: SqueezerSettings(driver=driver, simulated=True, jaw_area=area, timeout=10.0)
    for driver, area in _PADS.items()
}
