"""`sograb hand-eye`: connect the devices, gather shots, and write the result into the rig."""

import json
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
from numpy.linalg import inv
from ruamel.yaml import YAML

from sograb_ros.devices import Move
from sograb_ros.drivers.clock import Clock
from sograb_ros.geometry import Array, View
from sograb_ros.nodes.core import network
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.host import Host, node_class
from sograb_ros.nodes.core.remote import RemoteArm, RemoteCameras
from sograb_ros.nodes.hardware.setup.questions import go_on, length, tell
from sograb_ros.nodes.hardware.vendor import JointFeed
from sograb_ros.outputs import write_output
from sograb_ros.rig.hand_eye import Placed, place_cameras
from sograb_ros.rig.posing import Posing
from sograb_ros.rig.settings import Rig
from sograb_ros.tables import name_key

_PLACING = "hand_eye", "multi_camera", "calibration_units", "position", "target", "roll_deg"
_ANYWHERE = "1 0 0 0\n0 1 0 0\n0 0 1 1\n0 0 0 1\n"  # a pose to capture under, until one is known


def calibrate_simulated(rig: Rig, names: Sequence[str]) -> dict[str, Placed]:
    """Calibrate a simulated rig's cameras, with the board already in the hand."""
    from sograb_ros.sim.board import BoardWorld  # Open3D loads slowly
    from sograb_ros.sim.rig import SimulatedRig

    sim = SimulatedRig(rig, names, cast(Any, BoardWorld()))
    sim.table, sim.grain = rig.sim.table_colour, rig.sim.table_grain
    posing = Posing(rig, names, lambda: list(map(sim.capture, names)), bool, tell)
    posing.by_arm(sim.arm)
    return place_cameras(posing.shots, names)


def calibrate(file: Path, names: Sequence[str], on_wrist: bool, jog: bool) -> dict[str, Placed]:
    """Return the poses of real cameras in the rig's frame, or in the TCP's."""
    network.attach()
    for number in (signal.SIGTERM, signal.SIGHUP):  # as Ctrl-C does, these must stop the arm
        signal.signal(number, signal.default_int_handler)
    with TemporaryDirectory() as folder, Host() as host:
        (anywhere := Path(folder, "anywhere.txt")).write_text(_ANYWHERE, "utf-8")
        unplaced = {"hand_eye": json.dumps(str(anywhere)), "calibration_units": "m"}
        unplaced |= {"multi_camera": "null", "stream.tf": "false", "stream.mount": "''"}
        changes = [f"rig.cameras.{n}.{k}={v}" for n in names for k, v in unplaced.items()]
        parameters = {"rig": str(file), "set": changes}
        node = host.add(Commander, "hand_eye", parameters)
        rig, cameras, arm = node.rig, RemoteCameras(node, names), RemoteArm(node)
        nodes = rig.robot_nodes(names, "", moves=False)
        if moves := not (jog or rig.arm.by_hand):
            nodes["arm"] = rig.arm.driver
        for name, executable in nodes.items():
            host.add(node_class(executable), name, parameters)
        tell(f"Waiting for {', '.join(nodes) or 'the cameras'}...")
        node.await_ready(list(nodes), rig.timeouts.startup)
        views: list[View] = []

        def look() -> list[View]:
            views[:] = cameras.views()
            return views

        posing = Posing(rig, names, look, go_on, tell, on_wrist)
        if moves:
            posing.confirm(f"Empty the hand, and stand clear: it will go home. {arm.way_home()}")
            arm.move(Move(joints=rig.arm.home))
            posing.by_arm(arm)
        elif rig.arm.by_hand:
            posing.with_no_arm(length("How thick the board is", None, 0, 0.05))
        else:
            topic, stale_after = rig.arm.following.joint_states, rig.arm.following.stale_after
            joints = JointFeed(node, topic, rig.arm.joint_names, stale_after, Clock())
            posing.by_jogging(lambda: rig.arm.robot.chain.forward(joints.latest()))
        found = place_cameras(posing.shots, names)
        # A driver may give its points in another frame than the optical one that they were seen in.
        for name, view in zip(names, views, strict=True):
            own = found[name].pose @ inv(view.pose) @ rig.cameras[name].pose()
            found[name] = found[name]._replace(pose=own)
        return found


def write_poses(file: Path, rig: Rig, poses: Mapping[str, Array], on_wrist: bool) -> None:
    """Save each pose beside the rig file, and name it there. The file keeps its comments."""
    arm, editor = rig.arm, YAML()
    editor.width = 1000  # columns, so that it folds no line
    mount = (arm.urdf.tip_link if arm.urdf else arm.named("hand_tcp")) if on_wrist else ""
    into = np.eye(4)  # from the frame of `poses` to that of a calibration file
    into[2, 3] = 0 if on_wrist else arm.table_height
    if on_wrist and arm.urdf:
        into = arm.urdf.tcp_pose
    content = editor.load(file.read_bytes())
    for name, pose in poses.items():
        saved = pose_file(file, name)
        rows = "".join(f"- {row}\n" for row in (into @ pose).round(7).tolist())
        text = f"# {name} in {mount or arm.base_link}, in m\ntransform:\n{rows}"
        write_output(saved, text.encode(), shelf=saved.parent)  # a refusal would waste the poses
        camera = _under(content, "cameras")[name]
        _drop(camera, *_PLACING)
        camera.update(hand_eye=saved.name, calibration_units="m")
        if rig.cameras[name].streams:
            _drop(stream := _under(camera, "stream"), "tf", "mount")
            stream.update({"mount": mount} if mount else {})
    editor.dump(content, draft := file.with_name(f".{file.name}"))
    draft.replace(file)


def pose_file(rig_file: Path, camera: str) -> Path:
    """Return where a camera's calibration is kept."""
    return rig_file.with_name(f"{rig_file.stem}_{camera}.yaml")


def _under(group: Any, key: str) -> Any:
    return next(value for typed, value in group.items() if name_key(typed) == name_key(key))


def _drop(group: Any, *keys: str) -> None:
    for typed in [typed for typed in group if name_key(typed) in map(name_key, keys)]:
        del group[typed]
