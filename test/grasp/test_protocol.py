"""The five steps on a scripted rig, for grippers that sense little."""

import numpy as np
import pytest

from sograb_ros.arm.settings import READY
from sograb_ros.caveats import GraspWarning
from sograb_ros.devices import Grasp, GripperReading, Motion
from sograb_ros.errors import RigError, TrialError
from sograb_ros.geometry import top_down
from sograb_ros.grasp.protocol.by_hand import HandCycle
from sograb_ros.grasp.protocol.cycle import GraspCycle, GraspMotion, GraspPath
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import GraspStation
from sograb_ros.manual import ManualGripper


class Script:
    """Every device at once. A move takes 1 s, and the object is 30 mm between the fingers."""

    def __init__(self, closed=(0.025, 5.0, "measured", True), held_until=np.inf, shift=0.0):
        self.closed, self.held_until, self.time, self.height = closed, held_until, 0, 0.0
        self.block = np.random.default_rng(0).uniform(
            (-0.015, -0.03, 0), (0.015, 0.03, 0.03), (4000, 3)
        )
        self.block += (0.5 + shift, 0, 0)
        self.scans, self.widths = {}, []

    def run(self, kind=GraspCycle, **motion):
        motion = GraspMotion(**{"force": 25} | motion)
        path = GraspPath.plan(GraspStation(), motion, READY)
        self.cycle = kind(self, self, self, self, path, motion, 0.08)
        return self.cycle.run().verdict

    def move(self, move):
        pose = move.poses[-1] if move.poses else top_down((0.3, 0, 0.5))
        self.time, self.height = self.time + 1, pose[2, 3]
        return Motion(pose, self.time - 1, self.time)

    def open(self, width, speed):
        self.widths.append(width)

    def close(self, force, speed, slow_width):
        self.widths.append(slow_width)
        return Grasp(GripperReading(self.time, *self.closed), self.closed[1])

    def reading(self):
        return GripperReading(self.time, *self.closed)

    def readings(self, since, until):
        return [GripperReading(time, *self.closed) for time in np.arange(since, until, 0.05)]

    def capture(self, phase):
        raised = self.height - 0.015 if self.widths and self.time < self.held_until else 0
        self.scans[phase] = Scan(np.add(self.block, (0, 0, raised)))

    def scan(self, phase):
        return self.scans[phase]

    def step(self, name):
        pass


SHUT_ON_SOMETHING = (0.002, 2.6, "measured", True)
SHUT_ON_NOTHING = (0.002, 0.0, "measured", False)
SHUT_BY_ITS_OWN_GRASP = (0.0, 30.0, "commanded", False)


@pytest.mark.parametrize(
    ("shift", "centring", "slow_width"), [(0, 0, 0.033), (0.004, 0, 0.041), (0.004, 0.02, 0.033)]
)
def test_the_fast_part_of_a_closing_ends_outside_the_scanned_object(shift, centring, slow_width):
    rig = Script(shift=shift)
    assert rig.run(max_centring=centring).outcome == "success"
    assert rig.widths[0] == pytest.approx(slow_width, abs=0.0003)
    assert list(rig.scans) == ["ungrasped", "squeezed", "grasped"]


@pytest.mark.parametrize("motion", [{}, {"regrip": True}, {"squeeze": 0.004}])
def test_the_squeezed_capture_comes_before_the_lift_and_changes_no_verdict(motion):
    rig, without = Script(held_until=4), Script(held_until=4)
    assert rig.run(**motion) == without.run(capture_squeezed=False, **motion)
    assert (rig.widths, "squeezed" in without.scans) == (without.widths, False)
    np.testing.assert_allclose(rig.scans["squeezed"].points, rig.block, atol=1e-12)
    assert {phase: grip.time for phase, grip in rig.cycle.grips.items()} == {
        "squeezed": 2,
        "grasped": 3,
    }


def test_a_camera_fault_at_the_squeezed_capture_moves_nothing_more():
    class Failing(Script):
        def capture(self, phase):
            if phase == "squeezed":
                raise RigError("no frame")
            super().capture(phase)

    rig = Failing()
    with pytest.raises(RigError, match="no frame"):
        rig.run()
    assert (rig.time, len(rig.widths)) == (2, 1)  # it came down and closed


@pytest.mark.parametrize(
    ("manual", "squeezed", "requests", "lift"),
    [
        (True, True, ["grasp"], "Lift the object"),
        (True, False, [], "Grasp the object, lift it"),
        (False, True, ["hold_gripper"], "Lift the object"),
    ],
)
def test_a_person_holds_still_for_the_squeezed_capture(manual, squeezed, requests, lift):
    rig, requested, asked = Script(), [], []
    rig.request = lambda task, text: requested.append(task)

    def ask(text):
        asked.append((text, "squeezed" in rig.scans))
        return "unsuccessful", 0

    def by_hand(arm, gripper, *others):
        return HandCycle(arm, ManualGripper(rig) if manual else gripper, *others, ask=ask)

    rig.run(by_hand, capture_squeezed=squeezed)
    assert requested == requests
    assert [(text.startswith(lift), captured) for text, captured in asked] == [(True, squeezed)]


def test_the_hand_does_not_come_down_on_an_object_that_is_off_centre():
    rig = Script(shift=0.03)
    with pytest.raises(TrialError, match="reaches 45 mm from the hand's middle"):
        rig.run(max_centring=0)
    with pytest.raises(TrialError, match="30 mm from its place"):
        rig.run()
    assert rig.time == 0


@pytest.mark.parametrize(
    ("closed", "force"), [(SHUT_ON_SOMETHING, "2.6 N"), (SHUT_BY_ITS_OWN_GRASP, "an unknown force")]
)
def test_soft_fingers_that_lift_with_the_jaws_shut_have_grasped(closed, force):
    verdict = Script(closed).run()
    assert verdict.outcome == "success"
    assert verdict.warnings == (GraspWarning.JAWS_SHUT(felt=force, force=25),)


@pytest.mark.parametrize("closed", [SHUT_ON_SOMETHING, SHUT_ON_NOTHING, SHUT_BY_ITS_OWN_GRASP])
def test_shut_jaws_that_leave_the_object_standing_have_not(closed):
    verdict = Script(closed, held_until=0).run()
    assert (verdict.outcome, verdict.reason) == ("unsuccessful", "no grasp")


def test_a_sensor_that_feels_nothing_of_a_lifted_object_is_a_fault():
    with pytest.raises(TrialError, match="feels nothing"):
        Script(SHUT_ON_NOTHING).run()


def test_a_set_squeeze_needs_no_sensor():
    rig = Script()
    assert rig.run(squeeze=0.004).outcome == "success"
    assert rig.widths == pytest.approx([0.033, 0.026, 0.08], abs=0.0003)


@pytest.mark.parametrize("motion", [{"squeeze": 0.004}, {}])
def test_a_drop_that_nothing_senses_is_found_by_a_further_scan_and_said_to_be_untimed(motion):
    verdict = Script(SHUT_ON_SOMETHING, held_until=4).run(**motion)
    assert (verdict.outcome, verdict.t_dropped, verdict.t_cycle) == ("partial", 2.5, 4)
    assert "midway between 1.0 and 4.0 s" in verdict.warnings[0]


def test_a_regrip_closes_again_after_the_lift():
    rig = Script()
    assert rig.run(regrip=True).outcome == "success"
    assert rig.widths == pytest.approx([0.033, 0.08, 0.08], abs=0.0003)
