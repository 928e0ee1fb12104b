"""What the simulator assumes where a real rig has physics of its own."""

from pydantic import Field, NonNegativeFloat, PositiveFloat

from sograb_ros.settings import Settings


class SensorSettings(Settings):
    """The flaws of a simulated depth camera."""

    depth_noise: NonNegativeFloat = 0.00008  # m, standard deviation along each ray
    colour_noise: NonNegativeFloat = 3.0  # standard deviation, of 255
    dropout: float = Field(0.01, ge=0, le=1)  # share of pixels lost at random
    grazing_angle_deg: float = Field(80.0, gt=0, le=90)  # steeper surfaces return no point


class FingerSettings(Settings):
    """A finger, as a row of pads on springs."""

    stiffness: PositiveFloat | None = None  # N/m of the whole face; None is rigid


class SimSettings(Settings):
    """The simulated cameras, and the physics of the simulated grasp."""

    sensor: SensorSettings = SensorSettings()
    friction: PositiveFloat = 1.0  # between the object and the fingers or the table
    density: PositiveFloat = 1100.0  # kg/m³, as printed elastomers have
    grip_half_life: PositiveFloat | None = None  # s; a leaking gripper's force halves in this time
    placement_error: NonNegativeFloat = 0.0005  # m, standard deviation along x and y
    placement_error_deg: NonNegativeFloat = 1.0  # standard deviation about the vertical
    rigid_objects: bool = False  # ignore hardness, which is much quicker
    fingers: dict[str, FingerSettings] = Field(
        {
            "FR": FingerSettings(),
            "F4": FingerSettings(stiffness=2000.0),
            "F6": FingerSettings(stiffness=4000.0),
            "F8": FingerSettings(stiffness=8000.0),
        }
    )
