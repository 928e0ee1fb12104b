"""Ask ros2_control about the controller behind an action. An inactive one offers it too."""

from typing import Any

from sograb_ros.errors import RigError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.hardware.vendor import ask, load_link
from sograb_ros.rig.gripper import GripperSettings


def controller_of(node: SograbNode, action: str) -> Any:
    """Return its `ControllerState`, or None if no controller manager has it."""
    for name, types in node.get_service_names_and_types():
        if "controller_manager_msgs/srv/ListControllers" in types and node.count_services(name):
            kind = load_link("controller_manager_msgs.srv", package="").ListControllers
            for each in ask(node, kind, name, kind.Request()).controller:
                if f"/{action.lstrip('/')}".startswith(f"{name.rsplit('/', 2)[0]}/{each.name}/"):
                    return each
    return None


def is_active(node: SograbNode, action: str) -> bool:
    """Say whether an action would take a goal, as far as ros2_control knows."""
    return (found := controller_of(node, action)) is None or found.state == "active"


def check_effort(node: SograbNode, gripper: GripperSettings) -> None:
    """Raise `RigError` if the gripper would press with another force than its goal's."""
    found, (least, most) = controller_of(node, gripper.command.action), gripper.force_range
    claimed = found.claimed_interfaces if found and found.state == "active" else ["effort"]
    if least < most and not any("effort" in name or "force" in name for name in claimed):
        raise RigError(
            f"{found.name} has no effort interface, so it would ignore the force; set its "
            "max_effort_interface, and start it again"
        )
