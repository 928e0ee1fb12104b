"""The device interfaces of `devices`, over ROS. Both ends of each message are here."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import cast

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from sograb_ros.action import Grip, MoveArm
from sograb_ros.arm.trajectory import Trajectory
from sograb_ros.devices import ForceSource, Grasp, GripperReading, Motion, Move
from sograb_ros.errors import RigError
from sograb_ros.geometry import View
from sograb_ros.manual import UNKNOWN_GRASP
from sograb_ros.msg import CameraFrame, GripperState
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.clients import Action, Service
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.topics import GRIPPER_STATE, PLANNED_PATH, first_field, frames_of, poses_of
from sograb_ros.runs import decode
from sograb_ros.srv import Stage

MOVE_ARM, WAY_HOME, GRIP, FIT = "arm/move", "arm/way_home", "gripper/grip", "gripper/fit"


def show_paths(node: SograbNode, paths: Sequence[Trajectory]) -> None:
    """Publish where the tool will go."""
    header = node.header(node.rig.arm.base_frame)
    poses = (encode.pose(pose) for path in paths for pose in path.sketch(node.rig.arm))
    stamped = [PoseStamped(header=header, pose=pose) for pose in poses]
    node.publish(PLANNED_PATH, Path(header=header, poses=stamped))


def move_goal(move: Move) -> MoveArm.Goal:
    """Write the goal of `MoveArm`."""
    return MoveArm.Goal(
        joints=[float(joint) for joint in move.joints],
        poses=[encode.pose(pose) for pose in move.poses],
        straight=move.straight,
        speed=float(move.speed),
        tool_offset=float(move.tool_offset),
    )


def requested_move(goal: MoveArm.Goal, planned: Sequence[Move] = ()) -> Move:
    """Read the goal of `MoveArm`. A line may press as hard as the `planned` ones with its tool."""
    poses = tuple(decode.pose(pose) for pose in goal.poses)
    forces = [m.press_force for m in planned if goal.straight and m.tool_offset == goal.tool_offset]
    figures = goal.speed, goal.tool_offset, max(forces, default=0.0)
    return Move(tuple(goal.joints), poses, goal.straight, *figures)


def report_motion(motion: Motion, result: MoveArm.Result) -> None:
    """Fill the result of `MoveArm`."""
    result.pose = encode.pose(motion.pose)
    result.started, result.finished = encode.stamp(motion.started), encode.stamp(motion.finished)


def gripper_state(reading: GripperReading) -> GripperState:
    """Write a reading."""
    return GripperState(
        header=Header(stamp=encode.stamp(reading.time)),
        width=float(reading.width),
        force=float(reading.force),
        force_source=reading.force_source,
        holding=bool(reading.holding),
    )


def _reading(state: GripperState) -> GripperReading:
    time, source = decode.seconds(state.header.stamp), cast(ForceSource, state.force_source)
    return GripperReading(time, state.width, state.force, source, state.holding)


class RemoteArm:
    """The arm behind `arm/move`."""

    def __init__(self, node: Commander) -> None:
        self._node, self._client = node, Action(node, MoveArm, MOVE_ARM)
        self._way_home = Service(node, Trigger, WAY_HOME)

    def way_home(self) -> str:
        """Have a real arm show and describe the way home, with which its next move will begin."""
        timeout = self._node.rig.timeouts.action
        return self._node.call(self._way_home, Trigger.Request(), timeout).message

    def move(self, move: Move) -> Motion:
        """Carry out one move."""
        goal = move_goal(move)
        result = self._node.act(self._client, goal, self._node.rig.timeouts.action)
        started, finished = decode.seconds(result.started), decode.seconds(result.finished)
        return Motion(decode.pose(result.pose), started, finished)


class RemoteGripper:
    """The gripper behind `gripper/grip` and `gripper/state`."""

    def __init__(self, node: Commander) -> None:
        self._node, self._client = node, Action(node, Grip, GRIP)
        self._readings: deque[GripperReading] = deque(maxlen=GRIPPER_STATE.depth)
        self._fit = Service(node, Stage, FIT)
        node.subscribe(GRIPPER_STATE, self._on_state)

    def fit(self, name: str) -> None:
        """Say which of the rig's grippers is on the arm."""
        self._node.call(self._fit, Stage.Request(task=name), self._node.rig.timeouts.action)

    def open(self, width: float, speed: float) -> None:
        """Move the fingers to `width`."""
        self._readings.clear()
        self._grip(width=float(width), speed=float(speed))

    def close(self, force: float, speed: float, slow_width: float) -> Grasp:
        """Close until `force` or until shut."""
        result = self._grip(force=float(force), speed=float(speed), slow_width=float(slow_width))
        return Grasp(_reading(result.state), result.peak_force)

    def reading(self) -> GripperReading:
        """Return the latest reading that has arrived."""
        return self._readings[-1] if self._readings else UNKNOWN_GRASP.reading

    def readings(self, since: float, until: float) -> list[GripperReading]:
        """Return the readings between two times, once one at least as late has arrived."""
        self._node.wait(
            lambda: bool(self._readings) and self._readings[-1].time >= until,
            self._node.rig.timeouts.silence,
            f"the gripper sent nothing new on {GRIPPER_STATE.name}",
        )
        readings = [reading for reading in list(self._readings) if since <= reading.time <= until]
        if not readings:
            raise RigError("the gripper's readings miss the arm's motion; do their clocks agree?")
        return readings

    def _grip(self, **goal: float) -> Grip.Result:
        return self._node.act(self._client, Grip.Goal(**goal), self._node.rig.timeouts.action)

    def _on_state(self, state: GripperState) -> None:
        self._readings.append(_reading(state))
        self._node.notify()


class RemoteCameras:
    """Cameras that each offer `capture` and `points/xyzrgba`."""

    def __init__(self, node: Commander, names: Sequence[str]) -> None:
        self._node = node
        cameras = {name: node.rig.cameras[name] for name in names}
        self._fixed = {name: encode.pose(c.pose()) for name, c in cameras.items() if not c.streams}
        self._placed: dict[str, PoseStamped] = {}
        self._triggers = {name: Service(node, Trigger, f"{name}/capture") for name in names}
        self._latest: dict[str, tuple[Header, bytes]] = {}
        for name in names:
            node.subscribe(frames_of(name), partial(self._on_frame, name), raw=True)
            if name not in self._fixed:
                node.subscribe(poses_of(name), partial(self._on_pose, name))

    def capture(self) -> list[CameraFrame]:
        """Take one frame with each camera, in turn, since their projectors interfere."""
        return [self._capture_with(name) for name in self._triggers]

    def views(self) -> list[View]:
        """Capture, and return what each camera saw."""
        return list(map(self.view, self.capture()))

    def view(self, frame: CameraFrame) -> View:
        """Return a frame of the latest capture."""
        cloud = deserialize_message(self._latest[frame.camera][1], frames_of(frame.camera).type)
        return decode.captured_view(cloud, frame)

    def _capture_with(self, name: str) -> CameraFrame:
        timeout = self._node.rig.timeouts.capture
        asked = decode.nanoseconds(self._node.header().stamp)
        self._latest.pop(name, None)
        self._node.call(self._triggers[name], Trigger.Request(), timeout)

        def fresh() -> Header | None:
            # A frame stamped before the trigger is a late one of an earlier capture.
            header = self._latest.get(name, (Header(),))[0]
            return header if decode.nanoseconds(header.stamp) >= asked else None

        header = self._node.wait(fresh, timeout, f"{name} sent no frame stamped after its trigger")
        if name in self._fixed:
            return CameraFrame(camera=name, header=header, pose=self._fixed[name])
        self._node.wait(
            lambda: self._placed.get(name, PoseStamped()).header.stamp == header.stamp,
            timeout,
            f"{name} sent no pose for its frame",
        )
        return CameraFrame(camera=name, header=header, pose=self._placed[name].pose)

    def _on_pose(self, name: str, placed: PoseStamped) -> None:
        self._placed[name] = placed
        self._node.notify()

    def _on_frame(self, name: str, data: bytes) -> None:
        self._latest[name] = (first_field(data, Header), data)
        self._node.notify()
