"""The topics that every benchmark shares. All are reliable."""

from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState, PointCloud2
from std_msgs.msg import Header

from sograb_ros import msg
from sograb_ros.runs.decode import FRAME_SUFFIX

Message = TypeVar("Message")
STREAM_DEPTH = 100_000  # a lock-step simulator or a replay sends minutes of samples at once
_FIRST_FIELD_BYTES = 4096  # far more than a header or a tag takes


@dataclass(frozen=True)
class Topic(Generic[Message]):
    """A topic's name, type and history. A latched one gives late joiners its last message."""

    name: str
    type: type[Message]
    depth: int = 20
    latched: bool = False

    @property
    def qos(self) -> QoSProfile:
        """The profile for both ends."""
        if self.latched:
            return QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        return QoSProfile(depth=self.depth)

    @property
    def type_name(self) -> str:
        """The type as bags name it, such as `std_msgs/msg/Header`."""
        return f"{self.type.__module__.split('.')[0]}/msg/{self.type.__name__}"


class Tagged(Protocol):
    """A message that belongs to one attempt at a trial."""

    tag: msg.TrialTag


TaggedT = TypeVar("TaggedT", bound=Tagged)
AnyTopic = Topic[Any]  # in a collection of topics of several types

TRIAL = Topic("trial", msg.Trial, latched=True)
UNLATCHED_TRIAL = Topic("trial", msg.Trial)  # to hear a publisher that does not latch it
SIM_CLOCK = Topic("clock", Clock, latched=True)
TRIAL_FAULT = Topic("trial_fault", msg.TrialFault)
CAPTURE = Topic("capture", msg.Capture)
STATUS = Topic("runner/status", msg.RunStatus, latched=True)
HEARTBEAT = Topic("runner/heartbeat", Header, depth=1)
PLANNED_PATH = Topic("runner/path", Path, latched=True)
RESULTS = Topic("recorder/results", msg.RunResults, latched=True)
JOINT_STATES = Topic("joint_states", JointState, depth=STREAM_DEPTH)
GRIPPER_STATE = Topic("gripper/state", msg.GripperState, depth=STREAM_DEPTH)
HEALTH = Topic("health", msg.NodeHealth, depth=100)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, depth=100)


def frames_of(camera: str) -> Topic[PointCloud2]:
    """Return a camera's topic, named and sent as zivid-ros does."""
    return Topic(f"{camera}{FRAME_SUFFIX}", PointCloud2, depth=10)


def poses_of(camera: str) -> Topic[PoseStamped]:
    """Return where a streaming camera's node says that it stood, under each frame's stamp."""
    return Topic(f"{camera}/pose", PoseStamped, depth=10)


def first_field(data: bytes, kind: type[Message]) -> Message:
    """Read the header or tag that a serialised message begins with, and unpack no more of it."""
    return deserialize_message(data[:_FIRST_FIELD_BYTES], kind)
