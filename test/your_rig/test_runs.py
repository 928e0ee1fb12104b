"""The grasp benchmark, to its report, on rigs that have no Franka and no Zivid."""

import time

import numpy as np
import pytest
from sograb_ros.srv import Command
from std_msgs.msg import Bool
from your_rig.lab import HOME, PATIENT, Operator

from sograb_ros.geometry import top_down
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.dashboard.console import parse_command
from sograb_ros.sim.world import WHITE, box_surface

MANUAL = {"driver": "manual"}


def typing(*lines):
    """Return a deed that types the next of `lines` each time."""
    left = list(lines)

    def deed(operator):
        operator.withdraw()
        runner = operator.runner
        runner.call(Service(runner, Command, "runner/command"), parse_command(left.pop(0)), 60)
        return True

    return deed


def test_one_noisy_camera_and_a_hand_give_a_whole_report(open_lab, host):
    lab = open_lab(hardnesses=[85, "00-30"])
    rig = lab.rig_file(MANUAL, MANUAL, {"left": lab.aimed("left", as_cloud=True, reliable=False)})
    tasks = {
        "Grasp the": Operator.grasp,
        "Lift the": Operator.lift,
        "Carry it": typing("ok", "partial 11", "Partial 2.5"),
    }
    operator = Operator(lab, host, rig, tasks=tasks)
    assert operator.work() == ""
    held, fell = operator.results()
    assert (held["outcome"], held["force"]) == ("success", None)
    assert (held["squeezed_force"], held["grasped_width"]) == (None, None)
    # A rigid object's reading is all noise, which is the one thing to warn of.
    assert held["warning_codes"] == "noisy"
    assert (
        held["deformation_mean_mm"] < 0.4
    )  # it is rigid, and the hand has turned it by 13 degrees
    assert (fell["outcome"], fell["t_dropped"], fell["t_cycle"]) == ("partial", 2.5, 10)
    assert fell["score"] == pytest.approx((1 - fell["dcd"]) * 2.5 / 10 / 2)
    assert "Place object O1, Shore 00-30" in operator.prompts
    assert operator.prompts[-1].startswith("A drop comes within 10 s")
    assert "00-30" in (operator.out / "report.html").read_text()


@pytest.mark.usefixtures("no_reports")
def test_a_ur5e_centres_on_the_object_with_each_gripper_in_its_own_way(open_lab, host):
    spec = {"name": "O1", "seed": 8, "force": 6}
    lab = open_lab(table=-0.1, grippers=["jaws", "air"], objects=[spec])
    lab.links["left_color_optical_frame"] = "base_link", lambda: lab.in_base("left"), True
    camera = lab.stream("left")
    camera["stream"]["tf"] = True
    air = {"driver": "switch", "switch": {"topic": "/valve", "wait": 0}, "colour": [30, 30, 30]}
    rig = lab.rig_file(lab.real_arm(), lab.real_gripper(), {"left": camera}, grippers={"Air": air})
    off_centre = "rig.grasp.origin=[0.512, 0.008, 0]"  # a finger would come down on the object
    operator = Operator(lab, host, rig, off_centre)
    assert operator.work() == ""
    jaws, air = operator.results()
    assert [(row["outcome"], row["force"], row["force_source"]) for row in (jaws, air)] == [
        ("success", 6, "commanded"),
        ("success", None, "none"),
    ]
    assert (jaws["squeezed_force"], jaws["grasped_force"], air["squeezed_force"]) == (6, 6, None)
    assert [entry for entry in lab.log if "grip" in entry] == ["grip 6", "grip 5"]
    assert max(jaws["deformation_mean_mm"], air["deformation_mean_mm"]) < 0.4
    np.testing.assert_allclose(lab.sim.arm.joints, HOME, atol=1e-6)


class Suction:
    """A world with a block 30 mm high, which a cup takes if it meets the top within 2 mm."""

    time, timestep, width, force = 0.0, 0.04, 0.08, 0.0

    def __init__(self, lab):
        self.block, self.hand, self.sealed, self.leaks_above = (
            top_down((0.505, 0, 0.015)),
            None,
            False,
            1,
        )
        self.gaps, vacuum = [], lab.create_publisher(Bool, "/vacuum", 10)
        lab.create_subscription(Bool, "/suck", self.switch, 10)
        lab.create_timer(0.02, lambda: vacuum.publish(Bool(data=self.sealed)))

    def switch(self, on):
        if on.data:
            self.gaps.append(self.hand[:3, 3] - self.block[:3, 3] - (0, 0, 0.015))
        self.sealed = bool(on.data and abs(self.gaps[-1][2]) < 0.002)

    def advance(self, duration, hand):
        if self.sealed:
            self.block = hand @ np.linalg.inv(self.hand) @ self.block
        if self.sealed and hand[2, 3] > self.leaks_above:
            self.sealed, self.block = False, top_down((1, 1, 0.015))
            time.sleep(0.5)  # a drop is timed by the wall clock
        self.hand = hand

    def surfaces(self):
        return [box_surface(self.block, (0.02, 0.025, 0.015), WHITE)]


@pytest.mark.usefixtures("no_reports")
def test_a_suction_cup_meets_the_top_and_its_vacuum_switch_times_a_drop(open_lab, host):
    lab = open_lab(repeats=2)
    lab.sim.series = lambda: 0
    world = lab.sim.world = Suction(lab)
    switch = {"topic": "/suck", "holding_topic": "/vacuum", "wait": 0.3}
    cup = {"driver": "switch", "switch": switch, "holds_by": "top", "stale_after": PATIENT}
    rig = lab.rig_file(lab.real_arm(), cup, {"left": lab.aimed("left", noise=0.0005)})
    operator = Operator(lab, host, rig, tasks={"Place object": lambda _: lab.do(lambda: None)})

    def leak_in_the_second_trial():
        world.leaks_above = 0.15 if len(world.gaps) == 2 else 1

    lab.create_timer(0.02, leak_in_the_second_trial)
    assert operator.work() == ""
    held, fell = operator.results()
    assert np.abs(world.gaps).max() < 0.002
    assert (held["outcome"], fell["outcome"]) == ("success", "partial")
    assert 0 < fell["t_dropped"] < fell["t_cycle"]
    assert "drop_untimed" not in fell["warning_codes"]
