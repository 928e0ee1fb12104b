"""`sograb replay`: run nodes against a run or a bag, with no robot."""

import argparse
from contextlib import ExitStack

from sograb_ros.cli.options import as_assignments, bag_description, encoding_for
from sograb_ros.cli.output import progress_bar, warn
from sograb_ros.cli.results import print_results
from sograb_ros.cli.running import rviz_window
from sograb_ros.nodes.core import network
from sograb_ros.nodes.core.host import Host, interrupt_once, node_class
from sograb_ros.nodes.replay.player_node import Player


def run(arguments: argparse.Namespace) -> None:
    """Play the recording into a new run folder, and show its results."""
    colours = {"drop_colours": arguments.drop_colour, "keep_colour": arguments.keep_colour}
    changes = as_assignments("bag", bag_description(arguments, "empty", "units", "outcome"))
    changes += as_assignments("settings.filter", {"at": arguments.at, **colours})
    parameters = {
        "source": str(arguments.source),
        "out": str(arguments.out),
        "nodes": arguments.node,
        "dashboard": arguments.rviz,
        "set": changes + encoding_for(arguments, "bag") + arguments.set,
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
