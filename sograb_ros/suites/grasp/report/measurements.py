"""The sections that show what was measured: cells, outcomes, deformation and each trial."""

from collections import Counter
from collections.abc import Sequence

from sograb_ros.grasp.score import Outcome
from sograb_ros.pages.page import (
    Block,
    Bullets,
    Caution,
    Chart,
    Details,
    Link,
    Number,
    Section,
    Table,
    Text,
)
from sograb_ros.pages.statistics import wilson
from sograb_ros.suites.grasp.report import charts
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.findings import count
from sograb_ros.suites.grasp.report.scores import Score, by_cell

WANTED_MARGIN = 0.02  # in score; the paper's grippers differ by no more than this
_MOST_OBJECTS_DRAWN = 60
_MOST_LEVELS_DRAWN = 12  # of hardness and force
_OPEN_UP_TO = 24  # rows; longer lists start folded


def score_section(scores: Sequence[Score], analysis: Analysis) -> Section:
    """Show each cell's mean, spread and interval."""
    blocks: list[Block] = [Text("There are too many objects, hardnesses or forces to draw.")]
    if _drawable(analysis):
        cells = by_cell(scores)
        blocks = [
            Chart(
                charts.heat_map(analysis, cells, "Mean score", "viridis", 3),
                "Mean score of each gripper on each object. Compare down a column.",
            ),
            Chart(
                charts.distributions(analysis, cells),
                "Means, with each score and the 95 % t interval where there are repeats. "
                "Each panel has its own scale.",
            ),
        ]
    rows = [
        (str(condition), gripper, cell.n, cell.mean, cell.sd, cell.margin)
        for (condition, gripper), cell in analysis.cells.items()
    ]
    table = Table(("Object", "Gripper", "n", "Mean", "SD", "± (95 %)"), rows)
    return Section("Scores", [*blocks, _folded("Every cell", table)])


def noise_section(analysis: Analysis) -> Section:
    """Flag the cells whose mean is uncertain, with the repeats that each needs."""
    blocks: list[Block] = []
    repeated = {key: cell for key, cell in analysis.cells.items() if cell.n > 1}
    if single := len(analysis.cells) - len(repeated):
        blocks.append(
            Caution(
                f"In {single:,} of {count(len(analysis.cells), 'cell')} there is just one value "
                "(a single trial, or a mean), so there is no spread, interval or test within them."
            )
        )
    rows = [
        (str(condition), gripper, cell.n, cell.sd, cell.margin, cell.repeats_for(WANTED_MARGIN))
        for (condition, gripper), cell in sorted(repeated.items(), key=lambda item: -item[1].sd)
        if cell.margin > WANTED_MARGIN
    ]
    if repeated:
        blocks.append(
            Text(
                f"Noisy cells, whose 95 % interval is wider than ± {WANTED_MARGIN}: "
                f"{len(rows):,} of the {len(repeated):,} with repeats."
            )
        )
    if rows:
        columns = ("Object", "Gripper", "n", "SD", "± (95 %)", "Repeats needed")
        caption = (
            f"Repeats in all, to reach ± {WANTED_MARGIN}; from a small n this is rough. "
            "Hundreds usually mean that the cell mixes held and dropped grasps."
        )
        blocks.append(_folded("Noisy cells", Table(columns, rows, caption)))
    return Section("Noise", blocks)


def outcome_section(scores: Sequence[Score], analysis: Analysis) -> Section:
    """Show each gripper's success rate."""
    tallies: dict[str, Counter[str]] = {gripper: Counter() for gripper in analysis.ranking}
    for score in scores:
        if score.outcome:
            tallies[score.gripper][score.outcome] += 1
    rows = []
    for gripper, tally in tallies.items():
        if trials := tally.total():
            held = tally[Outcome.SUCCESS]
            rates = (Number(100 * rate, 1) for rate in (held / trials, *wilson(held, trials)))
            rows.append((gripper, *(tally[outcome] for outcome in Outcome), *rates))
    columns = ("Gripper", *map(str.capitalize, Outcome), "Success rate (%)", "From (%)", "To (%)")
    caption = (
        "A partial grasp was dropped before it was placed. The range is Wilson's 95 % interval."
    )
    blocks: list[Block] = [Table(columns, rows, caption)] if rows else []
    corrections = [
        f"{score.trial}: from {score.original_outcome} to {score.outcome}"
        for score in scores
        if score.original_outcome
    ]
    if corrections:
        blocks += [Text("The operator corrected these outcomes:"), Bullets(corrections)]
    return Section("Success rates", blocks)


def deformation_section(scores: Sequence[Score], analysis: Analysis) -> Section:
    """Show how far the surface moved, in millimetres."""
    cells = by_cell(scores, "deformation_mean_mm")
    if not cells or not _drawable(analysis):
        return Section("Deformation", [])
    caption = (
        "Mean distance along the normal, over the surface that both captures saw. Unlike the "
        "score, it does not count a hidden or turned surface as deformed. Lower is gentler."
    )
    figure = charts.heat_map(analysis, cells, "Deformation (mm)", "YlOrRd", 2)
    judged = [score.below_detection for score in scores if score.below_detection is not None]
    floor = (
        f"Below what this rig can detect: {sum(judged):,} of {count(len(judged), 'trial')}."
        if judged
        else "No noise floor was set, so a small deformation may be noise. See sograb calibrate."
    )
    return Section("Deformation", [Chart(figure, caption), Text(floor)])


def trial_section(scores: Sequence[Score]) -> Section:
    """Show each trial's figures and warnings, and link its picture."""
    if not any(score.trial or score.dcd is not None for score in scores):
        return Section("Trials", [])
    blocks: list[Block] = []
    warned = [(score.trial, score.warnings) for score in scores if score.warnings]
    if warned:
        blocks.append(Caution(f"Trials with a warning: {len(warned):,} of {len(scores):,}."))
        blocks.append(_folded("Warnings", Table(("Trial", "Warning"), warned)))
    columns: dict[str, Sequence[object]] = {
        "Trial": list(map(_linked, scores)),
        "Object": [str(score.condition) for score in scores],
        "Gripper": [score.gripper for score in scores],
        "Outcome": [score.outcome for score in scores],
        "Score": [score.score for score in scores],
        "DCD": [score.dcd for score in scores],
        "DCD above floor": [score.dcd_corrected for score in scores],
        "Mean (mm)": [score.deformation_mean_mm for score in scores],
        "95th pct. (mm)": [score.deformation_p95_mm for score in scores],
        "Coverage": [score.coverage for score in scores],
    }
    shown = {name: cells for name, cells in columns.items() if set(cells) != {None}}
    table = Table(list(shown), list(zip(*shown.values(), strict=True)))
    return Section("Trials", [*blocks, _folded("Every trial", table)])


def _linked(score: Score) -> Link | str | None:
    if score.picture and score.picture.is_file():
        return Link(score.trial, score.picture)
    return score.trial or None


def _folded(summary: str, table: Table) -> Details:
    return Details(f"{summary} ({len(table.rows):,})", [table], len(table.rows) <= _OPEN_UP_TO)


def _drawable(analysis: Analysis) -> bool:
    objects, levels = (
        {c.object for c in analysis.conditions},
        {c.level for c in analysis.conditions},
    )
    return len(objects) <= _MOST_OBJECTS_DRAWN and len(levels) <= _MOST_LEVELS_DRAWN
