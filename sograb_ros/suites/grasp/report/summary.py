"""The one sentence that a small comparison of two grippers comes to."""

from collections.abc import Iterator, Sequence

from sograb_ros.pages.page import Text
from sograb_ros.suites.grasp.report.analysis import Analysis, Contrast, analyse
from sograb_ros.suites.grasp.report.findings import count
from sograb_ros.suites.grasp.report.scores import BODY, Score

_MOST_CONDITIONS = 3  # that one sentence can hold


def finding(scores: Sequence[Score]) -> Iterator[Text]:
    """State it, if every trial has a whole-body displacement and every cell has repeats."""
    if not all(BODY in score.figures for score in scores):
        return
    analysis = analyse(scores, BODY)
    contrasts = analysis.within if len(analysis.conditions) > 1 else analysis.overall
    few = len(contrasts) == len(analysis.conditions) <= _MOST_CONDITIONS
    if few and len(analysis.ranking) == 2 and all(cell.n > 1 for cell in analysis.cells.values()):
        clauses = [_clause(contrast, analysis) for contrast in contrasts]
        if doubtful := sum(score.doubtful for score in scores):
            clauses.append(f"but this includes {count(doubtful, 'doubtful trial')}")
        yield Text(f"By whole-body displacement, {'; '.join(clauses)}.", lead=True)


def _clause(contrast: Contrast, analysis: Analysis) -> str:
    (condition,), gentler, rougher = contrast.conditions, contrast.lower, contrast.higher
    low, high = (analysis.cells[condition, name].mean for name in (gentler, rougher))
    place = condition.object + f" ({condition.level})" * bool(condition.level)
    p = "< 0.001" if contrast.p < 0.001 else f"= {contrast.p:.3f}"
    figures = f"{low:.2f} against {high:.2f} mm, p {p}"
    if not contrast.differs:
        return f"on {place}, {gentler} and {rougher} cannot be told apart ({figures})"
    less = f"{100 * (1 - low / high):.0f} % less than {rougher} does"
    return f"{gentler} deforms {place} {less} ({figures})"
