"""The Robotiq FT300's node, which also has the arm press. Never run on hardware."""

import time

from sensor_msgs.msg import JointState

from sograb_ros.action import MoveArm
from sograb_ros.devices import Move
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.squeezers.press import Press
from sograb_ros.drivers.squeezers.robotiq_ft300 import FT300Stream
from sograb_ros.drivers.squeezers.stream import History, Stream
from sograb_ros.errors import RigError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.clients import Action, SentGoal
from sograb_ros.nodes.core.remote import MOVE_ARM, move_goal
from sograb_ros.nodes.foam.squeezer import SqueezerNode
from sograb_ros.nodes.foam.topic_stream import TopicStream
from sograb_ros.nodes.topics import JOINT_STATES
from sograb_ros.rig.squeezers import SqueezerSettings, TopicField
from sograb_ros.runs import decode

_LONGEST_STROKE = 0.3  # m, of a press; a slow one may outlast the rig's timeout for a motion


class RemotePressArm:
    """The arm as a `PressArm`. It never waits for a goal, so that the force is always watched."""

    def __init__(self, node: SograbNode) -> None:
        self._rig = node.rig
        self._client = Action(node, MoveArm, MOVE_ARM)
        self._heights = History()
        self._sent: SentGoal[MoveArm.Result] | None = None
        self._deadline = 0.0
        node.subscribe(JOINT_STATES, self._on_joints)

    def start(self, move: Move) -> None:
        """Send a goal."""
        if not self._client.ready():
            raise RigError(f"no node offers {MOVE_ARM}")
        longest_stroke = _LONGEST_STROKE / move.speed if move.speed else 0.0
        self._deadline = time.monotonic() + self._rig.timeouts.action + longest_stroke
        self._sent = self._client.send(move_goal(move))

    def moving(self) -> bool:
        """Return whether the goal goes on."""
        if time.monotonic() > self._deadline:
            raise RigError(f"{MOVE_ARM} did not finish")
        sent = self._sent
        problem = sent.outcome() if sent else ""
        if sent and problem and not (sent.was_cancelled and sent.cancel_asked):
            raise RigError(f"{MOVE_ARM}: {problem}{' by another client' * sent.was_cancelled}")
        return problem is None

    def stop(self) -> None:
        """Cancel the goal, even one not yet accepted."""
        if self._sent and not self._sent.cancel_asked:
            self._sent.cancel()

    def height(self, time: float) -> float | None:
        """Return the TCP's height (m) at `time`, from the measured joints."""
        return self._heights.at(time)

    def _on_joints(self, state: JointState) -> None:
        if (joints := decode.joints(state, self._rig.arm.joint_names)) is not None:
            height = float(self._rig.arm.robot.chain.forward(joints)[2, 3])
            self._heights.add(decode.seconds(state.header.stamp), height)


class FT300Node(SqueezerNode):
    """Presses through `arm/move`, with the force from the serial line or from a vendor's topic."""

    default_name = "robotiq_ft300"

    def make_jaws(self, settings: SqueezerSettings) -> Press:
        """Return the press."""
        stream: Stream
        if settings.wrench_topic:
            source = TopicField(topic=settings.wrench_topic, field="wrench.force.z")
            stream = TopicStream(self, source, settings.timeout)
        else:
            stream = FT300Stream(settings, Clock())
        arm = self.rig.arm
        return Press(settings, arm.home, stream, RemotePressArm(self), arm.compliance)


NODE = FT300Node
