"""Test the grippers on displacement as on the score, and say where the measures disagree."""

import math
from collections.abc import Mapping, Sequence

from sograb_ros.caveats import BodyWarning
from sograb_ros.pages.page import Block, Caution, Details, Number, Section, Table, Text
from sograb_ros.pages.provenance import differences
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.report import findings
from sograb_ros.suites.grasp.report.analysis import Analysis, Contrast, analyse
from sograb_ros.suites.grasp.report.findings import count, join
from sograb_ros.suites.grasp.report.scores import Score, by_cell

BODY, SURFACE = "body_mean_mm", "deformation_mean_mm"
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


def section(
    scores: Sequence[Score], by_score: Analysis, pooled: Sequence[Score] | None = None
) -> Section:
    """Rank on both displacements. The whole body is ranked on `pooled`, if that is given."""
    sets = {BODY: pooled or scores, SURFACE: scores}
    analyses = {name: analyse(own, name) for name, own in sets.items() if by_cell(own, name)}
    blocks: list[Block] = []
    if body := analyses.get(BODY):
        blocks += [Text(line, lead=not n) for n, line in enumerate(statements(body, BODY))]
        if pooled:
            blocks.append(Text("The runs' rigs differ, which the whole-body fit allows for."))
    if surface := analyses.get(SURFACE):
        blocks.append(Text(" ".join(statements(surface, SURFACE))))
    blocks += map(Caution, disagreements({"score": by_score, **analyses}))
    if body:
        blocks += _body_blocks(sets[BODY], body)
    for name, analysis in analyses.items():
        if rows := list(map(_row, analysis.overall + analysis.within)):
            blocks.append(
                Details(
                    f"Tests on {_NAMES[name]}",
                    [_tests(rows)],
                    name == BODY and len(rows) <= _OPEN_UP_TO,
                )
            )
    return Section("Ranking by displacement", blocks)


def statements(analysis: Analysis, measure: str) -> list[str]:
    """Say which gripper moved the objects least, and then on which objects a pair differs."""
    *others, best = analysis.ranking
    start = f"By {_NAMES[measure]},"
    mean = f"{analysis.ranking[best]:.2f} mm"
    rougher = [c.higher for c in analysis.overall if c.differs and c.lower == best]
    if not others:
        return [f"{start} {best} moves the objects by {mean} on average."]
    if all(math.isnan(contrast.p) for contrast in analysis.overall):
        return [f"{start} {best} moves the objects least ({mean}), with too few trials for a test."]
    lines = [f"{start} {best} moves the objects least ({mean})"]
    if rougher:
        lines[0] += f", and is gentler than {join(rougher)}"
    if close := [gripper for gripper in others if gripper not in rougher]:
        lines[0] += f", but cannot be told apart from {join(close, 'or')}"
    lines[0] += "."
    places: dict[tuple[str, str], list[str]] = {}
    for contrast in analysis.within:
        if contrast.differs:
            places.setdefault((contrast.lower, contrast.higher), []).append(_place(contrast))
    return lines + [f"{a} is gentler than {b} on {'; '.join(on)}." for (a, b), on in places.items()]


def disagreements(analyses: Mapping[str, Analysis]) -> list[str]:
    """Name each pair for which the measures show unlike things, over all objects."""
    shown: dict[frozenset[str], dict[str, list[str]]] = {}
    for measure, analysis in analyses.items():
        for contrast in analysis.overall:
            if not math.isnan(contrast.p):
                gentler = contrast.higher if measure == "score" else contrast.lower
                claim = f"{gentler} is gentler" if contrast.differs else "no difference is shown"
                pair = frozenset((contrast.higher, contrast.lower))
                shown.setdefault(pair, {}).setdefault(claim, []).append(_NAMES[measure])
    return [
        f"The measures disagree on {join(sorted(pair))}: "
        + "; ".join(f"by {join(measures)}, {claim}" for claim, measures in claims.items())
        + "."
        for pair, claims in shown.items()
        if len(claims) > 1
    ]


def _body_blocks(scores: Sequence[Score], analysis: Analysis) -> list[Block]:
    cells = {heading: by_cell(scores, name) for heading, (name, _) in _FIGURES.items()}
    cells = {heading: values for heading, values in cells.items() if values}

    def mean(values: Sequence[float] | None, factor: float) -> Number:
        value = factor * math.fsum(values) / len(values) if values else None
        return Number(value, 0 if (value or 0) >= 20 else 2)

    rows = [
        (str(key[0]), key[1], cell.n, *(mean(cells[h].get(key), _FIGURES[h][1]) for h in cells))
        for key, cell in analysis.cells.items()
    ]
    caption = (
        "Means over the trials that have each figure, from an elastic model of the mesh fitted to "
        "the scans. Displacement is the whole surface's, with the rigid motion removed; what was "
        "not seen is inferred. Stress is the 99th percentile of von Mises stress. results.csv has "
        "each trial's uncertainties, and why a figure is missing."
    )
    table = Table(("Object", "Gripper", "n", *cells), rows, caption)
    blocks: list[Block] = [Details("Whole-body figures", [table], len(rows) <= 2 * _OPEN_UP_TO)]
    doubted = [s.body_mean_mm for s in scores if s.kinds & set(BodyWarning)]
    if doubted:
        blocks.append(
            Caution(
                f"The whole-body fit warned on {count(len(doubted), 'trial')}. Of these, "
                f"{doubted.count(None):,} have no figure, and the others are included."
            )
        )
    return blocks


def _tests(rows: Sequence[Sequence[object]]) -> Table:
    columns = (
        "Object",
        "Gentler",
        "Rougher",
        "Difference (mm)",
        "± (95 %)",
        "Corrected p",
        "Verdict",
    )
    caption = (
        "The tests are those of the score, and each measure is corrected on its own. A grasp that "
        "failed has no displacement, so read these beside the success rates."
    )
    return Table(columns, rows, caption)


def _row(contrast: Contrast) -> tuple[object, ...]:
    return (
        _place(contrast),
        contrast.lower,
        contrast.higher,
        contrast.difference,
        contrast.margin,
        Number(contrast.p, floor=0.001),
        findings.verdict(contrast),
    )


def _place(contrast: Contrast) -> str:
    return str(contrast.conditions[0]) if len(contrast.conditions) == 1 else "All in common"
