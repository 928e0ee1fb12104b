"""`sograb replay`: run nodes against a run or a bag, with no robot."""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path

from sograb_ros.cli.options import Commands, add_encoding, add_set, encoding_for
from sograb_ros.cli.scene_options import add_bag, add_hints, bag_description, hint_overrides


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser("replay", help="run nodes against a recorded run or bag")
    parser.add_argument("source", metavar="RUN_OR_BAG", type=Path)
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="a new run folder")
    parser.add_argument(
        "--node",
        action="append",
        default=[],
        metavar="NAME",
        help="run this node and those after it, such as fusion or scoring (default: all)",
    )
    parser.add_argument("--rviz", action="store_true", help="open the dashboard in RViz 2")
    add_set(parser, "settings.dcd.alpha=0.1 or bag.t_cycle=10")
    add_hints(parser)
    other = add_bag(parser)
    other.add_argument("--empty", metavar="CAPTURE", help="the scene without the object")
    other.add_argument("--units", choices=("m", "mm"), help="of the clouds (default: m)")
    other.add_argument("--outcome", help="success (default), partial or unsuccessful")
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.output import progress_bar, warn
    from sograb_ros.cli.results import print_results
    from sograb_ros.cli.running import rviz_window
    from sograb_ros.nodes.core import network
    from sograb_ros.nodes.core.host import Host, interrupt_once, node_class
    from sograb_ros.nodes.replay.player_node import Player

    groups = {
        "bag": bag_description(arguments, "empty", "units", "outcome"),
        "settings": hint_overrides(arguments),
    }
    assignments = [
        f"{group}.{key}={json.dumps(value)}"
        for group, values in groups.items()
        for key, value in values.items()
    ]
    parameters = {
        "source": str(arguments.source),
        "out": str(arguments.out),
        "nodes": arguments.node,
        "dashboard": arguments.rviz,
        "set": assignments + encoding_for(arguments, "bag") + arguments.set,
    }
    network.isolate()
    with interrupt_once(), ExitStack() as stack:
        host = stack.enter_context(Host())
        player = host.add(Player, parameters={k: v for k, v in parameters.items() if v})
        if arguments.rviz:
            recording = player.replay.recording
            stack.enter_context(rviz_window(recording.rig, recording.benchmark.name))
        for name, (executable, values) in player.replay.node_parameters().items():
            host.add(node_class(executable), name, values)
        try:
            with progress_bar() as progress:
                task = progress.add_task("replay", total=len(player.replay.recording.trials))
                while not host.wait(0.1):
                    progress.update(task, completed=len(player.writer.rows))
                progress.update(task, completed=len(player.writer.rows))
        finally:
            for trial, cause in list(player.failed.items())[1:]:
                warn(f"{trial}: {cause}")
            if player.writer.rows:
                print_results(player.writer.run)
