"""A Franka arm and hand that behave as franka_ros2 3.4.0's source says. No ROS is involved."""

import sys
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from sograb_ros.arm.kinematics import forward
from sograb_ros.arm.settings import READY
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed
from sograb_ros.drivers.grippers.parallel import HandLink
from sograb_ros.errors import RigError

CONTROLLER = "fr3_arm_controller"
BROADCASTERS = ("joint_state_broadcaster", "franka_robot_state_broadcaster")
GAINS = np.array([600, 600, 600, 600, 250, 150, 50])  # N m/rad, in fr3_ros_controllers.yaml


def behind_links(monkeypatch, arm, hand=None):
    """Put stand-ins in place of the modules that need franka_msgs."""
    links = SimpleNamespace(RosArmLink=lambda *_: arm, RosHandLink=lambda *_: hand)
    for name in ("arm_link", "hand_link"):
        monkeypatch.setitem(sys.modules, f"sograb_ros.nodes.hardware.{name}", links)


class SimulatedClock(Clock):
    """Time that passes only in `sleep`, which steps the devices and runs what is scheduled."""

    def __init__(self):
        self.time, self.devices, self._scheduled = 0.0, [], []

    def now(self):
        return self.time

    attentive = now

    def sleep(self, seconds):
        for _ in range(round(seconds / 0.01)):
            self.time += 0.01
            for entry in [entry for entry in self._scheduled if entry[0] <= self.time]:
                self._scheduled.remove(entry)
                entry[1]()
            for device in self.devices:
                device.step()

    def after(self, seconds, action):
        self._scheduled.append((self.time + seconds, action))


@dataclass
class StandInGoal:
    result: str | None = None
    cancelled: bool = False

    def outcome(self):
        return self.result

    def cancel(self):
        self.cancelled = True


class StandInArm:
    """ros2_control with Franka's hardware plugin and a trajectory controller."""

    def __init__(self, clock, stale_after=0.5):
        self.clock, self.joints = clock, Feed("/franka/joint_states", stale_after, clock)
        self.position = np.array(READY)
        self.states = dict.fromkeys(BROADCASTERS, "active") | {CONTROLLER: "inactive"}
        self.error, self.hardware_active = "", True
        self.log = []  # every request that changes something
        self.goal = self._trajectory = self._began = None
        self.pace = 1.0  # times faster than planned that it moves
        # Faults.
        self.frozen = False  # like fake hardware under the effort controller
        self.silent = self.rejecting = self.ignores_cancel = False
        self.reflex_on_motion = False
        self.push = np.zeros(7)  # rad by which something holds the arm off its command
        self.load = None  # gives the N on the TCP at a place, to which the joints give way
        self.user_stop = self.fake = False
        self._given_way = np.zeros(7)

    @property
    def measured(self):
        return self.position + self.push + self._given_way

    @property
    def publishing(self):
        return not self.silent and self.states[BROADCASTERS[0]] == "active"

    def step(self):
        if self.goal and self.goal.result is None:
            self._advance()
        if self.load:
            tips = forward(self.measured + 1e-6 * np.eye(8, 7, -1))[:, :3, 3]
            torques = (tips[1:] - tips[0]) / 1e-6 @ self.load(tips[0])
            self._given_way += 0.15 * (torques / GAINS - self._given_way)
        if self.publishing:
            self.joints.add(self.measured)

    def press_user_stop(self):
        """It ends the control loop as a reflex does, and with it the state that would name it."""
        self.user_stop = True
        self.reflex("user stop")

    def is_fake(self):
        return self.fake

    def reflex(self, error="cartesian_reflex"):
        self.error, self.hardware_active = error, False
        self.states = dict.fromkeys(self.states, "inactive")
        if self.goal and self.goal.result is None:
            self.goal.result = "Current goal cancelled during deactivate transition."

    def missing(self):
        return ""

    def follow(self, trajectory, slack=0.0):
        self.log.append("follow")
        ends_moving = np.abs(trajectory.velocities[-1]).max() > np.finfo(np.float32).eps
        invalid = ends_moving or (np.diff(trajectory.times) <= 0).any()
        if self.rejecting or invalid or self.states[CONTROLLER] != "active":
            return StandInGoal("the goal was rejected")
        self._trajectory, self._began = trajectory, self.clock.now()
        goal = self.goal = StandInGoal()
        mean_velocities = np.diff(trajectory.positions, axis=0) / np.diff(trajectory.times)[:, None]
        jumps = np.diff(mean_velocities, axis=0, prepend=0, append=0)
        off_start = np.abs(trajectory.positions[0] - self.position).max() > 0.005
        if off_start or np.abs(jumps).max() > 10 * np.diff(trajectory.times).max():
            self.reflex("controller_torque_discontinuity")
        return goal

    def controllers(self):
        return dict(self.states)

    def switch(self, activate, deactivate):
        self.log.append("start" if activate else "stop")
        already = any(self.states[name] == "active" for name in activate)
        if activate and (already or not self.hardware_active):
            raise RigError("franka_ros2 could not start it")
        self.states |= dict.fromkeys(activate, "active") | dict.fromkeys(deactivate, "inactive")
        if deactivate and self.goal and self.goal.result is None:
            self.goal.result = "Current goal cancelled during deactivate transition."

    def set_collision_thresholds(self):
        self.log.append("thresholds")
        if self.states[CONTROLLER] == "active" or self.error:
            raise RigError("command not possible in the current mode")

    def clear_error(self):
        self.log.append("clear error")
        if self.user_stop:
            raise RigError("command not possible in the current mode")
        self.error = ""

    def activate_hardware(self):
        self.log.append("activate hardware")
        if self.error:
            raise RigError("franka_ros2 could not activate FrankaHardwareInterface")
        self.hardware_active = True

    def stop_reason(self):
        return ""  # a reflex ends the broadcaster that would name it

    def _advance(self):
        elapsed = self.pace * (self.clock.now() - self._began)
        if self.goal.cancelled and not self.ignores_cancel:
            self.goal.result = "cancelled"
            # The controller holds the measured position, so a pressed arm springs back.
            self.position, self._given_way = self.position + self._given_way, np.zeros(7)
        elif self.reflex_on_motion:
            self.reflex()
        else:
            if not self.frozen:
                self.position = self._trajectory.at(elapsed)
            if elapsed >= self._trajectory.duration:
                self.goal.result = ""


class StandInHand(HandLink):
    """franka_gripper's actions on a spring between the fingers, and a fingertip sensor."""

    def __init__(self, clock, object_width=0.055, stiffness=500.0, stale_after=0.3):
        self.clock = clock
        self.widths = Feed("/franka_gripper/joint_states", max(1.0, stale_after), clock)
        self.forces = Feed("the force sensor", stale_after, clock)
        self.width, self.object_width, self.stiffness = 0.08, object_width, stiffness  # m, m, N/m
        self.log, self.peak, self.goal = [], 0.0, None
        self._command = self._pressing = None
        self._stepped = self._published = clock.now()
        self._began = self._stalled_until = -np.inf
        self.delay = 1.0  # s that even the smallest move takes (libfranka 226)
        self._relaxed = 0.0  # m of the squeeze that the object has given way by
        # Faults.
        self.offset, self.gain = 0.7, -1.0  # the sensor is not zeroed, and reads a push as negative
        self.sensor_silent = self.stop_fails = False
        self.resolution = 1e-9  # m, the least that the fingers can move by
        self.blocked_at = 0.0  # m, where the fingers can go no further
        self.relaxation = 0.0  # share of its force that the object loses, over about 0.1 s

    @property
    def force(self):
        return self.stiffness * max(0.0, self.object_width - self.width - self._relaxed)

    def step(self):
        now = self.clock.now()
        elapsed, self._stepped = now - self._stepped, now
        if self._command:
            self._advance(elapsed, *self._command)
        elif self._pressing:
            self.width = self._yielding_width(self._pressing)
        self.peak = max(self.peak, self.force)
        given_way = self.relaxation * max(0.0, self.object_width - self.width)
        self._relaxed += (given_way - self._relaxed) * min(1.0, elapsed / 0.1)
        if not self.sensor_silent:
            self.forces.add(self.offset + self.gain * self.force)
        if now - self._published >= 1 / 15:
            self._published = now
            self.widths.add(self.width)

    def move(self, width, speed):
        return self._begin(("move", width, speed), width, speed, None)

    def grasp(self, force, speed):
        return self._begin(("grasp", force, speed), None, speed, max(force, 30.0))

    def _begin(self, entry, *command):
        self.log.append(entry)
        if self.clock.now() < self._stalled_until:
            return StandInGoal()  # ignored
        self.goal, self._pressing, self._began = StandInGoal(), None, self.clock.now()
        self._command = command
        return self.goal

    def _yielding_width(self, force):
        return max(0.0, self.object_width - self._relaxed - force / self.stiffness)

    def _advance(self, elapsed, width, speed, force):
        goal, now = self.goal, self.clock.now()
        if self._stalled_until > self._began:  # it hears no stop (franka_ros 281)
            if now >= self._stalled_until:
                self._command, goal.result = None, "libfranka gripper: Command failed!"
            return
        if now - self._began < self.delay:
            return
        if goal.cancelled and not self.stop_fails:
            self._command, goal.result = None, "cancelled"
            return
        stall = max(self.blocked_at, self._yielding_width(30.0))
        target = self._yielding_width(force) if force else max(width, min(stall, self.width))
        target = round(target / self.resolution) * self.resolution
        self.width += float(np.clip(target - self.width, -speed * elapsed, speed * elapsed))
        if abs(self.width - target) < 1e-9:
            if not force and width < stall and self.width - width > self.resolution:
                self._stalled_until = now + 100
                return
            self._command, self._pressing = None, force
            goal.result = "cancelled" if goal.cancelled else ""
