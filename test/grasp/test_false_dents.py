"""What must not be read as deformation, and what still must."""

import numpy as np
import pytest
from grasp import rigid_pairs, squeezes

from sograb_ros.caveats import GraspWarning
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.register.noise import smoothed
from sograb_ros.grasp.register.surface import Surface
from sograb_ros.grasp.scan import Scan

OFF = squeezes.pose((1, -1, 1), (0.0006, -0.0005, 0.0004))


@pytest.mark.parametrize(("name", "seed"), [("tube", 4), ("fins", 6), ("frame", 5), ("cup", 0)])
def test_two_views_of_a_rigid_part_show_no_dent(name, seed):
    found = compare(*rigid_pairs.pair(rigid_pairs.shape(name), seed))
    assert found.deformation_mean_mm < 0.2
    assert found.deformation_max_mm <= 0.9  # as the README says


def test_one_view_gives_away_its_line_of_sight_and_a_whole_surface_has_none():
    towards = np.array([0.48, 0.6, 0.64])
    points, camera = rigid_pairs.view(rigid_pairs.shape("frame"), towards, np.random.default_rng(0))
    sight = Surface.of(Scan(points @ camera[:3, :3].T), 5000).sight
    assert abs(sight @ towards) > np.cos(np.radians(10))
    assert Surface.of(squeezes.all_round(squeezes.shape("egg"), 4000), 5000).sight is None


@pytest.mark.parametrize("seed", range(3))
def test_under_one_patch_in_a_thousand_faces_into_a_wall_with_sharp_rims(seed):
    surface = Surface.of(squeezes.scan(squeezes.shape("ring"), seed=seed), 15_000)
    points = surface.points - squeezes.CENTRE
    radial = points * [1, 1, 0] / np.hypot(*points.T[:2])[:, None]
    core = 0.0255 * radial + np.outer(points[:, 2].clip(-0.013, 0.013), [0, 0, 1])  # mid-wall
    assert np.mean(np.sum(surface.normals * (points - core), axis=1) < 0) < 0.001


def test_a_punched_dent_whose_walls_are_unseen_is_measured():
    x, y = np.mgrid[-0.03:0.03:0.0007, -0.03:0.03:0.0007].reshape(2, -1)
    dome = np.column_stack([x, y, -4 * x**2 - 8 * y**2])
    punched = np.hypot(x - 0.005, y) < 0.008
    found = compare(Scan(dome), Scan(dome - np.outer(punched, [0, 0, 0.01])), np.eye(4))
    assert np.nanmedian(found.signed[punched]) == pytest.approx(-0.01, rel=0.03)
    assert np.nanmax(np.abs(found.signed[~punched])) < 0.0002


@pytest.mark.parametrize("noise", [0.00005, 0.001])
def test_noise_is_estimated(noise):
    ball = squeezes.all_round(squeezes.shape("ball"), 8000, noise)
    assert smoothed(ball).noise == pytest.approx(noise, rel=0.15)


def test_a_noisy_ring_reads_as_a_clean_one_and_a_noisy_control_is_doubted():
    ring = squeezes.shape("ring")
    bent, readings = ring.copy().apply_scale([0.88, 1.12, 1]), []
    for noise in (0, 0.001):
        rig = squeezes.cameras(160, 160, depth_noise=noise)
        before = squeezes.scan(ring, rig=rig)
        readings.append(compare(before, squeezes.scan(bent, None, True, 1, rig), OFF))
    clean, noisy = readings
    assert noisy.deformation_mean_mm == pytest.approx(clean.deformation_mean_mm, rel=0.15)
    assert clean.warnings == ()
    control = compare(before, squeezes.scan(ring, seed=1, rig=rig), OFF)
    assert control.warnings[-1].kind == GraspWarning.NOISY


@pytest.mark.parametrize("names", [("ball", "block"), ("ring", "cylinder"), ("lobes", "egg")])
def test_different_objects_get_a_warning(names):
    first, second = (squeezes.all_round(squeezes.shape(name), 3000) for name in names)
    assert "different object" in " ".join(compare(first, second).warnings)


@pytest.mark.parametrize("patches", [1, 4, 11])
def test_a_detached_cluster_does_not_stand_for_the_gap_around_it(patches):
    grid = np.mgrid[0:40, 0:40, 0:1].reshape(3, -1).T / 1000
    cluster = grid[np.argsort(np.linalg.norm(grid, axis=1))[:patches]] + [0.055, 0.02, 0]
    surface = Surface.of(Scan(np.vstack([grid, cluster])), 5000)
    places = np.array([[0.02, 0.02, 0.002], [0.049, 0.02, 0.002]])
    assert surface.match(places, np.eye(3)[[2, 2]]).over.tolist() == [True, False]
