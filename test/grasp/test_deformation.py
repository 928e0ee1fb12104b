import io
from dataclasses import replace

import numpy as np
import pytest
from grasp import squeezes
from PIL import Image

from sograb_ros.geometry import look_at, transform_points
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.deformation import picture
from sograb_ros.grasp.picture import render
from sograb_ros.grasp.register.visibility import clearance
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import AlignmentSettings, GraspSettings

AS_GIVEN = GraspSettings(alignment=AlignmentSettings(method="none"))
OFF = squeezes.pose((1, -1, 1), (0.0006, -0.0005, 0.0004))


def ball(radius, seed, noise=0.0):
    random = np.random.default_rng(seed)
    directions = random.normal(size=(5000, 3))
    lengths = random.normal(radius, noise, (5000, 1))
    return Scan(directions / np.linalg.norm(directions, axis=1, keepdims=True) * lengths)


def assert_close_to(found, truth):
    true = truth[np.isfinite(found.signed)].mean()
    assert found.deformation_mean_mm == pytest.approx(true, rel=0.15, abs=0.1)


@pytest.mark.parametrize("growth", [-0.01, -0.0003, 0.0003, 0.01])
def test_concentric_balls_differ_by_their_radii(growth):
    found = compare(ball(0.0275, 0), ball(0.0275 + growth, 1), None, AS_GIVEN)
    assert np.nanmedian(found.signed) == pytest.approx(growth, rel=0.03)
    assert found.deformation_p95_mm == pytest.approx(1000 * abs(growth), rel=0.05)
    assert found.coverage > 0.97


def test_a_stray_point_in_an_unfiltered_scan_is_not_measured():
    before, after = (Scan(np.vstack([ball(0.0275, n).points, [n, 2, 1]])) for n in (0, 1))
    assert compare(before, after).deformation_max_mm < 0.1


def test_heavy_noise_is_averaged_rather_than_taken_for_unseen_surface():
    found = compare(ball(0.0275, 0, noise=0.0007), ball(0.0275, 1, noise=0.0007))
    assert found.deformation_mean_mm < 0.35
    assert found.coverage > 0.9


@pytest.mark.parametrize(
    ("kind", "depth"), [("even", 0.0003), ("even", 0.003), ("plates", 0.01), ("tips", 0.01)]
)
def test_a_squeeze_in_plain_files_is_measured_in_full(kind, depth):
    mesh = squeezes.shape("lobes")
    deformed = squeezes.squeezed(mesh, depth, kind)
    after = squeezes.all_round(deformed, 8000, seed=1)
    found = compare(squeezes.all_round(mesh, 8000), after, OFF)
    truth = squeezes.true_mm(mesh, deformed, after.points)
    assert found.deformation_mean_mm == pytest.approx(truth.mean(), rel=0.15, abs=0.1)
    assert found.deformation_max_mm == pytest.approx(truth.max(), rel=0.15, abs=0.15)


@pytest.mark.parametrize("with_cameras", [True, False])
def test_a_thin_wall_is_followed_past_its_own_thickness(with_cameras):
    ring = squeezes.shape("ring")
    bent = ring.copy().apply_scale([0.85, 1.15, 1])
    before, after = squeezes.scan(ring), squeezes.scan(bent, fingers=True, seed=1)
    if not with_cameras:
        before, after = Scan(before.points), Scan(after.points)
    found = compare(before, after, OFF)
    assert_close_to(found, squeezes.true_mm(ring, bent, after.points))
    x, y, z = (after.points - squeezes.CENTRE).T
    inside = (np.abs(x) < 0.005) & (np.abs(y) < 0.028) & (np.abs(z) < 0.01)
    assert np.median(found.signed[inside]) == pytest.approx(-0.15 * 0.0235, rel=0.1)


@pytest.mark.parametrize("name", ["egg", "ring"])
def test_turning_or_hiding_an_object_is_not_deformation(name):
    mesh, turn = squeezes.shape(name), squeezes.pose((0, 0, 45))
    before, again = squeezes.scan(mesh), squeezes.scan(mesh, seed=1)
    still = compare(before, again, OFF)
    turned = compare(before, squeezes.scan(mesh, turn, True, 1), OFF @ np.linalg.inv(turn))
    part = Scan(before.points[before.points[:, 0] < np.percentile(before.points[:, 0], 70)])
    hidden = [compare(part, again, OFF), compare(again, part, OFF)]
    for found in [turned, *hidden]:
        assert found.deformation_mean_mm == pytest.approx(still.deformation_mean_mm, abs=0.05)
    assert turned.dcd > still.dcd + 0.1  # which is why the DCD is not enough
    assert [found.coverage for found in hidden] == pytest.approx([0.7, 0.7], abs=0.1)


def test_low_coverage_is_warned_of_and_none_gives_no_figure():
    whole, other = ball(0.0275, 0), ball(0.0275, 1).points
    found = compare(whole, Scan(other[other[:, 2] > 0.012]), None, AS_GIVEN)
    assert found.coverage == pytest.approx((1 - 12 / 27.5) / 2, abs=0.05)
    assert "low coverage" in found.warnings[0]
    found = compare(whole, Scan(other[:5]), None, AS_GIVEN)
    assert (found.deformation_mean_mm, found.coverage) == (None, 0)


def test_a_camera_sees_through_air_but_not_the_object_or_a_finger():
    plate = np.mgrid[-0.02:0.02:0.0005, -0.02:0.02:0.0005, 0:1].reshape(3, -1).T
    camera = look_at((0, 0, 0.5), (0, 0, 0))
    scan = Scan(plate, None, np.zeros(len(plate), np.uint8), camera[None])
    places = np.array([[0, 0, 0.003], [0, 0, 0], [0, 0, -0.003], [0.05, 0, 0]])
    beyond = clearance(scan, places, 0.001)
    assert beyond == pytest.approx([0.003, 0, -0.003, np.nan], abs=1e-6, nan_ok=True)
    finger = transform_points(squeezes.pose(shift=(0, 0, 0.03)), plate)
    covered = replace(scan, occluders=finger, occluder_views=scan.views)
    assert clearance(covered, places[:3], 0.001) == pytest.approx(beyond[:3] - 0.03)


def test_the_picture_shows_dents_blue_bulges_red_and_unseen_grey():
    colours = picture.deformation_colours(np.array([-0.002, 0, 0.002, np.nan]))
    assert [*map(tuple, colours)] == [picture.DENT, picture.UNMOVED, picture.BULGE, picture.UNSEEN]
    scan = ball(0.0275, 0)
    for growth, channel in [(-0.001, 2), (0.001, 0)]:
        png = picture.deformation_png(scan, np.full(len(scan), growth))
        pixels = np.array(Image.open(io.BytesIO(png)).convert("RGB"))
        assert pixels[100:140, 100:140].mean(axis=(0, 1)).argmax() == channel


def test_the_far_side_does_not_show_between_randomly_spread_points():
    places = np.random.default_rng(0).uniform(-1, 1, (6000, 2))
    near, far = (np.column_stack([places[::turn], np.full(6000, turn)]) for turn in (-1, 1))
    far[:, :2] *= -1
    colours = np.repeat([[250, 0, 0], [0, 0, 250]], 6000, axis=0)
    panel = render(np.vstack([near, far]), colours, 240)
    assert np.mean(panel[30:-30, 30:-30, 2] > 0) < 0.002
