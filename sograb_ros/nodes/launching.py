"""The launch descriptions. This is the one module that needs `launch` and `launch_ros`."""

import difflib
import os
import shlex
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python import get_packages_with_prefixes
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    Shutdown,
)
from launch.events.process import ProcessExited
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from launch import Action, LaunchContext, LaunchDescription
from sograb_ros.arm.franka import FRANKA_PACKAGES
from sograb_ros.errors import InputError, SograbError
from sograb_ros.nodes.core import network
from sograb_ros.nodes.core.host import LAUNCHER
from sograb_ros.nodes.core.node_list import RUNNER
from sograb_ros.nodes.replay.recording import Replay
from sograb_ros.nodes.session import Session, rviz_arguments
from sograb_ros.paths import CONFIG
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.writer import check_resumable
from sograb_ros.settings import parse_assignments

Arguments = Mapping[str, str]

_CLOSING_TIME = "120"  # s before a node is killed; the recorder draws its report as it closes
_BAD_INPUT = 2
# How alike a name must be to pass for a slip. An including file's own arguments are seen here too.
_NEAR_MISS, _NEAR_MISS_IF_INCLUDED = 0.6, 0.85


def benchmark_launch(benchmark: str) -> LaunchDescription:
    """Describe `<benchmark>_benchmark.launch.py`."""
    return _description(
        f"{benchmark}_benchmark.launch.py",
        partial(_benchmark_nodes, benchmark),
        _argument("rig", "sim", "A rig file, or the name of a shipped one"),
        _argument("plan", f"{benchmark}_demo", "A plan file, or the name of a shipped one"),
        _argument("out", f"results/{benchmark}_demo", "The run folder; an unfinished run resumes"),
        _switch("dry_run", "Check and show every path; start no device"),
        _switch("fake_hardware", "Rehearse a real rig's moves on Franka's fake arm"),
        _argument("set", "", "Settings to change, such as 'plan.repeats=3 rig.arm.speed=0.1'"),
        _argument("side", "all", "This machine's nodes", choices=["all", "robot", "vision"]),
        _argument("address", "", "With two machines: this one's IPv4 address"),
        _argument("peer", "", "With two machines: the other one's IPv4 address"),
    )


def replay_launch() -> LaunchDescription:
    """Describe `replay.launch.py`."""
    return _description(
        "replay.launch.py",
        _replay_nodes,
        _argument("source", None, "A run folder, a trial's bag, or another program's bag"),
        _argument("out", "results/replay", "A new run folder"),
        _argument("nodes", "", "Run these and those after them, such as 'fusion'; empty: all"),
        _argument("set", "", "Such as 'settings.dcd.alpha=0.1' or 'bag.before=1 bag.after=2'"),
    )


def _benchmark_nodes(benchmark: str, given: Arguments) -> list[Action]:
    side, rviz, dry_run = given["side"], given["rviz"] == "true", given["dry_run"] == "true"
    assignments, fake = shlex.split(given["set"]), given["fake_hardware"] == "true"
    assignments += ["rig.arm.franka.fake_hardware=true"] * fake
    session = Session.prepare(
        given["plan"], given["rig"], Path(given["out"]), assignments, dry_run, dashboard=rviz
    )
    if session.job.plan.benchmark != benchmark:
        raise InputError(f"{given['plan']} is for {session.job.plan.benchmark}_benchmark.launch.py")
    if given["address"] or given["peer"] or (side != "all" and session.job.simulated):
        network.bridge(given["address"], given["peer"])
    if fake:
        network.isolate(avoid_own=True)  # the real robot's driver may be running in that one
    elif side == "all" and not given["address"]:
        session.join_network()
    else:
        network.reserve()
    if side != "robot" and not (dry_run or fake):
        check_resumable(Path(session.values["out"]), session.job)
    launch = _Launch(given, window_open=rviz and side != "robot")
    actions = [
        launch.node(entry.name, entry.executable, session.parameters(entry), entry.name == RUNNER)
        for entry in session.entries
        if side in ("all", entry.side)
    ]
    if side != "robot":
        actions.append(LogInfo(msg=session.operating_hint(launch.namespace)))
    if side != "vision" and not (dry_run or session.job.plan.service):
        actions += _franka_actions(session.job.rig)
    return [*actions, *launch.rviz(session.job.rig, benchmark)]


def _replay_nodes(given: Arguments) -> list[Action]:
    nodes, assignments = given["nodes"].replace(",", " ").split(), shlex.split(given["set"])
    source, rviz = Path(given["source"]).expanduser(), given["rviz"] == "true"
    replay = Replay.prepare(source, nodes, parse_assignments(assignments), rviz)
    network.isolate()
    out = Path(given["out"]).expanduser()
    values = {"source": str(source), "out": str(out), "nodes": nodes, "set": assignments}
    player = {name: value for name, value in values.items() if value} | {"dashboard": rviz}
    launch, recording = _Launch(given, window_open=rviz), replay.recording
    return [
        *(launch.node(name, *node, False) for name, node in replay.node_parameters().items()),
        launch.node("player", "player", player, True),
        *launch.rviz(recording.rig, recording.benchmark.name),
    ]


def _description(
    file: str, nodes: Callable[[Arguments], list[Action]], *own: Action
) -> LaunchDescription:
    arguments = [
        *own,
        _switch("rviz", "Open the dashboard in RViz 2"),
        _argument("namespace", "", "Of the nodes, and of their topics and services"),
    ]

    def refuse_slips(context: LaunchContext) -> None:
        given, names = context.launch_configurations, [each.name for each in arguments]
        direct = any(Path(word).name == file for word in sys.argv)
        likeness = _NEAR_MISS if direct else _NEAR_MISS_IF_INCLUDED
        for name in sorted({*given} - {*names, "ros_namespace"}):
            for meant in difflib.get_close_matches(name.lower(), names, 1, likeness):
                if direct or meant not in given:
                    raise InputError(f"{file} has no argument {name}; did you mean {meant}?")

    start = OpaqueFunction(function=lambda context: nodes(context.launch_configurations))
    return LaunchDescription([OpaqueFunction(function=refuse_slips), *arguments, start])


def _require(purpose: str, *packages: str) -> None:
    """Refuse now what `launch` would miss only after it had started the other nodes."""
    if absent := [name for name in packages if name not in get_packages_with_prefixes()]:
        raise InputError(f"{purpose} needs {', '.join(absent)}; install or source it")


def _argument(name: str, default: str | None, description: str, **options: list[str]) -> Action:
    return DeclareLaunchArgument(name, default_value=default, description=description, **options)


def _switch(name: str, description: str) -> Action:
    return _argument(name, "false", description, choices=["true", "false"])


class _Launch:
    """Ends with its leading node, but leaves the result on show while RViz is open."""

    def __init__(self, given: Arguments, window_open: bool) -> None:
        self.namespace = network.namespace(given.get("ros_namespace", ""), given["namespace"])
        self._window_open = window_open
        self._stop: list[Action] | None = None

    def node(self, name: str, executable: str, values: Mapping[str, Any], leads: bool) -> Action:
        # Untyped, launch_ros would read each text as YAML.
        types = {str: str, bool: bool, list: list[str]}
        typed = {k: ParameterValue(v, value_type=types[type(v)]) for k, v in values.items()}
        return Node(
            package="sograb_ros",
            executable=executable,
            name=name,
            namespace=self.namespace or None,
            parameters=[typed],
            additional_env={LAUNCHER: str(os.getpid())},
            output="screen",
            sigterm_timeout=_CLOSING_TIME,
            on_exit=partial(self._on_node_exit, name, leads),
        )

    def rviz(self, rig: Rig, benchmark: str) -> list[Action]:
        if not self._window_open:
            return []
        _require("rviz:=true", "rviz2")
        words = rviz_arguments(rig, benchmark, self.namespace)
        return [Node(package="rviz2", executable="rviz2", arguments=words, on_exit=self._on_close)]

    def _on_node_exit(
        self, name: str, leads: bool, event: ProcessExited, context: LaunchContext
    ) -> list[Action] | None:
        # Any other death is the runner's to report, so that an operator can mend it and go on.
        if context.is_shutdown or not (leads or event.returncode == _BAD_INPUT):
            return None
        self._stop = [Shutdown(reason=f"{name} has ended")]
        if event.returncode:
            self._stop.append(OpaqueFunction(function=partial(_fail, name)))
        elif self._window_open:
            return [LogInfo(msg="The run is over. Close RViz, or press Ctrl-C, to leave.")]
        return self._stop

    def _on_close(self, _: ProcessExited, context: LaunchContext) -> list[Action] | None:
        self._window_open = False
        return None if context.is_shutdown else self._stop


def _fail(name: str, _: object) -> None:
    """Give `ros2 launch` a failing exit status, which only an exception does."""
    raise SograbError(f"{name} failed; its message is above")


def _franka_actions(rig: Rig) -> list[Any]:
    """Bring up franka_ros2 for `robot_ip` or `fake_hardware`. This has not been run on a robot.

    The controller is loaded but not started: the arm node starts it once the operator agrees.
    """
    franka = rig.arm.franka
    if rig.arm.driver != "franka_arm" or not (franka.robot_ip or franka.fake_hardware):
        return []
    _require("robot_ip or fake_hardware", "controller_manager", *FRANKA_PACKAGES)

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
