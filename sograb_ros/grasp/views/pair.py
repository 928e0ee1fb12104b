"""Two scan files of one object, made ready to compare."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.clouds.pose import read_pose
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.grasp.views.captures import Scenes
from sograb_ros.grasp.views.files import Reading, read_scene
from sograb_ros.units import METRES_PER, UNIT_DIVIDE


@dataclass(frozen=True)
class FilePair:
    """The scans before and during a grasp, and any estimate of the pose between them."""

    before: Path
    after: Path
    init: Path | None = None
    reading: Reading = field(default_factory=Reading)

    def load(self, settings: FilterSettings) -> tuple[Scan, Scan, Array | None]:
        """Return both filtered scans and the initial pose, in metres."""
        files, reading = (self.before, self.after), self.reading
        pose = None if self.init is None else read_pose(self.init, files)
        captures = [read_scene(path, reading) for path in files]
        before, after = Scenes(captures, reading.box, reading.empty_points()).objects(settings)
        for path, scan in zip(files, (before, after), strict=True):
            if not len(scan) and not len(scan.occluders):
                place = "inside the box" if reading.box else "valid"
                raise InputError(f"{path}: none of its points is {place}")
            if not len(scan):
                raise InputError(
                    f"{path}: the filters leave no point; see why with sograb preview, then name "
                    "the object's colour with --keep-colour, or give --no-filter"
                )
        return before, after, None if pose is None else self._in_metres(pose, before, after)

    def _in_metres(self, pose: Array, before: Scan, after: Scan) -> Array:
        """Scale the translation, unless only metres bring the scans together."""
        scaled = pose.copy()
        scaled[:3, 3] *= METRES_PER[self.reading.units]
        centre, own_centre = before.points.mean(axis=0), after.points.mean(axis=0)
        as_told, as_metres = (
            np.linalg.norm(transform_points(each, own_centre) - centre) for each in (scaled, pose)
        )
        if self.reading.units == "m" and as_told > UNIT_DIVIDE:
            raise InputError(
                f"{self.init}: it leaves the scans {as_told:.0f} m apart; is it in mm?"
            )
        # `score --json` prints metres whatever the clouds' unit, and that must read back.
        return (
            pose
            if as_metres < as_told / 2 and as_told > before.points.std(axis=0).max() / 2
            else scaled
        )
