"""The one sentence that a small comparison of two grippers comes to."""

from collections.abc import Sequence

from sograb_ros.pages.page import Number, Section, Text, format_cell
from sograb_ros.suites.grasp.report.analysis import Analysis, Contrast, analyse
from sograb_ros.suites.grasp.report.displacement import BODY
from sograb_ros.suites.grasp.report.findings import count
from sograb_ros.suites.grasp.report.scores import Score

_MOST_CONDITIONS = 3  # that one sentence can hold


def section(scores: Sequence[Score]) -> Section:
    """State it, if every trial has a whole-body displacement and every cell has repeats."""
    if any(score.body_mean_mm is None for score in scores):
        return Section("Finding", [])
    analysis = analyse(scores, BODY)
    contrasts = analysis.within if len(analysis.conditions) > 1 else analysis.overall
    fits = (
        len(analysis.ranking) == 2
        and len(contrasts) == len(analysis.conditions) <= _MOST_CONDITIONS
    )
    if not fits or min(cell.n for cell in analysis.cells.values()) < 2:
        return Section("Finding", [])
    sentence = "By whole-body displacement, " + "; ".join(_clause(c, analysis) for c in contrasts)
    if doubtful := sum(score.doubtful for score in scores):
        sentence += f"; but this includes {count(doubtful, 'doubtful trial')}"
    return Section("Finding", [Text(f"{sentence}.", lead=True)])


def _clause(contrast: Contrast, analysis: Analysis) -> str:
    (condition,) = contrast.conditions
    low, high = (analysis.cells[condition, name].mean for name in (contrast.lower, contrast.higher))
    place = condition.object + f" ({condition.level})" * bool(condition.level)
    p = format_cell(Number(contrast.p, floor=0.001))
    figures = f"{low:.2f} against {high:.2f} mm, p {p if '<' in p else f'= {p}'}"
    if not contrast.differs:
        return (
            f"on {place}, {contrast.lower} and {contrast.higher} cannot be told apart ({figures})"
        )
    less = f"{100 * (1 - low / high):.0f} % less than {contrast.higher} does"
    return f"{contrast.lower} deforms {place} {less} ({figures})"
