"""Read and write clouds, in metres."""

from pathlib import Path
from typing import Literal

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.clouds.pcd import read_pcd
from sograb_ros.grasp.clouds.ply import read_ply
from sograb_ros.grasp.scan import Scan

Units = Literal["m", "mm"]
METRES_PER = {"m": 1.0, "mm": 0.001}
# No scan of a grasp is 5 m across, and no grasped object is under 5 mm.
UNIT_DIVIDE = 5.0
_FURTHEST = 1e7  # in the file's units; some scanners mark a missing point with a huge number


def read_cloud(path: Path | str, units: Units = "m") -> Scan:
    """Read the finite points of a PLY or PCD file. Refuse a size that suggests the other unit."""
    try:
        with Path(path).open("rb") as file:
            start = file.peek(8)[:8]
            if not start:
                raise InputError("the file is empty")
            values, colours = read_ply(file) if b"ply" in start.lower() else read_pcd(file)
        with np.errstate(invalid="ignore", over="ignore"):
            points = np.column_stack([values[axis].astype(float) for axis in "xyz"])
        finite = (np.abs(points) < _FURTHEST).all(axis=1)
        if not finite.any():
            raise InputError("the cloud has no finite points")
        points = points[finite]
        check_units(points, units)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Scan(points * METRES_PER[units], None if colours is None else colours[finite])


def write_deformation(path: Path, points: Array, colours: Array, signed: Array) -> None:
    """Write a binary PLY of coloured points, each with its signed `deformation_mm`."""
    columns = {name: ("float", points[:, axis].astype("<f4")) for axis, name in enumerate("xyz")}
    for channel, name in enumerate(["red", "green", "blue"]):
        columns[name] = ("uchar", colours[:, channel])
    columns["deformation_mm"] = ("float", (1000 * signed).astype("<f4"))
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property {kind} {name}" for name, (kind, _) in columns.items()]
    body = np.rec.fromarrays([values for _, values in columns.values()])
    path.write_bytes("\n".join([*header, "end_header\n"]).encode() + body.tobytes())


def check_units(points: Array, units: Units) -> None:
    """Refuse finite (n, 3) points whose size suggests that they are in the other unit."""
    low, high = np.percentile(points[:: len(points) // 20_000 + 1], [2, 98], axis=0)
    size = float((high - low).max())
    if units == "m" and size > UNIT_DIVIDE:
        raise InputError(f"the cloud is {size:.0f} m across; if it is in mm, give --units mm")
    if units == "mm" and 0 < size < UNIT_DIVIDE:
        raise InputError(f"the cloud is {size:.2g} mm across; if it is in metres, give --units m")
