from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.arm.kinematics import forward, inverse
from sograb_ros.arm.safety import check_moves, plan_first_move, plan_safe_move
from sograb_ros.arm.settings import READY, ArmSettings
from sograb_ros.devices import Move
from sograb_ros.errors import InputError
from sograb_ros.geometry import Box, top_down
from sograb_ros.runs.rig import load_rig
from sograb_ros.settings import parse_settings


def to(*position, **options):
    return Move(poses=(top_down(position),), **options)


def cube(centre, side=0.02):
    return Box(low=tuple(np.subtract(centre, side / 2)), high=tuple(np.add(centre, side / 2)))


def test_each_move_starts_where_the_last_ended():
    moves = [to(0.5, 0, 0.1), to(0.5, 0, 0, straight=True), Move(joints=READY)]
    first, second, third = check_moves(moves, ArmSettings())
    assert (first.positions[0] == READY).all()
    assert (second.positions[0] == first.positions[-1]).all()
    assert (third.positions[0] == second.positions[-1]).all()


def test_the_table_counts_the_fingertips_and_the_clearance():
    arm = ArmSettings(fingertip=0.009, table_clearance=0.003)
    check_moves([to(0.5, 0, 0.012)], arm)
    with pytest.raises(InputError, match=r"move 1: the fingers would be 2\.0 mm too low"):
        check_moves([to(0.5, 0, 0.010)], arm)


def test_a_tilted_hand_meets_the_table_before_its_tcp():
    tilted = top_down((0.5, 0, 0.02))
    tilted[:3, :3] = tilted[:3, :3] @ [[1, 0, 0], [0, 0.5, -(0.75**0.5)], [0, 0.75**0.5, 0.5]]
    with pytest.raises(InputError, match="too low for the table"):
        check_moves([Move(poses=(tilted,))], ArmSettings())


def test_the_tool_stays_in_the_workspace():
    with pytest.raises(InputError, match=r"move 2: the tool would be 50\.0 mm outside"):
        check_moves([to(0.4, 0, 0.2), to(0.4, 0.55, 0.2)], ArmSettings())


def test_a_box_between_two_safe_poses_is_found():
    arm = ArmSettings(keep_out={"camera": cube((0.5, 0, 0.1))})
    moves = [to(0.5, -0.3, 0.3), to(0.5, -0.3, 0.1, straight=True)]
    check_moves(moves, arm)
    with pytest.raises(InputError, match=r"move 3: .* keep-out box 'camera'"):
        check_moves([*moves, to(0.5, 0.3, 0.1, straight=True)], arm)


@settings(max_examples=12)
@given(st.floats(0.2, 1), st.integers(3, 8))
def test_a_speck_that_any_link_passes_through_is_found(when, link):
    move = to(0.6, 0.3, 0.05)
    (free,) = check_moves([move], ArmSettings())
    speck = cube(
        ArmSettings().robot.chain.frames(free.at(when * free.duration))[link, :3, 3], side=0.001
    )
    with pytest.raises(InputError, match="keep-out"):
        check_moves([move], ArmSettings(keep_out={"speck": speck}))


def test_the_hand_may_not_meet_the_arms_own_body():
    folded = (0, -0.3, 0, -3.0, 0, 1.3, 0.785)
    assert np.hypot(*forward(folded)[:2, 3]) < 0.1  # inside the base column, or against it
    anywhere = ArmSettings(workspace=Box(low=(-1, -1, 0), high=(1, 1, 1)))
    with pytest.raises(InputError, match="arm's own base"):
        check_moves([Move(joints=folded)], anywhere)


def test_an_unsafe_home_is_refused():
    with pytest.raises(InputError, match=r"arm\.home: .* keep-out"):
        check_moves([to(0.6, 0.3, 0.1)], ArmSettings(keep_out={"lamp": cube((0.3, 0, 0.5))}))


def test_an_arm_left_too_low_may_rise_but_not_sink_or_stay():
    arm, start = ArmSettings(table_clearance=0.01), inverse(top_down((0.5, 0, 0.005)))
    assert plan_safe_move(start, to(0.5, 0, 0.1, straight=True), arm).duration > 0
    dip = Move(poses=(top_down((0.5, 0, 0.002)), top_down((0.5, 0, 0.1))), straight=True)
    for move in (dip, to(0.5, 0.1, 0.005, straight=True)):
        with pytest.raises(InputError, match="too low"):
            plan_safe_move(start, move, arm)


def test_a_real_arm_does_not_inherit_the_simulators_room():
    with pytest.raises(InputError, match="a real arm needs workspace"):
        parse_settings(ArmSettings, {"driver": "franka_arm"}, "rig.yaml")


UR5E = load_rig("sim_ur5e").arm


@given(st.lists(st.floats(-0.4, 0.4), min_size=6, max_size=6))
def test_a_first_move_is_slow_or_refused(offsets):
    try:
        path = plan_first_move(np.add(UR5E.home, offsets), Move(joints=UR5E.home), UR5E)
    except InputError as error:
        assert "workspace" in str(error) or "too near" in str(error)
        return
    joints = path.at(np.arange(0, path.duration + 0.02, 0.01))
    tips = UR5E.robot.chain.forward(joints)[:, :3, 3]
    assert np.linalg.norm(np.diff(tips, axis=0), axis=1).max() <= 0.101 * 0.01
    assert np.abs(np.diff(joints, axis=0)).max() <= 0.252 * 0.01
    np.testing.assert_allclose(joints[-1], UR5E.home, atol=1e-6)


@pytest.mark.parametrize(
    ("joint", "turn", "reason"), [(5, 6.0, "joint 6 would turn by -344"), (0, 3.0, "mm outside")]
)
def test_a_first_move_from_far_or_with_a_wound_wrist_is_refused(joint, turn, reason):
    with pytest.raises(InputError, match=reason):
        plan_first_move(UR5E.home + turn * np.eye(6)[joint], Move(joints=UR5E.home), UR5E)


def test_a_start_outside_the_workspace_excuses_no_later_excursion():
    start = inverse(top_down((0.4, 0.54, 0.2)))
    poses = [top_down((0.4, y, 0.2)) for y in (0.4, 0.52, 0.4)]
    with pytest.raises(InputError, match=r"20\.0 mm outside"):
        plan_safe_move(start, Move(poses=tuple(poses), straight=True), ArmSettings())


def test_a_urs_flange_keeps_28_mm_from_its_forearm():
    arm = UR5E.model_copy(update={"workspace": Box(low=(-1, -1, 0), high=(1, 1, 1))})
    reasons = []
    for wrist in product(np.linspace(-3, 3, 13), repeat=2):
        joints = (*arm.home[:3], *wrist, 0.0)
        frames = arm.robot.chain.frames(joints)
        rim = [(0.038 * np.cos(a), 0.038 * np.sin(a), 0, 1) for a in np.linspace(0, 6.28, 24)]
        x, y, z, _ = np.linalg.solve(frames[3], frames[6]) @ np.transpose(rim)
        beside_the_tube = (x > -0.355) & (x < -0.045)
        if (beside_the_tube & (np.hypot(y, z - 0.007) - 0.038 < 0.028)).any():
            with pytest.raises(InputError, match="too near") as refusal:
                check_moves([], arm.model_copy(update={"home": joints}))
            reasons.append(str(refusal.value))
    assert any("lest it clamp" in reason for reason in reasons)


def test_the_fingers_count_as_wide_as_the_gripper_opens():
    post = {"low": (0.49, 0.11, 0), "high": (0.51, 0.12, 0.02)}  # 110 mm from the hand's middle
    moves = [to(0.5, 0, 0.2), to(0.5, 0, 0.01, straight=True)]
    narrow, wide = (
        load_rig("sim_ur5e", {"arm.keep_out.post": post, "gripper.max_width": width}).arm
        for width in (0.08, 0.16)
    )
    check_moves(moves, narrow)
    with pytest.raises(InputError, match=r"fingers would be 10\.\d mm too near .* 'post'"):
        check_moves(moves, wide)
