"""Test the grippers on displacement as on the score, and say where the measures disagree."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from sograb_ros.caveats import BodyWarning
from sograb_ros.pages.page import Block, Caution, Details, Number, Table, Text
from sograb_ros.pages.provenance import differences
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.report.analysis import Analysis, Contrast, analyse
from sograb_ros.suites.grasp.report.findings import comparison_row, count, join
from sograb_ros.suites.grasp.report.scores import BODY, SURFACE, Score, by_cell

_NAMES = {"score": "the score", BODY: "whole-body displacement", SURFACE: "the surface map"}
# What changes the grasp itself, and not just how it is seen.
_THE_GRASP = (
    "simulated",
    "plan.objects.",
    "plan.motion.force",
    "plan.motion.regrip",
    "rig.sim.fingers.",
)
_FIGURES = {
    "Mean (mm)": (BODY, 1),
    "Max (mm)": ("body_max_mm", 1),
    "RMS strain (%)": ("body_strain_rms", 100),
    "Energy (mJ)": ("body_energy_mj", 1),
    "Stress (kPa)": ("body_stress_p99_kpa", 1),
    "Force (N)": ("body_force_n", 1),
    "Seen (%)": ("body_seen", 100),
}
_OPEN_UP_TO = 12  # rows; longer tables start folded


def same_grasps(runs: Sequence[Run]) -> bool:
    """Return whether unlike runs are separate trials of the same grasps, seen by other rigs."""
    origins = {run.manifest.get("source") or str(run.path.resolve()) for run in runs}
    return len(origins) == len(runs) and not any(
        key.startswith(_THE_GRASP) for key in differences(runs, GraspPlan)
    )


def ranking(by_score: Analysis, pooled: Sequence[Score]) -> Iterator[Block]:
    """Rank on both displacements. The whole body is ranked on `pooled`, unless that is empty."""
    sets = {BODY: pooled or by_score.scores, SURFACE: by_score.scores}
    analyses = {name: analyse(own, name) for name, own in sets.items() if by_cell(own, name)}
    if body := analyses.get(BODY):
        yield from (Text(line, lead=not n) for n, line in enumerate(_statements(body, BODY)))
        if pooled:
            yield Text("The runs' rigs differ, which the whole-body fit allows for.")
    if surface := analyses.get(SURFACE):
        yield Text(" ".join(_statements(surface, SURFACE)))
    yield from _disagreements({"score": by_score, **analyses})
    if body:
        yield from _body_figures(body)
    caption = (
        "The tests are those of the score, and each measure is corrected on its own. A grasp that "
        "failed has no displacement, so read these beside the success rates."
    )
    for name, analysis in analyses.items():
        contrasts = analysis.overall + analysis.within
        if rows := [{"Object": _place(c)} | comparison_row(c, in_mm=True) for c in contrasts]:
            is_open = name == BODY and len(rows) <= _OPEN_UP_TO
            yield Details(f"Tests on {_NAMES[name]}", [Table.of(rows, caption)], is_open)


def _statements(analysis: Analysis, measure: str) -> list[str]:
    """Say which gripper moved the objects least, and then on which objects a pair differs."""
    *others, best = analysis.ranking
    line, mean = f"By {_NAMES[measure]}, {best} moves the objects", analysis.ranking[best]
    if not others:
        return [f"{line} by {mean:.2f} mm on average."]
    line += f" least ({mean:.2f} mm)"
    if not any(contrast.tested for contrast in analysis.overall):
        return [f"{line}, with too few trials for a test."]
    if rougher := [c.higher for c in analysis.overall if c.differs and c.lower == best]:
        line += f", and is gentler than {join(rougher)}"
    if close := [gripper for gripper in others if gripper not in rougher]:
        line += f", but cannot be told apart from {join(close, 'or')}"
    places = defaultdict(list)
    for contrast in analysis.within:
        if contrast.differs:
            places[f"{contrast.lower} is gentler than {contrast.higher}"].append(_place(contrast))
    return [f"{line}.", *(f"{claim} on {'; '.join(on)}." for claim, on in places.items())]


def _disagreements(analyses: Mapping[str, Analysis]) -> Iterator[Caution]:
    """Name each pair for which the measures show unlike things, over all objects."""
    shown: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for measure, analysis in analyses.items():
        for contrast in analysis.overall:
            if contrast.tested:
                gentler = contrast.higher if measure == "score" else contrast.lower
                claim = f"{gentler} is gentler" if contrast.differs else "no difference is shown"
                pair = join(sorted((contrast.higher, contrast.lower)))
                shown[pair][claim].append(_NAMES[measure])
    for pair, claims in shown.items():
        if len(claims) > 1:
            each = "; ".join(f"by {join(measures)}, {claim}" for claim, measures in claims.items())
            yield Caution(f"The measures disagree on {pair}: {each}.")


def _body_figures(analysis: Analysis) -> Iterator[Block]:
    rows = [
        {"Object": str(condition), "Gripper": gripper, "n": analysis.cells[condition, gripper].n}
        | {heading: _mean(trials, *figure) for heading, figure in _FIGURES.items()}
        for (condition, gripper), trials in analysis.trials.items()
    ]
    caption = (
        "Means over the trials that have each figure, from an elastic model of the mesh fitted to "
        "the scans. Displacement is the whole surface's, with the rigid motion removed; what was "
        "not seen is inferred. Stress is the 99th percentile of von Mises stress. results.csv has "
        "each trial's uncertainties, and why a figure is missing."
    )
    yield Details("Whole-body figures", [Table.of(rows, caption)], len(rows) <= 2 * _OPEN_UP_TO)
    if doubted := [s.figures.get(BODY) for s in analysis.scores if s.kinds & set(BodyWarning)]:
        yield Caution(
            f"The whole-body fit warned on {count(len(doubted), 'trial')}. Of these, "
            f"{doubted.count(None):,} have no figure, and the others are included."
        )


def _mean(trials: Sequence[Score], name: str, factor: float) -> Number | None:
    if not (values := [trial.figures[name] for trial in trials if name in trial.figures]):
        return None
    return Number(mean := factor * fmean(values), 0 if mean >= 20 else 2)


def _place(contrast: Contrast) -> str:
    return str(contrast.conditions[0]) if len(contrast.conditions) == 1 else "All in common"
