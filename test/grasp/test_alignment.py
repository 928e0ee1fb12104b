import numpy as np
import pytest
import trimesh
from grasp import squeezes
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.geometry import transform_points
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.find.finder import find_objects
from sograb_ros.grasp.register.alignment import AlignmentError
from sograb_ros.grasp.register.registration import register
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import AlignmentSettings, FilterSettings, GraspSettings
from sograb_ros.grasp.views.captures import Captures
from sograb_ros.grasp.views.files import Reading
from sograb_ros.poses import read_pose

AUTO, ICP, AXES, NONE = (AlignmentSettings(method=m) for m in ("auto", "icp", "axes", "none"))
EGG = squeezes.shape("egg")
BEFORE, AGAIN = (squeezes.all_round(EGG, 4000, seed=seed) for seed in (0, 1))


def align(before, after, estimate, settings):
    return register(before, after, estimate, GraspSettings(alignment=settings)).alignment


def moved(scan, pose):
    """Return the scan that `pose` brings back."""
    return Scan(transform_points(np.linalg.inv(pose), scan.points))


def error_mm(found, true, scan):
    return 1000 * np.sqrt(np.mean(np.sum(transform_points(found - true, scan.points) ** 2, axis=1)))


@settings(max_examples=8)
@given(st.tuples(*[st.floats(-6, 6)] * 3), st.tuples(*[st.floats(-0.003, 0.003)] * 3))
def test_icp_recovers_a_small_motion(turn, shift):
    true = squeezes.pose(turn, shift)
    after = moved(AGAIN, true)
    found = align(BEFORE, after, np.eye(4), AUTO)
    assert (found.method, found.warnings) == ("icp", ())
    assert error_mm(found.transform, true, after) < 0.1


@pytest.mark.parametrize("turn", [(0, 0, 0), (0, 0, 45), (60, 90, 20)])
def test_with_no_estimate_auto_finds_a_distant_object(turn):
    true = squeezes.pose(turn, (0.1, -0.2, 0.3))
    after = moved(AGAIN, true)
    assert compare(BEFORE, after).deformation_mean_mm < 0.05


def test_a_cylinder_keeps_the_turn_that_the_estimate_gave_it():
    before, after = (squeezes.all_round(squeezes.shape("cylinder"), 4000, seed=s) for s in (0, 1))
    estimate = squeezes.pose((0, 0, 70))
    for method in (ICP, AXES):
        found = align(before, after, squeezes.pose(shift=(0.002, 0, 0)) @ estimate, method)
        assert error_mm(found.transform, estimate, after) < 0.8


@pytest.mark.parametrize("turn", [10, 170])
def test_axes_take_their_signs_from_the_estimate(turn):
    block = squeezes.shape("block")
    true = squeezes.pose((0, 0, turn), (0.05, 0, 0.02))
    after = moved(squeezes.all_round(block, 6000, seed=1), true)
    estimate = squeezes.pose((5, 5, 20), (0.01, 0, 0)) @ true
    found = align(squeezes.all_round(block, 6000), after, estimate, AXES)
    assert error_mm(found.transform, true, after) < 0.5


def test_auto_centres_a_symmetric_object_that_is_flattened_on_both_sides():
    block = squeezes.shape("block")
    after = squeezes.all_round(squeezes.squeezed(block, 0.01, "plates"), 6000, seed=1)
    found = align(squeezes.all_round(block, 6000), after, squeezes.pose(shift=(0.003, 0, 0)), AUTO)
    assert error_mm(found.transform, np.eye(4), after) < 0.5


@pytest.mark.parametrize("depth", [0.003, 0.01])
def test_a_dent_on_one_side_does_not_move_the_pose(depth):
    dented = trimesh.Trimesh(np.minimum(EGG.vertices, [0.0275 - depth, 1, 1]), EGG.faces)
    after = squeezes.all_round(dented, 4000, seed=1)
    found = align(BEFORE, after, np.eye(4), AUTO)
    assert found.method == "icp"
    assert error_mm(found.transform, np.eye(4), after) < 0.1


def test_too_little_overlap_is_an_error_unless_poses_are_taken_as_they_are():
    far = moved(AGAIN, squeezes.pose(shift=(0.5, 0, 0)))
    with pytest.raises(AlignmentError, match="overlap by 0%"):
        align(BEFORE, far, None, ICP)
    assert np.array_equal(align(BEFORE, far, None, NONE).transform, np.eye(4))


def test_opposite_halves_are_not_turned_over_to_fit_against_the_estimate():
    points = squeezes.all_round(squeezes.shape("ball"), 4000).points
    top, bottom = Scan(points[points[:, 2] > 0.042]), Scan(points[points[:, 2] < 0.038])
    with pytest.raises(AlignmentError, match="overlap"):
        align(top, bottom, np.eye(4), AUTO)


def test_a_pose_far_from_the_estimate_is_doubted():
    after = moved(AGAIN, squeezes.pose(shift=(0.1, 0, 0)))
    (warning,) = align(BEFORE, after, np.eye(4), AUTO).warnings
    assert "doubtful alignment" in warning
    assert "mm from the initial pose" in warning


@pytest.mark.parametrize("points", [np.empty((0, 3)), np.ones((500, 3)), np.eye(3)])
def test_a_scan_that_is_no_surface_is_refused(points):
    with pytest.raises(AlignmentError, match="different ones"):
        compare(BEFORE, Scan(points))


def bunnies(shared_data, first, second):
    folder = shared_data / "stanford_bunny"
    files = folder / f"bun{first}.ply", folder / f"bun{second}.ply"
    scans = find_objects(Captures.read(files, Reading()), FilterSettings())
    return *scans, read_pose(folder / "transforms.json", files)


@pytest.mark.parametrize(
    ("first", "second", "limit_mm"), [("000", "045", 0.3), ("045", "090", 0.3), ("090", "180", 0.7)]
)
def test_real_scans_align_read_as_rigid_and_show_a_small_squeeze(
    shared_data, first, second, limit_mm
):
    before, after, true = bunnies(shared_data, first, second)
    centre = after.points.mean(axis=0)
    start = true @ squeezes.pose((3, 0, -4), (0.002, -0.002, 0.001), centre)
    rigid = compare(before, after, start)
    assert error_mm(rigid.transform, true, after) < limit_mm
    assert rigid.deformation_mean_mm < 0.2
    assert rigid.deformation_max_mm < 3
    squeezed = compare(before, Scan((after.points - centre) * [1, 0.98, 1] + centre), start)
    assert squeezed.deformation_mean_mm > 1.3 * rigid.deformation_mean_mm


def test_the_front_and_back_of_a_real_object_do_not_align(shared_data):
    with pytest.raises(AlignmentError, match="overlap"):
        compare(*bunnies(shared_data, "000", "180"))
