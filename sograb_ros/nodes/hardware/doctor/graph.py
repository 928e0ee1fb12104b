"""Check the vendors' ROS drivers by listening. Nothing is asked of them but parameters."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from sograb_ros.arm.path import place
from sograb_ros.drivers.arm import TrajectoryLink
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed
from sograb_ros.errors import RigError, SograbError
from sograb_ros.geometry import View
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core.host import Host
from sograb_ros.nodes.hardware.camera_stream import CameraStream
from sograb_ros.nodes.hardware.doctor.finding import Finding, attempt
from sograb_ros.nodes.hardware.grippers import connect_gripper, follow_force
from sograb_ros.nodes.hardware.vendor import JointFeed, ask, check_effort, is_active, load_link
from sograb_ros.nodes.topics import frames_of
from sograb_ros.rig.cameras import CameraSettings
from sograb_ros.rig.gripper import ForceSensorSettings, GripperSettings
from sograb_ros.rig.settings import Rig
from sograb_ros.rig.table import find_table

Look = Callable[[], Finding]  # a check to repeat, while the drivers are discovered and heard

LISTENING = 6.0  # s for everything to be discovered and heard
_LOOK_PERIOD = 0.2  # s
_GOAL = "/_action/send_goal"
_START_FRANKA = "start franka_ros2 in this ROS domain, or correct the name in the rig file"
_TABLE_ERROR = 0.01  # m, and...
_TABLE_TILT = 3.0  # ...degrees: past either, a calibration is wrong and not merely rough
_NOISE_BAND = 2  # standard deviations of one frame, which are four of a usual median's
_ASKED = ("serial_number", "file_camera_path", "settings_file_path", "settings_yaml")


def check_graph(rig: Rig) -> Iterator[Finding]:
    """Listen until all is fine, or for `LISTENING` seconds."""
    with Host() as host:
        node = host.add(SograbNode, "doctor")
        robot, others = list(_franka(node, rig)), list(_others(node, rig))
        deadline = time.monotonic() + LISTENING
        while True:
            time.sleep(_LOOK_PERIOD)
            of_robot, of_others = [look() for look in robot], [look() for look in others]
            if time.monotonic() > deadline or all(f.state == "fine" for f in of_robot + of_others):
                break
    if rig.arm.franka.robot_ip and not any(found.state == "fine" for found in of_robot):
        detail = "not running, so the robot is unchecked; the launch file will start it"
        of_robot = [Finding("franka_ros2", "note", detail, "run doctor again while the run waits")]
    yield from of_robot + of_others


def _franka(node: SograbNode, rig: Rig) -> Iterator[Look]:
    """Its endpoints are sought by name, so that they are found even without franka_msgs."""
    franka, hand = rig.arm.franka, rig.gripper.namespace
    if rig.arm.driver == "franka_arm":
        yield _joints(node, franka.joint_states, rig.arm.joint_names)
        load = f"ros2 run controller_manager spawner {franka.controller} --inactive"
        yield partial(_service, node, franka.action + _GOAL, load)
        yield partial(_service, node, f"{franka.controller_manager}/switch_controller")
        recovery = franka.error_recovery + _GOAL * (franka.recovery_kind == "action")
        for name in filter(None, (franka.collision_service, franka.error_recovery and recovery)):
            yield partial(_service, node, name)
        with suppress(SograbError):  # the missing messages are reported with the packages
            yield partial(_mode, load_link("arm_link").RosArmLink(node, rig.arm, Clock()))
    if rig.gripper.driver == "franka_hand":
        yield _joints(node, f"{hand}/joint_states", [])
        for action in ("move", "grasp"):
            fix = "start franka_ros2 with load_gripper:=true; its fake gripper has no actions"
            yield partial(_service, node, f"{hand}/{action}{_GOAL}", fix)


def _others(node: SograbNode, rig: Rig) -> Iterator[Look]:
    """Standard devices are reached as a run would reach them."""
    if (sensor := rig.gripper.force_sensor).topic:
        yield partial(_force, node, sensor, follow_force(node, sensor, Clock()))
    if rig.arm.driver == "trajectory_arm":
        with suppress(SograbError):  # a bad URDF or a missing package has a line of its own
            link = load_link("control_link").RosTrajectoryLink(node, rig.arm, Clock())
            yield partial(_arm, node, link, rig)
    for name, gripper in {"": rig.gripper, **rig.grippers}.items():
        if gripper.driver not in ("sim", "manual", "franka_hand"):
            yield _gripper(node, f"gripper {name}".strip(), gripper, bool(rig.grippers))
    for name, camera in rig.cameras.items():
        if camera.streams:
            with suppress(SograbError):  # so has a bad calibration file
                yield _camera(node, rig, name)
        elif camera.driver == "external":
            fix = f"start zivid-ros in the namespace {name}"
            yield partial(_service, node, f"{name}/capture", fix)
            yield partial(look_at_zivid_ros, node, name, camera)
            yield partial(look_at_frames, node, name)


def _force(node: SograbNode, sensor: ForceSensorSettings, forces: Feed[float]) -> Finding:
    item = f"topic {sensor.topic}"
    for publisher in node.get_publishers_info_by_topic(sensor.topic):
        if not publisher.topic_type.endswith(f"/{sensor.message}"):
            detail = f"it is a {publisher.topic_type}, not a {sensor.message}"
            return Finding(item, "wrong", detail, "set gripper.force_sensor.message")
    return attempt(item, lambda: f"{forces.latest():.2f} N", "start the sensor's driver", "missing")


def _service(node: SograbNode, name: str, fix: str = _START_FRANKA) -> Finding:
    item = f"{'action' if name.endswith(_GOAL) else 'service'} {name.removesuffix(_GOAL)}"
    if (count := node.count_services(node.resolve_service_name(name))) > 1:
        return Finding(item, "wrong", f"{count} nodes offer it", "stop all but one")
    return Finding(item, "fine") if count else Finding(item, "missing", "not offered", fix)


def _joints(node: SograbNode, topic: str, names: list[str]) -> Look:
    item, joints = f"topic {topic}", JointFeed(node, topic, names, LISTENING, Clock())

    def look() -> Finding:
        if not joints.named:
            return Finding(item, "missing", "silent", _START_FRANKA)
        if missing := joints.missing():
            return Finding(item, "wrong", f"waiting for {missing}", "set arm.model or arm.prefix")
        return Finding(item, "fine")

    return look


def _mode(link: Any) -> Finding:
    if not link.states.fresh():
        return Finding("robot state", "note", "not heard, so a stop cannot be named")
    if reason := link.stop_reason():
        return Finding("robot state", "wrong", f"stopped: {reason}", "clear it in Desk")
    return Finding("robot state", "fine")


def _arm(node: SograbNode, link: TrajectoryLink, rig: Rig) -> Finding:
    if missing := link.missing():
        fix = "start the arm's driver, or correct arm.controller and arm.urdf"
        return Finding("arm", "missing", f"waiting for {missing}", fix)
    if not is_active(node, action := rig.arm.controller.action):
        fix = "name the active one in arm.controller.action; a UR's needs its program playing"
        return Finding("arm", "wrong", f"the controller of {action} is not active", fix)
    tcp = rig.arm.robot.chain.forward(link.joints.newest())
    return Finding("arm", "fine", f"its TCP is at {place(tcp[:3, 3])}")


def _gripper(node: SograbNode, item: str, gripper: GripperSettings, one_of_several: bool) -> Look:
    fix = "see the gripper in the rig file"
    try:
        connected = connect_gripper(node, gripper, Clock())
    except SograbError as error:
        return partial(Finding, item, "wrong", str(error), fix)

    def ready() -> str:
        try:
            connected.poll()
        finally:
            connected.disconnect()
        if action := gripper.command.action:
            if not is_active(node, action):
                raise RigError(f"the controller of {action} is not active")
            check_effort(node, gripper)
        return f"{1000 * connected.width():.0f} mm open" if gripper.has_jaws else "listening"

    if one_of_several:
        return partial(attempt, item, ready, "it is needed only while it is fitted", "note")
    return partial(attempt, item, ready, fix, "missing")


def _camera(node: SograbNode, rig: Rig, name: str) -> Look:
    stream = CameraStream(node, rig.cameras[name], rig.arm.base_link)
    judged = cache(lambda: _table_in(stream.glimpse(), rig, name))

    def look() -> Finding:
        try:
            stream.check()
            return judged()
        except RigError as error:
            fix = "see the camera in the rig file"
            return Finding(f"camera {name}", "missing", str(error), fix)

    return look


def _table_in(view: View, rig: Rig, name: str) -> Finding:
    item, for_grasps = f"camera {name}", name in rig.grasp.cameras
    x, y, z = rig.grasp.origin if for_grasps else (*rig.cloth.centre, 0.0)
    try:
        table = find_table(view)
    except RigError as error:
        return Finding(item, "note", str(error), "so its calibration is unchecked")
    off = table.height_at(x, y)
    detail = (
        f"it sees the table at {1000 * off:+.1f} mm, tilted by {table.tilt_deg:.1f} degrees, "
        f"with {1000 * table.noise:.1f} mm of noise"
    )
    # An object may stand on a plinth, which the origin's height then gives.
    if min(abs(off), abs(off - z)) > _TABLE_ERROR or table.tilt_deg > _TABLE_TILT:
        return Finding(item, "wrong", detail, "correct arm.table_height, or calibrate it again")
    if for_grasps and off + _NOISE_BAND * table.noise > rig.grasp.workspace.low[2]:
        return Finding(item, "note", detail, "raise grasp.workspace's floor above that")
    if view.colours is None:
        return Finding(item, "note", detail, "with no colour, fingers may stay in the scans")
    return Finding(item, "fine", detail)


def look_at_zivid_ros(node: Node, name: str, camera: CameraSettings) -> Finding:
    """Ask whichever node stands in the camera's namespace for its parameters."""
    item, request = f"parameters of {name}", GetParameters.Request(names=_ASKED)
    for other, namespace in node.get_node_names_and_namespaces():
        if namespace == f"/{name}":
            with suppress(RigError):
                values = ask(node, GetParameters, f"{name}/{other}/get_parameters", request).values
                # A node that has not declared them all answers with none, or with unset ones.
                if values and all(value.type for value in values):
                    return _judge(item, camera, [value.string_value for value in values])
    return Finding(item, "note", "no zivid-ros node answers, so they are unchecked")


def look_at_frames(node: Node, name: str) -> Finding:
    """Check that the camera's frames would reach the runner."""
    topic = node.resolve_topic_name(frames_of(name).name)
    item, offers = f"topic {topic}", node.get_publishers_info_by_topic(topic)
    if any(each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in offers):
        detail = "it is best effort, so no frame would arrive"
        return Finding(item, "wrong", detail, "use the driver stream_camera")
    return Finding(item, "fine") if offers else Finding(item, "note", "not offered")


def _judge(item: str, camera: CameraSettings, parameters: list[str]) -> Finding:
    serial, file, settings_file, settings = parameters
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
