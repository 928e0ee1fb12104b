"""One node that serves a simulated arm, gripper and cameras as the hardware nodes would."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from rclpy.time import Time
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from sograb_ros.action import Grip, MoveArm
from sograb_ros.drivers.settings import optical_frame
from sograb_ros.errors import InputError
from sograb_ros.nodes import encode
from sograb_ros.nodes.clients import Answer, Asked
from sograb_ros.nodes.core import remote
from sograb_ros.nodes.device import DeviceNode, Goal
from sograb_ros.nodes.topics import GRIPPER_STATE, JOINT_STATES, frames_of
from sograb_ros.runs import decode
from sograb_ros.sim.rig import SimulatedRig
from sograb_ros.srv import Stage

_STATE_PERIOD = 0.1  # s on the rig's clock; a change in `holding` is published at once
_IDLE_PERIOD = 1.0  # s on the wall clock, for viewers that start late


class SimulatedRigNode(DeviceNode):
    """Runs the physics on its worker, only inside goals. A benchmark supplies `build`."""

    default_name = "sim"

    def build(self) -> SimulatedRig:
        """Return the rig to serve. Its `stage` gets each task, with `seed` among the details."""
        raise NotImplementedError

    def setup(self) -> None:
        """Offer the actions, the cameras and `sim/stage`."""
        self.sim = self.build()
        self._moving, self._frames_sent = False, 0
        self._show_rest()
        self.serve_action(MoveArm, remote.MOVE_ARM, self._move)
        self.serve_action(Grip, remote.GRIP, self._grip)
        self.serve(Stage, "sim/stage", self._stage)
        for camera in self.sim.cameras:
            self.advertise(frames_of(camera))
            self.serve(Trigger, f"{camera}/capture", partial(self._capture, camera))
        self.create_timer(_IDLE_PERIOD, self._repeat_joints)

    def _move(self, goal: Goal[MoveArm.Goal, MoveArm.Result]) -> None:
        with self._running(goal):
            remote.report_motion(
                self.sim.arm.move(remote.requested_move(goal.request)), goal.result
            )

    def _grip(self, goal: Goal[Grip.Goal, Grip.Result]) -> None:
        request, gripper = goal.request, self.sim.gripper
        figures = request.width, request.force, request.speed, request.slow_width
        if not all(map(math.isfinite, figures)) or request.speed <= 0:
            raise InputError("a grip needs finite figures, and a speed above 0")
        with self._running(goal):
            if request.force > 0:
                grasp = gripper.close(request.force, request.speed, request.slow_width)
                goal.result.peak_force = float(grasp.peak_force)
            else:
                gripper.open(request.width, request.speed)
        goal.result.state = remote.gripper_state(gripper.reading())

    def _stage(self, request: Stage.Request, _: object) -> None:
        details = json.loads(request.details_json or "{}")
        if request.task == "begin_trial":
            self.sim.arm.jump_home()  # wherever an abandoned attempt left it
        self.sim.stage(request.task, {"seed": request.trial.seed} | details)
        self._show_rest()

    def _capture(self, camera: str, *_: object) -> None:
        view = self.sim.capture(camera)
        # A capture takes no simulated time, yet frames are told apart by their stamps.
        self._frames_sent += 1
        stamp = Time(nanoseconds=decode.nanoseconds(self.header().stamp) + self._frames_sent)
        header = Header(stamp=stamp.to_msg(), frame_id=optical_frame(camera))
        self.publish(frames_of(camera), encode.frame(header, view))

    @contextmanager
    def _running(self, goal: Goal[Asked, Answer]) -> Iterator[None]:
        started, wall_started = self.sim.world.time, time.monotonic()

        def on_step() -> None:
            now, last = self.sim.gripper.reading(), self._reading
            if now.time - last.time >= _STATE_PERIOD or now.holding != last.holding:
                self._publish_state()
            if pace := self.rig.sim.max_pace:
                self.closing.wait(wall_started + (now.time - started) / pace - time.monotonic())
            goal.check()

        self.sim.on_step, self._moving = on_step, True
        try:
            yield
        finally:
            self._show_rest()
            self.sim.on_step, self._moving = lambda: None, False

    def _publish_state(self) -> None:
        now = self._reading = self.sim.gripper.reading()
        header = Header(stamp=encode.stamp(now.time))
        self._joints = encode.joint_state(header, self.rig.arm, self.sim.arm.joints, now.width)
        self.publish(JOINT_STATES, self._joints)
        self.publish(GRIPPER_STATE, remote.gripper_state(self._reading))

    def _show_rest(self) -> None:
        self._publish_state()
        self.set_sim_time(self._joints.header.stamp)

    def _repeat_joints(self) -> None:
        if not self._moving:
            self.publish(JOINT_STATES, self._joints)
