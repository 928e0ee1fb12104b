"""Launch actions that bring up franka_ros2. This has not been run against a robot."""

from typing import Any

from sograb_ros.paths import CONFIG
from sograb_ros.rig.settings import Rig

PACKAGES = ("franka_bringup", "franka_gripper", "franka_fr3_moveit_config")


def franka_actions(rig: Rig) -> list[Any]:
    """Return the actions for the robot's computer. They need `robot_ip` or `fake_hardware`.

    The controller is loaded but not started: the arm node starts it once the operator agrees.
    """
    franka = rig.arm.franka
    if rig.arm.driver != "franka_arm" or not (franka.robot_ip or franka.fake_hardware):
        return []
    from launch.actions import GroupAction, IncludeLaunchDescription
    from launch.launch_description_sources import PythonLaunchDescriptionSource
    from launch.substitutions import PathJoinSubstitution
    from launch_ros.actions import Node
    from launch_ros.substitutions import FindPackageShare

    def shared(package: str, *path: str) -> Any:
        return PathJoinSubstitution([FindPackageShare(package), *path])

    # franka_bringup's own list of controllers has none that follows a trajectory.
    controllers = shared("franka_fr3_moveit_config", "config", "fr3_ros_controllers.yaml")
    # The fake arm only copies positions, so it stands still under Franka's effort controller.
    if franka.fake_hardware or franka.command_interface == "position":
        controllers = str(CONFIG / "franka" / "position_controllers.yaml")
    if franka.controllers_file and not franka.fake_hardware:
        controllers = str(franka.controllers_file)
    arguments = {
        "namespace": "",  # or it would take the run's, and the rig file's names would miss it
        "robot_type": rig.arm.model,
        "robot_ip": "127.0.0.1" if franka.fake_hardware else franka.robot_ip,
        "use_fake_hardware": str(franka.fake_hardware).lower(),
        "load_gripper": str(rig.gripper.driver == "franka_hand").lower(),
        "controllers_yaml": controllers,
    }
    source = PythonLaunchDescriptionSource(shared("franka_bringup", "launch", "franka.launch.py"))
    spawner = [franka.controller, "--inactive", "--controller-manager", franka.controller_manager]
    return [
        GroupAction([IncludeLaunchDescription(source, launch_arguments=arguments.items())]),
        Node(package="controller_manager", executable="spawner", arguments=spawner),
    ]
