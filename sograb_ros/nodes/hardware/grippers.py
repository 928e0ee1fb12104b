"""Connect a gripper's driver to its topics, its actions or its port."""

import math

from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float32, Float64

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed, Goal
from sograb_ros.drivers.grippers.commanded import CommandedJaws
from sograb_ros.drivers.grippers.parallel import HandLink, ParallelHand
from sograb_ros.errors import RigError
from sograb_ros.nodes.base import SograbNode, sensor_qos
from sograb_ros.nodes.hardware.switched_gripper import SwitchedGripper
from sograb_ros.nodes.hardware.vendor import check_effort, load_link
from sograb_ros.rig.gripper import COMMANDED, ON_MODBUS, ForceSensorSettings, GripperSettings
from sograb_ros.runs import decode

FORCE_MESSAGES = {"WrenchStamped": WrenchStamped, "Float32": Float32, "Float64": Float64}


RealGripper = ParallelHand | SwitchedGripper


def connect_gripper(node: SograbNode, gripper: GripperSettings, clock: Clock) -> RealGripper:
    """Listen to any real gripper but a manual one. Nothing is sent to it before the first goal."""
    link: HandLink
    if gripper.driver == "switch":
        return SwitchedGripper(node, gripper, clock)
    if gripper.driver in ON_MODBUS:
        from sograb_ros.drivers.grippers.modbus_jaws import ModbusJaws  # slow to load

        link = ModbusJaws(gripper, clock)
    elif gripper.driver in COMMANDED:
        link = _RosCommandedJaws(node, gripper, clock)
    else:
        link = load_link("hand_link").RosHandLink(node, gripper, clock)
    return ParallelHand(link, follow_force(node, gripper.force_sensor, clock), gripper, clock)


def follow_force(node: SograbNode, sensor: ForceSensorSettings, clock: Clock) -> Feed[float]:
    """Return a fingertip sensor's readings (N). One that sends NaN counts as silent."""
    forces: Feed[float] = Feed(f"the force sensor on {sensor.topic}", sensor.stale_after, clock)

    def take(message: WrenchStamped | Float32 | Float64) -> None:
        wrench = message.wrench.force if isinstance(message, WrenchStamped) else None
        force = getattr(wrench, sensor.axis) if wrench else getattr(message, "data", math.nan)
        if math.isfinite(force):
            forces.add(force)

    if sensor.topic:
        kind = FORCE_MESSAGES[sensor.message]
        node.create_subscription(kind, sensor.topic, take, sensor_qos(10))
    return forces


class _RosCommandedJaws(CommandedJaws):
    """Takes the width from the joint's states, or without a joint from each goal's result."""

    def __init__(self, node: SograbNode, gripper: GripperSettings, clock: Clock) -> None:
        self._node, self._action = node, load_link("control_link").GripperAction(node, gripper)
        super().__init__(self._action.send, gripper, clock)
        if gripper.command.joint:
            node.sample(JointState, gripper.command.joint_states, self._take)

    def poll(self) -> None:
        if not self._action.ready():
            raise RigError(f"nothing offers {self._command.action}; start the gripper's driver")
        if not self._command.joint:
            self.note(self._action.position)

    def grasp(self, force: float, speed: float) -> Goal:
        check_effort(self._node, self._settings)
        return super().grasp(force, speed)

    def _take(self, state: JointState) -> None:
        if (found := decode.joints(state, [self._command.joint])) is not None:
            self.note(float(found[0]))
