import pytest
from hardware.stand_in_franka import SimulatedClock, StandInHand
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.drivers.grippers.parallel import ParallelHand
from sograb_ros.errors import InputError, RigError
from sograb_ros.grasp.protocol.cycle import GraspMotion
from sograb_ros.rig.gripper import GripperSettings, check_force

SENSED = {"driver": "franka_hand", "force_sensor": {"topic": "/fingertip/wrench"}}
OWN_GRASP = {"driver": "franka_hand", "mode": "grasp"}


class Bench:
    def __init__(self, gripper=SENSED, **faults):
        self.clock = SimulatedClock()
        self.device = StandInHand(self.clock)
        self.device.delay = 0.0
        vars(self.device).update(faults)
        self.clock.devices.append(self.device)
        self.hand = ParallelHand(
            self.device, self.device.forces, GripperSettings(**gripper), self.clock
        )
        self.clock.sleep(0.5)

    def close(self, force=0.5, slow_width=0.06, guard=lambda: None):
        return self.hand.close(force, 0.1, slow_width, guard)

    def set_after(self, seconds, **faults):
        self.clock.after(seconds, lambda: vars(self.device).update(faults))


@settings(max_examples=25)
@given(st.floats(0.3, 10), st.floats(0.2, 1), st.floats(0.05, 0.058))
def test_steps_reach_the_force_within_the_overshoot(force, share, width):
    stiffness = share * 0.5 * force / 0.0005  # up to the most that one whole step allows
    bench = Bench(stiffness=0.99 * stiffness, object_width=width)
    grasp = bench.close(force)
    assert 0.95 * force <= bench.device.force <= 1.05 * force
    assert grasp.peak_force == pytest.approx(bench.device.peak)
    assert grasp.reading.force == pytest.approx(bench.device.force)
    assert (grasp.reading.force_source, grasp.reading.holding) == ("measured", True)


def test_it_closes_fast_and_then_slowly():
    bench = Bench()
    bench.close()
    first, *steps = bench.device.log
    assert first == ("move", 0.06, 0.1)
    assert {speed for _, _, speed in steps} == {0.02}


def test_steps_finer_than_the_hand_can_make_add_up():
    bench = Bench(resolution=0.0003, stiffness=520.0)
    assert bench.close().reading.force == pytest.approx(520 * (0.055 - 0.054))


@pytest.mark.parametrize("width", [0.02, 0.045, 0.07])
@pytest.mark.parametrize(("force", "stiffness"), [(0.5, 100), (0.5, 450), (5, 600), (20, 9000)])
def test_a_hand_that_takes_a_second_for_each_move_grips_within_20_s(width, force, stiffness):
    bench = Bench(delay=1.0, object_width=width, stiffness=stiffness)
    bench.close(force, slow_width=width + GraspMotion().slow_margin)
    assert bench.clock.now() < 20
    assert bench.device.force == pytest.approx(force, rel=0.05)


def test_a_missed_grasp_ends_with_the_jaws_shut_and_no_fault():
    bench = Bench(delay=1.0, object_width=0.0)
    reading = bench.close(slow_width=0.073).reading
    assert (reading.holding, reading.width) == (False, pytest.approx(0.002))
    assert bench.clock.now() < 75


def test_very_soft_fingers_hold_with_the_jaws_shut():
    reading = Bench(stiffness=2.6 / 0.053).close(29).reading
    assert (reading.width, reading.force) == pytest.approx((0.002, 2.6))
    assert reading.holding


def test_a_force_at_which_a_move_could_stall_is_left_to_the_hands_own_grasp():
    bench = Bench(stiffness=5000.0)
    reading = bench.close(50).reading
    assert (reading.force, reading.force_source) == (pytest.approx(50), "measured")
    assert [entry[0] for entry in bench.device.log] == ["move", "grasp"]


def test_a_blocked_hand_is_called_stuck_and_gets_no_command_until_it_answers():
    bench = Bench(gain=0.0, blocked_at=0.052)
    stuck = r"stuck at 52\.0 mm and did not stop.*100 s.*fingers out"
    with pytest.raises(RigError, match=stuck):
        bench.close()
    sent = len(bench.device.log)
    with pytest.raises(RigError, match=stuck):
        bench.hand.open(0.08, 0.1, lambda: None)
    assert len(bench.device.log) == sent
    bench.clock.sleep(100)
    bench.hand.open(0.08, 0.1, lambda: None)
    bench.hand.poll()  # which raises while it is stuck
    assert bench.device.width == pytest.approx(0.08)


def test_a_force_that_overshoots_and_decays_is_topped_up_and_its_peak_recorded():
    bench = Bench(relaxation=0.4, stiffness=800.0)
    grasp = bench.close()
    assert grasp.reading.force >= 0.475
    assert grasp.peak_force == pytest.approx(bench.device.peak, rel=0.05)
    assert grasp.peak_force > 1.02 * grasp.reading.force
    bench.clock.sleep(2)
    assert bench.hand.reading().holding


@given(st.sampled_from([1500.0, 12_000.0]), st.floats(0.054, 0.056), st.booleans())
def test_the_papers_force_is_held_on_a_stiff_object_and_its_peak_recorded(stiffness, width, deaf):
    bench = Bench(delay=1.0, stiffness=stiffness, object_width=width, stop_fails=deaf)
    grasp = bench.close(slow_width=0.058)
    assert 0.475 <= bench.device.force <= 0.75
    assert grasp.reading.force == pytest.approx(bench.device.force)
    assert grasp.peak_force == pytest.approx(bench.device.peak)


def test_a_force_past_the_safe_limit_is_a_fault_that_smaller_steps_mend():
    hard = {"stiffness": 40_000.0, "object_width": 0.0549, "stop_fails": True}
    with pytest.raises(RigError, match=r"past the limit of 10\.50 N.*lower gripper.max_step"):
        Bench(**hard).close()
    assert Bench(SENSED | {"max_step": 0.0001}, **hard).close().peak_force <= 4.5


@pytest.mark.parametrize("stop_fails", [False, True])
def test_a_stop_that_fails_crushes_no_further_than_the_move_in_hand(stop_fails):
    bench = Bench(SENSED | {"max_excess_force": 0.25}, object_width=0.07, stop_fails=stop_fails)
    with pytest.raises(RigError, match="slow_margin"):
        bench.close()
    bench.clock.sleep(2)
    assert len(bench.device.log) == 1
    assert bench.device.goal.cancelled
    assert bench.device.width == pytest.approx(0.06 if stop_fails else 0.068, abs=0.001)


def test_an_abort_needs_no_stop_to_end_the_steps():
    bench = Bench(stop_fails=True)

    def guard():
        if len(bench.device.log) == 4:
            raise RigError("cancelled")

    with pytest.raises(RigError, match="cancelled"):
        bench.close(guard=guard)
    bench.clock.sleep(2)
    assert bench.device.width == pytest.approx(0.06 - 3 * 0.0005)


def test_a_silent_sensor_keeps_the_hand_from_closing_but_not_from_opening():
    bench = Bench(sensor_silent=True)
    with pytest.raises(RigError, match="nothing has arrived from the force sensor"):
        bench.close()
    assert bench.device.log == []
    bench.hand.open(0.07, 0.1, lambda: None)
    assert bench.hand.reading().width == pytest.approx(0.07)


def test_a_sensor_that_falls_silent_ends_the_closing():
    bench = Bench()
    bench.set_after(0.6, sensor_silent=True)
    with pytest.raises(RigError, match="force sensor has been silent"):
        bench.close()
    bench.clock.sleep(2)
    assert bench.device.width > 0.057


def test_a_gap_in_the_readings_is_never_taken_for_a_hold_or_a_drop():
    bench = Bench()
    bench.close()
    for silent in (True, False):
        bench.device.sensor_silent = silent
        bench.clock.sleep(1)
        with pytest.raises(RigError, match="silent"):
            bench.hand.reading()
    bench.hand.open(0.08, 0.1, lambda: None)
    assert not bench.hand.reading().holding


@pytest.mark.parametrize(("gripper", "force"), [(SENSED, 0.5), (OWN_GRASP, 30)])
def test_a_drop_and_an_empty_grasp_are_sensed(gripper, force):
    bench = Bench(gripper, stiffness=500.0 if force < 1 else 5000.0)
    assert bench.close(force).reading.holding
    bench.device.object_width = 0.0
    bench.clock.sleep(0.2)
    assert not bench.hand.reading().holding
    assert not Bench(gripper, object_width=0.0).close(force, slow_width=0.01).reading.holding


def test_the_hands_own_grasp_says_that_its_force_is_commanded():
    grasp = Bench(OWN_GRASP, stiffness=4000.0).close(40)
    assert (grasp.peak_force, grasp.reading.force_source) == (40, "commanded")
    assert grasp.reading.width == pytest.approx(0.055 - 40 / 4000)


@pytest.mark.parametrize(
    ("gripper", "force", "reason"),
    [
        (OWN_GRASP, 0.5, "at least 30 N"),
        (OWN_GRASP, 100, "at most 70 N"),
        ({"driver": "franka_hand"}, 0.5, "reports no force"),
        (SENSED, 0.05, r"resolves only 0\.1 N"),
    ],
)
def test_a_force_that_the_rig_cannot_honour_is_refused(gripper, force, reason):
    with pytest.raises(InputError, match=reason):
        check_force(GripperSettings(**gripper), force)
    bench = Bench(gripper)
    with pytest.raises(InputError, match=reason):
        bench.close(force)
    assert bench.device.log == []


def test_a_second_closing_tops_up_the_force_and_does_not_double_it():
    bench = Bench(stiffness=4000.0)
    bench.close(2)
    bench.device.object_width -= 0.0002
    bench.clock.sleep(0.2)
    assert bench.close(2, slow_width=0.08).peak_force == pytest.approx(2, rel=0.05)
    assert bench.device.force == pytest.approx(2, rel=0.05)
