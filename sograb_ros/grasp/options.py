"""The options of `sograb score`, which `measure` takes under the same names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from sograb_ros.depth import Intrinsics
from sograb_ros.errors import InputError
from sograb_ros.geometry import Box
from sograb_ros.grasp.score import Outcome, check_times, parse_outcome
from sograb_ros.grasp.settings import GraspSettings, Pixel, Rgb
from sograb_ros.grasp.views.files import Reading
from sograb_ros.grasp.views.intrinsics import read_intrinsics
from sograb_ros.settings import Settings, parse_settings, with_overrides
from sograb_ros.units import METRES_PER, Units

_NO_FILTER = {
    "filter.colour_tolerance": 0,
    "filter.outlier_neighbours": 0,
    "filter.voxel": 0,
    "filter.find_object": False,
}


class Options(Settings):
    """What a user says of one grasp. Wherever a file is due, its content will do too."""

    # The captures.
    units: Units = "m"
    box: Box | tuple[float, ...] | None = None
    intrinsics: Any = None
    depth_scale: float | None = None
    colour: tuple[Any, ...] = ()  # a picture or None for each capture
    mask: tuple[Any, ...] = ()  # likewise
    at: Pixel | None = None
    empty: Any = None
    init: Any = None
    encoding: str = "utf-8"
    # The grasp.
    outcome: str | None = None
    t_dropped: float | None = None
    t_cycle: float | None = None
    # The settings.
    drop_colour: tuple[Rgb, ...] = ()
    keep_colour: Rgb | None = None
    no_filter: bool = False
    align: str | None = None
    metric: str | None = None
    alpha: float | str | None = None
    floor: Any = None
    mesh: Path | str | None = None
    hardness: float | str | None = None
    modulus_kpa: float | str | None = None
    foam_fit: Path | str | None = None
    set: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Check the options. One that is None was not given."""
        return parse_settings(cls, {k: v for k, v in given.items() if v is not None}, "")

    def checked_outcome(self) -> Outcome:
        """Return the outcome, if its times are possible."""
        if self.outcome is None and self.t_dropped is not None:
            raise InputError("--t-dropped needs --outcome partial")
        outcome = Outcome.SUCCESS if self.outcome is None else parse_outcome(self.outcome)
        check_times(outcome, self.t_dropped, self.t_cycle)
        return outcome

    def reading(self) -> Reading:
        """Return how the captures are read."""
        box, optics, empty = self.box, self.intrinsics, self.empty
        if self.depth_scale is not None and not 0 < self.depth_scale < 1:
            raise InputError("--depth-scale is the metres for each count, such as 0.001 or 0.00025")
        if box is not None and not isinstance(box, Box):
            corners = [value * METRES_PER[self.units] for value in box]
            box = parse_settings(Box, {"low": corners[:3], "high": corners[3:]}, "--box")
        if optics is not None and not isinstance(optics, Intrinsics):
            optics = read_intrinsics(optics, encoding=self.encoding)
        if isinstance(empty, str | Path):
            empty = Path(empty).absolute()  # for workers that start in another folder
        return Reading(self.units, box, optics, self.depth_scale, empty, self.encoding)

    def settings(self, base: GraspSettings) -> GraspSettings:
        """Return `base`, changed by whichever options were given."""
        hints = {"at": self.at, "drop_colours": self.drop_colour, "keep_colour": self.keep_colour}
        hints = {f"filter.{key}": value for key, value in hints.items() if value}
        if hints and self.no_filter:
            raise InputError("--no-filter keeps every point, so it cannot go with --at or a colour")
        named = {
            "alignment.method": self.align,
            "dcd.metric": self.metric,
            "dcd.alpha": self.alpha,
            "floor": self.floor,
            "body.mesh": self.mesh,
        }
        given = {key: value for key, value in named.items() if value is not None}
        material = {
            f"body.{key}": vars(self)[key] for key in ("hardness", "modulus_kpa", "foam_fit")
        }
        if any(value is not None for value in material.values()):  # it replaces any recorded one
            given |= material
        if self.mesh or (self.units != "m" and "mesh_units" not in base.body.model_fields_set):
            given["body.mesh_units"] = self.units
        overrides = (_NO_FILTER if self.no_filter else hints) | given | self.set
        return with_overrides(base, overrides) if overrides else base
