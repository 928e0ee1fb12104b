"""Check the devices that are reached through ROS's standard interfaces, as a run would use them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from rclpy.node import Node

from sograb_ros.arm.path import place
from sograb_ros.drivers.arm import TrajectoryLink
from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import RigError, SograbError
from sograb_ros.geometry import View
from sograb_ros.nodes.hardware.camera_stream import CameraStream
from sograb_ros.nodes.hardware.doctor.finding import Finding, Look, attempt
from sograb_ros.nodes.hardware.grippers import connect_gripper
from sograb_ros.nodes.hardware.vendor import load_link
from sograb_ros.rig.gripper import GripperSettings
from sograb_ros.rig.settings import Rig
from sograb_ros.rig.table import find_table

_TABLE_ERROR = 0.01  # m, and...
_TABLE_TILT = 3.0  # ...degrees: past either, a calibration is wrong and not merely rough
_NOISE_BAND = 2  # standard deviations of one frame, which are four of a usual median's


def standard_looks(node: Node, rig: Rig) -> Iterator[Look]:
    """Yield a look at the arm, each gripper and each camera, if it is of such a kind."""
    if rig.arm.driver == "trajectory_arm":
        with suppress(SograbError):  # a bad URDF or a missing package has a line of its own
            link = load_link("trajectory_link").RosTrajectoryLink(node, rig.arm, Clock())
            yield partial(_arm, link, rig)
    for name, gripper in {"": rig.gripper, **rig.grippers}.items():
        if gripper.driver not in ("sim", "manual", "franka_hand"):
            yield _gripper(node, f"gripper {name}".strip(), gripper, bool(rig.grippers))
    for name, camera in rig.cameras.items():
        if camera.streams:
            with suppress(SograbError):  # so has a bad calibration file
                yield _camera(node, rig, name)


def _arm(link: TrajectoryLink, rig: Rig) -> Finding:
    if missing := link.missing():
        fix = "start the arm's driver, or correct arm.controller and arm.urdf"
        return Finding("arm", "missing", f"waiting for {missing}", fix)
    tcp = rig.arm.robot.chain.forward(link.joints.newest())
    return Finding("arm", "fine", f"its TCP is at {place(tcp[:3, 3])}")


def _gripper(node: Node, item: str, gripper: GripperSettings, one_of_several: bool) -> Look:
    try:
        connected = connect_gripper(node, gripper, Clock())
    except SograbError as error:
        unusable = Finding(item, "wrong", str(error), "see the gripper in the rig file")
        return lambda: unusable

    def ready() -> str:
        try:
            connected.poll()
        finally:
            connected.disconnect()
        return f"{1000 * connected.width():.0f} mm open" if gripper.has_jaws else "listening"

    if one_of_several:
        return lambda: attempt(item, ready, "it is needed only while it is fitted", "note")
    return lambda: attempt(item, ready, "see the gripper in the rig file", "missing")


def _camera(node: Node, rig: Rig, name: str) -> Look:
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
