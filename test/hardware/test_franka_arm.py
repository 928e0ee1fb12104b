from dataclasses import replace

import numpy as np
import pytest
from hardware.stand_in_franka import CONTROLLER, SimulatedClock, StandInArm

from sograb_ros.arm.safety import plan_first_move, plan_safe_move
from sograb_ros.arm.settings import READY, ArmSettings
from sograb_ros.arm.trajectory import plan_move
from sograb_ros.devices import Move
from sograb_ros.drivers.arm import RealArm
from sograb_ros.errors import InputError, RigError
from sograb_ros.geometry import top_down
from sograb_ros.nodes.hardware.franka_control import FrankaControl

ABOVE = Move(poses=(top_down((0.5, 0, 0.2)),))
DOWN = Move(poses=(top_down((0.5, 0, 0.1)),), straight=True)
HOME = Move(joints=READY)
REAL = {"driver": "franka_arm", "fingertip": 0.009, "table_clearance": 0.003}
REAL["workspace"] = {"low": (0.25, -0.3, 0), "high": (0.7, 0.3, 0.6)}
RECOVERY = ["clear error", "activate hardware", "thresholds", "start"]


class Bench:
    def __init__(self, **settings):
        self.clock = SimulatedClock()
        self.robot = StandInArm(self.clock)
        self.clock.devices.append(self.robot)
        arm = ArmSettings(speed=0.5, **settings)
        self.control = FrankaControl(self.robot, arm.franka)
        self.arm = RealArm(self.robot, self.control, arm, self.clock)
        self.abort_at = np.inf

    def move(self, move):
        return self.arm.move(move, self._guard)

    def fails(self, move, reason):
        """Check that the move is refused or stopped, and that nothing happens afterwards."""
        with pytest.raises(RigError, match=reason):
            self.move(move)
        position, requests = self.robot.position.copy(), list(self.robot.log)
        self.clock.sleep(3)
        assert (self.robot.position == position).all()
        assert self.robot.log == requests

    def set_after(self, seconds, **faults):
        self.clock.after(seconds, lambda: vars(self.robot).update(faults))

    def _guard(self):
        if self.clock.now() >= self.abort_at:
            raise RigError("cancelled")


@pytest.fixture
def bench():
    return Bench()


def test_thresholds_are_set_before_the_controller_starts(bench):
    assert bench.robot.log == []
    bench.move(ABOVE)
    motion = bench.move(DOWN)
    assert bench.robot.log == ["thresholds", "start", "follow", "follow"]
    np.testing.assert_allclose(motion.pose, DOWN.poses[0], atol=1e-5)


def test_a_running_controller_is_stopped_for_the_thresholds(bench):
    bench.robot.states[CONTROLLER] = "active"
    bench.move(ABOVE)
    assert bench.robot.log == ["stop", "thresholds", "start", "follow"]


def test_the_pose_reported_is_the_measured_one(bench):
    bench.set_after(0.5, push=np.array([0.004, 0, 0, 0, 0, 0, 0]))
    assert bench.move(ABOVE).pose[1, 3] == pytest.approx(0.5 * 0.004, abs=1e-5)


def test_an_unsafe_move_is_never_sent(bench):
    with pytest.raises(InputError, match="too low"):
        bench.move(Move(poses=(top_down((0.5, 0, -0.01)),)))
    assert "follow" not in bench.robot.log


def test_a_discontinuous_trajectory_trips_a_reflex_but_ours_do_not(bench):
    bench.move(ABOVE)
    bench.robot.push = np.full(7, 0.001)  # friction: planning from here would start with a jump
    for move in (DOWN, HOME):
        bench.move(move)
    assert not bench.robot.error

    smooth = plan_move(READY, ABOVE, ArmSettings(speed=0.5))
    sudden = np.linspace(READY, smooth.positions[-1], len(smooth.times))
    bench.robot.follow(replace(smooth, positions=sudden))
    assert bench.robot.error == "controller_torque_discontinuity"


def test_a_reflex_is_reported_first_and_recovered_from_at_the_next_request(bench):
    bench.clock.after(0.4, bench.robot.reflex)
    bench.fails(ABOVE, r"as after a reflex.*resume to recover \(3 left\)")
    bench.robot.log.clear()
    bench.move(HOME)
    assert bench.robot.log == [*RECOVERY, "follow"]
    np.testing.assert_allclose(bench.robot.position, READY, atol=1e-9)


def test_a_reflex_between_moves_is_not_recovered_from_unasked(bench):
    bench.move(ABOVE)
    bench.robot.reflex()
    bench.robot.log.clear()
    bench.fails(DOWN, "the arm has stopped")
    assert bench.robot.log == []


def test_a_robot_found_in_a_reflex_needs_consent_too(bench):
    bench.robot.reflex()
    bench.fails(ABOVE, "current mode")
    assert "clear error" not in bench.robot.log
    bench.move(HOME)
    assert bench.robot.log[-5:] == [*RECOVERY, "follow"]


def test_a_reflex_that_returns_after_each_recovery_ends_the_recoveries(bench):
    bench.robot.reflex_on_motion = True
    for left in (3, 2, 1):
        bench.fails(ABOVE, f"{left} left")
    bench.fails(ABOVE, "all 3 recoveries are used")
    bench.fails(ABOVE, "stays stopped")
    assert bench.robot.log.count("clear error") == 3
    assert bench.robot.log.count("follow") == 4


def test_stops_far_apart_do_not_add_up(bench):
    bench.move(HOME)
    for _ in range(2):
        bench.robot.reflex_on_motion = True
        bench.fails(HOME, "3 left")
        bench.robot.reflex_on_motion = False
        for _ in range(20):
            bench.move(HOME)


def test_success_without_motion_is_a_fault(bench):
    bench.robot.frozen = True
    bench.fails(ABOVE, r"reported success, but the arm is 345\.\d mm")


def test_a_rejected_goal_is_a_fault(bench):
    bench.robot.rejecting = True
    bench.fails(ABOVE, "fr3_arm_controller: the goal was rejected")


def test_a_controller_that_is_not_loaded_is_named(bench):
    del bench.robot.states[CONTROLLER]
    with pytest.raises(RigError, match="has not loaded fr3_arm_controller"):
        bench.move(ABOVE)


def test_stale_joint_states_stop_the_motion(bench):
    bench.set_after(0.1, silent=True)
    bench.fails(ABOVE, r"/franka/joint_states has been silent for 0\.5 s")
    assert bench.robot.goal.cancelled
    bench.robot.log.clear()
    bench.fails(HOME, "silent")
    assert bench.robot.log == []


def test_an_arm_pushed_off_its_path_is_stopped(bench):
    bench.set_after(0.3, push=np.array([0.2, 0, 0, 0, 0, 0, 0]))
    bench.fails(ABOVE, "left its checked path")
    assert bench.robot.goal.cancelled


def test_an_arm_moved_by_someone_else_is_not_sent_on(bench):
    bench.move(ABOVE)
    bench.robot.position = np.array(READY)
    bench.fails(DOWN, "not where it was left")


def test_abort_cancels_the_motion_in_flight(bench):
    bench.abort_at = 2.0
    bench.fails(ABOVE, "cancelled")
    expected = plan_first_move(np.array(READY), ABOVE, ArmSettings(speed=0.5)).at(1.99)
    np.testing.assert_allclose(bench.robot.position, expected, atol=0.02)


def test_a_controller_that_ignores_the_cancel_is_stopped(bench):
    bench.move(ABOVE)
    bench.robot.ignores_cancel, bench.abort_at = True, bench.clock.now() + 0.1
    bench.fails(replace(DOWN, speed=0.02), "cancelled")
    assert bench.robot.states[CONTROLLER] == "inactive"


def test_the_user_stop_for_each_change_of_object_costs_no_fault_and_no_recovery(bench):
    bench.move(HOME)
    for _ in range(6):
        bench.control.note_prompt()
        bench.robot.press_user_stop()
        bench.robot.user_stop = False
        bench.move(HOME)
    bench.control.note_prompt()
    bench.robot.press_user_stop()
    for _ in range(6):
        bench.fails(HOME, "is the user stop still pressed")
    bench.robot.user_stop, bench.robot.reflex_on_motion = False, True
    bench.fails(ABOVE, "3 left")


def test_an_error_within_the_tolerance_is_refused_where_it_would_reach_the_table():
    bench = Bench(**REAL)
    bench.robot.load = lambda tcp: np.array([0, 0, -5.5])  # a tool that Desk does not know of
    assert 0.2 - bench.move(ABOVE).pose[2, 3] == pytest.approx(0.004, abs=0.0005)
    bench.move(Move(poses=(top_down((0.5, 0, 0.03)),), straight=True))
    with pytest.raises(RigError, match=r"sagged to [01]\.\d mm over the table, where 3\.0 mm"):
        bench.move(Move(poses=(top_down((0.5, 0, 0.012)),), straight=True, speed=0.01))


def test_a_move_that_presses_may_be_held_back_by_its_force_and_no_more():
    def push(lateral, allowed):
        bench = Bench(**REAL)
        bench.move(ABOVE)
        bench.robot.load = lambda tcp: np.array([lateral, 0, 3.0])
        return bench.move(replace(DOWN, press_force=allowed))

    assert push(9, allowed=10).pose[0, 3] - 0.5 > 0.004
    for lateral, allowed in (9, 0), (30, 10):
        with pytest.raises(RigError, match="from its goal"):
            push(lateral, allowed)


def test_only_a_real_arm_may_aim_below_the_table_and_only_as_far_as_it_gives_way():
    below = Move(poses=(top_down((0.5, 0, -0.005)),), press_force=30)
    plan_safe_move(READY, below, ArmSettings(**REAL))
    for move, settings in (replace(below, press_force=10), REAL), (below, {}):
        with pytest.raises(InputError, match="too low"):
            plan_safe_move(READY, move, ArmSettings(**settings))


def test_a_rehearsal_needs_none_of_the_robots_services_and_never_moves_a_real_one():
    bench = Bench(**REAL, franka={"fake_hardware": True})
    bench.fails(ABOVE, "a real robot answers")
    assert bench.robot.log == []
    bench.robot.fake = True
    bench.move(ABOVE)
    assert not {"thresholds", "clear error"} & set(bench.robot.log)


def test_the_way_home_comes_first_and_slowly_whatever_move_is_asked(bench):
    bench.robot.position = np.add(READY, [0.5, 0, 0, 0, 0, 0, 0])
    way = bench.arm.way_home(0.0, bench._guard)
    assert bench.robot.log == []
    assert way.duration > 0.5 * 0.307 / 0.1  # the TCP's arc, at 0.1 m/s
    bench.move(ABOVE)
    assert bench.robot.log.count("follow") == 2
    assert bench.clock.now() > way.duration


def test_an_arm_that_was_moved_after_its_way_home_was_shown_stays_still(bench):
    bench.arm.way_home(0.0, bench._guard)
    bench.robot.position = np.add(READY, [0.5, 0, 0, 0, 0, 0, 0])
    bench.fails(HOME, "not where it was left")
    assert "follow" not in bench.robot.log


def test_a_stopped_arm_is_recovered_to_learn_where_it_stands(bench):
    bench.robot.reflex_on_motion = True
    bench.fails(ABOVE, "the arm has stopped")
    bench.robot.position = guided = np.add(READY, [0.3, 0, 0, 0, 0, 0, 0])
    assert (bench.arm.way_home(0.0, bench._guard).positions[0] == guided).all()
