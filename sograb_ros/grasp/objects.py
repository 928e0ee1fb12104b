"""The objects of a grasp plan. `shapes` turns one into a mesh."""

from typing import Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from sograb_ros.grasp.hardness import HardnessSetting
from sograb_ros.settings import RelativePath, Settings

USUAL_WIDTH = 0.055  # m, as the paper's objects have


class ObjectSpec(Settings):
    """A test object: an extruded spline drawn from `seed`, a round `shape`, or the user's `mesh`.

    A real rig needs only the name and the width. Printing or simulating needs the shape too.
    """

    name: str = Field(min_length=1, max_length=100)  # its label in the results
    seed: int | None = Field(default=None, ge=0, lt=2**32)  # one seed, one spline
    shape: Literal["ring", "ball"] | None = None  # a ring stands on its rim, with its axis along y
    mesh: RelativePath | None = None  # STL, OBJ, PLY, OFF, 3MF, COLLADA or glTF
    # of a mesh file that declares none; by default mm, or m if it is under 5 across
    units: Literal["m", "cm", "mm", "in"] | None = None
    # m, its longest side; by default a mesh keeps its size, and any other object has 0.055
    width: float | None = Field(default=None, ge=0.005, le=0.5, validate_default=True)
    height: float = Field(default=0.03, ge=0.002, le=0.5)  # m, by which an outline is extruded
    wall: float | None = Field(default=None, ge=0.0005)  # m along the radius; makes it hollow
    up: Literal["x", "y", "z", "-x", "-y", "-z"] = "z"  # the shape's own axis that points up
    hardnesses: tuple[HardnessSetting, ...] | None = None  # in place of the plan's; [] for none
    yaw_deg: float | None = Field(default=None, ge=-180, le=180)  # the hand's, if not the rig's
    force: float | None = Field(default=None, gt=0, le=250)  # N, in place of motion.force
    # The material, for the whole-body fit's stress and force, in place of the trial's hardness.
    modulus_kpa: float | None = Field(default=None, gt=0, le=1e9)  # Young's modulus
    foam_fit: RelativePath | None = None  # the output of `sograb foam fit --json`

    @property
    def has_shape(self) -> bool:
        """Whether a mesh can be made of it."""
        return (self.seed, self.shape, self.mesh) != (None, None, None)

    @field_validator("width")
    @classmethod
    def _usual_width(cls, width: float | None, info: ValidationInfo) -> float | None:
        return width or (None if info.data.get("mesh") else USUAL_WIDTH)

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if self.seed is not None and self.mesh is not None:
            raise ValueError("give a seed or a mesh, not both")
        if self.shape is not None and (self.seed, self.mesh) != (None, None):
            raise ValueError(f"a {self.shape} takes no seed or mesh")
        if self.shape == "ring" and self.wall is None:
            raise ValueError("a ring needs a wall, in metres")
        if self.wall is not None and self.mesh is not None:
            raise ValueError("wall applies to a spline, not to a mesh")
        if self.wall is not None and self.wall > (self.width or 0) / 5:
            raise ValueError("wall must be at most a fifth of the width; both are in metres")
        return self
