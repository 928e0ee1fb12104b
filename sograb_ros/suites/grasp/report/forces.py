"""The section of a force sweep: deformation against force, and the gentlest grasp that held."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from sograb_ros.pages.page import Block, Chart, Number, Table
from sograb_ros.suites.grasp.report.analysis import LOWEST_SUCCESS, Analysis
from sograb_ros.suites.grasp.report.charts import Step, Sweeps, against_force
from sograb_ros.suites.grasp.report.scores import BODY, SURFACE, Score

# The one that more trials have is used, since two measures cannot share an axis.
_MEASURES = {BODY: "Whole-body displacement (mm)", SURFACE: "Surface deformation (mm)"}
_MOST_PANELS = 24


def with_swept_force(scores: Sequence[Score]) -> list[Score]:
    """Make the force a part of the condition only if a gripper was tried at several."""
    forces = defaultdict(set)
    for score in scores:
        forces[score.object, score.hardness, score.gripper].add(score.force)
    if any(len(tried - {None}) > 1 for tried in forces.values()):
        return list(scores)
    return [replace(score, force=None) for score in scores]


def sweep(analysis: Analysis) -> Iterator[Block]:
    """Draw and list the sweep, if there was one."""
    if not (swept := [score for score in analysis.scores if score.force is not None]):
        return
    measure = max(_MEASURES, key=lambda name: sum(name in score.figures for score in swept))
    sweeps, label = _sweeps(analysis, measure), _MEASURES[measure]
    if len(sweeps) <= _MOST_PANELS:
        yield Chart(
            against_force(sweeps, list(analysis.ranking), label),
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
            held = sum(trial.score >= LOWEST_SUCCESS for trial in trials)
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
