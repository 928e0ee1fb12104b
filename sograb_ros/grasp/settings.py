"""Where objects are grasped, and how their captures are filtered and compared. Lengths in m."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    ValidationInfo,
    model_validator,
)

from sograb_ros.geometry import Box, Vector
from sograb_ros.grasp.hardness import HardnessSetting
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.settings import RelativePath, Settings, load_settings

Metric = Literal["paper", "released"]
Channel = Annotated[int, Field(ge=0, le=255)]
Rgb = tuple[Channel, Channel, Channel]
DEFAULT_CAMERAS = ("camera_left", "camera_right")


def read_pixel(value: Any) -> Any:
    """Read a column and a row as they are typed, such as `320,240` or `(320; 240)`."""
    if not isinstance(value, str):
        return value
    if not (found := re.fullmatch(r"[(\[]?\s*(\d{1,5})[\s,;]+(\d{1,5})\s*[)\]]?", value.strip())):
        raise ValueError(f"{value!r:.40} is no pixel; give its column and row, such as 320,240")
    return tuple(map(int, found.groups()))


Pixel = Annotated[tuple[NonNegativeInt, NonNegativeInt], BeforeValidator(read_pixel)]


class FilterSettings(Settings):
    """What is not the object. A zero turns its filter off."""

    at: Pixel | None = None  # column and row of a pixel on the object, in the first view
    # m, where the object stands; a plan fills it in from the rig
    station: Vector | None = None
    colour: Rgb = (0, 0, 0)  # RGB to drop; black is dropped only where `find_object` is off
    colour_tolerance: float = Field(default=0.2, ge=0, le=1)  # of the distance from black to white
    outlier_neighbours: int = Field(default=20, ge=0, le=100)  # counting the point itself
    # above the mean distance to those neighbours
    outlier_deviations: float = Field(default=2.0, gt=0)
    voxel: float = Field(default=0.0, ge=0, le=0.1)  # m; thin the scan to one point a cube
    drop_colours: tuple[Rgb, ...] = ()  # more RGB colours to drop, within the same tolerance
    keep_colour: Rgb | None = None  # keep only this RGB colour, in any light
    find_object: bool = True  # drop zeros, repeats, the table, other things and foreign colours
    register_cameras: bool = True  # mend their calibration from the table and the object
    empty_scene: bool = False  # on a rig, scan the empty station once and drop what it holds
    # RGB to drop in each gripper's trials; a plan fills it in from the rig
    gripper_colours: dict[str, Rgb] = Field(default_factory=dict)

    def for_gripper(self, name: object) -> Self:
        """Return the filter for the trials of one gripper."""
        own = [colour for key, colour in self.gripper_colours.items() if key == name]
        return self.model_copy(update={"drop_colours": (*self.drop_colours, *own)})


class AlignmentSettings(Settings):
    """How the grasped scan is laid onto the ungrasped one."""

    method: Literal["auto", "icp", "axes", "none"] = "auto"  # none takes the poses as given
    min_overlap: float = Field(default=0.2, gt=0, le=1)  # of the smaller scan; less is an error


class DcdSettings(Settings):
    """The density-aware Chamfer distance, and where its neighbour search runs."""

    metric: Metric = "paper"  # the paper's equation, or its released code's
    alpha: float = Field(default=0.005, ge=0)  # 1/mm for `paper`, 1/mm² for `released`
    backend: Literal["kdtree", "torch"] = "kdtree"  # what searches for neighbours
    device: str = "auto"  # for torch: cpu, cuda, cuda:1, or auto for a GPU if there is one


class DeformationSettings(Settings):
    """The deformation map."""

    min_coverage: float = Field(default=0.5, ge=0, le=1)  # less gives a warning
    # more resolve finer detail, slower
    max_patches: int = Field(default=15_000, ge=500, le=2_000_000)


class BodySettings(Settings):
    """The whole-body fit. A plan fills in `objects` and `tcp`, and each trial has a hardness."""

    fit: bool = True  # off, the surface map is that of the aligned scans alone
    mesh: RelativePath | None = None  # the object's shape, for scans that no plan describes
    mesh_units: Literal["m", "cm", "mm", "in"] = "m"  # of mesh files that do not declare a unit
    hardness: HardnessSetting | None = None  # such as 40A or 00-30, in place of a trial's
    modulus_kpa: float | None = Field(default=None, gt=0, le=1e9)  # Young's, in place of a hardness
    foam_fit: RelativePath | None = None  # the output of `sograb foam fit --json`, likewise
    poisson: float | None = Field(default=None, ge=0, le=0.49)  # default: 0.45, or a foam fit's own
    objects: tuple[ObjectSpec, ...] = ()  # the shapes, found by a trial's object name
    # A downward hand in the grasped scan: x, y and z of its TCP in m, then its yaw in degrees.
    tcp: tuple[float, float, float, float] | None = None
    lift: float | None = None  # m by which the hand had raised the object there
    opening: float | None = Field(default=None, ge=0, le=1)  # m between the pads, by the gripper
    squeezed_opening: float | None = Field(default=None, ge=0, le=1)  # m, before the lift
    # m by which each gripper's fingers may bend open, such as 0 for steel; others may by any amount
    finger_give: dict[str, NonNegativeFloat] | NonNegativeFloat = Field(default_factory=dict)
    centred_band: float | None = None  # m; the hand was centred on so wide a band of the first scan
    not_parallel: tuple[str, ...] = ()  # grippers that may touch the object anywhere
    rough_openings: tuple[str, ...] = ()  # grippers whose opening is only inferred from a joint
    finger_width: float = Field(default=0.02, gt=0, le=0.5)  # m; the band in which a finger presses
    finger_reach: float = Field(default=0.009, ge=0, le=0.5)  # m from the TCP to the fingertips

    @model_validator(mode="after")
    def _has_one_modulus(self) -> Self:
        if [self.hardness, self.modulus_kpa, self.foam_fit].count(None) < 2:
            raise ValueError("give only one of a hardness, a modulus and a foam fit")
        return self

    def unlifted(self) -> Self:
        """Return the settings with the hand where it was before the lift, if that is known."""
        tcp = None
        if self.tcp and self.lift is not None:
            x, y, z, yaw = self.tcp
            tcp = x, y, z - self.lift, yaw
        hand = {"tcp": tcp, "lift": 0.0, "opening": self.squeezed_opening}
        return self.model_copy(update=hand)


class ReferenceSqueeze(Settings):
    """What a rig read on the printed ring in its clip."""

    known_mm: float = Field(gt=0)  # the ring's diameter less the clip's gap
    bias_mm: float  # the mean `squeeze_mm` less that
    sd_mm: float | None = None  # between the readings
    count: int = Field(ge=1)  # of the readings
    scale: float = Field(gt=0)  # the ring's size as it was read, over its true one
    detection_mm: float = Field(ge=0)  # the smallest `body_mean_mm` that can be told from none


class NoiseFloor(Settings):
    """What a rig reads when nothing deforms. `sograb calibrate` measures it."""

    dcd: float = Field(lt=1)  # the DCD of a grasp that deforms nothing
    metric: Metric  # the DCD floor holds only for this form...
    alpha: float = Field(ge=0)  # ...and this alpha
    detection_mean_mm: float = Field(ge=0)  # the smallest mean deformation that can be told
    detection_p95_mm: float = Field(ge=0)  # the same for the 95th percentile
    reference: ReferenceSqueeze | None = None  # from `sograb calibrate --reference`


def _read_named_floor(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str | Path):
        return value
    folder = (info.context or {}).get("folder", Path())
    return load_settings(NoiseFloor, Path(folder, Path(value).expanduser()))


Floor = Annotated[NoiseFloor | None, BeforeValidator(_read_named_floor)]
"""A floor's values, or the name of its file. The values are kept, so a run records them."""


class GraspSettings(Settings):
    """Everything that decides a grasp's numbers, given its captures."""

    filter: FilterSettings = FilterSettings()
    alignment: AlignmentSettings = AlignmentSettings()
    dcd: DcdSettings = DcdSettings()
    deformation: DeformationSettings = DeformationSettings()
    body: BodySettings = BodySettings()
    floor: Floor = None  # the values, or the file, from `sograb calibrate`


class GraspStation(Settings):
    """Where the object stands and what scans it. Metres, in the arm's base frame."""

    origin: Vector = (0.5, 0.0, 0.0)  # the middle of the object's base
    yaw_deg: float = Field(90.0, ge=-180, le=180)  # at 90 the fingers close along x
    # What the scans keep: the object, standing or lifted, and not the table.
    workspace: Box = Box(low=(0.43, -0.07, 0.002), high=(0.57, 0.07, 0.14))
    cameras: tuple[str, ...] = Field(DEFAULT_CAMERAS, min_length=1)  # triggered in this order
    floor: Floor = None  # from `sograb calibrate`

    @model_validator(mode="after")
    def _sees_the_object(self) -> Self:
        above_origin = np.array([*self.origin[:2], self.workspace.low[2]])
        if not self.workspace.contains(above_origin):
            raise ValueError("the workspace must lie over the origin")
        if self.workspace.low[2] <= self.origin[2]:
            raise ValueError(
                "the workspace must begin above the origin, or scans include the table"
            )
        if len(set(self.cameras)) < len(self.cameras):
            raise ValueError("a camera is named twice")
        return self
