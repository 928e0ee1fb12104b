"""`sograb run` and `sograb demo`: a whole benchmark in one process."""

import sys
from argparse import Namespace
from itertools import takewhile
from pathlib import Path

from sograb_ros.cli.commands.film import write_film
from sograb_ros.cli.options import encoding_for
from sograb_ros.cli.running import run_session
from sograb_ros.nodes.session import Session
from sograb_ros.paths import find_config
from sograb_ros.report.write import Report
from sograb_ros.runs.folder import FILM, Run
from sograb_ros.suites.registry import benchmark_named


def run(arguments: Namespace) -> None:
    """Run a plan, or only check it and predict its results."""
    changes, rviz = encoding_for(arguments, "plan", "rig") + arguments.set, arguments.rviz
    given = arguments.plan, arguments.rig, arguments.out, changes
    session = Session.prepare(*given, dry_run=arguments.dry_run, dashboard=rviz)
    if rviz or not arguments.dry_run:
        run_session(session, arguments.out, rviz)
        return
    trials, moves = session.job.plan.trials(), session.job.plan.moves(session.job.rig)
    print(f"The rig can run these {len(trials)} trials: all {len(moves)} moves are clear.")
    for line in benchmark_named(session.job.plan.benchmark).forecast(session.job):
        print(line)


def demo(arguments: Namespace) -> None:
    """Begin with the comment that heads the plan, and end with a film and the finding."""
    arguments.plan = f"{arguments.benchmark}_demo"
    out = arguments.out = arguments.out or Path("results", arguments.plan)
    lines = find_config("plans", arguments.plan).read_text("utf-8").splitlines()
    for line in takewhile(lambda line: line.startswith("#"), lines):
        print(line.lstrip("# "), file=sys.stderr)
    print("Starting the simulated rig's ROS 2 nodes...", file=sys.stderr)
    run(arguments)
    print("Filming, and putting the film in the report...", file=sys.stderr)
    write_film(Run.open(out), [], out / FILM)
    report = Report.of([out])
    report.write(out / "report.html")
    print(f"Film: {out / FILM}\n\nSimulated finding: {report.finding or 'see the report.'}")
