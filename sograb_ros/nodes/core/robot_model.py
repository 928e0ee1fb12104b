"""Put the arm on TF, with its description, unless the robot's own driver does."""

import html
import importlib
import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped, Vector3
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String

from sograb_ros.arm.chain import along_tool
from sograb_ros.arm.franka import URDFS
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.drivers.settings import optical_frame
from sograb_ros.geometry import Array
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.topics import JOINT_STATES, Topic

DESCRIPTION = Topic("robot_description", String, latched=True)
_PERIOD = 0.05  # s between transforms
_WHITE = '<material name="sograb_white"><color rgba="0.95 0.95 0.95 1"/></material>'


def robot_description(arm: ArmSettings) -> str:
    """Return the rig's own URDF, or Franka's where it is installed, or else the shipped one."""
    if arm.urdf is None and (own := _frankas_own(arm)):
        return own
    robot = ElementTree.parse(arm.urdf.file if arm.urdf else URDFS[arm.model]).getroot()
    for link in robot.findall("link"):
        for shape in [] if link.findall("visual") else link.findall("collision"):
            ElementTree.SubElement(link, "visual").extend([*shape, ElementTree.fromstring(_WHITE)])
    text = ElementTree.tostring(robot, encoding="unicode")
    return text if arm.urdf else text.replace(f'"{arm.model}_', '"' + html.escape(arm.named("")))


def _frankas_own(arm: ArmSettings) -> str:
    if arm.named("") != "fr3_":  # it gives any other arm's links other names than the rig does
        return ""
    try:
        xacro, index = map(importlib.import_module, ("xacro", "ament_index_python"))
        share = Path(index.get_package_share_directory("franka_description"))
    except (ImportError, KeyError, OSError):
        return ""
    file = share / "robots" / "fr3" / "fr3.urdf.xacro"
    return str(xacro.process_file(str(file), mappings={"hand": "true"}).toxml())


def transform(header: Header, child: str, matrix: Array) -> TransformStamped:
    """Write the 4x4 pose of the frame `child`."""
    pose = encode.pose(matrix)
    shift = Vector3(x=pose.position.x, y=pose.position.y, z=pose.position.z)
    moved = Transform(translation=shift, rotation=pose.orientation)
    return TransformStamped(header=header, child_frame_id=child, transform=moved)


def tf_message() -> Any:
    """Return the type `TFMessage`, or None without tf2_msgs, which only a ROS install has."""
    return importlib.import_module("tf2_msgs.msg").TFMessage if find_spec("tf2_msgs") else None


def publish_static(node: SograbNode, transforms: list[TransformStamped]) -> None:
    """Put frames on `/tf_static`, through a new publisher: each keeps only its last message."""
    kind = tf_message()
    node.create_publisher(kind, "/tf_static", DESCRIPTION.qos).publish(kind(transforms=transforms))


def camera_frames(node: SograbNode, names: list[str]) -> list[TransformStamped]:
    """Return the optical frames of fixed cameras."""
    header, cameras = node.header(node.rig.arm.base_frame), node.rig.cameras
    return [transform(header, optical_frame(name), cameras[name].pose()) for name in names]


class Tree:
    """The joints of a URDF."""

    def __init__(self, description: str) -> None:
        from yourdfpy import URDF  # slow to import, and only TF needs it

        self._urdf = URDF.load(io.BytesIO(description.encode()), load_meshes=False)

    def transforms(
        self, header: Header, positions: Mapping[str, float], fixed: bool
    ) -> list[TransformStamped]:
        """Return those of the fixed joints, or of the others. A joint not given stays put."""
        urdf = self._urdf
        urdf.update_cfg({n: positions[n] for n in urdf.actuated_joint_names if n in positions})
        return [
            transform(
                Header(stamp=header.stamp, frame_id=joint.parent),
                joint.child,
                urdf.get_transform(joint.child, joint.parent),
            )
            for joint in urdf.robot.joints
            if (joint.type == "fixed") == fixed
        ]


class RobotModel:
    """Does robot_state_publisher's job inside a node, wherever `tf2_msgs` is installed.

    On a real rig it waits for joint states. Any sooner, ros2_control could take this description,
    which has no hardware in it, for the robot's.
    """

    def __init__(self, node: SograbNode, wanted: Callable[[], bool] = lambda: True) -> None:
        self._node, self._wanted = node, wanted
        self._tree: Tree | None = None
        self._state: JointState | None = None
        self._sent: JointState | None = None
        self._unsent_ticks = 0
        self._message, arm = tf_message(), node.rig.arm
        if self._message and arm.base_frame != arm.base_link:
            raised = along_tool(np.eye(4), arm.table_height)
            publish_static(node, [transform(node.header(arm.base_link), arm.base_frame, raised)])
        if self._message and not arm.by_hand:
            node.subscribe(replace(JOINT_STATES, depth=1), self._on_joints)
            node.create_timer(_PERIOD, self._tick)

    def _on_joints(self, state: JointState) -> None:
        if self._node.rig.arm.joint_names[0] in state.name:
            self._state = state

    def _tick(self) -> None:
        node, arm = self._node, self._node.rig.arm
        if self._tree is None:
            heard = self._state is not None or arm.driver == "sim"
            taken = any(map(node.count_publishers, (DESCRIPTION.name, f"/{DESCRIPTION.name}")))
            if taken or not (heard and self._wanted()):
                return
            self._tree = self._begin()
        state = self._state or encode.joint_state(node.header(), arm, arm.home, 0.0)
        self._unsent_ticks += 1
        if state != self._sent or self._unsent_ticks * _PERIOD >= 1:  # again for a late listener
            positions = dict(zip(state.name, state.position, strict=False))
            moving = self._tree.transforms(state.header, positions, fixed=False)
            self._tf.publish(self._message(transforms=moving))
            self._sent, self._unsent_ticks = state, 0

    def _begin(self) -> Tree:
        node, description = self._node, robot_description(self._node.rig.arm)
        tree = Tree(description)
        simulated = [name for name, camera in node.rig.cameras.items() if camera.driver == "sim"]
        cameras = camera_frames(node, simulated)  # camera_watch gives the real ones
        self._tf = node.create_publisher(self._message, "/tf", 100)
        publish_static(node, tree.transforms(node.header(), {}, fixed=True) + cameras)
        node.publish(DESCRIPTION, String(data=description))
        return tree
