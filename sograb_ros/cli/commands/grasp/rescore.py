"""`sograb rescore` scores past grasps under other settings, and `correct` changes an outcome."""

from argparse import Namespace
from contextlib import nullcontext

from sograb_ros.cli.commands.grasp import given_options
from sograb_ros.cli.output import progress_bar, warn
from sograb_ros.cli.results import print_results
from sograb_ros.errors import InputError
from sograb_ros.grasp.options import Options
from sograb_ros.report.write import gaps_in, write_run_report
from sograb_ros.runs.writer import RunWriter
from sograb_ros.suites.grasp.rescore import rescore, start_rescore
from sograb_ros.suites.grasp.sources import open_source
from sograb_ros.suites.grasp.workers import on_cluster
from sograb_ros.suites.registry import benchmark_named


def run(arguments: Namespace) -> None:
    """Write a new run folder, or finish one. A trial that gets no score is bad input."""
    options, address = Options.of(given_options(arguments)), arguments.scheduler
    source = open_source(arguments.source, options.reading())
    settings = options.settings(source.settings)
    cluster = on_cluster(address, source.path) if address else nullcontext()
    with cluster, start_rescore(source, settings, arguments.out) as writer:
        with progress_bar() as bar:
            rescore(source, settings, writer, arguments.jobs, bar.track)
        write_run_report(writer.run)
    print_results(writer.run)
    for gap in gaps_in(source.run) if source.run else ():
        warn(gap)
    if failed := [row for row in writer.run.results() if row["score"] is None]:
        example = "{trial}: {warnings}".format(**failed[0])
        raise InputError(f"{len(failed)} of {len(writer.rows)} trials have no score; {example}")


def correct(arguments: Namespace) -> None:
    """Correct an outcome once the run is over."""
    with RunWriter(arguments.folder) as writer:
        plan = benchmark_named(writer.run.benchmark).plan
        writer.correct(plan, arguments.trial, arguments.outcome, arguments.t_dropped)
        write_run_report(writer.run)
    row = writer.rows[arguments.trial]
    print(f"{row['trial']}: {row['outcome']}, score {row['score']:.3f}. The original is kept.")
