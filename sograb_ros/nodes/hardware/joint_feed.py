"""Listen to an arm's joints."""

from rclpy.node import Node
from sensor_msgs.msg import JointState

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed
from sograb_ros.geometry import Array
from sograb_ros.nodes.hardware.vendor import sample
from sograb_ros.runs import decode


class JointFeed(Feed[Array]):
    """The joints `names`, on a topic that a gripper's driver may publish on too."""

    def __init__(
        self, node: Node, topic: str, names: list[str], stale_after: float, clock: Clock
    ) -> None:
        super().__init__(topic, stale_after, clock)
        self._joints = names
        self.named: set[str] = set()  # every joint that the topic has carried
        sample(node, JointState, topic, self._take)

    def missing(self) -> str:
        """Name the topic, or the joints that it lacks, or return ""."""
        if self.fresh():
            return ""
        absent = [name for name in self._joints if name not in self.named]
        if not (absent and self.named):
            return f"{self._name}, which is silent"
        return f"{', '.join(absent)} on {self._name}, which has {', '.join(sorted(self.named))}"

    def _take(self, message: JointState) -> None:
        self.named = self.named | set(message.name)
        if (joints := decode.joints(message, self._joints)) is not None:
            self.add(joints)
