"""The protocol's verdict, from sensors alone, against what happened in the simulator."""

import numpy as np
import pytest
from sim.grasp_trials import SMALL_FRAMES, SimulatedTrials

from sograb_ros.errors import InputError
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.score import Outcome

PADS = {"pads": {"stiffness": 1500, "pads": 5}}


def trials(**sim):
    return SimulatedTrials(SMALL_FRAMES | {f"sim.{key}": value for key, value in sim.items()})


def underside(vertices):
    return vertices[:, 2].min()


def test_a_ring_is_captured_at_the_set_force_before_the_lift_and_after_a_regrip():
    rig = SimulatedTrials(spec=ObjectSpec(name="ring", shape="ring", wall=0.005, height=0.02))
    rig.run(hardness=85, force=4, regrip=True)
    assert underside(rig.vertices["squeezed"]) < 0.001
    for phase in ("squeezed", "grasped"):
        assert rig.grips[phase].force == pytest.approx(4, rel=0.05)


def test_the_papers_grasp_carries_a_soft_object_home_and_back():
    rig = trials(cells=(2, 2, 1))
    attempt = rig.run(hardness=40, force=0.5)
    assert attempt.verdict.outcome == Outcome.SUCCESS
    assert 0.475 <= attempt.grasp.peak_force <= 0.6
    assert underside(rig.vertices["grasped"]) == pytest.approx(0.04, abs=0.0005)
    assert rig.highest > 0.45
    assert np.abs(rig.sim.world.vertices - rig.vertices["ungrasped"]).max() < 0.002


def test_fingers_that_shut_above_a_flat_object_have_no_grasp():
    rig = SimulatedTrials(spec=ObjectSpec(name="flat", seed=1, height=0.004))
    verdict = rig.run(force=5).verdict
    assert (verdict.outcome, verdict.reason) == (Outcome.UNSUCCESSFUL, "no grasp")
    assert rig.highest < 0.001


def test_a_slippery_object_is_lost_before_the_capture():
    rig = trials(friction=0.02)
    verdict = rig.run(force=5).verdict
    assert (verdict.outcome, verdict.reason) == (Outcome.UNSUCCESSFUL, "dropped before the capture")
    assert underside(rig.vertices["grasped"]) < 0.001


@pytest.mark.parametrize(
    ("sim", "gripper", "force"),
    [({"grip_creep": 0.0015, "fingers": PADS}, "pads", 3), ({"grip_creep": 0.0003}, "FR", 2.5)],
    ids=["fingers creep open", "rigid ones do"],
)
def test_a_drop_after_the_capture_is_timed(sim, gripper, force):
    rig = trials(**sim)
    verdict = rig.run(gripper=gripper, force=force).verdict
    assert verdict.outcome == Outcome.PARTIAL
    assert underside(rig.vertices["grasped"]) > 0.03
    truth = rig.between_fingers_until - rig.steps["lift and capture"]
    # The force fades a little before the object has slid past the fingertips.
    assert truth - 0.35 < verdict.t_dropped < truth + 0.05
    assert underside(rig.sim.world.vertices) < 0.001


def test_a_trial_depends_on_its_seed_and_on_nothing_before_it():
    fresh, used = trials(), trials()
    used.run(gripper="F4", seed=1, force=3)
    other = used.vertices["ungrasped"]
    first, second = (rig.run(seed=2, force=3) for rig in (fresh, used))
    assert (first.verdict, first.grasp.peak_force) == (second.verdict, second.grasp.peak_force)
    np.testing.assert_array_equal(fresh.scans["grasped"].points, used.scans["grasped"].points)
    assert 0.0001 < np.abs(other - used.vertices["ungrasped"]).max() < 0.005


def test_a_softer_object_gives_a_larger_dcd():
    rig = SimulatedTrials(spec=ObjectSpec(name="tube", seed=8, wall=0.005))
    dcd = {}
    for hardness in 40, 85:
        estimate = rig.squeeze(hardness, "FR", 2)
        dcd[hardness] = compare(rig.scans["ungrasped"], rig.scans["grasped"], estimate).dcd
    assert dcd[40] > dcd[85] + 0.1


def test_an_unknown_gripper_or_object_is_refused():
    sim = trials().sim
    with pytest.raises(InputError, match="it has FR, F4, F6, F8"):
        sim.fit_gripper("F5")
    with pytest.raises(InputError, match="no object 'B3'"):
        sim.place_object("B3", 40, 0)
