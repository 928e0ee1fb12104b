"""The stand-in Franka behind franka_ros2's names and real message types."""

import numpy as np
from control_msgs.action import FollowJointTrajectory
from controller_manager_msgs.msg import ControllerState, HardwareComponentState
from controller_manager_msgs.srv import (
    ListControllers,
    ListHardwareComponents,
    SetHardwareComponentState,
    SwitchController,
)
from franka_msgs.action import ErrorRecovery, Grasp, Move
from franka_msgs.msg import FrankaRobotState
from franka_msgs.srv import SetForceTorqueCollisionBehavior
from geometry_msgs.msg import WrenchStamped
from hardware.stand_in_franka import CONTROLLER
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from sensor_msgs.msg import JointState

from sograb_ros.arm.trajectory import Trajectory
from sograb_ros.errors import RigError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.runs.decode import seconds

JOINTS = [f"fr3_joint{number}" for number in range(1, 8)]
FINGERS = ["fr3_finger_joint1", "fr3_finger_joint2"]


class FrankaServers(SograbNode):
    default_name = "franka_ros2"

    def serve_stand_ins(self, arm, hand):
        self.arm, self.hand = arm, hand
        self.robot_state = FrankaRobotState(robot_mode=FrankaRobotState.ROBOT_MODE_MOVE)
        self.trajectory_goals, self.thresholds, self._running = [], [], []
        self._joints = self.create_publisher(JointState, "/franka/joint_states", 1)
        self._state = self.create_publisher(
            FrankaRobotState, "/franka_robot_state_broadcaster/robot_state", 1
        )
        self._fingers = self.create_publisher(JointState, "/franka_gripper/joint_states", 1)
        self._wrench = self.create_publisher(WrenchStamped, "/fingertip/wrench", 10)
        follow = f"/{CONTROLLER}/follow_joint_trajectory"
        self._action(FollowJointTrajectory, follow, self._follow, self._accept_trajectory)
        self._action(ErrorRecovery, "/action_server/error_recovery", self._recover)
        self._action(Move, "/franka_gripper/move", self._move)
        self._action(Grasp, "/franka_gripper/grasp", self._grasp)
        for kind, name, handler in (
            (ListControllers, "/controller_manager/list_controllers", self._list),
            (ListHardwareComponents, "/controller_manager/list_hardware_components", self._parts),
            (SwitchController, "/controller_manager/switch_controller", self._switch),
            (
                SetHardwareComponentState,
                "/controller_manager/set_hardware_component_state",
                self._activate,
            ),
            (
                SetForceTorqueCollisionBehavior,
                "/service_server/set_force_torque_collision_behavior",
                self._set_thresholds,
            ),
        ):
            self.create_service(kind, name, handler)
        self.create_timer(0.02, self._publish)

    def _action(self, kind, name, execute, accept=lambda goal: GoalResponse.ACCEPT):
        ActionServer(
            self,
            kind,
            name,
            execute,
            goal_callback=accept,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def _publish(self):
        for entry in list(self._running):
            handle, goal, ended = entry
            if handle.is_cancel_requested:
                goal.cancel()
            if goal.outcome() is not None:
                self._running.remove(entry)
                ended.set_result(goal.outcome())
        if self.arm.publishing:  # the broadcaster keeps no order
            position = self.arm.measured.tolist()
            self._joints.publish(JointState(name=JOINTS[::-1], position=position[::-1]))
            self._state.publish(self.robot_state)
        self._fingers.publish(JointState(name=FINGERS, position=[self.hand.width / 2] * 2))
        if not self.hand.sensor_silent:
            wrench = WrenchStamped()
            wrench.wrench.force.z = self.hand.offset + self.hand.gain * self.hand.force
            self._wrench.publish(wrench)

    async def _finish(self, handle, goal):
        ended = Future()
        self._running.append((handle, goal, ended))
        error = await ended
        if not error:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return error

    def _accept_trajectory(self, goal):
        running = self.arm.states[CONTROLLER] == "active" and not self.arm.rejecting
        valid = goal.trajectory.joint_names == JOINTS and goal.trajectory.points
        return GoalResponse.ACCEPT if running and valid else GoalResponse.REJECT

    async def _follow(self, handle):
        self.trajectory_goals.append(handle.request)
        points = handle.request.trajectory.points
        trajectory = Trajectory(
            np.array([seconds(point.time_from_start) for point in points]),
            *(
                np.array([getattr(point, field) for point in points])
                for field in ("positions", "velocities", "accelerations")
            ),
        )
        error = await self._finish(handle, self.arm.follow(trajectory))
        return FollowJointTrajectory.Result(error_code=-1 if error else 0, error_string=error)

    def _recover(self, handle):
        self.arm.clear_error()
        handle.succeed()
        return ErrorRecovery.Result()

    async def _move(self, handle):
        error = await self._finish(
            handle, self.hand.move(handle.request.width, handle.request.speed)
        )
        return Move.Result(success=not error, error=error)

    async def _grasp(self, handle):
        goal = handle.request
        error = await self._finish(handle, self.hand.grasp(goal.force, goal.speed))
        inside = -goal.epsilon.inner < self.hand.width - goal.width < goal.epsilon.outer
        if not inside:
            self.hand.move(self.hand.width, goal.speed)  # it stops pressing
        return Grasp.Result(success=inside and not error, error=error)

    def _list(self, request, response):
        response.controller = [ControllerState(name=n, state=s) for n, s in self.arm.states.items()]
        return response

    def _parts(self, request, response):
        real, fake = "franka_hardware/FrankaHardwareInterface", "mock_components/GenericSystem"
        response.component = [HardwareComponentState(plugin_name=fake if self.arm.fake else real)]
        return response

    def _switch(self, request, response):
        lists = request.activate_controllers, request.deactivate_controllers
        response.ok = request.strictness == request.STRICT and _done(self.arm.switch, *lists)
        return response

    def _activate(self, request, response):
        known = (request.name, request.target_state.id) == ("FrankaHardwareInterface", 3)
        response.ok = known and _done(self.arm.activate_hardware)
        return response

    def _set_thresholds(self, request, response):
        self.thresholds.append(request)
        response.success = _done(self.arm.set_collision_thresholds)
        response.error = "" if response.success else "command exception error"
        return response


def _done(request, *arguments):
    try:
        request(*arguments)
    except RigError:
        return False
    return True
