"""A 2F-85 behind Robotiq's ROS driver and ros2_control's gripper controller."""

import numpy as np
import pytest
from hardware.stand_in_franka import SimulatedClock, StandInGoal
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.drivers.feed import Feed
from sograb_ros.drivers.grippers.commanded import CommandedJaws
from sograb_ros.drivers.grippers.parallel import ParallelHand
from sograb_ros.errors import RigError
from sograb_ros.runs.rig import load_rig
from sograb_ros.settings import with_overrides

SHUT, STROKE, COUNTS = 0.7929, 0.085, 227


class Driver(SimulatedClock):
    """It reports no velocity, so its controller ends each goal as a stall after 0.05 s.

    The fingers go on to their target, and a cancel finds no goal to stop.
    """

    def __init__(self, stiffness=5000.0, object_width=0.05, **changes):
        super().__init__()
        settings = with_overrides(load_rig("ur5e_realsense").gripper, changes)
        self.stiffness, self.object_width = stiffness, object_width
        self.width = self.target = STROKE
        self.speed, self.limit, self.speeds = 0.15, 235.0, []
        self.jaws, self.forces = CommandedJaws(self.send, settings, self), Feed("tip", 0.3, self)
        self.hand = ParallelHand(self.jaws, self.forces, settings, self)
        self.devices.append(self)
        self.sleep(0.5)

    @property
    def force(self):
        return self.stiffness * max(self.object_width - self.width, 0)

    def send(self, position, velocity, effort):
        self.target = STROKE * (1 - int(COUNTS * position / SHUT) / COUNTS)
        self.speed = float(np.clip(velocity, 0.02, 0.15))
        self.limit = 20 + 215 * int(255 * min(effort / 235, 1)) / 255
        self.speeds.append(self.speed)
        goal = StandInGoal()
        self.after(0.05, lambda: setattr(goal, "result", ""))
        return goal

    def step(self):
        stall = min(self.object_width - self.limit / self.stiffness, self.width)  # it self-locks
        travel = 0.01 * self.speed
        self.width += np.clip(max(self.target, stall) - self.width, -travel, travel)
        self.jaws.note(SHUT * round(COUNTS * (1 - self.width / STROKE)) / COUNTS)
        self.forces.add(self.force)


@given(st.floats(20, 235))
def test_the_recorded_force_is_the_one_applied_to_within_half_a_count(force):
    driver = Driver(stiffness=20_000.0)
    grasp = driver.hand.close(force, 0.1, 0.055, lambda: None)
    assert grasp.reading.force == force
    assert driver.force == pytest.approx(force, abs=0.43)


def test_a_slow_close_is_slow():
    driver = Driver()
    driver.hand.close(30, 0.1, 0.055, lambda: None)
    assert driver.speeds == [0.1, 0.02]


@pytest.mark.parametrize("joint", ["robotiq_85_left_knuckle_joint", ""])
def test_an_abort_stops_the_fingers(joint):
    driver = Driver(**{"command.joint": joint})

    def guard():
        if driver.width < 0.053:
            raise RigError("cancelled")

    with pytest.raises(RigError, match="cancelled"):
        driver.hand.close(110, 0.1, 0.055, guard)
    driver.sleep(5)
    assert (driver.force, driver.width) == (0, pytest.approx(0.053, abs=0.001))


@pytest.mark.parametrize(("stiffness", "most"), [(300.0, 0.75), (12_000.0, 0.5 + 12 * 0.375)])
def test_a_fingertip_sensor_stops_it_as_near_the_force_as_its_counts_allow(stiffness, most):
    driver = Driver(stiffness, **{"force_sensor.topic": "/tip"})
    reading = driver.hand.close(0.5, 0.1, 0.053, lambda: None).reading
    assert 0.475 <= driver.force <= most
    assert (reading.force, reading.force_source) == (pytest.approx(driver.force), "measured")
    driver.object_width = 0.0
    driver.sleep(0.2)
    assert reading.holding and not driver.hand.reading().holding
