"""`sograb run` and `sograb demo`: a whole benchmark in one process."""

import argparse
import sys
from itertools import takewhile
from pathlib import Path

from sograb_ros.cli.options import Commands, add_encoding, add_set, encoding_for
from sograb_ros.paths import find_config

_OUT_HELP = "the run folder; an unfinished run in it is resumed"


def register(commands: Commands) -> None:
    """Add both commands."""
    demo = commands.add_parser("demo", help="run a short benchmark on the simulated rig")
    demo.add_argument("benchmark", nargs="?", default="grasp", choices=("grasp", "cloth", "foam"))
    demo.add_argument("--out", type=Path, metavar="DIR", help=f"{_OUT_HELP} (results/NAME_demo)")
    demo.set_defaults(run=_demo, rig="sim", dry_run=False)

    run = commands.add_parser("run", help="run a plan on a rig")
    run.add_argument("plan", metavar="PLAN", help="a plan file, or a shipped plan's name")
    run.add_argument("--rig", default="sim", help="a rig file, or a shipped rig's name (sim)")
    run.add_argument("--out", type=Path, metavar="DIR", required=True, help=_OUT_HELP)
    add_encoding(run)
    run.add_argument("--dry-run", action="store_true", help="check and predict; move nothing")
    run.set_defaults(run=_run)

    for parser in (demo, run):
        add_set(parser, "plan.repeats=3 or rig.arm.speed=0.1")
        parser.add_argument("--rviz", action="store_true", help="open the dashboard in RViz 2")


def _demo(arguments: argparse.Namespace) -> None:
    """Begin with the comment that heads the plan, and end with a film and the finding."""
    from sograb_ros.report.write import FILM, Report
    from sograb_ros.runs.folder import Run
    from sograb_ros.suites.filming import write_film

    arguments.plan = f"{arguments.benchmark}_demo"
    out = arguments.out = arguments.out or Path("results", arguments.plan)
    lines = find_config("plans", arguments.plan).read_text("utf-8").splitlines()
    for line in takewhile(lambda line: line.startswith("#"), lines):
        print(line.lstrip("# "), file=sys.stderr)
    print("Starting the simulated rig's ROS 2 nodes...", file=sys.stderr)
    _run(arguments)
    print("Filming, and putting the film in the report...", file=sys.stderr)
    write_film(Run.open(out), [], out / FILM)
    report = Report.of([out])
    report.write(out / "report.html")
    print(f"Film: {out / FILM}\n\nSimulated finding: {report.finding or 'see the report.'}")


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.running import run_session
    from sograb_ros.nodes.session import Session
    from sograb_ros.suites.registry import benchmark_named

    session = Session.prepare(
        arguments.plan,
        arguments.rig,
        arguments.out,
        encoding_for(arguments, "plan", "rig") + arguments.set,
        dry_run=arguments.dry_run,
        dashboard=arguments.rviz,
    )
    if arguments.dry_run and not arguments.rviz:
        trials, moves = session.job.plan.trials(), session.job.plan.moves(session.job.rig)
        print(f"The rig can run these {len(trials)} trials: all {len(moves)} moves are clear.")
        for line in benchmark_named(session.job.plan.benchmark).forecast(session.job):
            print(line)
        return
    run_session(session, arguments.out, arguments.rviz)
