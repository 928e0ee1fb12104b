from dataclasses import fields

import numpy as np
import open3d as o3d
import pytest
from grasp import squeezes
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import cKDTree

from sograb_ros.cropping import crop_view
from sograb_ros.geometry import Box, View
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.find.colours import as_named
from sograb_ros.grasp.find.outliers import spread_bound
from sograb_ros.grasp.fusion import filter_scan, fuse
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import AlignmentSettings, FilterSettings, GraspSettings

DEFAULTS, KEEP_OUTLIERS = FilterSettings(), FilterSettings(outlier_neighbours=0)


@pytest.fixture(scope="module")
def views():
    return squeezes.views(squeezes.shape("ball"), fingers=True)


def test_two_views_fuse_into_the_ball_without_fingers_or_table(views):
    scan = fuse(views, squeezes.WORKSPACE, DEFAULTS)
    assert np.linalg.norm(scan.points - squeezes.CENTRE, axis=1) == pytest.approx(0.0275, abs=5e-4)
    assert (
        scan.points[scan.views == 0, 1].mean()
        > 0.005
        > -0.005
        > scan.points[scan.views == 1, 1].mean()
    )
    assert np.mean(np.abs(scan.occluders[:, 0] - 0.5) > 0.027) > 0.7  # mostly the fingers
    assert len(scan.occluder_views) == len(scan.occluders)


@pytest.mark.parametrize("settings", [DEFAULTS, FilterSettings(voxel=0.002)])
@pytest.mark.parametrize(
    "box", [squeezes.WORKSPACE, Box(low=(0.49, -0.02, 0.05), high=(0.6, 0, 1))]
)
def test_cropping_first_changes_nothing(views, box, settings):
    cropped = [crop_view(view, box) for view in views]
    assert cropped[0].points.size < views[0].points.size
    assert np.array_equal(crop_view(cropped[0], box).points, cropped[0].points, equal_nan=True)
    whole, small = fuse(views, box, settings), fuse(cropped, box, settings)
    for field in fields(Scan):
        if field.name != "masks":
            assert np.array_equal(getattr(whole, field.name), getattr(small, field.name))
    assert list(map(np.sum, whole.masks)) == list(map(np.sum, small.masks))


def test_a_box_that_holds_nothing_gives_an_empty_scan(views):
    box = Box(low=(5, 5, 5), high=(6, 6, 6))
    for given_views in (views, [crop_view(view, box) for view in views]):
        assert fuse(given_views, box, FilterSettings(voxel=0.001)).points.shape == (0, 3)


def test_outlier_removal_agrees_with_open3d(views):
    everything = fuse(views, squeezes.WORKSPACE, KEEP_OUTLIERS).points
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(everything))
    theirs = {*map(tuple, everything[cloud.remove_statistical_outlier(20, 2.0)[1]])}
    ours = {*map(tuple, fuse(views, squeezes.WORKSPACE, DEFAULTS).points)}
    assert len(everything) - len(ours) > 300
    assert len(ours ^ theirs) < 0.005 * len(everything)


@given(st.integers(0, 1000), st.integers(2, 30))
def test_the_pixel_bound_is_never_below_the_true_spread(seed, neighbours):
    random = np.random.default_rng(seed)
    planes = np.float32([*np.mgrid[:14, :15], random.normal(size=(14, 15))])
    planes[:, random.random((14, 15)) < 0.1] = np.nan
    present = np.isfinite(planes[0])
    points = planes[:, present].T
    spread = cKDTree(points).query(points, neighbours)[0].mean(axis=1)
    bounds = spread_bound(planes, neighbours)[present]
    assert np.isfinite(bounds).any()
    assert not (bounds < spread - 1e-5).any()


def test_the_colour_filter_cuts_at_a_fifth_of_the_way_to_white():
    colours = np.uint8([[50, 50, 50], [52, 52, 52], [88, 0, 0], [0, 89, 0], [255, 255, 255]])
    plain = FilterSettings(find_object=False)
    assert as_named(colours, plain).tolist() == [False, True, False, True, True]
    assert as_named(colours, DEFAULTS).all()  # the search keeps a black object
    green = FilterSettings(colour=(0, 255, 0), colour_tolerance=0.1)
    assert as_named(np.uint8([[9, 240, 9], [0, 0, 0]]), green).tolist() == [False, True]


def test_a_voxel_keeps_the_mean_of_its_points():
    points = np.array([[0, 0, 0], [0.0004, 0, 0], [0.0052, 0, 0], [np.inf, 0, 0], [0, np.nan, 0]])
    colours = np.uint8([[100] * 3, [200] * 3, *[[255] * 3] * 3])
    scan = filter_scan(Scan(points, colours), None, FilterSettings(voxel=0.001))
    assert scan.points[:, 0] == pytest.approx([0.0002, 0.0052])
    assert scan.colours[:, 0].tolist() == [150, 255]


def test_a_camera_without_colour_still_fuses(views):
    plain = View(views[0].points, None, views[0].pose)
    scan = fuse([plain, views[1]], squeezes.WORKSPACE, DEFAULTS)
    assert scan.colours is None
    assert set(scan.views) == {0, 1}


def test_shuffled_points_get_the_same_figures_each_in_its_own_place():
    egg = squeezes.shape("egg")
    before = squeezes.all_round(egg, 3000)
    shuffled = squeezes.all_round(squeezes.squeezed(egg, 0.003), 25_000, seed=1).points
    as_given = GraspSettings(alignment=AlignmentSettings(method="none"))
    order = np.lexsort((shuffled // 0.002).T)
    found, expected = (
        compare(before, Scan(each), None, as_given) for each in (shuffled, shuffled[order])
    )
    assert found.dcd == pytest.approx(expected.dcd, abs=1e-3)
    assert np.nanstd(found.signed[order] - expected.signed) < 0.1 * np.nanstd(expected.signed)
