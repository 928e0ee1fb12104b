"""`sograb correct`: correct an outcome once the run is over."""

import argparse
from pathlib import Path

from sograb_ros.cli.options import Commands


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser("correct", help="correct a recorded grasp's outcome")
    parser.add_argument("folder", metavar="RUN", type=Path)
    parser.add_argument("trial", metavar="TRIAL", help="its id, as in results.csv")
    parser.add_argument("outcome", metavar="OUTCOME", help="success, partial or unsuccessful")
    parser.add_argument(
        "--t-dropped", type=float, default=0.0, metavar="S", help="from the start of the lift"
    )
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.report.write import write_run_report
    from sograb_ros.runs.writer import RunWriter
    from sograb_ros.suites.registry import benchmark_named

    with RunWriter(arguments.folder) as writer:
        plan = benchmark_named(writer.run.benchmark).plan
        writer.correct(plan, arguments.trial, arguments.outcome, arguments.t_dropped)
        write_run_report(writer.run)
    row = writer.rows[arguments.trial]
    print(f"{row['trial']}: {row['outcome']}, score {row['score']:.3f}. The original is kept.")
