"""`sograb operate`: control a run that another process holds."""

import argparse
import fnmatch
import os

from sograb_ros.errors import InputError, SograbError
from sograb_ros.nodes.core import network
from sograb_ros.nodes.core.host import QUIET, Host
from sograb_ros.nodes.dashboard.console import Console, describe, parse_command
from sograb_ros.nodes.dashboard.follower import Follower


def run(arguments: argparse.Namespace) -> None:
    """Send one command, or open a console."""
    line, timeout = " ".join(arguments.words), arguments.timeout
    request = None if line.lower() in ("", "status") else parse_command(line)
    if not arguments.remote:
        network.stay_on_loopback()
    with Host([*QUIET, "-r", f"__ns:={network.namespace(arguments.namespace) or '/'}"]) as host:
        follower = host.add(Follower if line else Console, f"operate_{os.getpid()}")
        if not host.run(lambda: follower.connected, timeout):
            names = dict(follower.get_service_names_and_types())
            live = filter(follower.count_services, fnmatch.filter(names, "*/runner/command"))
            others = " or ".join(f"--namespace {name.rsplit('/', 2)[0] or '/'}" for name in live)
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
