"""Cropping a frame loses no point of the workspace, whatever took it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.cropping import _outline, crop_view
from sograb_ros.depth import Intrinsics, colour_view, depth_view
from sograb_ros.geometry import Box, View, look_at, transform_points

HEIGHT, WIDTH = 480, 640
BOX = Box(low=(0.45, -0.05, 0.0), high=(0.55, 0.05, 0.1))


def frame(random, distortion=0.0):
    """Return a view, from anywhere above the box, of points at all depths along a lens's rays."""
    eye = np.array([0.5, 0, 0]) + random.uniform([-0.5, -0.5, 0.08], [0.5, 0.5, 0.7])
    pose = look_at(eye, np.array([0.5, 0, 0.05]) + random.uniform(-0.15, 0.15, 3))
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    rays = np.dstack([columns - 300, rows - 250]) / random.uniform(400, 900)
    rays *= 1 + distortion * np.square(rays).sum(axis=2, keepdims=True)
    depths = random.uniform(0.02, 1, (HEIGHT, WIDTH, 1))
    return View(np.float32(np.dstack([rays, np.ones_like(rows)]) * depths), None, pose)


def assert_nothing_is_lost(view):
    with np.errstate(invalid="ignore"):
        base = transform_points(view.pose, view.points.reshape(-1, 3))
    kept = BOX.contains(transform_points(view.pose, crop_view(view, BOX).points)).sum()
    surely, at_most = (
        ((base > np.array(BOX.low) + slack) & (base < np.array(BOX.high) - slack)).all(axis=1).sum()
        for slack in (1e-6, -1e-6)
    )
    assert surely <= kept <= at_most


@given(
    st.integers(0, 10_000),
    st.sampled_from([0, -0.3, 0.05, 0.5]),
    st.sampled_from([0, 0.5, 0.7, 0.99]),
    st.sampled_from([np.nan, 0, np.inf]),
)
def test_any_lens_keeps_the_whole_workspace(seed, distortion, missing, filler):
    random = np.random.default_rng(seed)
    view = frame(random, distortion)
    np.moveaxis(view.points, seed % 2, 0)[: int(missing * view.points.shape[seed % 2])] = filler
    assert_nothing_is_lost(view)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["shuffled", "stitched", "in base", "one row", "turned"])
def test_a_frame_that_no_pinhole_took_keeps_it_too(seed, kind):
    random = np.random.default_rng(seed)
    view = frame(random)
    points, pose = view.points, view.pose
    if kind == "shuffled":
        points = random.permutation(points.reshape(-1, 3)).reshape(points.shape)
    elif kind == "stitched":
        points = np.hstack([points, points * np.float32(0.9)])
    elif kind == "in base":
        points, pose = np.float32(transform_points(pose, points)), np.eye(4)
    else:
        points = points.reshape(1, -1, 3) if kind == "one row" else np.rot90(points)
    assert_nothing_is_lost(View(points, None, pose))


def test_only_the_part_where_the_box_shows_is_searched():
    view = frame(np.random.default_rng(0))
    overhead = look_at(np.array([0.5, 0.01, 0.9]), np.array([0.5, 0, 0]))
    assert view.points[_outline(View(view.points, None, overhead), BOX)].size < view.points.size / 8


def test_a_point_that_the_colour_lens_cannot_see_does_not_take_the_colour_in_front_of_it():
    optics, beside = Intrinsics(600, 600, 160, 120, (320, 240)), np.eye(4)
    beside[0, 3] = 0.02  # m, which shifts the block by 40 pixels and the wall by 20
    depth, picture = np.full((240, 320), 0.6), np.full((240, 320, 3), 50, np.uint8)
    depth[:, 100:160], picture[:, 140:200] = 0.3, 250
    view = colour_view(depth_view(depth, optics, None, np.eye(4)), picture, optics, beside)
    depths, reds = view.points[..., 2], view.colours[..., 0]
    assert (reds[depths > 0.5] == 50).all()
    assert np.array_equal(depths < 0.5, depth < 0.5)
    assert np.isnan(depths[:, :290]).mean() == pytest.approx(20 / 290, abs=0.01)
