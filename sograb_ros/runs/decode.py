"""Read messages into plain values. They may come from rclpy or from a bag."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from scipy.spatial.transform import Rotation

from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array, Box, View
from sograb_ros.limits import MAX_POINTS, check_limit
from sograb_ros.runs.images import pixels

try:
    from sensor_msgs_py.point_cloud2 import dtype_from_fields
except ImportError:  # the ROS wheels have no sensor_msgs_py
    from pointcloud2 import dtype_from_fields

FRAME_SUFFIX = "/points/xyzrgba"  # a camera's topic is its name and this
FrameKey = tuple[str, str, int]

# Far finer than any depth camera's noise, and the zeroed bits make a bag a third smaller.
_STEPS_PER_METRE = np.float32(2**17)


def nanoseconds(stamp: Any) -> int:
    """Read a `builtin_interfaces/Time`."""
    return int(stamp.sec) * 10**9 + int(stamp.nanosec)


def seconds(stamp: Any) -> float:
    """Read a `builtin_interfaces/Time`."""
    return nanoseconds(stamp) / 1e9


def number(value: float) -> float | None:
    """Read a field in which NaN means missing."""
    return None if math.isnan(value) else float(value)


def frame_key(camera: str, header: Any) -> FrameKey:
    """Return what tells one camera frame from every other."""
    return camera, header.frame_id, nanoseconds(header.stamp)


def pose(message: Any) -> Array:
    """Read a `geometry_msgs/Pose` as a 4x4 matrix."""
    return pose_from_parts(message.position, message.orientation)


def pose_from_parts(position: Any, turn: Any) -> Array:
    """Read a point and a quaternion as a 4x4 matrix."""
    quaternion = [turn.x, turn.y, turn.z, turn.w]
    if not np.linalg.norm(quaternion) > 0:
        raise InputError(f"a pose's quaternion is {quaternion}, which is no rotation")
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(quaternion).as_matrix()
    matrix[:3, 3] = position.x, position.y, position.z
    return matrix


def joints(state: Any, names: Sequence[str]) -> Array | None:
    """Read the named positions of a `JointState`, or None unless all are there and finite."""
    positions = dict(zip(state.name, state.position, strict=False))
    found = np.array([positions.get(name, np.nan) for name in names])
    return found if np.isfinite(found).all() else None


def workspace(capture: Any) -> Box | None:
    """Read the box of a `Capture`."""
    corners = tuple(capture.workspace)
    return Box.model_validate({"low": corners[:3], "high": corners[3:]}) if corners else None


def cloud_fields(cloud: Any) -> Array:
    """Return a `PointCloud2` of any layout as a (height, width) structured array, uncopied."""
    check_limit(cloud.height * cloud.width, MAX_POINTS, "points in a cloud")
    misfits = ValueError, TypeError, KeyError, AssertionError
    with naming("a cloud does not match its own layout", catching=misfits):
        dtype = dtype_from_fields(cloud.fields, point_step=cloud.point_step)
        if not {"x", "y", "z"} <= set(dtype.names):
            raise ValueError("it has no x, y and z")
        # read_points would ignore padding at the end of each row.
        return np.ndarray(
            (cloud.height, cloud.width),
            dtype.newbyteorder(">" if cloud.is_bigendian else "<"),
            buffer=cloud.data,
            strides=(max(cloud.row_step, cloud.width * cloud.point_step), cloud.point_step),
        )


def cloud_points(fields: Array) -> Array:
    """Return x, y and z as (..., 3) float32."""
    return np.asarray(structured_to_unstructured(fields[["x", "y", "z"]], dtype=np.float32))


def cloud_colours(fields: Array) -> Array | None:
    """Return a packed `rgb` or `rgba` field as (..., 3) uint8 RGB, or None without one."""
    name = next((name for name in ("rgba", "rgb") if name in (fields.dtype.names or ())), None)
    if name is None:
        return None
    packed = fields[name]
    if packed.dtype.itemsize != 4:
        raise InputError(f"a cloud's {name} field must pack a colour into four bytes")
    channels = packed[..., None].view(np.uint8)
    return channels[..., 1:] if packed.dtype.byteorder == ">" else channels[..., 2::-1]


def view(cloud: Any, camera_pose: Array) -> View:
    """Read a camera's cloud, to the nearest 8 µm. Reading it back from a bag changes nothing."""
    fields = cloud_fields(cloud)
    with np.errstate(invalid="ignore", over="ignore"):
        points = cloud_points(fields) * _STEPS_PER_METRE
        np.rint(points, out=points)
        points /= _STEPS_PER_METRE
    return View(points, cloud_colours(fields), camera_pose)


def captured_view(cloud: Any, frame: Any) -> View:
    """Read a cloud as its `CameraFrame` says. One with a mask is recorded and read unchanged."""
    image, camera_pose = frame.mask, pose(frame.pose)
    if not len(image.data):
        return view(cloud, camera_pose)
    if image.encoding not in ("mono8", "8UC1"):
        raise InputError(f"the mask of {frame.camera} must be a whole mono8 image")
    fields, mask = cloud_fields(cloud), pixels(image, "u1", 1)[..., 0]
    return View(cloud_points(fields), cloud_colours(fields), camera_pose).masked(mask)
