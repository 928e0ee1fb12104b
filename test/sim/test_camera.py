import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from sograb_ros.errors import InputError
from sograb_ros.geometry import look_at, top_down, transform_points
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.runs.rig import load_rig
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.grasp_rig import GraspRig
from sograb_ros.sim.world import WHITE, Surface, box_surface

POSE = look_at((0.5, 0.4, 0.4), (0.5, 0, 0))
PERFECT = SensorSettings(depth_noise=0, colour_noise=0, dropout=0, grazing_angle_deg=90)
CUBE = box_surface(top_down((0.5, 0, 0.02)), (0.02, 0.02, 0.02), WHITE)
OVERHEAD = look_at((0, 0, 0.5), (0, 0, 0))
PLATE = box_surface(top_down((0, 0, 0.049)), (0.025, 0.025, 0.001), WHITE)  # 0.45 m from it
FOCAL, GREY = 900, (120, 120, 120)
SERIALS = st.integers(0, 2**32)


def camera(sensor=PERFECT, pose=POSE, size=(160, 120)):
    return RayCamera(pose, *size, 0.4, sensor)


def flawed(serial=0, pose=OVERHEAD, size=(160, 120), **flaws):
    fov = 2 * np.arctan(size[0] / 2 / FOCAL)
    return RayCamera(pose, *size, fov, PERFECT.model_copy(update=flaws), serial)


def depth_of(camera, surfaces=(), seed=0):
    return camera.capture(surfaces, seed, GREY).points[..., 2]


def bright(view):
    return view.colours[..., 0] > 100


def test_points_lie_on_the_cube_or_on_the_table():
    view = camera().capture([CUBE], 0)
    points = transform_points(POSE, view.points)
    on_cube = np.abs(points[bright(view)] - (0.5, 0, 0.02)).max(axis=1)
    assert len(on_cube) > 500
    assert on_cube == pytest.approx(0.02, abs=1e-6)
    assert points[~bright(view), 2] == pytest.approx(0, abs=1e-6)


def test_a_sphere_covers_the_pixels_that_a_pinhole_gives():
    ball = trimesh.creation.icosphere(4, 0.03).apply_translation((0, 0, 0.2))
    overhead = camera(pose=look_at((0, 0, 0.7), (0, 0, 0)), size=(400, 300))
    view = overhead.capture([Surface(ball.vertices, ball.faces, WHITE)], 0)
    radius = 200 / np.tan(0.2) * np.tan(np.arcsin(0.03 / 0.5))
    assert bright(view).sum() == pytest.approx(np.pi * radius**2, rel=0.01)


def test_a_finger_hides_what_is_behind_it():
    finger = box_surface(top_down((0.5, 0.05, 0.05)), (0.01, 0.002, 0.05))
    view = camera().capture([CUBE, finger], 0)
    off_centre = np.abs(transform_points(POSE, view.points)[bright(view), 0] - 0.5)
    assert off_centre.min() > 0.01


def test_noise_and_dropout_are_as_set_and_follow_the_seed():
    noisy = camera(SensorSettings(depth_noise=0.0002, dropout=0.1))
    error = noisy.capture([], 1).points[..., 2] - camera().capture([], 1).points[..., 2]
    assert np.nanstd(error) == pytest.approx(0.0002, rel=0.03)
    assert np.isnan(error).mean() == pytest.approx(0.1, abs=0.01)
    first, again, other = (noisy.capture([CUBE], seed).points for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other, equal_nan=True)


def test_the_sky_and_a_grazed_table_give_no_points():
    level = look_at((0, 0, 0.1), (1, 0, 0.1))
    points = RayCamera(level, 160, 120, 1.0, SensorSettings()).capture([], 0).points
    assert np.isnan(points[:60]).all()
    reach = transform_points(level, points)[..., 0]
    assert np.nanmax(reach) == pytest.approx(0.1 * np.tan(np.radians(80)), rel=0.04)


def test_a_full_zivid_frame():
    view = camera(SensorSettings(), size=(2448, 2048)).capture([CUBE], 0)
    assert view.points.shape == view.colours.shape == (2048, 2448, 3)
    assert (view.points.dtype, view.colours.dtype) == (np.float32, np.uint8)
    small = bright(camera(size=(153, 128)).capture([CUBE], 0))
    assert bright(view).mean() == pytest.approx(small.mean(), rel=0.05)


@settings(max_examples=20)
@given(SERIALS, st.floats(0, 2), st.floats(0, 0.005))
def test_a_miscalibrated_camera_sees_from_one_pose_and_reports_another(serial, degrees, metres):
    off = flawed(serial, POSE, calibration_error=metres, calibration_error_deg=degrees)
    view, true = off.capture([], 0), off.true_pose
    np.testing.assert_array_equal(view.pose, POSE)
    assert transform_points(true, view.points)[..., 2] == pytest.approx(0, abs=1e-6)
    assert np.linalg.norm(true[:3, 3] - POSE[:3, 3]) == pytest.approx(metres, abs=1e-12)
    cosine = (np.trace(true[:3, :3].T @ POSE[:3, :3]) - 1) / 2
    assert cosine == pytest.approx(np.cos(np.radians(degrees)), abs=1e-12)


@settings(max_examples=20)
@given(SERIALS, st.floats(0.0002, 0.003))
def test_distortion_is_smooth_stays_with_the_pixel_and_is_the_cameras_own(serial, size):
    error = depth_of(flawed(serial, distortion=size)) - 0.5
    assert np.sqrt(np.mean(error**2)) == pytest.approx(size, rel=0.001)
    assert np.diff(error).std() < size / 10
    elsewhere = depth_of(flawed(serial, distortion=size), [PLATE], 1) - depth_of(flawed(), [PLATE])
    np.testing.assert_allclose(elsewhere, error, atol=1e-6)
    assert (depth_of(flawed(serial + 1, distortion=size)) - 0.5 - error).std() > size / 2


@settings(max_examples=20)
@given(st.floats(0.0001, 0.002))
def test_depth_is_rounded_to_its_step_along_the_ray(step):
    exact, rounded = (flawed(pose=POSE, depth_step=s).capture([], 0).points for s in (0, step))
    counts = rounded[..., 2] / step
    np.testing.assert_allclose(counts, counts.round(), atol=0.002)
    assert np.abs(rounded - exact)[..., 2].max() <= step / 2 + 1e-6
    np.testing.assert_allclose(np.cross(rounded, exact), 0, atol=1e-6)


@pytest.mark.parametrize("share", [0.3, 1])
def test_pixels_fly_only_at_a_step_and_evenly_between_its_depths(share):
    exact, depth = (depth_of(flawed(flying_pixels=each), [PLATE]) for each in (0, share))
    flying = depth != exact
    rim = np.zeros((120, 160), bool)  # the plate is 100 pixels a side
    rim[9:111, 29:131] = True
    rim[11:109, 31:129] = False
    assert not flying[~rim].any()
    assert flying[rim].mean() == pytest.approx(share, abs=0.05)
    quartiles = np.quantile(depth[flying], np.linspace(0, 1, 5))
    assert quartiles == pytest.approx(np.linspace(0.45, 0.5, 5), abs=0.004)


def test_no_pixel_flies_off_a_steep_slope():
    low = look_at((0, 0, 0.2), (0.9, 0, 0))
    exact, depth = (depth_of(flawed(pose=low, flying_pixels=share)) for share in (0, 1))
    assert np.abs(np.diff(exact, axis=0)).max() > 0.005
    np.testing.assert_array_equal(depth[1:-1], exact[1:-1])


@settings(max_examples=20)
@given(st.integers(-8, 8), st.integers(-8, 8))
def test_colour_lies_beside_the_depth(right, down):
    view = flawed(colour_offset_px=(right, down)).capture([PLATE], 0)
    by_colour, by_depth = np.argwhere(bright(view)), np.argwhere(view.points[..., 2] < 0.475)
    np.testing.assert_array_equal(by_colour, by_depth + np.array([down, right]))


def test_stereo_measures_a_slope_to_a_part_of_a_pixel_and_errs_alike_each_time():
    stereo = flawed(pose=POSE, size=(320, 240), stereo_baseline=0.055)
    true = FOCAL * 0.055 / depth_of(flawed(pose=POSE, size=(320, 240)))
    first, second = (FOCAL * 0.055 / depth_of(stereo, seed=seed) - true for seed in (1, 2))
    seen_by_both = np.arange(320) >= true
    assert np.isnan(first[~seen_by_both]).all()
    assert np.isfinite(first[seen_by_both]).mean() > 0.98
    assert abs(np.nanmean(first)) < 0.03  # pixels
    assert 0.05 < np.nanstd(first) < 0.25
    assert np.nanstd(first - second) < np.nanstd(first) / 3


def test_stereo_fattens_a_pale_thing_and_has_a_shadow_on_its_left():
    depth = flawed(size=(480, 200), stereo_baseline=0.055).capture([PLATE], 0).points[..., 2]
    near = ndimage.binary_fill_holes(depth < 0.475)
    assert np.nanmedian(depth[near]) == pytest.approx(0.45, abs=0.0005)
    assert 1 < (np.sqrt(near.sum()) - 100) / 2 < 4.5  # pixels, at most half of a block
    missing = np.isnan(depth[60:140])
    shadow = FOCAL * 0.055 * (1 / 0.45 - 1 / 0.5)
    assert missing[:, 160:240].sum(axis=1).mean() == pytest.approx(shadow, abs=2)
    assert missing[:, 240:].sum(axis=1).mean() < 2


def test_stereo_sees_no_sky_and_refuses_a_frame_that_would_fill_the_memory():
    sensor = SensorSettings(stereo_baseline=0.055, flying_pixels=1)
    assert np.isnan(depth_of(camera(sensor, look_at((0, 0, 1), (0, 0, 2))))).all()
    with pytest.raises(InputError, match="too large"):
        depth_of(RayCamera(look_at((0, 0, 0.05), (0.1, 0, 0)), 1600, 1000, 1.0, sensor))


def test_grain_stays_with_the_table_and_leaves_the_rest_alone():
    plain, grained = (flawed().capture([PLATE], 0, GREY, grain) for grain in (0, 0.2))
    ratio, on_plate = grained.colours / plain.colours, plain.points[..., 2] < 0.475
    assert (ratio[on_plate] == 1).all()
    assert 0.1 < np.abs(ratio - 1).max() < 0.21
    aside = look_at((0, -9 * 0.5 / FOCAL, 0.5), (0, -9 * 0.5 / FOCAL, 0))  # by nine pixels
    here, there = (flawed(pose=p).capture([], 0, GREY, 0.2).colours for p in (OVERHEAD, aside))
    np.testing.assert_allclose(here[:, 9:].astype(int), there[:, :-9], atol=1)


def test_a_rigs_cameras_keep_their_own_errors_in_every_trial():
    def rig(**overrides):
        return GraspRig(load_rig("sim_stereo", overrides), [ObjectSpec(name="O1", seed=1)])

    sim, tables = rig(), []
    for seed in 1, 2:
        sim.place_object("O1", 100, seed)
        view = sim.capture("camera_left")
        tables.append(transform_points(view.pose, view.points[400:, 200:])[..., 2])
    assert abs(np.nanmean(tables[0] - tables[1])) < 0.00002 < np.nanmean(np.abs(tables[0])) / 20
    assert np.median(view.colours[400:, :, 0]) > 140  # wood

    left, right = (np.linalg.inv(c.pose) @ c.true_pose for c in sim.cameras.values())
    assert not np.allclose(left, right, atol=0.001)
    other = rig(**{"grasp.cameras": list(sim.cameras)[::-1], "sim.exact_cameras": ["camera_left"]})
    exact, kept = other.cameras["camera_left"], other.cameras["camera_right"]
    np.testing.assert_array_equal(exact.true_pose, exact.pose)
    np.testing.assert_array_equal(kept.true_pose, sim.cameras["camera_right"].true_pose)
