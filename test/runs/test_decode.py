import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from sograb_ros.errors import InputError
from sograb_ros.geometry import View
from sograb_ros.nodes import encode
from sograb_ros.runs import decode


def packed_by_hand(order, number, colour, gap, row_gap):
    """Two rows of three points; point i is (i, 2i, 3i), coloured (10 + i, 20, 30)."""
    size, datatype = {"f": (4, PointField.FLOAT32), "d": (8, PointField.FLOAT64)}[number]
    fields = [
        PointField(name=n, offset=i * size, datatype=datatype, count=1) for i, n in enumerate("xyz")
    ]
    if colour:
        kind = PointField.FLOAT32 if colour == "rgb" else PointField.UINT32
        fields.append(PointField(name=colour, offset=3 * size + gap, datatype=kind, count=1))
    layout = f"{order}3{number}{gap}xI"
    points = [struct.pack(layout, i, 2 * i, 3 * i, 0xFF00141E | (10 + i) << 16) for i in range(6)]
    rows = [b"".join(points[i : i + 3]) + bytes(row_gap) for i in (0, 3)]
    return PointCloud2(
        height=2,
        width=3,
        fields=fields,
        is_bigendian=order == ">",
        point_step=len(points[0]),
        row_step=len(rows[0]),
        data=b"".join(rows),
    )


@given(
    st.sampled_from("<>"),
    st.sampled_from("fd"),
    st.sampled_from(["rgb", "rgba", None]),
    st.sampled_from([0, 1, 4, 16]),
    st.sampled_from([0, 3, 8]),
)
def test_any_layout_reads_the_same(order, number, colour, gap, row_gap):
    view = decode.view(packed_by_hand(order, number, colour, gap, row_gap), np.eye(4))
    assert view.points.reshape(-1, 3).tolist() == [[i, 2 * i, 3 * i] for i in range(6)]
    if colour:
        assert view.colours.reshape(-1, 3).tolist() == [[10 + i, 20, 30] for i in range(6)]
    else:
        assert view.colours is None


def test_a_frame_is_written_as_zivid_ros_writes_it():
    view = View(
        np.array([[[1, 2, 3]]], np.float32), np.array([[[10, 20, 30]]], np.uint8), np.eye(4)
    )
    cloud = encode.frame(Header(), view)
    assert bytes(cloud.data) == struct.pack("<3f4B", 1, 2, 3, 30, 20, 10, 255)
    assert [(f.name, f.offset) for f in cloud.fields] == [
        ("x", 0),
        ("y", 4),
        ("z", 8),
        ("rgba", 12),
    ]


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("data", b"short", "layout"),
        ("width", 2_000_000_000, "limit"),
        ("fields", [], "no x, y and z"),
    ],
)
def test_a_damaged_cloud_is_refused(field, value, cause):
    cloud = packed_by_hand("<", "f", "rgb", 0, 0)
    setattr(cloud, field, value)
    with pytest.raises(InputError, match=cause):
        decode.view(cloud, np.eye(4))


@given(st.integers(0, 1000))
def test_a_pose_survives_its_message(seed):
    pose = np.eye(4)
    pose[:3] = np.column_stack([Rotation.random(None, seed).as_matrix(), [0.1, -0.2, seed]])
    assert decode.pose(encode.pose(pose)) == pytest.approx(pose, abs=1e-12)
