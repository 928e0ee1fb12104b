"""The sections that show what was measured: cells, outcomes, deformation and each trial."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sograb_ros.grasp.score import Outcome
from sograb_ros.pages.page import Block, Bullets, Caution, Chart, Link, Number, Table, Text
from sograb_ros.pages.statistics import wilson
from sograb_ros.suites.grasp.report import charts
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.findings import count
from sograb_ros.suites.grasp.report.scores import SURFACE, Score, by_cell

WANTED_MARGIN = 0.02  # in score; the paper's grippers differ by no more than this
_MOST_OBJECTS_DRAWN = 60
_MOST_LEVELS_DRAWN = 12  # of hardness and force


def scores(analysis: Analysis) -> Iterator[Block]:
    """Show each cell's mean, spread and interval."""
    if _drawable(analysis):
        yield Chart(
            charts.heat_map(analysis, "score", "Mean score", "viridis", 3),
            "Mean score of each gripper on each object. Compare down a column.",
        )
        yield Chart(
            charts.distributions(analysis),
            "Means, with each score and the 95 % t interval where there are repeats. "
            "Each panel has its own scale.",
        )
    else:
        yield Text("There are too many objects, hardnesses or forces to draw.")
    rows = [
        (str(condition), gripper, cell.n, cell.mean, cell.sd, cell.margin)
        for (condition, gripper), cell in analysis.cells.items()
    ]
    yield Table(("Object", "Gripper", "n", "Mean", "SD", "± (95 %)"), rows).folded("Every cell")


def noise(analysis: Analysis) -> Iterator[Block]:
    """Flag the cells whose mean is uncertain, with the repeats that each needs."""
    repeated = {key: cell for key, cell in analysis.cells.items() if cell.n > 1}
    if single := len(analysis.cells) - len(repeated):
        yield Caution(
            f"In {single:,} of {count(len(analysis.cells), 'cell')} there is just one value "
            "(a single trial, or a mean), so there is no spread, interval or test within them."
        )
    rows = [
        (str(condition), gripper, cell.n, cell.sd, cell.margin, cell.repeats_for(WANTED_MARGIN))
        for (condition, gripper), cell in sorted(repeated.items(), key=lambda item: -item[1].sd)
        if cell.margin > WANTED_MARGIN
    ]
    if repeated:
        yield Text(
            f"Noisy cells, whose 95 % interval is wider than ± {WANTED_MARGIN}: "
            f"{len(rows):,} of the {len(repeated):,} with repeats."
        )
    if rows:
        columns = ("Object", "Gripper", "n", "SD", "± (95 %)", "Repeats needed")
        caption = (
            f"Repeats in all, to reach ± {WANTED_MARGIN}; from a small n this is rough. "
            "Hundreds usually mean that the cell mixes held and dropped grasps."
        )
        yield Table(columns, rows, caption).folded("Noisy cells")


def outcomes(analysis: Analysis) -> Iterator[Block]:
    """Show each gripper's success rate."""
    rows = []
    for gripper in analysis.ranking:
        tally = Counter(s.outcome for s in analysis.scores if s.outcome and s.gripper == gripper)
        if tried := tally.total():
            held = tally[Outcome.SUCCESS]
            rates = (Number(100 * rate, 1) for rate in (held / tried, *wilson(held, tried)))
            rows.append((gripper, *(tally[outcome] for outcome in Outcome), *rates))
    columns = ("Gripper", *map(str.capitalize, Outcome), "Success rate (%)", "From (%)", "To (%)")
    if rows:
        partial = "A partial grasp was dropped before it was placed."
        yield Table(columns, rows, f"{partial} The range is Wilson's 95 % interval.")
    if corrected := [score for score in analysis.scores if score.original_outcome]:
        yield Text("The operator corrected these outcomes:")
        yield Bullets([f"{s.trial}: from {s.original_outcome} to {s.outcome}" for s in corrected])


def deformation(analysis: Analysis) -> Iterator[Block]:
    """Show how far the surface moved, in millimetres."""
    if not by_cell(analysis.scores, SURFACE) or not _drawable(analysis):
        return
    yield Chart(
        charts.heat_map(analysis, SURFACE, "Deformation (mm)", "YlOrRd", 2),
        "Mean distance along the normal, over the surface that both captures saw. Unlike the "
        "score, it does not count a hidden or turned surface as deformed. Lower is gentler.",
    )
    judged = [s.below_detection for s in analysis.scores if s.below_detection is not None]
    yield Text(
        f"Below what this rig can detect: {sum(judged):,} of {count(len(judged), 'trial')}."
        if judged
        else "No noise floor was set, so a small deformation may be noise. See sograb calibrate."
    )


def trials(scores: Sequence[Score]) -> Iterator[Block]:
    """Show each trial's figures and warnings, and link its picture."""
    if not any(score.trial or "dcd" in score.figures for score in scores):
        return
    if warned := [score for score in scores if score.warnings]:
        yield Caution(f"Trials with a warning: {len(warned):,} of {len(scores):,}.")
        rows = [
            (score.trial, text) for score in warned for text in score.sentences or [score.warnings]
        ]
        yield Table(("Trial", "Warning"), rows).folded("Warnings")
    yield Table.of(list(map(_trial, scores))).folded("Every trial")


def _trial(score: Score) -> dict[str, object]:
    link = score.picture and score.picture.is_file() and Link(score.trial, score.picture)
    return {
        "Trial": link or score.trial or None,
        "Object": str(score.condition),
        "Gripper": score.gripper,
        "Outcome": score.outcome,
        "Score": score.score,
        "DCD": score.figures.get("dcd"),
        "DCD above floor": score.figures.get("dcd_corrected"),
        "Mean (mm)": score.figures.get(SURFACE),
        "95th pct. (mm)": score.figures.get("deformation_p95_mm"),
        "Coverage": score.figures.get("coverage"),
    }


def _drawable(analysis: Analysis) -> bool:
    few_objects = len(analysis.objects) <= _MOST_OBJECTS_DRAWN
    return few_objects and len(analysis.levels) <= _MOST_LEVELS_DRAWN
