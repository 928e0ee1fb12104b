"""The launch descriptions. This is the one module that needs `launch` and `launch_ros`."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription
from sograb_ros.errors import InputError, SograbError
from sograb_ros.nodes.core import network
from sograb_ros.nodes.core.node_list import RUNNER
from sograb_ros.nodes.hardware.bringup import franka_actions
from sograb_ros.nodes.replay.choice import Replay
from sograb_ros.nodes.session import Session, rviz_arguments
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.writer import check_resumable
from sograb_ros.settings import parse_assignments

Arguments = Mapping[str, str]

_CLOSING_TIME = "120"  # s before a node is killed; the recorder draws its report as it closes
_BAD_INPUT = 2


def benchmark_launch(benchmark: str) -> LaunchDescription:
    """Describe `<benchmark>_benchmark.launch.py`."""
    return _description(
        partial(_benchmark_nodes, benchmark),
        _argument("rig", "sim", "A rig file, or the name of a shipped one"),
        _argument("plan", f"{benchmark}_demo", "A plan file, or the name of a shipped one"),
        _argument("out", f"results/{benchmark}_demo", "The run folder; an unfinished run resumes"),
        _switch("rviz", "Open the dashboard in RViz 2"),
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
        _replay_nodes,
        _argument("source", None, "A run folder, a trial's bag, or another program's bag"),
        _argument("out", "results/replay", "A new run folder"),
        _argument("nodes", "", "Run these and those after them, such as 'fusion'; empty: all"),
        _switch("rviz", "Open the dashboard in RViz 2"),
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
    ending = _Ending(window_open=rviz and side != "robot")
    actions = [
        _node(entry.name, entry.executable, session.parameters(entry), entry.name == RUNNER, ending)
        for entry in session.entries
        if side in ("all", entry.side)
    ]
    if side != "robot":
        actions.append(LogInfo(msg=session.operating_hint()))
    if side != "vision" and not (dry_run or session.job.plan.service):
        actions += franka_actions(session.job.rig)
    return [*actions, *_rviz(session.job.rig, benchmark, ending)]


def _replay_nodes(given: Arguments) -> list[Action]:
    nodes, assignments = given["nodes"].replace(",", " ").split(), shlex.split(given["set"])
    source, rviz = Path(given["source"]).expanduser(), given["rviz"] == "true"
    replay = Replay.prepare(source, nodes, parse_assignments(assignments), rviz)
    network.isolate()
    out = Path(given["out"]).expanduser()
    values = {"source": str(source), "out": str(out), "nodes": nodes, "set": assignments}
    player = {name: value for name, value in values.items() if value} | {"dashboard": rviz}
    ending, recording = _Ending(window_open=rviz), replay.recording
    return [
        *(_node(name, *node, False, ending) for name, node in replay.node_parameters().items()),
        _node("player", "player", player, True, ending),
        *_rviz(recording.rig, recording.benchmark.name, ending),
    ]


def _description(
    nodes: Callable[[Arguments], list[Action]], *arguments: Action
) -> LaunchDescription:
    start = OpaqueFunction(function=lambda context: nodes(context.launch_configurations))
    return LaunchDescription([*arguments, start])


def _argument(name: str, default: str | None, description: str, **options: list[str]) -> Action:
    return DeclareLaunchArgument(name, default_value=default, description=description, **options)


def _switch(name: str, description: str) -> Action:
    return _argument(name, "false", description, choices=["true", "false"])


@dataclass
class _Ending:
    """Ends the launch with its leading node, but leaves the result on show while RViz is open."""

    window_open: bool
    stop: list[Action] | None = None

    def on_node_exit(
        self, name: str, leads: bool, event: ProcessExited, context: LaunchContext
    ) -> list[Action] | None:
        # Any other death is the runner's to report, so that an operator can mend it and go on.
        if context.is_shutdown or not (leads or event.returncode == _BAD_INPUT):
            return None
        self.stop = [Shutdown(reason=f"{name} has ended")]
        if event.returncode:
            self.stop.append(OpaqueFunction(function=partial(_fail, name)))
        elif self.window_open:
            return [LogInfo(msg="The run is over. Close RViz, or press Ctrl-C, to leave.")]
        return self.stop

    def on_window_exit(self, _: ProcessExited, context: LaunchContext) -> list[Action] | None:
        self.window_open = False
        return None if context.is_shutdown else self.stop


def _node(
    name: str, executable: str, parameters: Mapping[str, Any], leads: bool, ending: _Ending
) -> Action:
    # Untyped, launch_ros would read each text as YAML.
    types = {str: str, bool: bool, list: list[str]}
    typed = {k: ParameterValue(v, value_type=types[type(v)]) for k, v in parameters.items()}
    return Node(
        package="sograb_ros",
        executable=executable,
        name=name,
        parameters=[typed],
        output="screen",
        sigterm_timeout=_CLOSING_TIME,
        on_exit=partial(ending.on_node_exit, name, leads),
    )


def _fail(name: str, _: object) -> None:
    """Give `ros2 launch` a failing exit status, which only an exception does."""
    raise SograbError(f"{name} failed; its message is above")


def _rviz(rig: Rig, benchmark: str, ending: _Ending) -> list[Action]:
    if not ending.window_open:
        return []
    arguments = rviz_arguments(rig, benchmark)
    return [
        Node(
            package="rviz2", executable="rviz2", arguments=arguments, on_exit=ending.on_window_exit
        )
    ]
