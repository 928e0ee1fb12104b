"""The sections that say which gripper is better, and how sure that is."""

from collections.abc import Iterator

from sograb_ros.pages.page import Block, Bullets, Cards, Caution, Chart, Number, Table, Text
from sograb_ros.suites.grasp.report import charts, findings
from sograb_ros.suites.grasp.report.analysis import Analysis, analyse, gripper_means, influences
from sograb_ros.suites.grasp.report.findings import comparison_row, count
from sograb_ros.suites.grasp.report.scores import SURFACE, by_cell

_MOST_PAIRS_DRAWN = 45


def doubt_line(analysis: Analysis, missing: int) -> Caution | Text:
    """Count the doubtful and the `missing` trials, and rank again without the doubtful ones."""
    doubtful = sum(score.doubtful for score in analysis.scores)
    total = count(len(analysis.scores) + missing, "trial")
    if not (doubtful or missing):
        return Text(f"Of {total}, none is doubtful or missing.")
    line = f"Of {total}, {_are(doubtful)} doubtful and {_are(missing)} missing."
    return Caution(f"{line} {_without_doubtful(analysis)}" if doubtful else line)


def ranking(analysis: Analysis) -> Iterator[Block]:
    """State the ranking in words, then as a table, and then what may mislead in it."""
    yield Text(findings.headline(analysis), lead=True)
    influence = findings.influence_statement(influences(analysis))
    if statements := [*findings.pair_statements(analysis), *filter(None, [influence])]:
        yield Bullets(statements)
    yield _cards(analysis)
    deformation = gripper_means(by_cell(analysis.scores, SURFACE))
    rows = [
        {
            "Rank": rank,
            "Gripper": gripper,
            "Mean score": mean,
            "Mean deformation (mm)": deformation.get(gripper),
            "Shown to score above": ", ".join(findings.beats(analysis, gripper)) or "–",
        }
        for rank, (gripper, mean) in enumerate(analysis.ranking.items(), start=1)
    ]
    yield Table.of(
        rows,
        "A score runs from 0 to 1, and higher is gentler. A cell is one gripper on one object at "
        "one hardness, and every cell weighs the same.",
    )
    planned = len(analysis.conditions) * len(analysis.ranking)
    if missing := planned - len(analysis.cells):
        yield Caution(
            f"There is no score for {missing:,} of {planned:,} cells. The means fill these gaps "
            "from an additive fit; the comparisons use only what both grippers were tested on."
        )
    best = next(iter(analysis.ranking))
    gentlest = min(deformation, key=deformation.__getitem__, default=best)
    if gentlest in findings.beats(analysis, best):
        yield Caution(
            f"{best} scores above {gentlest}, yet {gentlest} deformed the objects least in "
            "millimetres. The score also counts drops, and its DCD rises with what the fingers "
            "hide, so read the two together."
        )


def comparisons(analysis: Analysis) -> Iterator[Block]:
    """Show the test of each pair of grippers, over all conditions and within each."""
    if not analysis.overall:
        return
    tested = [contrast for contrast in analysis.overall if contrast.tested]
    if 1 < len(tested) <= _MOST_PAIRS_DRAWN:
        caption = "Differences with 95 % intervals. A filled point holds up after the correction."
        yield Chart(charts.differences(tested), caption)
    yield Table.of(
        list(map(comparison_row, analysis.overall)),
        "Each difference is taken within an object and hardness, then averaged over those that "
        "both grippers share. With repeats, the test is Welch's, or uses the permutation variance "
        "where a grasp was dropped; without, it is a paired t test across cells. Hedges' g is the "
        "difference in standard deviations between repeats. The p-values carry Holm's correction, "
        "which holds the chance of any false difference in this report to about 5 %; the "
        "intervals are not corrected. A verdict holds for these objects, not for objects in "
        "general.",
    )
    order = {condition: place for place, condition in enumerate(analysis.conditions)}
    if within := sorted(analysis.within, key=lambda contrast: order[contrast.conditions[0]]):
        yield Text(
            f"Within one object and hardness, a difference holds in "
            f"{sum(c.differs for c in within):,} of {count(len(within), 'comparison')}. "
            "A pair that cannot be told apart may still differ: its interval shows by how much."
        )
    for differs, pairs in (True, "Pairs that differ"), (False, "Pairs that cannot be told apart"):
        if chosen := [contrast for contrast in within if contrast.differs == differs]:
            rows = [{"Object": str(c.conditions[0])} | comparison_row(c) for c in chosen]
            yield Table.of(rows).folded(pairs, open_up_to=12)


def factors(analysis: Analysis) -> Iterator[Block]:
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
    if rows:
        yield Table(columns, rows, caption)


def _cards(analysis: Analysis) -> Cards:
    counts = [
        (len(analysis.scores), "score", "scores"),
        (len(analysis.ranking), "gripper", "grippers"),
        (len(analysis.objects), "object", "objects"),
        (len({c.hardness for c in analysis.conditions} - {None}), "hardness", "hardnesses"),
    ]
    cards = [(f"{n:,}" if n else None, one if n == 1 else many) for n, one, many in counts]
    fewest, *more = sorted({cell.n for cell in analysis.cells.values()})
    return Cards([*cards, (f"{fewest}–{more[-1]}" if more else str(fewest), "in each cell")])


def _are(number: int) -> str:
    return {0: "none is", 1: "1 is"}.get(number, f"{number:,} are")


def _without_doubtful(analysis: Analysis) -> str:
    if not (sound := [score for score in analysis.scores if not score.doubtful]):
        return "Without the doubtful ones, nothing is left to rank."
    again = analyse(sound)
    if lost := [gripper for gripper in analysis.ranking if gripper not in again.ranking]:
        change = f"{findings.join(lost)} would have no score"
    elif list(again.ranking) != list(analysis.ranking):
        change = f"the order becomes {', '.join(again.ranking)}"
    elif _differences(again) != _differences(analysis):
        change = "the order stays, but the pairs that can be told apart are not the same"
    else:
        return "Leaving out the doubtful ones does not change the ranking."
    return f"Leaving out the doubtful ones changes the ranking: {change}."


def _differences(analysis: Analysis) -> set[tuple[str, str]]:
    return {(pair.higher, pair.lower) for pair in analysis.overall if pair.differs}
