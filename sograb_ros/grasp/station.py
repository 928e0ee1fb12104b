"""The part of a rig where objects are grasped."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from sograb_ros.geometry import Box, Vector
from sograb_ros.grasp.settings import Floor
from sograb_ros.settings import Settings

DEFAULT_CAMERAS = ("camera_left", "camera_right")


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
