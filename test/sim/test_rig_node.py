"""The simulated rig through the clients that the runner uses."""

import json

import numpy as np
import pytest
from nodes.quick import until, write_job
from sograb_ros.srv import Stage

from sograb_ros.arm.kinematics import forward
from sograb_ros.devices import Move
from sograb_ros.errors import RigError
from sograb_ros.geometry import top_down, transform_points
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.remote import RemoteArm, RemoteCameras, RemoteGripper
from sograb_ros.nodes.grasp.sim_grasp_node import NODE
from sograb_ros.nodes.topics import JOINT_STATES

ABOVE, AT = (Move(poses=(top_down((0.5, 0, z), np.pi / 2),), straight=True) for z in (0.1, 0.015))


class Driver(Commander):
    default_name = "driver"

    def setup(self):
        super().setup()
        self.arm, self.gripper = RemoteArm(self), RemoteGripper(self)
        self.cameras = RemoteCameras(self, self.rig.grasp.cameras)
        self.joints = []
        self.subscribe(JOINT_STATES, self.joints.append)
        self._stage = Service(self, Stage, "sim/stage")
        self.interrupt = lambda: False

    def stage(self, task, **details):
        self.call(self._stage, Stage.Request(task=task, details_json=json.dumps(details)), 60)

    def check_interrupt(self):
        if self.interrupt():
            raise RigError("interrupted")


@pytest.fixture
def start(host, tmp_path):
    def start(**sim):
        plan, rig = write_job(tmp_path, sim=sim)
        parameters = {"plan": str(plan), "rig": str(rig)}
        node, driver = host.add(NODE, "sim", parameters), host.add(Driver, "driver", parameters)
        driver.await_ready(["sim"], 60)
        return node.sim, driver

    return start


def test_a_grasp_over_ros_reports_what_the_simulator_did(start):
    sim, driver = start()
    driver.stage("place_object", object="O1", hardness=85)
    driver.arm.move(ABOVE)
    driver.arm.move(AT)
    assert driver.gripper.close(5, 0.1, 0.06).peak_force == pytest.approx(5, rel=0.1)
    lift = driver.arm.move(ABOVE)
    assert all(reading.holding for reading in driver.gripper.readings(lift.started, lift.finished))

    until(lambda: driver.joints[-1].position[:7].tolist() == sim.arm.joints.tolist())
    assert forward(driver.joints[-1].position[:7]) == pytest.approx(ABOVE.poses[0], abs=1e-4)
    assert 2 * driver.joints[-1].position[7] == sim.world.width

    view = driver.cameras.view(driver.cameras.capture()[0])
    white = view.colours[..., 2] > 135  # the wooden table has little blue
    heights = transform_points(view.pose, view.points[white])[:, 2]
    assert np.nanmin(heights) == pytest.approx(sim.world.vertices[:, 2].min(), abs=0.001)


def test_a_cancelled_move_stops_part_way_and_the_next_trial_starts_at_home(start):
    sim, driver = start(max_pace=0.1)
    home = sim.arm.joints
    driver.interrupt = lambda: not np.array_equal(sim.arm.joints, home)
    with pytest.raises(RigError, match="interrupted"):
        driver.arm.move(ABOVE)
    driver.interrupt = lambda: False
    driver.stage("stand_clear")  # it waits its turn behind the move
    assert forward(sim.arm.joints)[2, 3] > 0.3
    driver.stage("begin_trial")
    assert np.array_equal(sim.arm.joints, home)


def test_impossible_goals_are_refused_and_nothing_moves(start):
    sim, driver = start()
    with pytest.raises(RigError, match=r"table|workspace"):
        driver.arm.move(Move(poses=(top_down((0.5, 0, -0.05)),)))
    with pytest.raises(RigError, match="speed above 0"):
        driver.gripper.open(0.04, 0)
    with pytest.raises(RigError, match="no gripper 'F5'"):
        driver.stage("fit_gripper", gripper="F5")
    assert sim.world.time == 0
