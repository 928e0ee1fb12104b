"""What the simulator assumes where a real rig has physics of its own."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from sograb_ros.settings import RelativePath, Settings
from sograb_ros.units import Units

_Channel = Annotated[int, Field(ge=0, le=255)]
_Rgb = tuple[_Channel, _Channel, _Channel]
_Count = Annotated[int, Field(ge=1, le=6)]


class SensorSettings(Settings):
    """The flaws of a simulated depth camera."""

    depth_noise: NonNegativeFloat = 0.00008  # m, standard deviation along each ray
    colour_noise: NonNegativeFloat = 3.0  # standard deviation, of 255
    dropout: float = Field(default=0.01, ge=0, le=1)  # share of pixels lost at random
    grazing_angle_deg: float = Field(default=80.0, gt=0, le=90)  # steeper surfaces return no point
    stereo_baseline: float = Field(default=0.0, ge=0, le=0.3)  # m; above 0, it is active stereo
    distortion: float = Field(default=0.0, ge=0, le=0.02)  # m, RMS of a smooth, steady depth error
    depth_step: float = Field(default=0.0, ge=0, le=0.02)  # m to which depth is rounded
    flying_pixels: float = Field(default=0.0, ge=0, le=1)  # share of the pixels at a depth edge
    colour_offset_px: tuple[int, int] = (0, 0)  # the colour lies so far right of and below depth
    calibration_error: float = Field(default=0.0, ge=0, le=0.05)  # m from where the rig says it is
    calibration_error_deg: float = Field(default=0.0, ge=0, le=10)  # from how the rig says it faces


class FinRaySettings(Settings):
    """A Fin-Ray, printed in one piece: a flat face and a sloping back, joined by level ribs."""

    length: float = Field(default=0.075, ge=0.02, le=0.2)  # m, from the root to the tip
    depth: float = Field(default=0.025, ge=0.005, le=0.1)  # m between the walls at the root
    width: float = Field(default=0.02, ge=0.004, le=0.06)  # m, across the face
    ribs: int = Field(default=4, ge=0, le=20)  # evenly spaced between the root and the tip
    wall: float = Field(default=0.002, ge=0.0003, le=0.01)  # m, of the face and the back
    rib_wall: float = Field(default=0.001, ge=0.0002, le=0.01)  # m, of each rib
    modulus: float = Field(default=12e6, ge=1e5, le=1e10)  # Pa, Young's; this is an 85A filament's

    @model_validator(mode="after")
    def _is_made_of_beams(self) -> Self:
        if self.length / (self.ribs + 1) < 2 * self.rib_wall:
            raise ValueError("the ribs must be no thicker than the gaps between them")
        if self.depth < 3 * self.wall:
            raise ValueError("depth must be at least three times the wall; both are in metres")
        return self


class FingerSettings(Settings):
    """A finger: a `fin_ray`, a rigid `mesh`, or else flat pads side by side on springs."""

    stiffness: float = Field(default=8000.0, ge=100, le=1e6)  # N/m, of the drive or all the pads
    pads: int = Field(default=1, ge=1, le=15)  # how many stand side by side
    fin_ray: FinRaySettings | None = None
    mesh: RelativePath | None = None  # a mesh file with the tip towards +z, the face to -y
    mesh_units: Units = "mm"  # of that file
    friction: PositiveFloat | None = None  # against the object; empty: `sim.friction`
    colour: _Rgb = (22, 22, 24)  # RGB, as the cameras see it

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum([self.pads > 1, self.fin_ray is not None, self.mesh is not None]) > 1:
            raise ValueError("give pads, a fin_ray or a mesh, and only one of them")
        return self


class SimSettings(Settings):
    """The simulated cameras, and the physics of the simulated grasp."""

    sensor: SensorSettings = SensorSettings()
    exact_cameras: tuple[str, ...] = ()  # the names of those that have no calibration error
    table_colour: _Rgb = (22, 22, 24)  # RGB, of the grasp's table
    table_grain: float = Field(default=0.0, ge=0, le=1)  # share by which streaks vary that colour
    max_pace: PositiveFloat | None = None  # simulated seconds a second; 1 is good for watching
    friction: PositiveFloat = 1.0  # between the object and the fingers
    table_friction: PositiveFloat = 0.3  # between the object and the table
    density: PositiveFloat = 1100.0  # kg/m³, as printed elastomers have
    grip_creep: NonNegativeFloat = 0.0  # m/s at which a worn gripper opens while the arm moves
    placement_error: NonNegativeFloat = 0.0005  # m, standard deviation along x and y
    placement_error_deg: NonNegativeFloat = 1.0  # standard deviation about the vertical
    rigid_objects: bool = False  # ignore hardness, which is much quicker
    cells: tuple[_Count, _Count, _Count] = (4, 4, 1)  # quadratic finite cells along x, y and z
    timestep: float = Field(default=0.02, ge=0.0005, le=0.05)  # s; divided while things slip
    fingers: dict[str, FingerSettings] = Field(
        {
            "FR": FingerSettings(),
            "F4": FingerSettings(fin_ray=FinRaySettings(ribs=4)),
            "F6": FingerSettings(fin_ray=FinRaySettings(ribs=6)),
            "F8": FingerSettings(fin_ray=FinRaySettings(ribs=8)),
        }
    )
