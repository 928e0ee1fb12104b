"""The object is found among fingers, tables and the faults of a file."""

import numpy as np
import pytest
from grasp import squeezes

from sograb_ros.geometry import transform_points
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.fusion import filter_scan, fuse
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.sim.world import BLACK, WHITE

DEFAULTS = FilterSettings()
RIG = squeezes.cameras(130, 130)
STANDING = squeezes.pose(shift=(0, 0, -0.0245))  # puts the block's base on the table
BLOCK = squeezes.shape("block")
SQUEEZED = squeezes.squeezed(BLOCK, 0.003)


def grasp(workspace=squeezes.WORKSPACE, **colours):
    """Compare the block on the table with itself, lifted and squeezed."""
    before = fuse(squeezes.views(BLOCK, STANDING, rig=RIG, **colours), workspace, DEFAULTS)
    held = squeezes.views(SQUEEZED, None, True, 1, RIG, **colours)
    return compare(before, fuse(held, workspace, DEFAULTS, before), STANDING)


@pytest.fixture(scope="module")
def clean():
    return grasp()


@pytest.mark.parametrize(
    ("fingers", "table"),
    [
        ((30, 60, 200), BLACK),
        ((120, 120, 120), BLACK),
        ((250, 130, 20), (150, 110, 60)),
        (BLACK, WHITE),
        (WHITE, BLACK),
    ],
)
def test_fingers_and_tables_of_any_colour_change_nothing(clean, fingers, table):
    found = grasp(squeezes.WORKSPACE if table == BLACK else None, colour=fingers, table=table)
    assert found.dcd / 2 == pytest.approx(clean.dcd / 2, abs=0.01)
    assert found.deformation_mean_mm == pytest.approx(clean.deformation_mean_mm, rel=0.15)
    assert found.warnings == clean.warnings == ()


def test_a_shadow_on_the_object_is_kept():
    before, views = squeezes.scan(BLOCK, rig=RIG), squeezes.views(BLOCK, seed=1, rig=RIG)
    lit = fuse(views, squeezes.WORKSPACE, DEFAULTS, before)
    for view in views:
        view.colours[transform_points(view.pose, view.points)[..., 0] > 0.51] //= 2
    assert len(fuse(views, squeezes.WORKSPACE, DEFAULTS, before)) == len(lit)


def test_zeros_and_repeats_are_not_points():
    points = squeezes.all_round(BLOCK, 2000).points
    littered = np.vstack([points, np.zeros((500, 3)), points, points])
    found, expected = (filter_scan(Scan(each), None, DEFAULTS) for each in (littered, points))
    assert np.array_equal(found.points, expected.points)


@pytest.mark.parametrize("turn", [(0, 0, 0), (130, 20, 0)])
def test_a_table_is_removed_in_any_frame(turn):
    frame = squeezes.pose(turn, (0.1, 0, 0.4))
    view = squeezes.views(BLOCK, STANDING, rig=RIG)[0]
    points = transform_points(frame @ view.pose, view.points.reshape(-1, 3))
    kept = filter_scan(Scan(points), None, DEFAULTS).points
    heights = transform_points(np.linalg.inv(frame), kept)[:, 2]
    on_block = np.sum(transform_points(np.linalg.inv(frame), points)[:, 2] > 0.001)
    assert heights.min() > 0
    assert len(kept) == pytest.approx(on_block, rel=0.08)
