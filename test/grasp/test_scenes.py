"""The random scenes' truth agrees with their frames."""

import numpy as np
import pytest
from grasp.scenes import scene

from sograb_ros.geometry import transform_points


@pytest.mark.parametrize("seed", range(4))
def test_the_truth_fits_the_frames(seed):
    made = scene(seed)
    u, v = made.at
    assert made.masks_before[0][v - 1 : v + 2, u - 1 : u + 2].all()
    assert np.isfinite(made.before[0].points[v, u]).all()
    for views, mesh in (made.ideal_before, made.mesh_before), (made.ideal_after, made.mesh_after):
        assert mesh.bounds[0, 2] > -1e-9
        for view in views:
            points = transform_points(view.pose, view.points[view.mask])
            assert (points > mesh.bounds[0] - 1e-5).all()
            assert (points < mesh.bounds[1] + 1e-5).all()
    for view, ideal, fingers in zip(made.after, made.ideal_after, made.fingers_after, strict=True):
        assert fingers.any()
        assert not (fingers & ideal.mask).any()
        assert np.nanmedian(np.abs(view.points - ideal.points)[ideal.mask, 2]) < 0.003
    moved = transform_points(made.motion, made.mesh_after.vertices) - made.mesh_before.vertices
    assert np.linalg.norm(moved, axis=1).max() == pytest.approx(made.squeeze / 2, 0.1, 1e-9)


def test_a_seed_gives_one_scene():
    np.testing.assert_array_equal(scene(1).after[0].points, scene(1).after[0].points)
