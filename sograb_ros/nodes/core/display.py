"""What RViz shows, and where. Every topic is latched, so that a window opened late is complete."""

from typing import Protocol

from sensor_msgs.msg import Image, PointCloud2
from visualization_msgs.msg import MarkerArray

from sograb_ros.geometry import Box, Vector
from sograb_ros.nodes.topics import Topic

SCENE = Topic("dashboard/scene", MarkerArray, latched=True)
ARM = Topic("dashboard/arm", MarkerArray, latched=True)
TEXT = Topic("dashboard/text", MarkerArray, latched=True)
CAMERA_CLOUDS = Topic("dashboard/camera_clouds", PointCloud2, latched=True)
OBJECT_CLOUDS = Topic("dashboard/object_clouds", PointCloud2, latched=True)
LEGEND = Topic("dashboard/legend", MarkerArray, latched=True)
# The cloth and foam nodes draw on these themselves.
BENCHMARK = Topic("dashboard/benchmark", MarkerArray, latched=True)
IMAGE = Topic("dashboard/image", Image, latched=True)

CONTROLS = "dashboard/controls"  # the namespace of the interactive markers


# The panel stands beside the table, facing +x, and nearer to the viewer than the rig, whose boxes
# its board hides. Metres, in the base frame.
_PLANE = 1.1  # x
_MIDDLE = 0.95  # y

WIDTH = 0.9
TEXT_TOP = 0.88  # z
BUTTONS_TOP = -0.11
INSET = Box(low=(1.09, 0.5, 0.0), high=(1.11, 1.4, 0.36))  # for the object, or a chart
BOARD = Box(low=(0.89, 0.47, -0.34), high=(0.9, 1.53, 0.99))  # behind all that the panel shows


def on_panel(right: float, z: float) -> Vector:
    """Return the point so far to the right of the panel's middle, at a height."""
    return _PLANE, _MIDDLE + right, z


class Panel(Protocol):
    """What a benchmark adds to the dashboard. It subscribes to its own topics."""

    caption: str  # its last result, for a bag that is played with no runner

    def draw(self) -> None:
        """Publish what has changed since the last call."""
