"""The sections that say which gripper is better, and how sure that is."""

import math
from collections.abc import Sequence

from sograb_ros.pages.page import (
    Block,
    Bullets,
    Cards,
    Caution,
    Chart,
    Details,
    Number,
    Section,
    Table,
    Text,
)
from sograb_ros.suites.grasp.report import charts, findings
from sograb_ros.suites.grasp.report.analysis import Analysis, Contrast, gripper_means, influences
from sograb_ros.suites.grasp.report.findings import count
from sograb_ros.suites.grasp.report.scores import Score, by_cell

_CONTRAST_COLUMNS = (
    "Higher",
    "Lower",
    "Difference",
    "± (95 %)",
    "Hedges' g",
    "Corrected p",
    "Verdict",
)
_MOST_PAIRS_DRAWN = 45


def ranking_section(scores: Sequence[Score], analysis: Analysis) -> Section:
    """State the ranking in words, then as a table."""
    influence = findings.influence_statement(influences(analysis))
    statements = [*findings.pair_statements(analysis), *filter(None, [influence])]
    repeats = sorted({cell.n for cell in analysis.cells.values()})
    cards = [
        _counted(len(scores), "score", "scores"),
        _counted(len(analysis.ranking), "gripper", "grippers"),
        _counted(len({score.object for score in scores}), "object", "objects"),
        _counted(len({score.hardness for score in scores} - {None}), "hardness", "hardnesses"),
        (f"{repeats[0]}–{repeats[-1]}" if len(repeats) > 1 else str(repeats[0]), "in each cell"),
    ]
    deformation = gripper_means(by_cell(scores, "deformation_mean_mm"))
    columns: dict[str, list[object]] = {
        "Rank": list(range(1, len(analysis.ranking) + 1)),
        "Gripper": list(analysis.ranking),
        "Mean score": list(analysis.ranking.values()),
        "Mean deformation (mm)": [deformation.get(gripper) for gripper in analysis.ranking],
        "Shown to score above": [
            ", ".join(findings.beats(analysis, gripper)) or "–" for gripper in analysis.ranking
        ],
    }
    if not deformation:
        del columns["Mean deformation (mm)"]
    caption = (
        "A score runs from 0 to 1, and higher is gentler. A cell is one gripper on one object at "
        "one hardness, and every cell weighs the same."
    )
    blocks: list[Block] = [
        Text(findings.headline(analysis), lead=True),
        *([Bullets(statements)] if statements else []),
        Cards(cards),
        Table(list(columns), list(zip(*columns.values(), strict=True)), caption),
        *map(Caution, _cautions(analysis, deformation)),
    ]
    return Section("Ranking", blocks)


def comparison_section(analysis: Analysis) -> Section:
    """Show the test of each pair of grippers, over all conditions and within each."""
    if not analysis.overall:
        return Section("Comparisons", [])
    blocks: list[Block] = []
    tested = [contrast for contrast in analysis.overall if not math.isnan(contrast.p)]
    if 1 < len(tested) <= _MOST_PAIRS_DRAWN:
        caption = "Differences with 95 % intervals. A filled point holds up after the correction."
        blocks.append(Chart(charts.differences(tested), caption))
    method = (
        "Each difference is taken within an object and hardness, then averaged over those that "
        "both grippers share. With repeats, the test is Welch's, or uses the permutation variance "
        "where a grasp was dropped; without, it is a paired t test across cells. Hedges' g is the "
        "difference in standard deviations between repeats. The p-values carry Holm's correction, "
        "which holds the chance of any false difference in this report to about 5 %; the "
        "intervals are not corrected. A verdict holds for these objects, not for objects in "
        "general."
    )
    blocks.append(Table(_CONTRAST_COLUMNS, list(map(_contrast_row, analysis.overall)), method))
    if analysis.within:
        blocks += _within_conditions(analysis)
    return Section("Comparisons", blocks)


def influence_section(analysis: Analysis) -> Section:
    """Show how much of the variation each factor explains."""
    rows = [
        (i.factor.capitalize(), i.low, i.high, i.high - i.low, Number(100 * i.share, 1))
        for i in influences(analysis)
    ]
    columns = ("Factor", "Lowest mean", "Highest mean", "Range", "Variance explained (%)")
    caption = (
        "From an additive fit to the cell means. Each share is what the factor explains beyond "
        "the others; the rest is interaction and noise."
    )
    table = Table(columns, rows, caption)
    return Section("What moves the score", [table] if rows else [])


def _within_conditions(analysis: Analysis) -> list[Block]:
    order = {condition: place for place, condition in enumerate(analysis.conditions)}
    contrasts = sorted(analysis.within, key=lambda contrast: order[contrast.conditions[0]])
    found = sum(contrast.differs for contrast in contrasts)
    blocks: list[Block] = [
        Text(
            f"Within one object and hardness, a difference holds in {found:,} of "
            f"{count(len(contrasts), 'comparison')}. A pair that cannot be told apart may still "
            "differ: its interval shows by how much."
        )
    ]
    for differs, summary in (
        (True, "Pairs that differ"),
        (False, "Pairs that cannot be told apart"),
    ):
        rows = [
            (str(c.conditions[0]), *_contrast_row(c)) for c in contrasts if c.differs == differs
        ]
        if rows:
            table = Table(("Object", *_CONTRAST_COLUMNS), rows)
            blocks.append(Details(f"{summary} ({len(rows):,})", [table], open=len(rows) <= 12))
    return blocks


def _contrast_row(contrast: Contrast) -> tuple[object, ...]:
    return (
        contrast.higher,
        contrast.lower,
        contrast.difference,
        contrast.margin,
        Number(contrast.effect_size, 2),
        Number(contrast.p, floor=0.001),
        findings.verdict(contrast),
    )


def _cautions(analysis: Analysis, deformation: dict[str, float]) -> list[str]:
    cautions = []
    planned = len(analysis.conditions) * len(analysis.ranking)
    if missing := planned - len(analysis.cells):
        cautions.append(
            f"There is no score for {missing:,} of {planned:,} cells. The means fill these gaps "
            "from an additive fit; the comparisons use only what both grippers were tested on."
        )
    best = next(iter(analysis.ranking))
    gentlest = min(deformation, key=deformation.__getitem__, default=best)
    if gentlest in findings.beats(analysis, best):
        cautions.append(
            f"{best} scores above {gentlest}, yet {gentlest} deformed the objects least in "
            "millimetres. The score also counts drops, and its DCD rises with what the fingers "
            "hide, so read the two together."
        )
    return cautions


def _counted(count: int, one: str, many: str) -> tuple[str | None, str]:
    return f"{count:,}" if count else None, one if count == 1 else many
