"""The sections that stand behind the verdict: its doubts, its means, its tests and its control."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from sograb_ros.caveats import BodyWarning
from sograb_ros.grasp.hardness import RIGID
from sograb_ros.pages.methods import count, join
from sograb_ros.pages.page import Block, Caution, Chart, Number, Table, Text
from sograb_ros.suites.grasp.control import read_rigid_score
from sograb_ros.suites.grasp.report import charts
from sograb_ros.suites.grasp.report.analysis import Analysis, Contrast
from sograb_ros.suites.grasp.report.pictures import drawn_conditions
from sograb_ros.suites.grasp.report.scores import BODY, SCORE, Cell, Score
from sograb_ros.suites.grasp.report.verdict import LABELS, Verdict

_MOST_PAIRS_DRAWN = 45
_UNEQUAL_GRIP = 1.15  # one force over another; each closing stops within about 5 % of its aim


def cautions(verdict: Verdict, missing: int) -> Iterator[Block]:
    """Count the doubtful and the `missing` trials, and say what else may mislead in the verdict."""
    scores, analysis = verdict.scores, verdict.analysis
    doubtful = sum(score.doubtful for score in scores)
    line = f"Of {count(len(scores) + missing, 'trial')}, {_are(doubtful)} doubtful and "
    line += f"{_are(missing)} missing."
    if doubtful:
        again = Verdict(score for score in scores if not score.doubtful)
        same = again.scores and set(again.gentler) == set(verdict.gentler)
        line += " Without the doubtful ones"
        line += ", the same pairs differ." if same else f": {again.sentence}"
    yield Caution(line) if doubtful or missing else Text(line)
    if lacking := sum(s.held and s.value(verdict.figure) is None for s in scores):
        yield Caution(f"The ranked figure is missing for {count(lacking, 'grasp')} that held.")
    if verdict.shown and verdict.figure != BODY:
        yield Caution("This figure also changes with what the fingers hide; rescore fits the body.")
    unequal = []
    for condition in analysis.conditions:
        grips = {g: _grip(analysis.trials.get((condition, g), ())) for g in analysis.grippers}
        known = {gripper: force for gripper, force in grips.items() if force > 0}
        if known and max(known.values()) > _UNEQUAL_GRIP * min(known.values()):
            unequal.append(f"on {condition}, {join(f'{g} {f:.2g} N' for g, f in known.items())}")
    if unequal:
        yield Caution(
            f"The forces were unequal at the capture in {count(len(unequal), 'condition')} "
            f"({unequal[0]}), so a weaker grip may pass for a gentler finger. See motion.regrip."
        )


def summary(verdict: Verdict) -> Iterator[Block]:
    """Give each gripper's means on the soft objects, side by side."""
    analyses = {label: verdict.of_soft(measure) for measure, label in LABELS.items()}
    rows = []
    for gripper in analyses[LABELS[SCORE]].grippers:
        own = {label: each.means.get(gripper) for label, each in analyses.items()}
        means = {label: m and Number(m[0], mark="*" * m[1]) for label, m in own.items()}
        filled = ", ".join(label for label, mean in own.items() if mean and mean[1])
        held = "{} of {}".format(*verdict.held[gripper])
        rows.append({"Gripper": gripper, "Held": held, **means, "* Filled in": filled or None})
    caption = (
        "Means on the soft objects, with every condition weighing the same. The SoGraB score runs "
        "from 0 to 1. It also counts lost grasps, and falls with what the fingers hide."
    )
    if any(row["* Filled in"] for row in rows):
        caption += " * Includes cells with no trial, which an additive fit filled in."
    if not all(all(each.shared.values()) for each in analyses.values()):
        caption += " Some grippers share no object, so these means cannot be compared."
    if rows:
        yield Table.of(rows, caption)


def tests(verdict: Verdict) -> Iterator[Block]:
    """Show the test of each pair of grippers, over all conditions and within each."""
    (overall, within), label = verdict.analysis.contrasts, LABELS[verdict.figure]
    if 1 < len(tested := [c for c in overall if c.tests]) <= _MOST_PAIRS_DRAWN:
        caption = "Differences with 95 % intervals. A filled point holds up after the correction."
        yield Chart(charts.differences(tested, label), caption)
    caption = (
        f"{verdict.test} Only the p-values are corrected. A verdict holds for these objects, not "
        "for objects in general."
    )
    if overall:
        ordered = [*overall, *sorted(within, key=lambda contrast: not contrast.differs)]
        rows = [_row(contrast, verdict.figure) for contrast in ordered]
        yield Table.of(rows, caption.strip()).folded(f"Tests on {label.lower()}")


def rigid_control(every: Analysis) -> Iterator[Block]:
    """Show how much of each difference in score is there with no deformation at all."""
    rows, drawn = [], drawn_conditions(every)
    held = {cell: [t for t in trials if t.held] for cell, trials in every.trials.items()}
    for condition in every.conditions:
        cells = [(condition, name) for name in every.grippers if held.get((condition, name))]
        if len(cells) < 2:
            continue
        scores = {cell: fmean(trial.score for trial in held[cell]) for cell in cells}
        twins: list[Cell] = [(condition._replace(hardness=RIGID), name) for _, name in cells]
        if measured := all(map(held.get, twins)):
            found = [fmean(trial.score for trial in held[twin]) for twin in twins]
        else:
            firsts = [held[cell][0].picture if condition in drawn else None for cell in cells]
            found = [read_rigid_score(file.parent) if file else math.nan for file in firsts]
        rigid, lowest = dict(zip(cells, found, strict=True)), min(cells, key=scores.__getitem__)
        for cell in cells if any(map(math.isfinite, found)) else ():
            gaps = scores[cell] - scores[lowest], rigid[cell] - rigid[lowest]
            source = "rigid trials" if measured else "fitted shape"
            rows.append((str(condition), cell[1], scores[cell], rigid[cell], *gaps, source))
    columns = "Object", "Gripper", "Score", "If rigid", "Lead", "Lead if rigid", "Control"
    caption = (
        "Mean scores of the grasps that held, and each gripper's lead over the lowest. A rigid "
        "object cannot deform, so the lead on it is only what the fingers hide. With no rigid "
        "trials, the control is the cell's first grasp, scored with its fitted deformation undone."
    )
    if rows:
        yield Table(columns, rows, caption).folded("Scores beside those of a rigid copy")


def _row(contrast: Contrast, figure: str) -> dict[str, object]:
    untested = "too few repeats" if contrast.conditions else "no object in common"
    shown = "different" if contrast.differs else "cannot be told apart"
    names = ("Higher", "Lower") if figure == SCORE else ("Moves it less", "Moves it more")
    return {
        "Object": str(contrast.conditions[0]) if len(contrast.conditions) == 1 else "All in common",
        **dict(zip(names, contrast.pair, strict=True)),
        "Difference": contrast.difference,
        "± (95 %)": contrast.margin,
        "Hedges' g": Number(contrast.effect_size, 2) if figure == SCORE else None,
        "Corrected p": Number(contrast.p, floor=0.001),
        "Result": shown if contrast.tests else untested,
    }


def _grip(trials: Sequence[Score]) -> float:
    """Return the mean force (N) at the captures that were fitted, or 0 if it is not known."""
    forces = []
    for trial in trials:
        kinds = [warning.kind for warning in trial.warnings]
        lifted = BodyWarning.BODY_NOT_SQUEEZED in kinds or BODY not in trial.figures
        squeezed = None if lifted else trial.figures.get("squeezed_force")
        forces.append(squeezed or trial.figures.get("grasped_force", 0))
    return fmean(forces) if forces and all(forces) else 0.0


def _are(number: int) -> str:
    return {0: "none is", 1: "1 is"}.get(number, f"{number:,} are")
