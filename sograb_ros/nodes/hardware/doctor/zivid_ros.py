"""Check a camera that zivid-ros serves."""

from contextlib import suppress

from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from sograb_ros.errors import RigError
from sograb_ros.nodes.hardware.doctor.finding import Finding
from sograb_ros.nodes.hardware.vendor import ask
from sograb_ros.nodes.topics import frames_of
from sograb_ros.rig.cameras import CameraSettings

_ASKED = ("serial_number", "file_camera_path", "settings_file_path", "settings_yaml")


def look_at_zivid_ros(node: Node, name: str, camera: CameraSettings) -> Finding:
    """Ask whichever node stands in the camera's namespace for its parameters."""
    item, request = f"parameters of {name}", GetParameters.Request(names=_ASKED)
    for other, namespace in node.get_node_names_and_namespaces():
        if namespace == f"/{name}":
            with suppress(RigError):
                values = ask(node, GetParameters, f"{name}/{other}/get_parameters", request).values
                # A node that has not declared them all answers with none, or with unset ones.
                if values and all(value.type for value in values):
                    return _judge(item, camera, *(value.string_value for value in values))
    return Finding(item, "note", "no zivid-ros node answers, so they are unchecked")


def look_at_frames(node: Node, name: str) -> Finding:
    """Check that the camera's frames would reach the runner."""
    topic = node.resolve_topic_name(frames_of(name).name)
    item, offers = f"topic {topic}", node.get_publishers_info_by_topic(topic)
    if any(each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in offers):
        detail = "it is best effort, so no frame would arrive"
        return Finding(item, "wrong", detail, "use the driver stream_camera")
    return Finding(item, "fine") if offers else Finding(item, "note", "not offered")


def _judge(
    item: str, camera: CameraSettings, serial: str, file: str, settings_file: str, settings: str
) -> Finding:
    if not (serial or file):
        detail = "it has no serial_number, so it takes the first free camera and the two can swap"
        return Finding(item, "wrong", detail, "give its node serial_number")
    if not file and camera.serial_number not in ("", serial):
        detail = f"it serves camera {serial}, but the calibration is of {camera.serial_number}"
        return Finding(item, "wrong", detail, "correct serial_number, there or in the rig file")
    if bool(settings_file) == bool(settings):
        detail = "it needs either settings_file_path or settings_yaml, or every capture fails"
        return Finding(item, "wrong", detail, "give its node settings_file_path alone")
    return Finding(item, "fine", f"camera {serial or file}")
