"""The section of a force sweep: deformation against force, and the gentlest grasp that held."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sograb_ros.pages.page import Block, Chart, Number, Section, Table
from sograb_ros.pages.statistics import Summary
from sograb_ros.suites.grasp.report import charts
from sograb_ros.suites.grasp.report.analysis import LOWEST_SUCCESS, Analysis
from sograb_ros.suites.grasp.report.charts import Step, Sweeps
from sograb_ros.suites.grasp.report.scores import Score

# The one that more trials have is used, since two measures cannot share an axis.
_MEASURES = {
    "body_mean_mm": "Whole-body displacement (mm)",
    "deformation_mean_mm": "Surface deformation (mm)",
}
_MOST_PANELS = 24


def with_swept_force(scores: Sequence[Score]) -> list[Score]:
    """Make the force a part of the condition only if a gripper was tried at several."""
    forces = defaultdict(set)
    for score in scores:
        forces[score.object, score.hardness, score.gripper].add(score.force)
    if any(len(tried - {None}) > 1 for tried in forces.values()):
        return list(scores)
    return [replace(score, force=None) for score in scores]


def section(scores: Sequence[Score], analysis: Analysis) -> Section:
    """Return the section, which is empty if no force was swept."""
    swept = [score for score in scores if score.force is not None]
    if not swept:
        return Section("Force", [])
    measure = max(_MEASURES, key=lambda name: sum(getattr(s, name) is not None for s in swept))
    sweeps, label = _sweeps(swept, analysis, measure), _MEASURES[measure]
    rows = [
        (str(condition), gripper, *_gentlest(steps))
        for condition, grippers in sweeps.items()
        for gripper, steps in grippers.items()
    ]
    columns = ("Object", "Gripper", "Force (N)", label, "n", "One step lower")
    caption = (
        "The gentlest grasp that held: of the forces at which every repeat was held until it was "
        "placed, the one that deformed the object least."
    )
    blocks: list[Block] = [Table(columns, rows, caption)]
    if len(sweeps) <= _MOST_PANELS:
        caption = (
            "Mean deformation against the set force. A hollow point had a drop among its repeats, "
            "and a cross on the axis marks a force at which nothing was measured."
        )
        blocks.insert(
            0, Chart(charts.against_force(sweeps, list(analysis.ranking), label), caption)
        )
    return Section("Force", blocks)


def _sweeps(scores: Sequence[Score], analysis: Analysis, measure: str) -> Sweeps:
    cells = defaultdict(list)
    for score in scores:
        cells[score.condition, score.gripper].append(score)
    sweeps: Sweeps = {}
    for condition, gripper in analysis.cells:  # in rising order of force
        if condition.force is not None:
            trials = cells[condition, gripper]
            values = [v for trial in trials if (v := getattr(trial, measure)) is not None]
            held = sum(trial.score >= LOWEST_SUCCESS for trial in trials)
            step = Step(
                condition.force, Summary.of(values).mean if values else None, held, len(trials)
            )
            sweeps.setdefault(condition._replace(force=None), {}).setdefault(gripper, []).append(
                step
            )
    return sweeps


def _gentlest(steps: Sequence[Step]) -> tuple[object, ...]:
    held = [step for step in steps if step.held == step.trials]
    if not held:
        return None, None, None, "no force held every time"
    measured = all(step.mean is not None for step in held)
    best = min(held, key=lambda step: (step.mean or 0) if measured else step.force)
    lower = [step for step in steps if step.force < best.force]
    below = "not tried, and may hold too"
    if lower:
        below = f"{lower[-1].held} of {lower[-1].trials} held at {lower[-1].force:g} N"
    return Number(best.force, 2), Number(best.mean, 2), best.trials, below
