"""`sograb operate`: control a run that another process holds."""

import argparse
import os

from sograb_ros.cli.options import Commands
from sograb_ros.errors import InputError, SograbError


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "operate",
        help="answer a run's prompts, and pause, skip, redo, correct or abort",
        description="Control the run in this ROS_DOMAIN_ID. Leaving the console does not stop it.",
    )
    parser.add_argument(
        "words",
        nargs="*",
        metavar="COMMAND",
        help="send one command, such as status or pause, and exit; default: open a console",
    )
    parser.add_argument(
        "--namespace", default="/", metavar="NAME", help="of the run, if it has one"
    )
    parser.add_argument(
        "--remote",
        action="store_true",
        help="the runner is on another machine: use this shell's DDS settings, not loopback",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=30.0,
        metavar="S",
        help="seconds to wait for the runner (default: %(default)g)",
    )
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.nodes.core import network
    from sograb_ros.nodes.core.host import QUIET, Host
    from sograb_ros.nodes.dashboard.console import Console, describe, parse_command
    from sograb_ros.nodes.dashboard.follower import Follower

    line, timeout = " ".join(arguments.words), arguments.timeout
    request = None if line.lower() in ("", "status") else parse_command(line)
    if not arguments.remote:
        network.stay_on_loopback()
    with Host([*QUIET, "-r", f"__ns:={network.namespace(arguments.namespace) or '/'}"]) as host:
        follower = host.add(Follower if line else Console, f"operate_{os.getpid()}")
        if not host.run(lambda: follower.connected, timeout):
            names = [name for name, _ in follower.get_service_names_and_types()]
            found = (
                n for n in names if n.endswith("/runner/command") and follower.count_services(n)
            )
            others = " or ".join(f"--namespace {n.rsplit('/', 2)[0] or '/'}" for n in found)
            raise SograbError(
                f"no runner answered in ROS domain {os.environ.get('ROS_DOMAIN_ID') or 0} "
                f"within {timeout:g} s; "
                + (f"try {others}" if others else "set ROS_DOMAIN_ID to the run's, or add --remote")
            )
        if request:
            answers: list[str] = []
            follower.send(request, answers.append)
            if not host.run(lambda: answers, timeout):
                raise SograbError("the runner did not answer")
            if refusal := answers[0]:
                raise InputError(refusal)
        elif isinstance(follower, Console):
            host.run(lambda: follower.left.is_set() or follower.over)
        else:
            print(describe(follower))
