"""`sograb rescore`: past grasps, under other settings."""

import argparse
from contextlib import nullcontext
from pathlib import Path

from sograb_ros.cli.commands.grasp import common
from sograb_ros.cli.options import Commands, add_encoding
from sograb_ros.errors import InputError


def register(commands: Commands) -> None:
    """Add the command."""
    summary = "score a recorded grasp run, or a sheet of cloud files, under other settings"
    parser = commands.add_parser("rescore", help=summary, description=summary)
    parser.add_argument(
        "source",
        type=Path,
        metavar="RUN_OR_SHEET",
        help="a run folder, or a CSV or XLSX file with the columns before, after and outcome",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a new folder, or an unfinished one"
    )
    common.add_scoring(parser)
    common.add_body(parser)
    common.add_jobs(parser)
    add_encoding(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="score on this Dask cluster")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.output import progress_bar, warn
    from sograb_ros.cli.results import print_results
    from sograb_ros.report.write import gaps_in, write_run_report
    from sograb_ros.suites.grasp.rescore import rescore, start_rescore
    from sograb_ros.suites.grasp.sources import open_source
    from sograb_ros.suites.grasp.workers import on_cluster

    options = common.options(arguments)
    source = open_source(arguments.source, options.reading())
    settings = options.settings(source.settings)
    address = arguments.scheduler
    cluster = on_cluster(address, arguments.source.absolute()) if address else nullcontext()
    with cluster, start_rescore(arguments.source, source, settings, arguments.out) as writer:
        with progress_bar() as bar:
            task = bar.add_task("Scoring", total=len(source.trials))
            rescore(source, settings, writer, arguments.jobs, lambda: bar.advance(task))
        rows = [row for _, row in sorted(writer.rows.items())]
        write_run_report(writer.run)
    print_results(writer.run)
    for gap in gaps_in(source.run) if source.run else ():
        warn(gap)
    if failed := [row for row in rows if row["score"] is None]:
        example = "{trial}: {warnings}".format(**failed[0])
        raise InputError(f"{len(failed)} of {len(rows)} trials have no score; {example}")
