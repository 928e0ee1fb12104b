"""Put an analysis into words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sograb_ros.pages.methods import join
from sograb_ros.pages.page import Number, Text
from sograb_ros.suites.grasp.report.analysis import Analysis, Contrast, Influence, analyse
from sograb_ros.suites.grasp.report.scores import BODY, Score

# Ratios between two factors' shares of the variance, at which the wording changes.
_ABOUT_EQUAL = 2  # a few cells estimate a share no better than this
_FAR_MORE = 10  # an order of magnitude
_MOST_CONDITIONS = 3  # that one sentence can hold


def finding(scores: Sequence[Score]) -> Iterator[Text]:
    """Sum up a small comparison of two grippers, with repeats, if every body was fitted."""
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


def headline(analysis: Analysis) -> str:
    """Say which gripper is best, as far as the data shows."""
    best, *others = analysis.ranking
    if not others:
        return f"{best} has a mean score of {analysis.ranking[best]:.3f}; it is the only gripper."
    if not any(contrast.tested for contrast in analysis.overall):
        return "There is too little data to compare the grippers."
    if not any(contrast.differs for contrast in analysis.overall):
        return "Averaged over these objects, the grippers cannot be told apart."
    beaten = beats(analysis, best)
    close = [gripper for gripper in others if gripper not in beaten]
    if not close:
        return f"{best} ranks first: on these objects it scores higher than {join(others)}."
    above = f" It scores higher than {join(beaten)}." if beaten else ""
    return f"{best} has the highest mean, but cannot be told apart from {join(close, 'or')}.{above}"


def beats(analysis: Analysis, gripper: str) -> list[str]:
    """Return the grippers that this one is shown to score above."""
    return [c.lower for c in analysis.overall if c.differs and c.higher == gripper]


def pair_statements(analysis: Analysis) -> list[str]:
    """Name the pairs that cannot be told apart, and those that could not be tested."""
    groups = defaultdict(list)
    for contrast in analysis.overall:
        if not contrast.differs:
            groups[verdict(contrast)].append(f"{contrast.higher} and {contrast.lower}")
    return [f"{reason.capitalize()}: {'; '.join(pairs)}." for reason, pairs in groups.items()]


def verdict(contrast: Contrast) -> str:
    """Say what a comparison showed."""
    if not contrast.tested:
        return "too few repeats to test" if contrast.conditions else "no object in common"
    return "different" if contrast.differs else "cannot be told apart"


def comparison_row(contrast: Contrast, in_mm: bool = False) -> dict[str, object]:
    """Return the cells of a test on the score, or else on a displacement."""
    sides = {"Higher": contrast.higher, "Lower": contrast.lower}
    return {
        **({"Gentler": contrast.lower, "Rougher": contrast.higher} if in_mm else sides),
        "Difference (mm)" if in_mm else "Difference": contrast.difference,
        "± (95 %)": contrast.margin,
        "Hedges' g": None if in_mm else Number(contrast.effect_size, 2),
        "Corrected p": Number(contrast.p, floor=0.001),
        "Verdict": verdict(contrast),
    }


def influence_statement(influences: Sequence[Influence]) -> str:
    """Weigh the gripper against the strongest other factor, or return "" if it does not vary."""
    gripper = next((i for i in influences if i.factor == "gripper"), None)
    if gripper is None:
        return ""
    rival = next(influence for influence in influences if influence is not gripper)
    small, large = sorted((gripper, rival), key=lambda influence: influence.share)
    if large.share <= _ABOUT_EQUAL * small.share:
        claim = f"The {rival.factor} and the gripper matter about equally"
    else:
        degree = "far more" if large.share > _FAR_MORE * small.share else "more"
        claim = f"The {large.factor} matters {degree} than the {small.factor}"
    spans = (f"by {i.high - i.low:.3f} with the {i.factor}" for i in influences)
    return f"{claim}. The mean score moves {join(spans)}."


def count(number: int, noun: str) -> str:
    """Return `1 trial` or `2 trials`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
