import frankik
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.arm.franka import franka
from sograb_ros.arm.kinematics import forward, inverse
from sograb_ros.arm.settings import READY
from sograb_ros.geometry import top_down

shares = st.lists(st.floats(0.1, 0.9), min_size=7, max_size=7).map(np.array)


def test_ready_pose_matches_the_published_vector():
    np.testing.assert_allclose(forward(READY), top_down((0.3069, 0, 0.4869)), atol=5e-5)


def test_a_tool_reaches_further_along_the_hand():
    assert forward(READY, tool_offset=0.08)[2, 3] == pytest.approx(0.4069, abs=5e-5)


@given(st.sampled_from(["fr3", "panda"]), shares)
def test_each_shipped_urdf_agrees_with_frankik(model, share):
    limits = franka("panda").limits
    joints = limits.low + share * (limits.high - limits.low)
    np.testing.assert_allclose(franka(model).chain.forward(joints), frankik.fk(joints), atol=1e-9)


@given(st.sampled_from(["fr3", "panda"]), shares)
def test_inverse_finds_tilted_poses_in_front_of_the_arm(model, share):
    limits = franka(model).limits
    pose = forward(np.add([0, 0, 0, -2, 0, 2, 0.8], 1.5 * (share - 0.5)))
    joints = inverse(pose, model=model)
    np.testing.assert_allclose(frankik.fk(joints), pose, atol=5e-5)
    assert (joints > limits.low).all() and (joints < limits.high).all()


@given(st.floats(0.35, 0.65), st.floats(-0.3, 0.3), st.floats(0, 0.3), st.floats(-0.8, 1.6))
def test_a_top_down_pose_keeps_the_arm_in_one_plane(x, y, z, yaw):
    joints = inverse(top_down((x, y, z), yaw))
    azimuth = np.arctan2(y, x)
    expected = [azimuth, 0, 0, azimuth - yaw + np.pi / 4]
    np.testing.assert_allclose(joints[[0, 2, 4, 6]], expected, atol=1e-4)


def test_the_elbow_leans_where_a_joint_would_pass_its_limit():
    pose = top_down((0.3, 0.3, 0.15), yaw=-1.5)  # in one plane, joint 7 would be at 3.07 rad
    joints = inverse(pose, model="panda")
    np.testing.assert_allclose(forward(joints), pose, atol=5e-5)
    assert joints[6] < 2.8973


@pytest.mark.parametrize(
    ("model", "elbow", "wrist"),
    [
        ("fr3", (-3.0421, -0.1518, 2.62, 10), (0.5445, 4.5169, 4.18, 10)),
        ("panda", (-3.0718, -0.0698, 2.175, 12.5), (-0.0175, 3.7525, 2.61, 20)),
    ],
)
def test_each_model_has_its_published_limits(model, elbow, wrist):
    limits = franka(model).limits
    table = np.transpose([limits.low, limits.high, limits.velocity, limits.acceleration])
    assert (tuple(table[3]), tuple(table[5])) == (elbow, wrist)


def test_both_models_have_one_body():
    fr3, panda = franka("fr3").body, franka("panda").body
    np.testing.assert_equal(vars(fr3), vars(panda))
    assert len(franka().shells) == 11


def test_a_pose_out_of_reach_has_no_solution():
    assert inverse(top_down((0.95, 0, 0.3))) is None


def test_the_fr3_slows_near_the_end_of_a_range():
    joints = np.array(READY)
    joints[0] = 2.7
    allowed = franka("fr3").limits.velocity_at(joints)[0]
    libfranka = -0.3 + np.sqrt(12 * (2.7501 - 2.7))
    assert 0.8 * libfranka < allowed <= libfranka
