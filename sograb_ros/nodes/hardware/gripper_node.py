"""Whichever of a rig's real grippers is fitted. This has not been run on hardware."""

import math
from contextlib import suppress
from dataclasses import replace

from sograb_ros.action import Grip
from sograb_ros.devices import GripperReading
from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import InputError, RigError
from sograb_ros.msg import GripperState
from sograb_ros.nodes.base import ERROR, OK
from sograb_ros.nodes.core.remote import FIT, GRIP, gripper_state
from sograb_ros.nodes.device import DeviceNode, Goal
from sograb_ros.nodes.hardware.grippers import RealGripper, connect_gripper
from sograb_ros.nodes.hardware.vendor import on_ros_clock
from sograb_ros.nodes.topics import GRIPPER_STATE
from sograb_ros.srv import Stage

_STATE_PERIOD = 0.04  # s, which is also how finely a drop is timed


class GripperNode(DeviceNode):
    """Serves `gripper/grip`, and publishes `gripper/state` while its sensors are heard.

    Of several grippers, only the one named to `gripper/fit` needs to be plugged in.
    """

    default_name = "gripper"

    def setup(self) -> None:
        """Listen to each gripper."""
        rig, self._steady = self.rig, Clock()
        if rig.gripper.driver == "sim":
            raise InputError(f"rig {rig.name} has no real gripper; set the parameter rig")
        self._grippers = {
            id(gripper): connect_gripper(self, gripper, self._steady)
            for gripper in rig.all_grippers
            if gripper.driver != "manual"
        }
        self._fitted = None if rig.grippers else self._grippers.get(id(rig.gripper))
        self._problem = ""
        self._states = self.advertise(GRIPPER_STATE)
        self._tick()
        self.repeat(_STATE_PERIOD, self._tick)
        self.serve(Stage, FIT, lambda request, _: self._fit(request.task))
        self.serve_action(Grip, GRIP, self._grip)

    def close(self) -> None:
        """Free the ports."""
        super().close()
        self._unfit()

    def _unfit(self) -> None:
        fitted, self._fitted = self._fitted, None
        if fitted:
            fitted.disconnect()

    def _fit(self, name: str) -> RealGripper | None:
        gripper = self.rig.gripper_named(name)
        if (wanted := self._grippers.get(id(gripper))) is self._fitted:
            return wanted
        self._unfit()
        self._problem, self._fitted = "it has not been heard", wanted
        if not self._steady.wait(lambda: not self._problem, gripper.answer_timeout):
            problem = self._problem
            self._unfit()  # so that the run can go on to ask for it again
            raise RigError(f"gripper {name}: {problem}")
        return wanted

    def _grip(self, goal: Goal[Grip.Goal, Grip.Result]) -> None:
        if (hand := self._fitted or self._fit("")) is None:
            raise InputError("the rig's gripper is manual")
        request, narrowest = goal.request, math.inf

        def guard() -> None:
            nonlocal narrowest
            goal.check()
            if (width := hand.width()) < narrowest:  # progress renews the runner's patience
                narrowest = width
                goal.feedback(Grip.Feedback(width=float(width)))

        if request.force == 0:
            hand.open(request.width, request.speed, goal.check)
        else:
            grasp = hand.close(request.force, request.speed, request.slow_width, guard)
            goal.result.peak_force = float(grasp.peak_force)
        goal.result.state = self._state(hand.reading())

    def _tick(self) -> None:
        fitted, problem = self._fitted, ""
        if fitted:
            try:
                fitted.poll()
            except RigError as error:
                problem = str(error)
            with suppress(RigError):  # the runner takes missing states for a fault, never a drop
                self._states.publish(state := self._state(fitted.reading()))
                self.facts |= {"width_m": state.width, "force_n": state.force}
        if fitted is self._fitted:
            self._problem = problem
        self.set_health(ERROR if problem else OK, problem or "ready")

    def _state(self, reading: GripperReading) -> GripperState:
        return gripper_state(replace(reading, time=on_ros_clock(self, reading.time)))


NODE = GripperNode
