"""Check the vendors' ROS drivers by listening. Nothing is asked of them but parameters."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from rclpy.node import Node

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed
from sograb_ros.errors import SograbError
from sograb_ros.nodes.hardware.doctor.finding import Finding, Look, attempt
from sograb_ros.nodes.hardware.doctor.standard import standard_looks
from sograb_ros.nodes.hardware.doctor.zivid_ros import look_at_frames, look_at_zivid_ros
from sograb_ros.nodes.hardware.grippers import follow_force
from sograb_ros.nodes.hardware.joint_feed import JointFeed
from sograb_ros.nodes.hardware.vendor import listening, load_link
from sograb_ros.rig.gripper import ForceSensorSettings
from sograb_ros.rig.settings import Rig

LISTENING = 6.0  # s for everything to be discovered and heard
_GOAL = "/_action/send_goal"
_START_FRANKA = "start franka_ros2 in this ROS domain, or correct the name in the rig file"


def check_graph(rig: Rig) -> Iterator[Finding]:
    """Listen until all is fine, or for `LISTENING` seconds."""
    with listening("doctor") as (node, spin):
        robot, others = list(_franka(node, rig)), [*_sensors(node, rig), *standard_looks(node, rig)]
        deadline = time.monotonic() + LISTENING
        while True:
            spin()
            of_robot, of_others = [look() for look in robot], [look() for look in others]
            if time.monotonic() > deadline or all(f.state == "fine" for f in of_robot + of_others):
                break
    if rig.arm.franka.robot_ip and not any(found.state == "fine" for found in of_robot):
        detail = "not running, so the robot is unchecked; the launch file will start it"
        of_robot = [Finding("franka_ros2", "note", detail, "run doctor again while the run waits")]
    yield from of_robot + of_others


def _franka(node: Node, rig: Rig) -> Iterator[Look]:
    """Its endpoints are sought by name, so that they are found even without franka_msgs."""
    franka, hand = rig.arm.franka, rig.gripper.namespace
    if rig.arm.driver == "franka_arm":
        yield _joints(node, franka.joint_states, rig.arm.joint_names)
        load = f"ros2 run controller_manager spawner {franka.controller} --inactive"
        yield partial(_service, node, franka.action + _GOAL, load)
        yield partial(_service, node, f"{franka.controller_manager}/switch_controller")
        if franka.collision_service:
            yield partial(_service, node, franka.collision_service)
        if franka.error_recovery:
            suffix = _GOAL if franka.recovery_kind == "action" else ""
            yield partial(_service, node, franka.error_recovery + suffix)
        with suppress(SograbError):  # the missing messages are reported with the packages
            yield partial(_mode, load_link("arm_link").RosArmLink(node, rig.arm, Clock()))
    if rig.gripper.driver == "franka_hand":
        yield _joints(node, f"{hand}/joint_states", [])
        for action in ("move", "grasp"):
            fix = "start franka_ros2 with load_gripper:=true; its fake gripper has no actions"
            yield partial(_service, node, f"{hand}/{action}{_GOAL}", fix)


def _sensors(node: Node, rig: Rig) -> Iterator[Look]:
    if (sensor := rig.gripper.force_sensor).topic:
        yield partial(_force, node, sensor, follow_force(node, sensor, Clock()))
    for name, camera in rig.cameras.items():
        if camera.driver == "external":
            fix = f"start zivid-ros in the namespace {name}"
            yield partial(_service, node, f"{name}/capture", fix)
            yield look_at_zivid_ros(node, name, camera)
            yield partial(look_at_frames, node, name)


def _force(node: Node, sensor: ForceSensorSettings, forces: Feed[float]) -> Finding:
    item = f"topic {sensor.topic}"
    for publisher in node.get_publishers_info_by_topic(sensor.topic):
        if not publisher.topic_type.endswith(f"/{sensor.message}"):
            detail = f"it is a {publisher.topic_type}, not a {sensor.message}"
            return Finding(item, "wrong", detail, "set gripper.force_sensor.message")
    return attempt(item, lambda: f"{forces.latest():.2f} N", "start the sensor's driver", "missing")


def _service(node: Node, name: str, fix: str = _START_FRANKA) -> Finding:
    item = f"{'action' if name.endswith(_GOAL) else 'service'} {name.removesuffix(_GOAL)}"
    if (count := node.count_services(node.resolve_service_name(name))) > 1:
        return Finding(item, "wrong", f"{count} nodes offer it", "stop all but one")
    return Finding(item, "fine") if count else Finding(item, "missing", "not offered", fix)


def _joints(node: Node, topic: str, names: list[str]) -> Look:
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
