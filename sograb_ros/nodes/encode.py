"""Write plain values as messages. `runs.decode` reads them."""

import array
import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState, PointCloud2, PointField
from std_msgs.msg import Header

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.geometry import Array, View

_DATATYPES = {"u1": PointField.UINT8, "u4": PointField.UINT32, "f4": PointField.FLOAT32}


def stamp(seconds: float) -> Time:
    """Write a time."""
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def number(value: float | None) -> float:
    """Write a field in which NaN means missing."""
    return math.nan if value is None else float(value)


def point(position: ArrayLike) -> Point:
    """Write a position."""
    x, y, z = np.asarray(position, float).tolist()
    return Point(x=x, y=y, z=z)


def pose(matrix: Array) -> Pose:
    """Write a 4x4 pose."""
    turn = dict(zip("xyzw", Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist(), strict=True))
    return Pose(position=point(matrix[:3, 3]), orientation=Quaternion(**turn))


def joint_state(header: Header, arm: ArmSettings, joints: ArrayLike, width: float) -> JointState:
    """Write the joints of a simulated arm, and of its fingers, which are `width` (m) apart."""
    positions = np.append(joints, [width / 2] * 2).tolist()
    return JointState(header=header, name=[*arm.joint_names, *arm.finger_names], position=positions)


def byte_array(content: bytes | memoryview) -> "array.array[int]":
    """Return bytes in the one form that a `uint8[]` field takes without checking each."""
    data = array.array("B")
    data.frombytes(content)
    return data


def cloud(header: Header, points: Array, colours: Array | None, **extra: Array) -> PointCloud2:
    """Write (n, 3) points, with colours packed as `rgb`, and extra uint8 or float32 fields."""
    if colours is not None:
        extra = {"rgb": _packed(colours).view(np.float32), **extra}
    return _cloud(header, points[None], {name: values[None] for name, values in extra.items()})


def frame(header: Header, view: View) -> PointCloud2:
    """Write a camera's organised cloud in zivid-ros's layout: x, y, z and `rgba`."""
    extra = {} if view.colours is None else {"rgba": _packed(view.colours)}
    return _cloud(header, view.points, extra)


def _packed(colours: Array) -> Array:
    channels = np.full((*colours.shape[:-1], 4), 255, np.uint8)
    channels[..., 2::-1] = colours  # B, G, R, A in memory
    return channels.view("<u4")[..., 0]


def _cloud(header: Header, points: Array, extra: dict[str, Array]) -> PointCloud2:
    axes = np.moveaxis(points.astype(np.float32, copy=False), -1, 0)
    columns = dict(zip("xyz", axes, strict=True)) | extra
    dtype = np.dtype([(name, values.dtype) for name, values in columns.items()], align=True)
    height, width = points.shape[:2]
    table = np.zeros((height, width), dtype)
    for name, values in columns.items():
        table[name] = values
    return PointCloud2(
        header=header,
        height=height,
        width=width,
        fields=[
            PointField(name=name, offset=offset, datatype=_DATATYPES[kind.str[1:]], count=1)
            for name, (kind, offset, *_) in (dtype.fields or {}).items()
        ],
        point_step=dtype.itemsize,
        row_step=dtype.itemsize * width,
        data=byte_array(table.reshape(-1).view(np.uint8).data),
    )
