"""The nodes around a real squeezer's: a client, an arm, and a vendor's driver."""

import time

import yaml
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from sograb_ros.action import MoveArm, Squeeze

from sograb_ros.nodes import encode
from sograb_ros.nodes.clients import Action
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.remote import MOVE_ARM, requested_move
from sograb_ros.nodes.device import DeviceNode
from sograb_ros.nodes.foam.topics import SAMPLES
from sograb_ros.nodes.topics import JOINT_STATES


def write_rig(folder, **squeezer):
    rig = {
        "squeezers": {"jaws": {"jaw_area": 0.0025, "timeout": 10, **squeezer}},
        "timeouts": {"heartbeat": 30, "silence": 30},
    }
    (folder / "rig.yaml").write_text(yaml.safe_dump(rig))
    return {"rig": str(folder / "rig.yaml")}


class Client(Commander):
    default_name = "client"

    def setup(self):
        super().setup()
        self.samples = []
        self.subscribe(SAMPLES, lambda batch: self.samples.extend(batch.samples))
        self._client = Action(self, Squeeze, "jaws/squeeze", lambda result: result.error)

    def squeeze(self, timeout=120, **changes):
        goal = {"open_width": 0.046, "closed_width": 0.016, "max_force": 100.0, "speed": 0.05}
        request = Squeeze.Goal(**(goal | {"cycles": 1} | changes))
        count = self.act(self._client, request, timeout).count
        self.wait(lambda: len(self.samples) >= count, 60, "the samples did not come")
        return count


class Arm(DeviceNode):
    """Serves `arm/move` and `joint_states` from a simulated press that runs in real time."""

    default_name = "arm"
    press = None

    def setup(self):
        self.moves = []
        self._states = self.advertise(JOINT_STATES)
        self.serve_action(MoveArm, MOVE_ARM, self._move)

    def on_tick(self):
        if round(self.press.time * 100) % 3 == 0:  # about the 30 Hz of a Franka
            names, joints = self.rig.arm.joint_names, self.press.joints.tolist()
            self._states.publish(JointState(header=self.header(), name=names, position=joints))

    def _move(self, goal):
        self.moves.append("moving")
        self.press.start(requested_move(goal.request))
        while self.press.moving():
            if goal.stop_reason():
                self.press.stop()
            time.sleep(0.005)
        self.moves[-1] = goal.stop_reason() or "done"
        goal.check()


class Vendor(Commander):
    """Publishes a width and a force at different rates, the force as best effort."""

    default_name = "vendor"

    def setup(self):
        self._joints = self.create_publisher(JointState, "vendor/joints", 1000)
        self._wrench = self.create_publisher(
            WrenchStamped, "vendor/wrench", qos_profile_sensor_data
        )

    def send_width(self, at, width):
        state = JointState(position=[0.0, (0.085 - width) * 10])
        state.header.stamp = encode.stamp(at)
        self._joints.publish(state)

    def send_force(self, at, force):
        message = WrenchStamped()
        message.header.stamp, message.wrench.force.z = encode.stamp(at), float(force)
        self._wrench.publish(message)
