"""Cameras are registered to each other, and a pose that cannot be mended is named."""

from dataclasses import replace

import numpy as np
import pytest
from grasp import squeezes
from grasp.scenes import TABLES

import sograb_ros
from sograb_ros.errors import InputError
from sograb_ros.geometry import View, look_at, transform_points
from sograb_ros.grasp.register.misplaced import check_depth
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.world import BLACK

EGG, CENTRE = squeezes.shape("egg"), squeezes.CENTRE
STANDING = squeezes.pose(shift=(0, 0, -CENTRE[2] - EGG.bounds[0, 2]))
EYES = CENTRE + np.array([[0.05, 0.33, 0.27], [-0.04, -0.33, 0.3], [0.3, 0.05, 0.35]])
LINK = np.array([[0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1]])  # of the optical frame


@pytest.fixture(scope="module")
def captures():
    """An egg on a wooden table, and then lifted and squeezed by 4 mm, from three cameras."""
    sensor = SensorSettings(depth_noise=0.0001)
    rig = [RayCamera(look_at(eye, CENTRE), 400, 300, 0.55, sensor) for eye in EYES]
    scene = {"rig": rig, "colour": BLACK, "table": TABLES["wood"]}
    held = squeezes.views(squeezes.squeezed(EGG, 0.004), None, True, 1, **scene)
    return squeezes.views(EGG, STANDING, **scene), held


def measured(captures, change, which=(1,), count=2):
    changed = (
        [change(view) if n in which else view for n, view in enumerate(views[:count])]
        for views in captures
    )
    return sograb_ros.measure(*changed)


@pytest.fixture(scope="module")
def exact(captures):
    return {count: measured(captures, None, (), count) for count in (2, 3)}


def test_cameras_that_agree_are_left_where_they_are(exact):
    for found in exact.values():
        assert max(error["mm"] for error in found.camera_errors) < 0.1
        assert found.scans.before.points[:, 2].min() > 0  # so it holds no table
        assert found.warnings == []


@pytest.mark.parametrize(("seed", "count"), [(0, 2), (1, 2), (2, 2), (3, 2), (4, 3), (5, 3)])
def test_a_degree_and_three_millimetres_are_found_and_change_little(captures, exact, seed, count):
    turn, shift = (v / np.linalg.norm(v) for v in np.random.default_rng(seed).normal(size=(2, 3)))
    error = squeezes.pose(turn, 0.003 * shift, EYES[1])
    found = measured(captures, lambda view: replace(view, pose=error @ view.pose), count=count)
    assert found.deformation_mm["mean"] == pytest.approx(exact[count].deformation_mm["mean"], 0.05)
    centre = exact[count].scans.before.points.mean(axis=0)
    apart = 1000 * np.linalg.norm(transform_points(error, centre) - centre)
    assert found.camera_errors[1]["mm"] == pytest.approx(apart, abs=0.7)
    assert found.warnings == []


def test_a_fingers_two_faces_are_not_taken_for_one_table():
    lifted = squeezes.scan(squeezes.shape("ball"), squeezes.pose(shift=(0, 0, 0.02)), fingers=True)
    assert np.array_equal(lifted.cameras, lifted.calibrated)
    assert np.bincount(lifted.views) == pytest.approx([len(lifted) / 2] * 2, rel=0.03)


def posed(change):
    return lambda view: replace(view, pose=change(view.pose))


def as_range(view):
    ranges = np.linalg.norm(view.points, axis=2, keepdims=True)
    return replace(view, points=view.points * ranges / view.points[..., 2:])


def with_intrinsics_for_half_the_size(view):
    corner = np.array([np.tan(0.55 / 2), 0.75 * np.tan(0.55 / 2), 0]) * view.points[..., 2:]
    return replace(view, points=(view.points * (2, 2, 1) + corner).astype(np.float32))


ON_THE_WRIST = squeezes.pose((5, -3, 90), (0.06, -0.03, 0.04), np.zeros(3))


@pytest.mark.parametrize(
    ("change", "which", "cause"),
    [
        (posed(np.linalg.inv), (0, 1), "each view is inverted"),
        (posed(np.linalg.inv), (1,), "view 2 is inverted"),
        (posed(lambda pose: pose @ LINK), (0, 1), "camera_link"),
        (posed(lambda pose: pose @ np.diag([1, -1, -1, 1])), (0, 1), "OpenGL"),
        (posed(lambda pose: pose @ np.diag([1, -1, -1, 1])), (0,), "view 1 has OpenGL"),
        (posed(lambda pose: ON_THE_WRIST), (1,), "wrist calibration"),
        (as_range, (0, 1), "range from the lens"),
        (with_intrinsics_for_half_the_size, (1,), "another resolution"),
        (
            posed(lambda pose: squeezes.pose((25, 0, 0), about=pose[:3, 3]) @ pose),
            (1,),
            "has moved",
        ),
    ],
)
def test_views_that_cannot_be_reconciled_name_the_likely_cause(captures, change, which, cause):
    with pytest.raises(InputError, match=cause):
        measured(captures, change, which)


def test_a_thin_slice_of_a_flat_table_is_not_taken_for_a_range_image():
    rays = np.dstack([*np.mgrid[-100:100, -100:100][::-1] / 300, np.ones((200, 200))])
    slant = 0.5 / (1 + 0.5 * rays[..., 0]) + np.random.default_rng(0).normal(0, 0.001, (200, 200))
    # A sixth of the pixels happen to lie on one sphere round the lens.
    depths = np.where(rays[..., 1] > 0.22, 0.7 * np.linalg.norm(rays, axis=2), slant)
    assert check_depth(View(rays * depths[..., None], None, np.eye(4)), 1) is None
