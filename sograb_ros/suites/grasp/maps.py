"""A trial's deformation map as data, from which a report draws it on any colour scale."""

import io
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sograb_ros.geometry import Array
from sograb_ros.runs import decode
from sograb_ros.runs.bags import messages_in

MAP_FILE = "deformation.npz"  # in the folder of a rescored trial, which has no bag
_KEPT_POINTS = 12_000  # at most; enough for a picture, in under 100 kB


class Map(NamedTuple):
    """The grasped scan, laid onto the ungrasped one."""

    points: Array  # (n, 3), m
    signed: Array  # (n,), m along the normal; NaN where only one capture saw it

    def thinned(self, count: int = _KEPT_POINTS) -> "Map":
        """Return at most `count` points, at random, since a stride would leave stripes."""
        kept = np.random.default_rng(0).permutation(len(self.points))[:count]
        return Map(self.points[kept], self.signed[kept])

    def file(self) -> bytes:
        """Return the content of `MAP_FILE`: millimetres from the middle, in half precision."""
        points, signed = self.thinned()
        rows = 1000 * np.column_stack([points - points.mean(axis=0), signed])
        np.savez_compressed(file := io.BytesIO(), map_mm=rows.astype(np.float16))
        return file.getvalue()


def read_map(folder: Path) -> Map | None:
    """Return a trial's map, or None if it has none that can be read."""
    try:
        if (folder / MAP_FILE).is_file():
            rows = np.load(folder / MAP_FILE)["map_mm"].astype(float) / 1000
            return Map(rows[:, :3], rows[:, 3])
        fields = decode.cloud_fields(messages_in(folder, "grasp/score")[0][0].deformation)[0]
        return Map(decode.cloud_points(fields), fields["deformation"]) if len(fields) else None
    except (OSError, ValueError, LookupError, zipfile.BadZipFile, zlib.error):
        return None  # the report links the trial's own picture instead
