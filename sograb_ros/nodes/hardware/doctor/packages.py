"""Whether the software that a rig needs is installed."""

import importlib
import shutil
import subprocess
from collections.abc import Iterator

from sograb_ros.arm.franka import FRANKA_PACKAGES
from sograb_ros.nodes.hardware.doctor.finding import Finding, State
from sograb_ros.rig.gripper import COMMANDED
from sograb_ros.rig.settings import Rig

_ROS = "source a ROS 2 Jazzy install"
_REQUIREMENTS = "pip install -r requirements.txt"
_FRANKA = "build franka_ros2 and source its workspace"
_ALWAYS = {
    "rclpy": f"{_ROS}, or pip install this package",
    "sograb_ros.msg": "build this package with colcon or pip, which generates its messages",
    "open3d": f"{_REQUIREMENTS}; apt install libgl1 libegl1 libusb-1.0-0",
    **dict.fromkeys(("yourdfpy", "ruckig", "pykdtree", "rosbags"), _REQUIREMENTS),
}
_FOR_ARM = {
    "franka_msgs.action": _FRANKA,
    "control_msgs.action": "apt install ros-jazzy-control-msgs",
    "controller_manager_msgs.srv": "apt install ros-jazzy-controller-manager-msgs",
}
_OPTIONAL = {
    "launch_ros": f"for ros2 launch, {_ROS}; sograb run works without it",
    "tf2_msgs": f"for TF, {_ROS}",
    "interactive_markers": f"for the buttons in RViz, {_ROS}",
}


def check_packages(rig: Rig) -> Iterator[Finding]:
    """Import each package, since one that lacks a system library is found but does not load."""
    needed = dict(_ALWAYS)
    if rig.arm.driver == "sim":
        needed["mujoco"] = _REQUIREMENTS
    if rig.arm.driver == "franka_arm":
        needed |= _FOR_ARM
    grippers = {gripper.driver for gripper in rig.all_grippers}
    if rig.arm.driver == "trajectory_arm" or grippers & set(COMMANDED):
        needed["control_msgs.action"] = _FOR_ARM["control_msgs.action"]
    for name, fix in needed.items():
        yield _imported(name, fix, "missing")
    if rig.arm.franka.robot_ip:
        yield from map(_in_workspace, FRANKA_PACKAGES)
    for name, fix in _OPTIONAL.items():
        yield _imported(name, fix, "note")
    absent = Finding("program rviz2", "note", "not found", "apt install ros-jazzy-rviz2")
    yield Finding(absent.item, "fine") if shutil.which("rviz2") else absent


def check_launch() -> Iterator[Finding]:
    """Have `ros2` load a launch file, since it may run another Python than this program does."""
    if not (ros2 := shutil.which("ros2")):
        return
    command = [ros2, "launch", "sograb_ros", "grasp_benchmark.launch.py", "--show-args"]
    shown = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if shown.returncode == 0:
        yield Finding("ros2 launch", "fine")
    else:
        lines = f"{shown.stdout}\n{shown.stderr}".strip().splitlines() or ["it failed"]
        cause = next((line for line in lines if "No module named" in line), lines[-1])
        fix = "activate the virtual environment, and source this package's workspace"
        yield Finding("ros2 launch", "wrong", cause.strip(), fix)


def _imported(name: str, fix: str, absent: State) -> Finding:
    try:
        module = importlib.import_module(name)
    except (ImportError, OSError) as error:
        return Finding(f"package {name}", absent, str(error), fix)
    return Finding(f"package {name}", "fine", str(getattr(module, "__version__", "")))


def _in_workspace(name: str) -> Finding:
    try:
        prefix = importlib.import_module("ament_index_python").get_package_prefix(name)
    except (ImportError, KeyError, OSError):
        return Finding(f"package {name}", "missing", "needed for robot_ip", _FRANKA)
    return Finding(f"package {name}", "fine", prefix)
