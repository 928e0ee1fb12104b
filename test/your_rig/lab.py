"""A lab that is not a Franka lab: simulated physics behind ROS's standard interfaces.

Cameras, joint states and switches use real messages. The actions need control_msgs, so without it
`standing_in` puts the same behaviour just behind the module that imports it.
"""

import queue
import sys
import threading
import time
from math import pi
from types import SimpleNamespace

import numpy as np
import yaml
from geometry_msgs.msg import Transform, TransformStamped, Vector3
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, JointState, PointCloud2
from std_msgs.msg import Bool, String

from sograb_ros.devices import Move
from sograb_ros.drivers.clock import Clock
from sograb_ros.geometry import look_at
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.hardware.camera_stream import LiveTransforms
from sograb_ros.nodes.hardware.vendor import JointFeed
from sograb_ros.nodes.session import Session
from sograb_ros.paths import CONFIG
from sograb_ros.runs.folder import Run
from sograb_ros.runs.rig import load_rig
from sograb_ros.sim.grasp_rig import GraspRig
from sograb_ros.suites.registry import load_plan

URDF = CONFIG / "arms" / "ur5e.urdf"
HOME = [0.0, -pi / 2, pi / 2, -pi / 2, -pi / 2, 0.0]
FOLLOW = "/scaled_joint_trajectory_controller/follow_joint_trajectory"
GRIP, KNUCKLE, SHUT = "/robotiq_gripper_controller/gripper_cmd", "knuckle_joint", 0.7929
FORCES = [0.5, 40]  # N
PATIENT = 60.0  # s; a busy test machine must not look like a silent device
TIMEOUTS = dict.fromkeys(("heartbeat", "silence", "capture"), PATIENT)


def until(condition, timeout=8 * PATIENT):
    assert Clock().wait(condition, timeout)


def write(path, content):
    path.write_text(yaml.safe_dump(content))
    return path


def stamped(parent, child, pose, stamp):
    placed, link = encode.pose(pose), TransformStamped(child_frame_id=child)
    shift = Vector3(x=placed.position.x, y=placed.position.y, z=placed.position.z)
    link.header.frame_id, link.header.stamp = parent, stamp
    link.transform = Transform(translation=shift, rotation=placed.orientation)
    return link


class Job:
    """Something that the physics does, as a `Goal`."""

    def __init__(self, work):
        self.work, self.result, self.stop = work, None, False

    def outcome(self):
        return self.result

    def cancel(self):
        self.stop = True


class Camera:
    """Streams as realsense-ros does: 16-bit millimetres with colour, or an unordered cloud."""

    def __init__(self, node, name, see, noise, as_cloud=False, reliable=True):
        self.node, self.frame, self.see = node, f"{name}_color_optical_frame", see
        self.noise, self.as_cloud, self.lag, self.silent = noise, as_cloud, 0.0, False
        self._random = np.random.default_rng(0)
        qos, start = 10 if reliable else qos_profile_sensor_data, f"/camera/{name}"
        if as_cloud:
            self.stream = {"points": f"{start}/depth/color/points"}
            self._cloud = node.create_publisher(PointCloud2, self.stream["points"], qos)
        else:
            aligned = f"{start}/aligned_depth_to_color"
            self.stream = {"depth": f"{aligned}/image_raw", "colour": f"{start}/color/image_raw"}
            self._depth, self._colour = (
                node.create_publisher(Image, topic, qos) for topic in self.stream.values()
            )
            self._info = node.create_publisher(CameraInfo, f"{aligned}/camera_info", 10)
        node.create_timer(0.06, self._publish)

    def _publish(self):
        if self.silent:
            return
        header = self.node.header(self.frame)
        header.stamp = encode.stamp(time.time() - self.lag)
        view = self.see()
        depth = view.points[..., 2]
        noisy = depth + self.noise * self._random.standard_normal(depth.shape, np.float32)
        noisy[self._random.random(depth.shape, np.float32) < 0.02] = np.nan
        if self.as_cloud:
            seen = np.isfinite(noisy)
            points = view.points[seen] * (noisy / depth)[seen, None]
            self._cloud.publish(encode.cloud(header, points, view.colours[seen]))
            return
        height, width = depth.shape
        row, column = np.argwhere(np.isfinite(depth))[0]
        cx, cy = (width - 1) / 2, (height - 1) / 2
        focal = float((row - cy) * depth[row, column] / view.points[row, column, 1])
        k = [focal, 0.0, cx, 0.0, focal, cy, 0.0, 0.0, 1.0]
        self._info.publish(CameraInfo(header=header, width=width, height=height, k=k))
        counts = np.nan_to_num(1000 * noisy).round().astype("<u2")
        for out, pixels, kind in (
            (self._depth, counts, "16UC1"),
            (self._colour, view.colours, "rgb8"),
        ):
            data = encode.byte_array(pixels.tobytes())
            size = {"height": height, "width": width, "step": len(data) // height}
            out.publish(Image(header=header, encoding=kind, data=data, **size))


class Lab(SograbNode):
    """A UR5e over a table, whose physics runs on one thread, as fast as it can."""

    default_name = "lab"

    def build(self, folder, plan, eyes, size=(212, 160), fov=0.45, table=0.0, **sim):
        """`eyes` holds each camera's position, by name. `sim` changes the simulator's settings."""
        self.folder, self.table = folder, table
        self.plan = write(folder / "plan.yaml", plan)
        optics = {"width": size[0], "height": size[1], "fov": fov, "target": [0.5, 0, 0.02]}
        self.arm = {
            "urdf": {"file": str(URDF), "tcp": [0, 0, 0.14]},
            "table_height": table,
            "home": HOME,
            "speed": 1,
            "tool_speed": 0.3,
        }
        truth = {
            "arm": self.arm,
            "cameras": {name: {"position": list(eye), **optics} for name, eye in eyes.items()},
            "grasp": {"cameras": list(eyes)},
            "sim": {"sensor": {"depth_noise": 0, "dropout": 0}, **sim},
        }
        self.truth = load_rig(write(folder / "truth.yaml", truth))
        self.sim = GraspRig(self.truth, load_plan(self.plan).objects)
        self.sim.on_step = self._check_stop
        self.force, self.log, self.cameras, self.trees = 2.0, [], {}, []
        self.joint_names = self.truth.arm.joint_names
        self.links = {}  # by child: parent, what gives its pose, and whether it is static
        self.tf_stopped = False
        self._jobs, self._job = queue.Queue(), None
        self._look()
        self._joints = self.create_publisher(JointState, "/joint_states", 1)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._description = self.create_publisher(String, "/robot_description", latched)
        self._description.publish(String(data=URDF.read_text()))
        self.create_subscription(Bool, "/valve", lambda on: self.squeeze(self.force * on.data), 10)
        self.create_timer(0.04, self._publish)
        threading.Thread(target=self._live, daemon=True).start()
        return self

    def stream(self, name, noise=0.001, frames=3, **options):
        """Start a camera, and return its entry for a rig file, but for where it is."""
        camera = self.cameras[name] = Camera(
            self, name, lambda: self._views[name], noise, **options
        )
        stream = camera.stream | {"settle": 0.0, "frames": frames, "stale_after": PATIENT}
        return {"driver": "stream_camera", "stream": stream}

    def aimed(self, name, **options):
        """Return that entry, with the camera's position and target."""
        truth = self.truth.cameras[name]
        place = {"position": [*truth.position], "target": [*truth.target]}
        return self.stream(name, **options) | place

    def in_base(self, name):
        """Return a camera's true pose in the robot's base frame."""
        pose = look_at(self.truth.cameras[name].position, self.truth.cameras[name].target)
        pose[2, 3] += self.table
        return pose

    def real_arm(self):
        room = {"low": [0.2, -0.4, 0], "high": [0.8, 0.4, 0.7]}
        controller = {"action": FOLLOW, "stale_after": PATIENT, "answer_timeout": PATIENT}
        safety = {"workspace": room, "fingertip": 0.009, "table_clearance": 0.003}
        return self.arm | safety | {"driver": "trajectory_arm", "controller": controller}

    def real_gripper(self, driver="gripper_command"):
        command = {"action": GRIP, "joint": KNUCKLE, "closed_position": SHUT, "still_time": 0.1}
        patience = {"stale_after": PATIENT, "answer_timeout": PATIENT}
        return {"driver": driver, "forces": FORCES, "command": command, **patience}

    def rig_file(self, arm, gripper, cameras, **more):
        box = {"low": [0.43, -0.07, 0.003], "high": [0.57, 0.07, 0.14]}
        grasp = {"cameras": list(cameras), "workspace": box}
        rig = {"arm": arm, "gripper": gripper, "cameras": cameras, "grasp": grasp}
        return write(self.folder / "rig.yaml", rig | {"timeouts": TIMEOUTS, "squeezers": {}} | more)

    def submit(self, work):
        self._jobs.put(job := Job(work))
        return job

    def do(self, work):
        job = self.submit(work)
        until(lambda: job.result is not None)
        assert job.result == ""

    def follow(self, times, positions):
        """Follow a trajectory's points, as its controller would."""
        self.log.append("move")

        def work():
            sim, steps = self.sim, int(np.ceil(times[-1] / self.sim.world.timestep))
            at = np.linspace(0, times[-1], steps + 1)[1:]
            path = np.transpose([np.interp(at, times, q) for q in np.transpose(positions)])
            for joints, hand in zip(path, self.truth.arm.robot.chain.forward(path), strict=True):
                sim.world.advance(times[-1] / steps, hand)
                sim.arm.joints = joints
                self._check_stop()

        return self.submit(work)

    def squeeze(self, force, width=0.08):
        """Close until the fingers stall at a force, or with none, go to a width."""
        self.log.append(f"grip {force:.0f}" if force else "open")
        gripper = self.sim.gripper
        if force:
            return self.submit(lambda: gripper.close(force, 0.1, gripper.width()))
        return self.submit(lambda: gripper.open(width, 0.1))

    def command(self, position, effort):
        """As Robotiq's driver does, scale the effort onto a register that starts at the least."""
        least, most = FORCES
        force = least + int(255 * min(effort / most, 1)) / 255 * (most - least)
        return self.squeeze(force * (position >= SHUT), 0.08 * (1 - position / SHUT))

    @property
    def knuckle(self):
        return SHUT * (1 - self.sim.world.width / 0.08)

    def _check_stop(self):
        if self._job and self._job.stop:
            raise InterruptedError("cancelled")

    def _live(self):
        while not self.closing.is_set():
            try:
                job = self._job = self._jobs.get(timeout=0.1)
            except queue.Empty:
                continue
            try:
                job.work()
                self._look()
                job.result = ""
            except Exception as error:
                job.result = str(error) or repr(error)

    def _look(self):
        self._views = {name: self.sim.capture(name) for name in self.sim.cameras}

    def _publish(self):
        header = self.header()
        names, positions = [KNUCKLE, *self.joint_names], [self.knuckle, *self.sim.arm.joints]
        self._joints.publish(JointState(header=header, name=names, position=map_floats(positions)))
        for child, (parent, pose, static) in list(self.links.items()):
            for tree in self.trees if static or not self.tf_stopped else ():
                link = stamped(parent, child, pose(), header.stamp)
                tree.add(SimpleNamespace(transforms=[link]), static)


def map_floats(values):
    return [float(value) for value in values]


def behind_interfaces(lab, monkeypatch, parallel=False):
    """Offer the lab's arm, gripper and TF, through ROS's own packages if they are installed."""
    try:
        from your_rig.servers import serve
    except ImportError:
        standing_in(lab, monkeypatch)
    else:
        serve(lab, parallel)


def standing_in(lab, monkeypatch):
    """Put the lab behind the code that needs control_msgs and tf2_msgs."""

    class Link:
        def __init__(self, node, arm, clock):
            self.joints = JointFeed(node, "/joint_states", arm.joint_names, PATIENT, clock)
            self.missing = self.joints.missing

        def follow(self, trajectory, slack):
            return lab.follow(trajectory.times, trajectory.positions)

    class GripperAction:
        def __init__(self, node, gripper):
            self.ready, self.position = lambda: True, 0.0

        def send(self, position, velocity, effort):
            return lab.command(position, effort)

    links = SimpleNamespace(RosTrajectoryLink=Link, GripperAction=GripperAction)
    monkeypatch.setitem(sys.modules, "sograb_ros.nodes.hardware.control_link", links)
    monkeypatch.setattr(LiveTransforms, "listen", lambda tree: lab.trees.append(tree))


class Operator:
    """Runs a plan, and does what each prompt asks. `tasks` adds deeds, by a prompt's words."""

    def __init__(self, lab, host, rig, *settings, tasks=None):
        self.lab, self.out, self.prompts, self.tasks = lab, lab.folder / "run", [], tasks or {}
        self.runner = Session.prepare(lab.plan, rig, self.out, settings).start(host)
        self.control = self.runner.control

    def work(self):
        """Go on until the end or a fault, and return the fault."""
        until(self._over)
        return self.control.fault or str(self.runner.failure or "")

    def results(self):
        return Run.open(self.out).results()

    def _over(self):
        if self.control.state == "waiting":
            self.control.command("start")
        elif self.control.state == "prompt":
            self.prompts.append(prompt := self.control.prompt)
            deed = next((deed for words, deed in self.tasks.items() if words in prompt), None)
            if prompt.startswith("Place object") and not deed:
                self.place()
            if not (deed and deed(self)):  # a deed that returns something has answered
                self.control.command("confirm")
        return self.control.state == "fault" or self.runner.finished.is_set()

    def place(self, fingers="FR"):
        trial, sim = self.runner.loop.current, self.lab.sim
        self.lab.do(lambda: sim.fit_gripper(fingers))
        self.lab.do(lambda: sim.place_object(trial.labels["object"], trial.labels["hardness"], 1))

    def grasp(self):
        lab, path = self.lab, load_plan(self.lab.plan).path(self.lab.truth)
        for move in path.approach, path.descend:
            lab.do(lambda move=move: lab.sim.arm.move(move))
        lab.do(lambda: lab.sim.gripper.close(lab.force, 0.1, 0.08))

    def lift(self, tilt=0.1):
        """Be the hand, which is neither straight nor exact."""
        lab, path = self.lab, load_plan(self.lab.plan).path(self.lab.truth)
        lifted = path.lift.poses[0].copy()
        lifted[:3, 3] += (0.004, -0.003, 0.002)
        lifted[:3, :3] @= Rotation.from_rotvec([tilt / 2, tilt, 2 * tilt]).as_matrix()
        lab.do(lambda: lab.sim.arm.move(path.lift))
        lab.do(lambda: lab.sim.arm.move(Move(poses=(lifted,), straight=True)))

    def withdraw(self):
        self.lab.do(self.lab.sim.arm.jump_home)
