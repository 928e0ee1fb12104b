"""The captures of one grasp, from whatever a user gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.views.files import Reading, Scene, is_path, read_scene
from sograb_ros.poses import as_pose, read_pose
from sograb_ros.units import METRES_PER, UNIT_DIVIDE

_NAMES = ("BEFORE", "AFTER", "SQUEEZED")


@dataclass(frozen=True)
class Captures:
    """Up to three captures of an object, in metres: ungrasped, grasped, and then squeezed."""

    scenes: Sequence[Scene]
    names: Sequence[str]  # for messages
    reading: Reading
    empty: Scene | None
    init: Array | None  # 4x4, moves the second onto the first; in the captures' own unit

    @classmethod
    def read(
        cls,
        given: Sequence[Any],
        reading: Reading,
        colours: Sequence[Any] = (),
        masks: Sequence[Any] = (),
        init: Any = None,
    ) -> Self:
        """Read files or check arrays. Each capture may have a colour image and a mask."""
        for option, pictures in ("colour", colours), ("mask", masks):
            if len(pictures) not in (0, len(given)):
                raise InputError(f"--{option} takes one picture for each capture")
        names = [str(each) if is_path(each) else _NAMES[i] for i, each in enumerate(given)]
        if is_path(init):
            files = Path(names[0]), Path(names[:2][-1])
            init = read_pose(Path(init), files, reading.units, reading.encoding)
        elif init is not None:
            init = as_pose(init, "--init")
        none = [None] * len(given)
        each = zip(given, colours or none, masks or none, names, strict=True)
        scenes = [read_scene(one, reading, colour, mask, name) for one, colour, mask, name in each]
        if (empty := reading.empty) is not None:
            empty = read_scene(empty, reading, name="--empty")
        return cls(scenes, names, reading, empty, init)

    def are_one(self) -> bool:
        """Whether the first two captures hold the very same."""
        first, last = ([s] if isinstance(s, Scan) else s for s in self.scenes[:2])
        return len(first) == len(last) and all(
            np.array_equal(vars(one).get(name, 0), vars(other).get(name, 0), name == "points")
            for one, other in zip(first, last, strict=True)
            for name in ("points", "colours", "pose", "mask")
        )

    def motion(self) -> Array | None:
        """Return the object's motion by `init`, in metres."""
        return None if self.init is None else np.linalg.inv(self._scaled(self.init))

    def estimate(self, before: Scan, after: Scan) -> Array | None:
        """Return `init` in metres. It is scaled, unless only metres bring the objects together."""
        if self.init is None:
            return None
        scaled, centre = self._scaled(self.init), after.points.mean(axis=0)
        placed = np.array([transform_points(pose, centre) for pose in (scaled, self.init)])
        as_told, as_metres = np.linalg.norm(placed - before.points.mean(axis=0), axis=1)
        if self.reading.units == "m" and as_told > UNIT_DIVIDE:
            raise InputError(f"--init leaves the scans {as_told:.0f} m apart; is it in mm?")
        # `score --json` prints metres whatever the clouds' unit, and that must read back.
        is_metres = as_metres < as_told / 2 and as_told > before.points.std(axis=0).max() / 2
        return self.init if is_metres else scaled

    def _scaled(self, pose: Array) -> Array:
        return np.vstack([pose[:3] * [1, 1, 1, METRES_PER[self.reading.units]], pose[3]])


def require_files(*given: Any) -> None:
    """Refuse any capture that names a file which is not there."""
    for each in given:
        if is_path(each) and not Path(each).is_file():
            raise InputError(f"{each}: no such file")
