"""Read and write clouds, in metres."""

import re
from pathlib import Path

import numpy as np

from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array, all_axes
from sograb_ros.grasp.clouds import columns
from sograb_ros.grasp.clouds.pcd import read_pcd
from sograb_ros.grasp.clouds.ply import read_ply
from sograb_ros.grasp.scan import Scan
from sograb_ros.outputs import write_output
from sograb_ros.units import METRES_PER, Units, check_units

_FURTHEST = 1e7  # in the file's units; some scanners mark a missing point with a huge number
_PCD_START = re.compile(rb"\.pcd v|^fields ", re.MULTILINE)
_HEAD_BYTES = 256
_NEAR = 16.0  # in the file's units; within this, single precision resolves a millionth of one


def read_cloud(path: Path | str, units: Units = "m", encoding: str = "utf-8") -> Scan:
    """Read the finite points of a PLY, PCD, XYZ or NumPy file.

    A size that suggests the other unit is refused.
    """
    with naming(path):
        points, colours = _read(Path(path), units, encoding)
        finite = all_axes((points < _FURTHEST) & (points > -_FURTHEST))
        if not finite.any():
            raise InputError("the cloud has no finite points")
        points = points.compress(finite, axis=0)
        check_units(points, units)
    points *= METRES_PER[units]
    return Scan(points, None if colours is None else colours[finite])


def _read(path: Path, units: Units, encoding: str) -> tuple[Array, Array | None]:
    suffix = path.suffix.lower()
    with path.open("rb") as file, np.errstate(invalid="ignore", over="ignore"):
        head = file.peek(_HEAD_BYTES)[:_HEAD_BYTES].lower()
        if not head:
            raise InputError("the file is empty")
        is_ply = b"ply" in head[:8]
        if suffix in columns.NUMPY_SUFFIXES:
            values, own = columns.read_numpy(path)
            points, colours = columns.split_columns(values)
            if own is not None and own.size != points.size:
                raise InputError("it has not one RGB colour for each point")
            return np.array(points, float), colours if own is None else own.reshape(-1, 3)
        if suffix in columns.TEXT_SUFFIXES and not (is_ply or _PCD_START.search(head)):
            return columns.read_text(path, units, encoding)
        values, colours = read_ply(file) if is_ply else read_pcd(file)
        return np.column_stack([values[axis].astype(float) for axis in "xyz"]), colours


def write_deformation(path: Path, points: Array, colours: Array, signed: Array) -> None:
    """Write a binary PLY of coloured points, each with its signed `deformation_mm`."""
    kind, dtype = ("float", "<f4") if np.abs(points).max(initial=0) < _NEAR else ("double", "<f8")
    fields = {name: (kind, points[:, axis].astype(dtype)) for axis, name in enumerate("xyz")}
    for channel, name in enumerate(["red", "green", "blue"]):
        fields[name] = ("uchar", colours[:, channel])
    fields["deformation_mm"] = ("float", (1000 * signed).astype("<f4"))
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property {kind} {name}" for name, (kind, _) in fields.items()]
    body = np.rec.fromarrays([values for _, values in fields.values()])
    write_output(path, "\n".join([*header, "end_header\n"]).encode() + body.tobytes())
