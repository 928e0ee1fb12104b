"""What RViz shows. Everything is latched, so that a window opened late is complete."""

from sensor_msgs.msg import Image, PointCloud2
from visualization_msgs.msg import MarkerArray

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
