"""Any real arm, through its trajectory controller. This has not been run on hardware."""

from dataclasses import replace

from sensor_msgs.msg import JointState

from sograb_ros.action import MoveArm
from sograb_ros.drivers.arm import Control, RealArm
from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import InputError
from sograb_ros.msg import RunStatus
from sograb_ros.nodes.base import ERROR, OK
from sograb_ros.nodes.core.remote import MOVE_ARM, report_motion, requested_move
from sograb_ros.nodes.device import DeviceNode, Goal
from sograb_ros.nodes.hardware.franka_control import FrankaControl
from sograb_ros.nodes.hardware.vendor import SAMPLE_PERIOD, load_link, on_ros_clock
from sograb_ros.nodes.topics import JOINT_STATES, STATUS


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
            self._link = load_link("trajectory_link").RosTrajectoryLink(self, arm, clock)
            self._control = Control()
        self._arm = RealArm(self._link, self._control, arm, clock)
        self._joint_states = self.advertise(JOINT_STATES)
        self._prompt_id = 0
        self.subscribe(STATUS, self._on_status)
        self._tick()
        self.create_timer(SAMPLE_PERIOD, self._tick)
        self.serve_action(MoveArm, MOVE_ARM, self._move)

    def _move(self, goal: Goal[MoveArm.Goal, MoveArm.Result]) -> None:
        motion = self._arm.move(requested_move(goal.request, self.planned_moves), goal.check)
        started, finished = (on_ros_clock(self, t) for t in (motion.started, motion.finished))
        report_motion(replace(motion, started=started, finished=finished), goal.result)

    def _on_status(self, status: RunStatus) -> None:
        if status.prompt_id != self._prompt_id:
            self._prompt_id = status.prompt_id
            self._control.note_prompt()

    def _tick(self) -> None:
        missing = self._link.missing()
        self.set_health(*((ERROR, f"waiting for {missing}") if missing else (OK, "ready")))
        # The arm's driver publishes this topic itself, unless it runs in another namespace.
        if self._link.joints.fresh() and self.count_publishers(self._joint_states.topic_name) == 1:
            names, joints = self.rig.arm.joint_names, self._link.joints.newest().tolist()
            self._joint_states.publish(
                JointState(header=self.header(), name=names, position=joints)
            )


NODE = ArmNode
