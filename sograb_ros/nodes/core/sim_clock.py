"""The clock of a simulated run, which stands still between goals."""

from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock

from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.topics import SIM_CLOCK


class ClockSource(SograbNode):
    """A simulator. It sets the time that every other node stamps its messages with."""

    def set_sim_time(self, time: Time) -> None:
        """Move the run's clock on."""
        self.sim_time = time
        self.publish(SIM_CLOCK, Clock(clock=time))

    def advance_sim_time(self, time: Time) -> None:
        """Ignore the echo of an earlier time."""
