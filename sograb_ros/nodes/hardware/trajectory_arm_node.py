"""Any real arm, through its trajectory controller. This has not been run on hardware."""

from dataclasses import replace

import numpy as np
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from sograb_ros.action import MoveArm
from sograb_ros.drivers.arm import Control, RealArm
from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import InputError
from sograb_ros.msg import RunStatus
from sograb_ros.nodes.base import ERROR, OK, SAMPLE_PERIOD
from sograb_ros.nodes.core import remote
from sograb_ros.nodes.device import DeviceNode, Goal
from sograb_ros.nodes.hardware.franka_control import FrankaControl
from sograb_ros.nodes.hardware.vendor import load_link, on_ros_clock
from sograb_ros.nodes.topics import JOINT_STATES, PLANNED_PATH, STATUS


class ArmNode(DeviceNode):
    """Serves `arm/move`. A Franka also gets collision thresholds, and recovery after a reflex."""

    default_name = "arm"

    def setup(self) -> None:
        """Connect. Nothing is sent to the robot before the first goal."""
        arm, clock = self.rig.arm, Clock()
        if not arm.is_real:  # its workspace would be the simulator's
            raise InputError(f"rig {self.rig.name} has no real arm; set the parameter rig")
        if arm.driver == "franka_arm":
            self._link = load_link("arm_link").RosArmLink(self, arm, clock)
            self._control: Control = FrankaControl(self._link, arm.franka)
        else:
            self._link = load_link("control_link").RosTrajectoryLink(self, arm, clock)
            self._control = Control()
        self._arm = RealArm(self._link, self._control, arm, clock)
        self._joint_states = self.advertise(JOINT_STATES)
        self._prompt_id = 0
        self.subscribe(STATUS, self._on_status)
        self._tick()
        self.repeat(SAMPLE_PERIOD, self._tick)
        self.serve_action(MoveArm, remote.MOVE_ARM, self._move)
        self.advertise(PLANNED_PATH)
        self.serve(Trigger, remote.WAY_HOME, self._show_way_home)

    def _show_way_home(self, _: object, response: Trigger.Response) -> None:
        longest = max((move.tool_offset for move in self.planned_moves), default=0.0)
        way = self._arm.way_home(longest, self.check_open)
        remote.show_paths(self, [way])
        turns = np.degrees(np.abs(way.positions[-1] - way.positions[0]))
        steps = np.diff(way.sketch(self.rig.arm)[:, :3, 3], axis=0)
        response.message = (
            f"On its way home the tool travels {100 * np.linalg.norm(steps, axis=1).sum():.0f} cm "
            f"in {way.duration:.0f} s, and joint {turns.argmax() + 1} turns most, by "
            f"{turns.max():.0f} degrees."
        )
        if turns.max() < 0.5:
            response.message = "The arm is at home already."

    def _move(self, goal: Goal[MoveArm.Goal, MoveArm.Result]) -> None:
        motion = self._arm.move(remote.requested_move(goal.request, self.planned_moves), goal.check)
        started, finished = (on_ros_clock(self, t) for t in (motion.started, motion.finished))
        remote.report_motion(replace(motion, started=started, finished=finished), goal.result)

    def _on_status(self, status: RunStatus) -> None:
        if status.prompt_id != self._prompt_id:
            self._prompt_id = status.prompt_id
            self._control.note_prompt()

    def _tick(self) -> None:
        missing = self._link.missing()
        self.set_health(*((ERROR, f"waiting for {missing}") if missing else (OK, "ready")))
        if self._link.joints.fresh():
            names, joints = self.rig.arm.joint_names, self._link.joints.newest().tolist()
            self.facts |= dict(zip(names, joints, strict=True))
            # The arm's driver publishes this topic itself, unless it runs in another namespace.
            if self.count_publishers(self._joint_states.topic_name) == 1:
                state = JointState(header=self.header(), name=names, position=joints)
                self._joint_states.publish(state)


NODE = ArmNode
