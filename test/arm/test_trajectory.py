import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.arm.kinematics import forward, inverse
from sograb_ros.arm.settings import READY, ArmSettings
from sograb_ros.arm.trajectory import plan_move
from sograb_ros.devices import Move
from sograb_ros.errors import InputError
from sograb_ros.geometry import top_down

arms = st.builds(
    ArmSettings,
    model=st.sampled_from(["fr3", "panda"]),
    speed=st.floats(0.1, 1),
    tool_speed=st.floats(0.1, 1.7),
)
shares = st.lists(st.floats(0.012, 0.988), min_size=7, max_size=7).map(np.array)
places = st.tuples(st.floats(0.33, 0.62), st.floats(-0.25, 0.25), st.floats(0, 0.3))
poses = st.builds(top_down, places, st.floats(-1.2, 1.6))


def assert_within_limits(trajectory, arm):
    """Differentiate the positions alone, so that the planner's own figures are not trusted."""
    limits, step = arm.robot.limits, 0.002
    joints = trajectory.at(np.arange(-3 * step, trajectory.duration + 3 * step, step))
    velocity, acceleration, jerk = (np.abs(np.diff(joints, n, axis=0)) / step**n for n in (1, 2, 3))
    assert (joints > limits.low).all() and (joints < limits.high).all()
    assert (velocity <= arm.speed * limits.velocity).all()
    assert (velocity <= limits.velocity_at(joints[1:])).all()
    assert (acceleration <= 1.02 * arm.speed * limits.acceleration).all()
    assert (np.abs(trajectory.accelerations) <= arm.speed * limits.acceleration).all()
    assert jerk.max() < 3750  # rad/s^3, the lowest of either model's limits
    assert (np.diff(trajectory.times) > 1e-6).all()
    for rates in (trajectory.velocities, trajectory.accelerations):
        assert not rates[[0, -1]].any()


@given(arms, shares, shares)
def test_no_joint_move_leaves_the_limits(arm, first, second):
    limits = arm.robot.limits
    start, end = (limits.low + share * (limits.high - limits.low) for share in (first, second))
    trajectory = plan_move(start, Move(joints=tuple(end)), arm)
    np.testing.assert_allclose(trajectory.positions[[0, -1]], [start, end], atol=1e-12)
    assert_within_limits(trajectory, arm)


@given(arms, poses, poses, st.sampled_from([0, 0.05]))
def test_a_straight_move_keeps_to_its_line_its_speed_and_the_limits(arm, first, second, offset):
    start = plan_move(READY, Move(poses=(first,), tool_offset=offset), arm).positions[-1]
    trajectory = plan_move(start, Move(poses=(second,), straight=True, tool_offset=offset), arm)
    assert_within_limits(trajectory, arm)
    times = np.linspace(0, trajectory.duration, 200)
    tips = np.array([forward(joints, offset)[:3, 3] for joints in trajectory.at(times)])
    a, b = first[:3, 3], second[:3, 3]
    detour = np.linalg.norm(np.cross(tips - a, b - a), axis=1) / max(np.linalg.norm(b - a), 1e-9)
    assert detour.max() < 2.5e-4
    assert np.linalg.norm(np.diff(tips, axis=0), axis=1).max() < 1.01 * arm.tool_speed * times[1]
    np.testing.assert_allclose(forward(trajectory.positions[-1], offset), second, atol=1e-4)


def test_a_slow_line_takes_its_length_over_its_speed():
    start = inverse(top_down((0.5, -0.1, 0.1)))
    move = Move(poses=(top_down((0.5, 0.1, 0.1)),), straight=True, speed=0.02)
    assert plan_move(start, move, ArmSettings()).duration == pytest.approx(10, abs=0.2)


def test_a_line_starts_from_an_elbow_that_leans():
    start = np.add(READY, [0.3, 0.4, -0.4, 0, 0.2, 0.1, 0])
    goal = forward(start)
    goal[2, 3] -= 0.1
    arm = ArmSettings()
    trajectory = plan_move(start, Move(poses=(goal,), straight=True), arm)
    assert_within_limits(trajectory, arm)
    assert np.abs(forward(trajectory.positions)[:, :3, 3][:, :2] - goal[:2, 3]).max() < 2e-4


def test_the_arm_rests_at_each_corner():
    corner, end = top_down((0.5, 0, 0.2)), top_down((0.5, 0.1, 0.2))
    trajectory = plan_move(READY, Move(poses=(corner, end), straight=True), ArmSettings())
    rests = forward(trajectory.positions)[:, :3, 3][~trajectory.velocities.any(axis=1)]
    np.testing.assert_allclose(rests[1:], [corner[:3, 3], end[:3, 3]], atol=1e-5)


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (Move(), "either joints or poses"),
        (Move(joints=(0.0,) * 6), "7 joints"),
        (Move(joints=(0.0,) * 7), "joint 4 would be at 0.000"),
        (Move(joints=(np.nan, *READY[1:])), "joint 1"),
        (Move(poses=(top_down((1.2, 0, 0.1)),)), "out of the arm's reach"),
        (Move(poses=(top_down((1.2, 0, 0.1)),), straight=True), "leaves the arm's reach"),
        (Move(poses=(top_down((500, 0, 100)),), straight=True), "out of the arm's reach"),
        (Move(poses=(np.zeros((4, 4)),)), "last row"),
        (Move(joints=READY, speed=-1), "speed"),
        (Move(joints=READY, tool_offset=np.inf), "offset"),
    ],
)
def test_an_impossible_move_is_refused(move, reason):
    with pytest.raises(InputError, match=reason):
        plan_move(READY, move, ArmSettings())
