"""The section of a force sweep: deformation against force, and the gentlest grasp that held."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from sograb_ros.pages.page import Block, Chart, Number, Table
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.charts import Step, Sweeps, against_force
from sograb_ros.suites.grasp.report.scores import BODY, SCORE
from sograb_ros.suites.grasp.report.verdict import LABELS

_MOST_PANELS = 24


def sweep(analysis: Analysis, ranked: str) -> Iterator[Block]:
    """Draw and list the sweep, if there was one, by the figure that is `ranked`."""
    measure = BODY if ranked == SCORE else ranked
    if not (sweeps := _sweeps(analysis, measure)):
        return
    label = LABELS[measure]
    if len(sweeps) <= _MOST_PANELS:
        yield Chart(
            against_force(sweeps, analysis.grippers, label),
            "Mean deformation against the set force. A hollow point had a drop among its repeats, "
            "and a cross on the axis marks a force at which nothing was measured.",
        )
    rows = [
        (str(condition), gripper, *_gentlest(steps))
        for condition, grippers in sweeps.items()
        for gripper, steps in grippers.items()
    ]
    caption = (
        "The gentlest grasp that held: of the forces at which every repeat was held until it was "
        "placed, the one that deformed the object least."
    )
    yield Table(("Object", "Gripper", "Force (N)", label, "n", "One step lower"), rows, caption)


def _sweeps(analysis: Analysis, measure: str) -> Sweeps:
    sweeps: Sweeps = defaultdict(lambda: defaultdict(list))
    for (condition, gripper), trials in analysis.trials.items():  # in rising order of force
        if condition.force is not None:
            values = [trial.figures[measure] for trial in trials if measure in trial.figures]
            held = sum(trial.held for trial in trials)
            step = Step(condition.force, fmean(values) if values else None, held, len(trials))
            sweeps[condition._replace(force=None)][gripper].append(step)
    return sweeps


def _gentlest(steps: Sequence[Step]) -> tuple[object, ...]:
    held = [step for step in steps if step.held == step.trials]
    if not held:
        return None, None, None, "no force held every time"
    measured = all(step.mean is not None for step in held)
    best = min(held, key=lambda step: (step.mean or 0) if measured else step.force)
    below = "not tried, and may hold too"
    if lower := [step for step in steps if step.force < best.force]:
        below = f"{lower[-1].held} of {lower[-1].trials} held at {lower[-1].force:g} N"
    return Number(best.force, 2), Number(best.mean, 2), best.trials, below
