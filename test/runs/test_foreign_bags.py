"""Bags as labs make them. Each capture is a ball of known radius about the base's origin."""

import io
import shutil
import struct
from contextlib import nullcontext, suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from runs.foreign_bags import EPOCH, POSES, Messages, ball_depths, dome, seen_from, two_cameras
from scipy.spatial.transform import Rotation

from sograb_ros.errors import InputError
from sograb_ros.geometry import look_at
from sograb_ros.grasp.find.finder import unfiltered
from sograb_ros.runs.bag_captures import group_frames
from sograb_ros.runs.bags import Bag
from sograb_ros.runs.camera_poses import Frame
from sograb_ros.suites.grasp.foreign import ForeignBag

BALLS = [dome(radius, 400) for radius in (0.02, 0.03, 0.04)]
SIZE, MATRIX = (60, 80), np.array([[300, 0, 41.0], [0, 310, 28.5], [0, 0, 1]])


def radii_mm(path, moment, **described):
    """Return the least and the greatest distance of a capture's points from the origin."""
    scan = unfiltered(ForeignBag(Bag(path), described).views(moment), None)
    distances = 1000 * np.linalg.norm(scan.points, axis=1)
    return distances.min(), distances.max()


def ball(radius_mm, within=0.02):
    return pytest.approx((radius_mm, radius_mm), abs=within)


def test_a_lost_frame_spoils_only_its_own_capture(tmp_path):
    messages = two_cameras(BALLS)
    del messages.all[-3]
    bag = messages.write(tmp_path / "bag")
    assert (radii_mm(bag, 1), radii_mm(bag, 3)) == (ball(20), ball(40))
    with pytest.raises(InputError, match=rf"stamped {EPOCH + 4}.000 on /a/cloud.*on /b/cloud"):
        radii_mm(bag, 2)


@given(st.integers(2, 4), st.floats(0, 0.2), st.sets(st.integers(0, 23), max_size=5), st.randoms())
def test_frames_of_different_captures_are_never_joined(cameras, delay, lost, random):
    frames = {str(camera): [] for camera in range(cameras)}
    for index in set(range(6 * cameras)) - lost:
        number, camera = divmod(index, cameras)
        stamp = round(1e9 * (2 * number + camera * delay + random.uniform(0, 0.02)))
        frames[str(camera)].append(Frame(str(camera), str(number), stamp, stamp))
    groups = group_frames(frames, lambda frame: frame.stamp)
    whole = [group for group in groups if len(group) == cameras]
    assert all(len({frame.frame_id for frame in group}) == 1 for group in whole)
    assert len(whole) == 6 - len({index // cameras for index in lost if index < 6 * cameras})


@pytest.mark.parametrize("clock", [0, 1000])  # s by which one is ahead, so that arrivals must do
def test_cameras_that_alternate_evenly_get_a_warning_and_can_be_paired_in_order(tmp_path, clock):
    messages = two_cameras([])
    for number, points in enumerate(BALLS):
        for frame, delay, ahead in ("a", 1, 0), ("b", 2.05, clock):
            stamp, seen = 2 * number + delay + ahead, seen_from(POSES[frame], points)
            messages.cloud(f"/{frame}", frame, stamp, seen, lag=0.01 - ahead)
    bag = messages.write(tmp_path / "bag")
    assert "may belong to two captures" in ForeignBag(Bag(bag), {}).warnings(2)[0]
    assert radii_mm(bag, 2, pair_by="order") == ball(30)
    assert ForeignBag(Bag(two_cameras(BALLS).write(tmp_path / "usual")), {}).warnings(1, 2) == []


def test_a_capture_is_chosen_by_number_time_or_stamp(tmp_path):
    bag = two_cameras(BALLS).write(tmp_path / "bag")
    assert [radii_mm(bag, moment) for moment in (2, "4.4s", f"@{EPOCH + 4}")] == [ball(30)] * 3
    for described, cause in [
        ({"before": 1, "after": "60s"}, "outside the recording"),
        ({"before": "3.9s", "after": "4.2s"}, "both capture 2"),
        ({"before": 1, "after": 2.5}, "a time such as 12.5s"),
    ]:
        with pytest.raises(InputError, match=cause):
            ForeignBag(Bag(bag), described).trials()


def test_a_moving_camera_is_placed_at_each_stamp_not_on_arrival(tmp_path):
    def wrist(time):
        return look_at([0.4 * np.cos(time / 4), 0.4 * np.sin(time / 4), 0.3], [0, 0, 0])

    messages, mount = Messages(), look_at([0.05, 0, 0], [0.1, 0.2, 1])
    messages.tf("/tf_static", 0, "hand", "camera", mount)
    for time in np.arange(0, 4, 0.05):
        messages.tf("/tf", time, "base", "hand", wrist(time) @ np.linalg.inv(mount))
    for time, points in zip((1.02, 3.03, 9), BALLS, strict=True):
        messages.cloud("/cloud", "camera", time, seen_from(wrist(time), points), lag=0.7)
    bag = messages.write(tmp_path / "bag")
    assert (radii_mm(bag, 1), radii_mm(bag, 2)) == (ball(20, 0.03), ball(30, 0.03))
    with pytest.raises(InputError, match="does not say where 'hand' was"):
        radii_mm(bag, 3)


def test_each_message_is_placed_by_its_own_frame(tmp_path):
    messages = two_cameras([])
    for time, frame in enumerate("ab", 1):
        messages.cloud("/cloud", frame, time, seen_from(POSES[frame], BALLS[0]))
    bag = messages.write(tmp_path / "bag")
    assert (radii_mm(bag, 1), radii_mm(bag, 2)) == (ball(20), ball(20))


@pytest.mark.parametrize(("frame", "cameras"), [("base_link", 0), ("camera", 1)])
def test_a_cloud_in_the_robots_frame_says_nothing_of_its_camera(tmp_path, frame, cameras):
    messages, points = Messages(), BALLS[0] + [0, 0, 0.3]
    messages.cloud("/cloud", frame, 1, points)
    scan = unfiltered(ForeignBag(Bag(messages.write(tmp_path / "bag")), {}).views(1), None)
    assert (len(scan.cameras), scan.points) == (cameras, pytest.approx(points, abs=1e-5))


def test_transforms_in_millimetres_are_refused(tmp_path):
    messages = two_cameras(BALLS, tf=False)
    for frame, pose in POSES.items():
        messages.tf("/tf_static", 0, "world", frame, pose * [1, 1, 1, 1000])
    with pytest.raises(InputError, match="seem to be in mm"):
        radii_mm(messages.write(tmp_path / "bag"), 1)


def test_a_filtered_copy_of_a_camera_and_its_zeros_are_left_out(tmp_path):
    messages, seen = two_cameras([]), seen_from(POSES["a"], BALLS[0])
    messages.cloud("/filtered", "a", 1, seen[::2])
    messages.cloud("/raw", "a", 1, np.vstack([seen, np.zeros((50, 3))]))
    bag = messages.write(tmp_path / "bag")
    found = ForeignBag(Bag(bag), {})
    assert (found.topics, len(unfiltered(found.views(1), None))) == (["raw"], len(seen))
    assert "one camera's" in ForeignBag(Bag(bag), {"topics": "raw, filtered"}).warnings()[0]


@pytest.mark.parametrize("form", ["16UC1", "32FC1", "compressedDepth", "distorted", "ros1"])
def test_depth_images_give_their_points(tmp_path, form):
    messages, centre = Messages(ros1=form == "ros1"), seen_from(POSES["a"], np.zeros(3))
    terms, slopes = (-6.0, 0, 0.01, 0, 0) if form == "distorted" else (0,) * 5, None
    if form == "distorted":  # find each pixel's ray by inverting OpenCV's forward model
        pixels = np.dstack(np.meshgrid(np.arange(SIZE[1]), np.arange(SIZE[0]))).reshape(-1, 2)
        rays, still = np.c_[np.zeros(pixels.shape), np.ones(len(pixels))], np.zeros(3)
        for _ in range(20):
            shown = cv2.projectPoints(rays, still, still, MATRIX, np.array(terms))[0][:, 0]
            rays[:, :2] += (pixels - shown) / np.diag(MATRIX)[:2]
        slopes = rays[:, :2].reshape(*SIZE, 2)
    depths = ball_depths(SIZE, MATRIX, centre, 0.04, slopes)
    counts = np.round(depths * 1e4).astype(np.uint16)
    if form == "compressedDepth":
        Image.fromarray(counts).save(png := io.BytesIO(), "PNG")
        data = np.frombuffer(struct.pack("<iff", 0, 0, 0) + png.getvalue(), np.uint8)
        topic, encoding = "/depth/image_raw/compressedDepth", "16UC1; compressedDepth png"
        messages.add(topic, 1, "CompressedImage", "a", encoding, data)
    elif form == "32FC1":
        messages.image("/depth/image_raw", "a", 1, depths.astype(np.float32), "32FC1")
    else:
        messages.image("/depth/image_raw", "a", 1, counts, "16UC1")
    messages.image("/color/image_raw", "a", 1, np.full((*SIZE, 3), [10, 20, 250], "u1"), "bgr8")
    messages.tf("/tf_static", 0, "world", "a", POSES["a"])
    with pytest.raises(InputError, match="no CameraInfo"):
        radii_mm(messages.write(tmp_path / "bare.bag"), 1)
    messages.camera_info("/depth/camera_info", "a", 0, SIZE, MATRIX, terms)
    bag = messages.write(tmp_path / "whole.bag")
    assert radii_mm(bag, 1, depth_scale=1e-4) == ball(40, 0.06)
    assert ForeignBag(Bag(bag), {}).views(1)[0].colours[0, 0].tolist() == [250, 20, 10]


def test_every_topic_of_one_depth_camera_makes_one_camera(tmp_path):
    """As `ros2 bag record -a` takes a RealSense: two lenses, each image in three forms."""
    messages, lens = Messages(), np.eye(4)
    lens[0, 3] = 0.015
    for name, pose in ("depth", POSES["a"]), ("color", POSES["a"] @ lens):
        frame, stem = f"{name}_optical_frame", "/depth" if name == "depth" else "/aligned_depth"
        depths = ball_depths(SIZE, MATRIX, seen_from(pose, np.zeros(3)), 0.04)
        depths[:, 50:] *= name == "color"  # so that neither holds all that the other does
        depths[:, :30] *= name == "depth"
        messages.tf("/tf_static", 0, "world", frame, pose)
        messages.camera_info(f"{stem}/camera_info", frame, 1, SIZE, MATRIX)
        messages.image(f"{stem}/image_raw", frame, 1, depths.astype(np.float32), "32FC1")
        for form in ("compressed", "compressedDepth"):
            empty = f"32FC1; {form}", np.empty(0, np.uint8)
            messages.add(f"{stem}/image_raw/{form}", 1, "CompressedImage", frame, *empty)
    empty = "rgb8; compressedDepth", np.empty(0, np.uint8)
    messages.add("/color/image_raw/compressedDepth", 0.5, "CompressedImage", frame, *empty)
    messages.image("/color/image_raw", frame, 1, np.full((*SIZE, 3), 200, "u1"), "rgb8")
    bag = messages.write(tmp_path / "bag")
    assert ForeignBag(Bag(bag), {}).topics == ["aligned_depth/image_raw"]
    assert radii_mm(bag, 1) == ball(40)


def test_a_ros_1_bag_of_clouds_is_read(tmp_path):
    assert radii_mm(two_cameras(BALLS, ros1=True).write(tmp_path / "old.bag"), 2) == ball(30)


@pytest.mark.parametrize(
    ("storage", "compression"), [("MCAP", None), ("SQLITE3", "FILE"), ("SQLITE3", "MESSAGE")]
)
def test_a_whole_bag_needs_no_metadata(tmp_path, storage, compression):
    bag = two_cameras(BALLS).write(tmp_path / "bag", storage, compression)
    metadata = bag / "metadata.yaml"
    text = metadata.read_text()
    for damaged in text.replace(storage.lower(), "''"), text[: len(text) // 2], "\0" * 99:
        metadata.write_text(damaged)
        assert radii_mm(bag, 3) == ball(40)
    metadata.unlink()
    (lone,) = bag.iterdir()
    assert (radii_mm(bag, 3), radii_mm(lone, 3), Bag(bag).warnings) == (ball(40), ball(40), [])


def test_the_parts_of_a_split_bag_are_read_in_order(tmp_path):
    messages = two_cameras(BALLS)
    everything = messages.all
    (tmp_path / "bag").mkdir()
    for part, chosen in (9, slice(5)), (10, slice(5, None)):
        messages.all = everything[chosen]
        (file,) = messages.write(tmp_path / f"scan_{part}").glob("*.mcap")
        shutil.move(file, tmp_path / "bag")
    assert [radii_mm(tmp_path / "bag", n) for n in (1, 2, 3)] == [ball(20), ball(30), ball(40)]


def test_the_complete_part_of_a_cut_mcap_is_read_with_a_warning(tmp_path):
    (file,) = two_cameras(BALLS).write(tmp_path / "bag").glob("*.mcap")
    content = file.read_bytes()
    last_cloud = content.index(
        np.float32(seen_from(POSES["b"], BALLS[2][BALLS[2][:, 1] < 0])[0]).tobytes()
    )
    file.write_bytes(content[: last_cloud + 100])
    assert radii_mm(file, 2) == ball(30)
    assert "only its first 7 messages" in ForeignBag(Bag(file), {}).warnings()[0]
    with pytest.raises(InputError, match=r"truncated.*capture 3"):
        radii_mm(file, 3)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    bag = two_cameras([dome(0.02, 30)] * 2).write(tmp_path_factory.mktemp("small") / "bag")
    return next(bag.glob("*.mcap"))


@given(st.floats(0, 1), st.binary(min_size=1, max_size=8), st.booleans())
def test_a_mangled_bag_is_read_or_refused(small, share, junk, cut):
    content, file = small.read_bytes(), small.with_name("mangled.mcap")
    place = int(share * len(content))
    file.write_bytes(content[:place] + junk + (b"" if cut else content[place + len(junk) :]))
    with suppress(InputError):
        assert ForeignBag(Bag(file), {}).views(1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("", "", None),
        ("b_link", "camera_link", "do not link 'b' to 'camera_link'"),
        ("stand", "table", "do not link 'table' to 'base'"),
        ("eye_on_base", "eye_in_hand", "no fixed pose"),
    ],
)
def test_hand_eye_files_place_links_that_the_bag_joins_to_lenses(tmp_path, old, new, cause):
    messages, lens = two_cameras(BALLS, tf=False), look_at([0, 0.015, 0], [1, 0.015, 0])
    stand = look_at([0.3, 0.1, 0], [1, 2, 3])
    messages.tf("/tf_static", 0, "base", "stand", stand)
    for name, parent, pose in ("a", "base", np.eye(4)), ("b", "stand", stand):
        messages.tf("/tf_static", 0, f"{name}_link", name, lens)
        link = np.linalg.inv(pose) @ POSES[name] @ np.linalg.inv(lens)
        (x, y, z), (qx, qy, qz, qw) = link[:3, 3], Rotation.from_matrix(link[:3, :3]).as_quat()
        text = f"""
            parameters: {{calibration_type: eye_on_base, robot_base_frame: {parent},
              robot_effector_frame: tool0, tracking_base_frame: {name}_link}}
            transform:
              translation: {{x: {x}, y: {y}, z: {z}}}
              rotation: {{x: {qx}, y: {qy}, z: {qz}, w: {qw}}}"""
        (tmp_path / f"{name}.calib").write_text(text.replace(old, new))
    (poses := tmp_path / "poses.yaml").write_text("a: a.calib\nb: b.calib\n")
    with pytest.raises(InputError, match=cause) if cause else nullcontext():
        assert radii_mm(messages.write(tmp_path / "bag"), 2, poses=poses) == ball(30)
