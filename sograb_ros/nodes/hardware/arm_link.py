"""franka_ros2's topics, services and actions."""

from typing import Any

from controller_manager_msgs import srv as manager
from franka_msgs import action, msg, srv
from lifecycle_msgs.msg import State
from rclpy.duration import Duration
from rclpy.serialization import deserialize_message

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed
from sograb_ros.errors import InputError, RigError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.clients import Action, Service
from sograb_ros.nodes.hardware.control_link import RosTrajectoryLink
from sograb_ros.nodes.hardware.franka_control import USER_STOP

_MANAGER = {
    "list_controllers": manager.ListControllers,
    "switch_controller": manager.SwitchController,
    "list_hardware_components": manager.ListHardwareComponents,
    "set_hardware_component_state": manager.SetHardwareComponentState,
}
_STOPPED_MODES = {3: "it is being guided by hand", 4: "a reflex", 5: USER_STOP}


class RosArmLink(RosTrajectoryLink):
    """The only code that knows its arm's messages. A request that fails raises `RigError`."""

    def __init__(self, node: SograbNode, arm: ArmSettings, clock: Clock) -> None:
        super().__init__(node, arm, clock)
        self._node, self._patience = node, arm.franka.answer_timeout
        franka = self._franka = arm.franka
        self.states: Feed[bytes] = Feed(franka.robot_state, franka.stale_after, clock)
        if franka.robot_state:  # large, so it is unpacked only when needed
            self._state_kind = getattr(msg, "FrankaRobotState", None) or msg.FrankaState  # a fork's
            node.sample(self._state_kind, franka.robot_state, self.states.add, raw=True)
        self._manager: dict[str, Service[Any, Any]] = {
            name: Service(node, kind, f"{franka.controller_manager}/{name}")
            for name, kind in _MANAGER.items()
        }
        if franka.collision_service:
            kind = srv.SetForceTorqueCollisionBehavior
            self._thresholds = Service(node, kind, franka.collision_service)
        if franka.error_recovery:
            self._recovery = self._recovery_client()

    def missing(self) -> str:
        """Name an endpoint that is not there yet. These outlive a reflex; joint states do not."""
        if not self._manager["list_controllers"].ready():
            return self._franka.controller_manager
        return "" if self._follow.ready() else self._franka.action

    def is_fake(self) -> bool:
        """Return whether all of the hardware is ros2_control's mock."""
        found = self._ask("list_hardware_components").component
        return all(each.plugin_name.startswith("mock_components/") for each in found)

    def controllers(self) -> dict[str, str]:
        """Return the state of each loaded controller, such as "active"."""
        return {each.name: each.state for each in self._ask("list_controllers").controller}

    def switch(self, activate: list[str], deactivate: list[str]) -> None:
        """Start and stop controllers, all or none."""
        response = self._ask(
            "switch_controller",
            activate_controllers=activate,
            deactivate_controllers=deactivate,
            strictness=manager.SwitchController.Request.STRICT,
            timeout=Duration(seconds=self._patience / 2).to_msg(),
        )
        if not response.ok:
            change = f"start {', '.join(activate)}" if activate else f"stop {deactivate[0]}"
            raise RigError(f"franka_ros2 could not {change}; is FCI on, and the user stop free?")

    def set_collision_thresholds(self) -> None:
        """Send the thresholds at which the robot stops. It reports contact from the same."""
        request = srv.SetForceTorqueCollisionBehavior.Request(
            lower_torque_thresholds_nominal=self._franka.collision_torques,
            upper_torque_thresholds_nominal=self._franka.collision_torques,
            lower_force_thresholds_nominal=self._franka.collision_wrench,
            upper_force_thresholds_nominal=self._franka.collision_wrench,
        )
        response = self._thresholds.call(request, self._patience)
        if not response.success:
            raise RigError(f"the robot refused its collision thresholds: {response.error}")

    def clear_error(self) -> None:
        """Run the robot's automatic error recovery."""
        if isinstance(self._recovery, Service):
            response = self._recovery.call(srv.ErrorRecovery.Request(), self._patience)
            problem = "" if response.success else response.error or "it was refused"
        else:
            goal = self._recovery.send(action.ErrorRecovery.Goal())
            problem = goal.outcome() if goal.ended.wait(self._patience) else "no answer"
        if problem:
            raise RigError(f"{self._franka.error_recovery}: {problem}; see the robot's Desk page")

    def activate_hardware(self) -> None:
        """Bring the hardware component to its active state."""
        name = self._franka.hardware_component
        active = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
        if not self._ask("set_hardware_component_state", name=name, target_state=active).ok:
            raise RigError(f"franka_ros2 could not activate {name}")

    def stop_reason(self) -> str:
        """Return what the robot says keeps it from moving, or ""."""
        if not self.states.fresh():
            return ""
        state = deserialize_message(self.states.latest(), self._state_kind)
        errors = state.current_errors
        named = [name for name in errors.get_fields_and_field_types() if getattr(errors, name)]
        reason = _STOPPED_MODES.get(state.robot_mode, "")
        return f"{reason} ({', '.join(named)})" if reason and named else reason

    def _recovery_client(self) -> Action[Any, Any] | Service[Any, Any]:
        name = self._franka.error_recovery
        if self._franka.recovery_kind == "action":
            if not hasattr(action, "ErrorRecovery"):
                raise InputError("these franka_msgs are a Panda fork's; set recovery_kind: service")
            return Action(self._node, action.ErrorRecovery, name, lambda _: "")
        if not hasattr(srv, "ErrorRecovery"):
            raise InputError("recovery_kind is service, which needs a Panda fork's franka_msgs")
        return Service(self._node, srv.ErrorRecovery, name)

    def _ask(self, service: str, **fields: Any) -> Any:
        return self._manager[service].call(_MANAGER[service].Request(**fields), self._patience)
