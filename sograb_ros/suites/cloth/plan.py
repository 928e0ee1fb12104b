"""A cloth plan: cloths × primitives × repeats."""

from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from sograb_ros.arm.safety import check_moves
from sograb_ros.cloth.moves import expected_size, expected_stroke, round_trip, stroke_moves
from sograb_ros.cloth.primitives import PRIMITIVES
from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings
from sograb_ros.cloth.sets import Cloth
from sograb_ros.cloth.sheet import load_cloths
from sograb_ros.cloth.station import ClothStation
from sograb_ros.devices import Label, Move
from sograb_ros.errors import InputError, naming
from sograb_ros.rig.cameras import check_aim
from sograb_ros.rig.gripper import check_force
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.plan import Plan
from sograb_ros.settings import Settings

PICTURE = "masks.jpg"  # in each trial's folder


class ClothPlan(Plan):
    """Which cloths to handle, and with which primitives."""

    columns = ("final_ratio", "ideal_ratio", "initial_area_cm2", "final_area_cm2")

    benchmark: Literal["cloth"] = "cloth"
    cloths: tuple[Cloth, ...] = Field(min_length=1)  # listed, or the path of a cloth-set sheet
    # the motions to make with each cloth
    primitives: tuple[str, ...] = Field(default_factory=lambda: tuple(PRIMITIVES), min_length=1)
    motion: PrimitiveSettings = PrimitiveSettings()

    @field_validator("cloths", mode="before")
    @classmethod
    def _from_a_sheet(cls, cloths: Any, info: ValidationInfo) -> Any:
        match cloths:
            case [str(sheet)]:
                folder = (info.context or {}).get("folder", Path.cwd())
                path = Path(folder, Path(sheet.strip()).expanduser())
                return load_cloths(path, info.data.get("encoding", "utf-8"))
        return cloths

    @field_validator("primitives")
    @classmethod
    def _are_registered(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        known = {name: name for name in PRIMITIVES} | {"stretch": "pull"}  # the paper uses both
        for name in names:
            if name.lower() not in known:
                raise ValueError(f"no primitive {name!r:.60}; choose from {', '.join(PRIMITIVES)}")
        return tuple(known[name.lower()] for name in names)

    def conditions(self) -> Iterator[Mapping[str, Label]]:
        """Yield each cloth with each primitive."""
        for cloth, primitive in product(self.cloths, self.primitives):
            yield {"cloth": cloth.name, "primitive": primitive}

    def cloth_named(self, name: str) -> Cloth:
        """Return the cloth that a trial's label names."""
        return next(cloth for cloth in self.cloths if cloth.name == name)

    def devices(self, rig: Rig) -> dict[str, str]:
        """Return the arm, the gripper and the overhead camera, or the simulator."""
        return rig.robot_nodes(self.cameras(rig), simulator="sim_cloth")

    def cameras(self, rig: Rig) -> tuple[str, ...]:
        """Return the overhead camera."""
        return (rig.cloth.camera,)

    def processing(self, rig: Rig) -> Settings:
        """Return no settings: segmentation takes its thresholds from each frame's noise."""
        return Settings()

    def moves(self, rig: Rig) -> list[Move]:
        """Return each primitive on the largest cloth. Each trial checks its own path again."""
        cloth = max(self.cloths, key=lambda cloth: float(np.hypot(*expected_size(cloth))))
        return [move for name in self.primitives for move in self._round_trip(cloth, name, rig)]

    def check(self, rig: Rig) -> None:
        """Refuse a cloth that the station cannot hold, or a primitive that is unsafe on it."""
        check_force(rig.gripper, self.motion.pinch_force)
        if rig.gripper.driver != "sim" and rig.gripper.steps:
            raise InputError("only the hand's own grasp pinches cloth; set rig.gripper.mode=grasp")
        check_aim(rig.cloth.camera, rig.cameras[rig.cloth.camera], (*rig.cloth.centre, 0))
        if self.motion.pinch_gap <= rig.gripper.shut_width:
            raise InputError("motion.pinch_gap must be above the gripper's shut_width")
        for cloth in {expected_size(cloth): cloth for cloth in self.cloths}.values():
            for primitive in self.primitives:
                with naming(f"{primitive} on {cloth.name}"):
                    self._check_in_view(cloth, primitive, rig.cloth)
                    check_moves(self._round_trip(cloth, primitive, rig), rig.arm)

    def _check_in_view(self, cloth: Cloth, primitive: str, station: ClothStation) -> None:
        corners = Outline.rectangle(station.centre, *expected_size(cloth)).corners
        stroke = expected_stroke(cloth, primitive, station, self.motion)
        if not (stroke.folds or stroke.weighted):  # a stiff cloth slides the whole way
            corners = np.vstack([corners, corners + (stroke.path[-1] - stroke.path[0])[:2]])
        if ((corners <= station.low) | (corners >= station.high)).any():
            raise InputError("the cloth reaches past the rig's cloth.low or cloth.high")

    def _round_trip(self, cloth: Cloth, primitive: str, rig: Rig) -> list[Move]:
        stroke = expected_stroke(cloth, primitive, rig.cloth, self.motion)
        moves = stroke_moves(stroke, rig.cloth, self.motion)
        return round_trip(moves, rig.cloth.park or rig.arm.home)
