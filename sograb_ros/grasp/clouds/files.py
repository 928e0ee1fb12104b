"""Read and write clouds, in metres."""

import re
from pathlib import Path

import numpy as np

from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array, all_axes
from sograb_ros.grasp.clouds import columns
from sograb_ros.grasp.clouds.records import read_pcd, read_ply
from sograb_ros.grasp.scan import Scan
from sograb_ros.units import METRES_PER, Units, check_units

_FURTHEST = 1e7  # in the file's units; some scanners mark a missing point with a huge number
_PCD_START = re.compile(rb"\.pcd v|^fields ", re.MULTILINE)
_HEAD_BYTES = 256
_NEAR = 16.0  # in the file's units; within this, single precision resolves a millionth of one


def read_cloud(path: Path | str, units: Units = "m", encoding: str = "utf-8") -> Scan:
    """Read the finite points of a PLY, PCD, XYZ or NumPy file.

    A size that suggests the other unit is refused.
    """
    with naming(path), np.errstate(invalid="ignore", over="ignore"):
        points, colours = columns.split_columns(*_read(Path(path), units, encoding))
        finite = all_axes((points < _FURTHEST) & (points > -_FURTHEST))
        if not finite.any():
            raise InputError("the cloud has no finite points")
        points = np.asarray(points.compress(finite, axis=0), float)
        check_units(points, units)
    points *= METRES_PER[units]
    return Scan(points, None if colours is None else colours.compress(finite, axis=0))


def _read(path: Path, units: Units, encoding: str) -> columns.Cloud:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        if not (head := file.peek(_HEAD_BYTES)[:_HEAD_BYTES].lower()):
            raise InputError("the file is empty")
        if suffix in columns.NUMPY_SUFFIXES:
            return columns.read_numpy(path)
        if b"ply" in head[:8]:
            return columns.by_name(read_ply(file))
        if suffix in columns.TEXT_SUFFIXES and not _PCD_START.search(head):
            return columns.read_text(path, units, encoding)
        return columns.by_name(read_pcd(file))


def deformation_ply(points: Array, colours: Array, signed: Array) -> bytes:
    """Return a binary PLY of coloured points, each with its signed `deformation_mm`."""
    kind, dtype = ("float", "<f4") if np.abs(points).max(initial=0) < _NEAR else ("double", "<f8")
    fields = [*(f"{kind} {axis}" for axis in "xyz"), "uchar red", "uchar green", "uchar blue"]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property {field}" for field in [*fields, "float deformation_mm"]]
    body = np.rec.fromarrays([*points.T.astype(dtype), *colours.T, (1000 * signed).astype("<f4")])
    return "\n".join([*header, "end_header\n"]).encode() + body.tobytes()
