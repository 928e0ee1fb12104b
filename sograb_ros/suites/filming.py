"""Film trials of a simulated run. Each trial has its own seed, so it can be played again."""

from collections.abc import Sequence
from pathlib import Path

from sograb_ros.errors import InputError
from sograb_ros.outputs import write_output
from sograb_ros.runs.folder import Run
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.suites.registry import benchmark_named

MOST_TAKES = 4  # side by side
_COMPARED = {"gripper", "cloth", "sample"}  # the labels of what is set against each other


def write_film(run: Run, trials: Sequence[str], out: Path) -> None:
    """Write a GIF of trials, given by id or by number. By default it shows the first two rivals."""
    benchmark = benchmark_named(run.benchmark)
    job = run.job(benchmark.plan)
    if job is None or not run.simulated:
        raise InputError(f"{run.path} is not a simulated run, so there is nothing to film")
    if len(trials) > MOST_TAKES:
        raise InputError(f"a film shows at most {MOST_TAKES} trials")
    done = set(run.trials())
    finished = sorted((t for t in job.plan.trials() if t.id in done), key=lambda trial: trial.id)
    if not finished:
        raise InputError(f"{run.path} has no finished trial")
    chosen = [_find(name, finished, run) for name in trials] or _rivals(finished)
    write_output(out, benchmark.film(run, chosen).gif(), run.shelf_for(out))


def _find(name: str, finished: Sequence[PlannedTrial], run: Run) -> PlannedTrial:
    for trial in finished:
        if name == trial.id or (name.isdecimal() and int(name) == int(trial.id.partition("_")[0])):
            return trial
    raise InputError(f"{run.path} has no finished trial {name!r:.80}")


def _rivals(finished: Sequence[PlannedTrial]) -> list[PlannedTrial]:
    """Return the first trial, and the next that differs from it only in what is compared."""
    alike = {key: value for key, value in finished[0].labels.items() if key not in _COMPARED}
    return [trial for trial in finished if alike.items() <= trial.labels.items()][:2]
