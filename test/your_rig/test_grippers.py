import pytest
from foam.rigs import make_device
from std_msgs.msg import Bool
from trajectory_msgs.msg import JointTrajectory
from your_rig.lab import PATIENT, until

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed
from sograb_ros.drivers.grippers.commanded import CommandedJaws
from sograb_ros.drivers.grippers.modbus_jaws import ModbusJaws
from sograb_ros.drivers.grippers.parallel import ParallelHand
from sograb_ros.errors import InputError, RigError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.hardware.grippers import connect_gripper
from sograb_ros.nodes.hardware.switched_gripper import filled
from sograb_ros.rig.gripper import GripperSettings, check_force
from sograb_ros.rig.settings import Rig
from sograb_ros.settings import parse_settings


def go_on():
    pass


class Spring:
    """A sample 40 mm wide, of 5 N/mm."""

    def force(self, width, closing_speed=0.0):
        return max(5000 * (0.04 - width), 0.0)

    def relax(self, width, duration):
        pass


@pytest.mark.parametrize("driver", ["robotiq_2f85", "onrobot_rg6"])
def test_a_foam_squeezer_grasps_to_its_own_force_and_leaves_the_outcome_to_the_scans(driver):
    device = make_device(driver)
    settings = GripperSettings(driver=driver, modbus={**device.wire.address, "timeout": 10})
    jaws = ModbusJaws(settings, device)
    device.sleep = lambda seconds: (device.tick(seconds), jaws.poll())
    try:
        jaws.poll()
        hand = ParallelHand(jaws, Feed("no sensor", 1, device), settings, device)
        hand.open(0.08, 0.1, go_on)
        assert hand.width() == pytest.approx(0.08, abs=0.001)
        device.block = Spring()
        reading = hand.close(60, 0.1, 0.043, go_on).reading
        assert (reading.force, reading.force_source, reading.holding) == (60, "commanded", False)
        assert reading.width == pytest.approx(0.04 - 60 / 5000, abs=0.002)
        hand.open(0.08, 0.1, go_on)
        assert hand.width() == pytest.approx(0.08, abs=0.001)
    finally:
        jaws.disconnect()
        device.wire.close()


class HastyGripper(Clock):
    """Calls its slow start a stall, as a controller with Robotiq's stall_timeout may."""

    time, angle, goal = 0.0, 0.0, 0.0
    outcome, cancel = staticmethod(lambda: ""), staticmethod(go_on)

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds
        step = 0.5 * seconds * (self.time > self.sent + 0.1)
        self.angle = min(max(self.goal, self.angle - step), self.angle + step, 0.4)
        self.jaws.note(self.angle)

    def send(self, position, velocity, effort):
        self.goal, self.effort, self.sent = position, effort, self.time
        return self


def test_a_grasp_lasts_until_the_fingers_rest_whatever_the_controller_says():
    command = {"action": "/grip", "joint": "j", "closed_position": 0.8, "effort_per_newton": 2}
    settings = GripperSettings(driver="gripper_command", forces=(20, 235), command=command)
    device = HastyGripper()
    device.jaws = CommandedJaws(device.send, settings, device)
    device.jaws.note(0.0)
    grasp = ParallelHand(device.jaws, Feed("no sensor", 1, device), settings, device).close(
        30, 0.1, 0.0, go_on
    )
    assert (grasp.reading.width, device.effort) == (pytest.approx(0.04), 60)
    with pytest.raises(InputError, match=r"cannot close to 0\.5 N: .* at least 20 N"):
        check_force(settings, 0.5)


def test_a_command_of_any_type_is_filled_from_the_rig_file():
    point = {"positions": [1, 0.5], "time_from_start": {"sec": 2}}
    command = filled(JointTrajectory, {"joint_names": ["a", "b"], "points": [point]}, "grip")
    assert list(command.points[0].positions) == [1.0, 0.5]
    assert command.points[0].time_from_start.sec == 2
    with pytest.raises(InputError, match=r"grip: a JointTrajectory has header, .* and no data"):
        filled(JointTrajectory, True, "grip")
    with pytest.raises(InputError, match=r"grip\.points\.time_from_start: .*'sec'"):
        filled(JointTrajectory, {"points": [{"time_from_start": {"sec": "soon"}}]}, "grip")


def test_a_vacuum_switch_says_whether_the_cup_holds(host):
    node, valve, sent = host.add(SograbNode, "gripper"), host.add(SograbNode, "valve"), []
    switch = {"topic": "/suck", "holding_topic": "/vacuum", "wait": 0}
    settings = GripperSettings(driver="switch", switch=switch, stale_after=PATIENT)
    cup = connect_gripper(node, settings, Clock())
    with pytest.raises(RigError, match="nothing listens on /suck"):
        cup.poll()
    with pytest.raises(RigError, match="nothing has arrived from /vacuum"):
        cup.reading()
    valve.create_subscription(Bool, "/suck", lambda on: sent.append(on.data), 10)
    vacuum, sealed = valve.create_publisher(Bool, "/vacuum", 10), Bool(data=True)
    valve.create_timer(0.02, lambda: vacuum.publish(sealed))
    until(lambda: cup._sensor.fresh() and valve.count_publishers("/suck"))
    assert not cup.reading().holding
    assert cup.close(1, 0.1, 0, go_on).reading.holding
    sealed.data = False
    until(lambda: not cup.reading().holding)
    until(lambda: sent == [True])


def test_a_gripper_inherits_what_it_does_not_say_unless_it_names_a_driver():
    switch = {"topic": "/kpa", "type": "std_msgs/Float64", "grip": 40, "release": 0}
    usual = {"driver": "switch", "max_width": 0.1, "switch": switch}
    own = {"Firm": {"switch": {"grip": 80}}, "tongs": {"Driver": "manual"}}
    rig = parse_settings(Rig, {"gripper": usual, "grippers": own}, "rig.yaml")
    firm, tongs, other = map(rig.gripper_named, ("firm", "tongs", "other"))
    assert (firm.switch.topic, firm.switch.grip, firm.max_width) == ("/kpa", 80, 0.1)
    assert (tongs.max_width, other.switch.grip) == (0.08, 40)
