"""`sograb film`: simulated trials, each of which has its own seed and so can be played again."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from sograb_ros.errors import InputError
from sograb_ros.outputs import write_output
from sograb_ros.report.write import write_run_report
from sograb_ros.runs.folder import FILM, Run
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.suites.registry import benchmark_named

MOST_TAKES = 4  # side by side
_COMPARED = {"gripper", "cloth", "sample"}  # the labels of what is set against each other


def film(arguments: Namespace) -> None:
    """Film trials. A film in the run's own folder also goes into its report."""
    run = Run.open(arguments.source)
    write_film(run, arguments.trial, out := arguments.out or run.path / FILM)
    print(f"Wrote {out}" if arguments.out else f"Wrote {out} and {write_run_report(run)}")


def write_film(run: Run, trials: Sequence[str], out: Path) -> None:
    """Write a GIF of trials, given by id or by number. By default it shows the first two rivals."""
    benchmark = benchmark_named(run.benchmark)
    job = run.job(benchmark.plan)
    if job is None or not run.simulated:
        raise InputError(f"{run.path} is not a simulated run, so there is nothing to film")
    if len(trials) > MOST_TAKES:
        raise InputError(f"a film shows at most {MOST_TAKES} trials")
    planned = {trial.id: trial for trial in job.plan.trials()}
    if not (finished := [planned[name] for name in run.trials() if name in planned]):
        raise InputError(f"{run.path} has no finished trial")
    alike = {key: value for key, value in finished[0].labels.items() if key not in _COMPARED}
    rivals = [trial for trial in finished if alike.items() <= trial.labels.items()][:2]
    chosen = [_find(name, finished, run) for name in trials] or rivals
    write_output(out, benchmark.film(run, chosen).gif(), run.shelf_for(out))


def _find(name: str, finished: Sequence[PlannedTrial], run: Run) -> PlannedTrial:
    for trial in finished:
        if name == trial.id or (name.isdecimal() and int(name) == int(trial.id.partition("_")[0])):
            return trial
    raise InputError(f"{run.path} has no finished trial {name!r:.80}")
