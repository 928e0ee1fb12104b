"""The sections that show what was measured: cells, outcomes, deformation and each trial."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from sograb_ros.grasp.score import Outcome
from sograb_ros.pages.methods import count
from sograb_ros.pages.page import Block, Bullets, Caution, Chart, Link, Number, Table, Text
from sograb_ros.pages.statistics import wilson
from sograb_ros.suites.grasp.report import charts
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.scores import BODY, SCORE, SURFACE, Cell, Score
from sograb_ros.suites.grasp.report.verdict import LABELS

_WANTED_MARGIN = 0.02  # in score; the paper's grippers differ by no more than this
_MOST_OBJECTS_DRAWN = 60
_MOST_LEVELS_DRAWN = 12  # of hardness and force
_MEANINGS = {
    BODY: "How far the whole surface moved, by an elastic model that was fitted to the scans. "
    "The rigid motion is removed, and what was not seen is inferred. Lower is gentler.",
    SURFACE: "Mean distance along the normal, over the surface that both captures saw. Fingers "
    "that hide the part which moves most read lower.",
    SCORE: "The SoGraB score, as the paper defines it. Higher is better.",
}
_OF_THE_BODY = {
    "Max (mm)": ("body_max_mm", 1),
    "RMS strain (%)": ("body_strain_rms", 100),
    "Energy (mJ)": ("body_energy_mj", 1),
    "Stress (kPa)": ("body_stress_p99_kpa", 1),
    "Force (N)": ("body_force_n", 1),
    "Seen (%)": ("body_seen", 100),
}


def figure(analysis: Analysis) -> Iterator[Block]:
    """Show one figure's mean, spread and interval in each cell."""
    measure, label = analysis.measure, LABELS[analysis.measure]
    if not analysis.cells:
        return
    if len(analysis.objects) > _MOST_OBJECTS_DRAWN or len(analysis.levels) > _MOST_LEVELS_DRAWN:
        yield Text("There are too many objects, hardnesses or forces to draw.")
    else:
        yield Chart(charts.heat_map(analysis, label), _MEANINGS[measure])
        if measure != SURFACE:
            bars = "the trials' own margins and their spread" if measure == BODY else "the repeats"
            caption = f"Each trial, and means with 95 % intervals from {bars}. Scales differ."
            yield Chart(charts.distributions(analysis, label), caption)
    caption = "± is the t interval of the repeats."
    caption += " The margin is the mean of the trials' own." * any(analysis.margins.values())
    rows = [_cell(analysis, cell) for cell in analysis.cells]
    yield Table.of(rows, f"{label}. {caption}").folded("Every cell")
    judged = [s.below_detection for s in analysis.scores if s.below_detection is not None]
    if judged and measure == SURFACE:
        yield Text(f"Below detection: {sum(judged):,} of {count(len(judged), 'trial')}.")


def _cell(analysis: Analysis, cell: Cell) -> dict[str, object]:
    own = analysis.cells[cell]
    row: dict[str, object] = {"Object": str(cell[0]), "Gripper": cell[1], "n": own.n}
    row |= {"Mean": own.mean, "SD": own.sd, "± (95 %)": own.margin}
    row["Margin"] = analysis.margins[cell] or None
    if analysis.measure == SCORE:
        needed = own.repeats_for(_WANTED_MARGIN) if own.margin > _WANTED_MARGIN else None
        row[f"Repeats for ± {_WANTED_MARGIN}"] = needed
    for heading, (name, factor) in _OF_THE_BODY.items() if analysis.measure == BODY else ():
        values = [factor * t.figures[name] for t in analysis.trials[cell] if name in t.figures]
        row[heading] = Number(fmean(values), 0 if fmean(values) >= 20 else 2) if values else None
    return row


def factors(analysis: Analysis) -> Iterator[Block]:
    """Show how much of the score's variation each factor explains."""
    filled = any(gaps for _, gaps in analysis.means.values())
    rows = [
        (name.capitalize(), *(Number(v, mark="*" * filled) for v in ends), Number(100 * share, 1))
        for name, *ends, share in analysis.influences()
    ]
    means = (f"{end} mean{' (* filled in)' * filled}" for end in ("Lowest", "Highest"))
    caption = (
        "What moves the score, from an additive fit to the cell means. Each share is what the "
        "factor explains beyond the others; the rest is interaction and noise."
    )
    if rows:
        yield Table(("Factor", *means, "Variance explained (%)"), rows, caption)


def outcomes(analysis: Analysis) -> Iterator[Block]:
    """Show each gripper's success rate."""
    rows = []
    for gripper in analysis.grippers:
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


def trials(scores: Sequence[Score]) -> Iterator[Block]:
    """Show each trial's figures and warnings, and link its picture."""
    if not any(score.trial or "dcd" in score.figures for score in scores):
        return
    if warned := [score for score in scores if score.warnings]:
        yield Caution(f"Trials with a warning: {len(warned):,} of {len(scores):,}.")
        rows = [(score.trial, text) for score in warned for text in dict.fromkeys(score.warnings)]
        yield Table(("Trial", "Warning"), rows).folded("Warnings")
    yield Table.of(list(map(_trial, scores))).folded("Every trial")


def _trial(score: Score) -> dict[str, object]:
    link = score.picture and score.picture.is_file() and Link(score.trial, score.picture)
    return {
        "Trial": link or score.trial or None,
        "Object": str(score.condition),
        "Gripper": score.gripper,
        "Outcome": score.outcome,
        "Whole body (mm)": score.figures.get(BODY),
        "± (mm)": score.margin(BODY) or None,
        "Score": score.score,
        "DCD": score.figures.get("dcd"),
        "DCD above floor": score.figures.get("dcd_corrected"),
        "Surface (mm)": score.figures.get(SURFACE),
        "95th pct. (mm)": score.figures.get("deformation_p95_mm"),
        "Coverage": score.figures.get("coverage"),
    }
