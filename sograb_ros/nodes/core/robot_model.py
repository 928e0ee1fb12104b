"""Put the arm on TF, with its description, unless the robot's own driver does."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped, Vector3
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String

from sograb_ros.arm.chain import along_tool
from sograb_ros.drivers.settings import optical_frame
from sograb_ros.geometry import Array
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.topics import JOINT_STATES, Topic

DESCRIPTION = Topic("robot_description", String, latched=True)
_PERIOD = 0.05  # s between transforms


def transform(header: Header, child: str, matrix: Array) -> TransformStamped:
    """Write the 4x4 pose of the frame `child`."""
    pose = encode.pose(matrix)
    shift = Vector3(x=pose.position.x, y=pose.position.y, z=pose.position.z)
    moved = Transform(translation=shift, rotation=pose.orientation)
    return TransformStamped(header=header, child_frame_id=child, transform=moved)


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
        if find_spec("tf2_msgs"):
            from tf2_msgs.msg import TFMessage

            self._message: Any = TFMessage
            if node.rig.arm.base_frame != node.rig.arm.base_link:
                self._publish_table()
            if not node.rig.arm.by_hand:
                node.subscribe(replace(JOINT_STATES, depth=1), self._on_joints)
                node.create_timer(_PERIOD, self._tick)

    def _publish_table(self) -> None:
        """Use a publisher of its own, since each keeps only its last message."""
        node, arm = self._node, self._node.rig.arm
        raised = along_tool(np.eye(4), arm.table_height)
        table = transform(node.header(arm.base_link), arm.base_frame, raised)
        publisher = node.create_publisher(self._message, "/tf_static", DESCRIPTION.qos)
        publisher.publish(self._message(transforms=[table]))

    def _on_joints(self, state: JointState) -> None:
        if self._node.rig.arm.joint_names[0] in state.name:
            self._state = state

    def _tick(self) -> None:
        node, arm = self._node, self._node.rig.arm
        if self._tree is None:
            heard = self._state is not None or arm.driver == "sim"
            if not (heard and self._wanted()) or node.count_publishers(DESCRIPTION.name):
                return
            self._tree = self._begin()
        state = self._state or JointState(
            header=node.header(), name=arm.joint_names, position=arm.home
        )
        self._unsent_ticks += 1
        if state != self._sent or self._unsent_ticks * _PERIOD >= 1:  # again for a late listener
            positions = dict(zip(state.name, state.position, strict=False))
            moving = self._tree.transforms(state.header, positions, fixed=False)
            self._tf.publish(self._message(transforms=moving))
            self._sent, self._unsent_ticks = state, 0

    def _begin(self) -> Tree:
        from sograb_ros.nodes.core.description import robot_description

        node, rig = self._node, self._node.rig
        description = robot_description(rig.arm)
        tree, header = Tree(description), node.header(rig.arm.base_frame)
        fixed = tree.transforms(header, {}, fixed=True) + [
            transform(header, optical_frame(name), camera.pose())
            for name, camera in rig.cameras.items()
            if camera.driver == "sim"  # camera_watch gives the real ones
        ]
        self._tf = node.create_publisher(self._message, "/tf", 100)
        node.publish(
            Topic("/tf_static", self._message, latched=True), self._message(transforms=fixed)
        )
        node.publish(DESCRIPTION, String(data=description))
        return tree
