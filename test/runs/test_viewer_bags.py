"""Bags as RealSense Viewer saves them, after librealsense's `ros_writer.cpp`."""

import csv
import struct

import cv2
import numpy as np
import pytest
from rosbags.rosbag1 import Writer
from rosbags.typesys import get_types_from_msg
from runs.foreign_bags import Messages, ball_depths
from scipy.spatial.transform import Rotation

from sograb_ros.errors import InputError
from sograb_ros.runs.bags import Bag
from sograb_ros.suites.grasp.foreign import ForeignBag

SENSOR = "/device_0/sensor_0"
DEPTH, COLOUR = f"{SENSOR}/Depth_0", "/device_0/sensor_1/Color_0"
DEPTH_K = np.array([[400, 0, 82.0], [0, 402, 58.5], [0, 0, 1]])
COLOUR_K = np.array([[500, 0, 126.0], [0, 498, 103.0], [0, 0, 1]])
TERMS = np.array([-0.3, 0.1, 0, 0.002, 0])
TURN, SHIFT = np.array([0.01, -0.02, 0.05]), np.array([0.015, 0.001, 0.002])  # depth into colour
CENTRE = np.array([0, 0, 0.3])
# Each pixel's red and green are its own column and row.
RAMP = np.dstack([*np.indices((200, 256))[::-1], np.zeros((200, 256))]).astype(np.uint8)


def viewer_bag(path, scenes, units=(1e-4, 1e-4), old=False, picture=RAMP, without="nothing"):
    """Save a depth image (m) each second. Old releases have no depth unit in each image."""
    bag, version = Messages(ros1=True), "0" if old else "1"
    bag.store.register(get_types_from_msg("uint32 fps", "realsense_msgs/msg/StreamInfo"))
    bag.all.append((1, f"{DEPTH}/info", bag.make("realsense_msgs/StreamInfo", 30)))
    for stream, size, matrix, terms, model, turn, shift in [
        (DEPTH, (120, 160), DEPTH_K, 0 * TERMS, "Brown Conrady", 0 * TURN, 0 * SHIFT),
        (COLOUR, (200, 256), COLOUR_K, TERMS, "Inverse Brown Conrady", TURN, SHIFT),
    ]:
        bag.camera_info("", "", 0, size, matrix, terms)
        info = bag.all.pop()[2]
        info.distortion_model, info.P = model, np.zeros(12)
        parts = (
            bag.make("geometry_msgs/Vector3", *shift),
            bag.make("geometry_msgs/Quaternion", *Rotation.from_rotvec(turn).as_quat()),
        )
        bag.all.append((1, f"{stream}/info/camera_info", info))
        bag.all.append((1, f"{stream}/tf/0", bag.make("geometry_msgs/Transform", *parts)))
    for second, (depths, unit) in enumerate(zip(scenes, units, strict=True)):
        time, counts = 1 + second * 10**9, np.rint(depths / unit).astype(np.uint16)
        option = f"{SENSOR}/option/Depth{' ' if old else '_'}Units/value"
        bag.all.append((time, option, bag.make("std_msgs/Float32", unit)))
        for stream, pixels, encoding, clock in [
            (DEPTH, counts, "mono16", 0),
            (f"{SENSOR}/Infrared_1", counts, "16UC1", 0),
            (COLOUR, picture, "rgb8", 500),
        ]:
            bag.image("", version, clock + second, pixels, encoding)
            bag.all.append((time + 1000, f"{stream}/image/data", bag.all.pop()[2]))
    writer, links = Writer(path), {}
    writer.set_compression(Writer.CompressionFormat.LZ4)
    with writer:
        for time, topic, message in (entry for entry in bag.all if without not in entry[1]):
            kind = message.__msgtype__
            if topic not in links:
                links[topic] = writer.add_connection(topic, kind, typestore=bag.store)
            more = struct.pack("<f", units[time // 10**9]) * (kind.endswith("Image") and not old)
            writer.write(links[topic], time, bytes(bag.store.serialize_ros1(message, kind)) + more)
    return path


def balls(*radii):
    return [ball_depths((120, 160), DEPTH_K, CENTRE, radius) for radius in radii]


def seen(path, capture=1, **described):
    (view,) = ForeignBag(Bag(path), described).views(capture)
    valid = np.isfinite(view.points[..., 0])
    return view.points[valid], None if view.colours is None else view.colours[valid]


@pytest.mark.parametrize("old", [True, False])
def test_each_frame_has_the_depth_unit_of_its_time(tmp_path, old):
    bag = viewer_bag(tmp_path / "a.bag", balls(0.02, 0.03), (1e-4, 2.5e-5), old)
    for capture, radius in (1, 0.02), (2, 0.03):
        distances = np.linalg.norm(seen(bag, capture)[0] - CENTRE, axis=1)
        assert len(distances) > 2000 and distances == pytest.approx(radius, abs=6e-5)


def test_each_point_has_the_colour_that_the_other_lens_saw_there(tmp_path):
    wall = np.full((120, 160), 0.15)
    points, colours = seen(viewer_bag(tmp_path / "a.bag", [wall, wall]))
    pixels = cv2.projectPoints(points.astype(float), TURN, SHIFT, COLOUR_K, TERMS)[0][:, 0]
    assert np.abs(colours[:, :2] - pixels).max() < 1.1  # rounded twice
    whole, colours = seen(viewer_bag(tmp_path / "b.bag", [wall, wall], without="Color"))
    assert (len(whole), colours) == (wall.size, None)
    pixels = cv2.projectPoints(whole.astype(float), TURN, SHIFT, COLOUR_K, None)[0][:, 0].round()
    assert len(points) == ((pixels >= 0) & (pixels < (256, 200))).all(axis=1).sum() < wall.size


def test_a_depth_scale_is_never_guessed_or_overruled(tmp_path):
    bare = viewer_bag(tmp_path / "bare.bag", balls(0.02, 0.02), without="Units")
    with pytest.raises(InputError, match="no option/Depth_Units"):
        seen(bare)
    assert seen(bare, depth_scale=1e-4)[0][:, 2].min() == pytest.approx(0.28, abs=1e-4)
    with pytest.raises(InputError, match=r"given as 0\.001 m, but the bag says 0\.0001"):
        seen(viewer_bag(tmp_path / "a.bag", balls(0.02, 0.02)), depth_scale=1e-3)


def test_the_commands_need_only_the_captures(sograb, tmp_path, no_reports):
    blue = np.full_like(RAMP, (60, 110, 200))
    bag = viewer_bag(tmp_path / "a.bag", balls(0.03, 0.03), picture=blue)
    captures = bag, "--before", 1, "--after", 2, "--out"
    assert sograb("preview", *captures, tmp_path / "a.png")[0] == 0
    assert sograb("replay", *captures, tmp_path / "run")[0] == 0
    (row,) = csv.DictReader((tmp_path / "run" / "results.csv").read_text().splitlines())
    assert float(row["score"]) == pytest.approx(1, abs=0.01)
