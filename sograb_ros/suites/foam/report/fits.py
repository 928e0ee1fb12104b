"""The sections for a study's logs and for a calibration, and the blocks that a run's share."""

from collections.abc import Mapping, Sequence

from sograb_ros.foam.calibration import Calibration
from sograb_ros.foam.figures import HEADINGS, quoted
from sograb_ros.foam.reference import Material
from sograb_ros.foam.settings import Formula
from sograb_ros.foam.viscoelastic import DISTINCT_SPEEDS
from sograb_ros.pages.page import Block, Cards, Chart, Details, Section, Table, Text, format_cell
from sograb_ros.pages.provenance import as_texts
from sograb_ros.suites.foam.report import charts, wording
from sograb_ros.suites.foam.samples import Fit

MAX_DETAILS = 200  # logs or trials with their tables
MAX_CHARTS = 30  # of those, with charts too


def fit_blocks(fit: Fit, chart: bool = True) -> list[Block]:
    """Return the charts and tables of a summary that holds its `curves`."""
    blocks: list[Block] = [Chart(charts.fit_chart(fit), "Stress against strain.")] if chart else []
    if chart and (holds := fit["curves"]["holds"]):
        blocks.append(Chart(charts.holds_chart(holds), "Holds and their Prony series."))
    return [*blocks, *wording.fit_findings(fit), *_inputs(fit.get("inputs"))]


def grid_blocks(groups: Mapping[str, Sequence[Material]], unknown: Sequence[str]) -> list[Block]:
    """Return the grid of each group, and where it places the `unknown` samples."""
    blocks: list[Block] = [
        Text(f"{title}: {wording.placement_line(material, known)}")
        for title, group in groups.items()
        if (known := [each for each in group if each.name not in unknown])
        for material in group
        if material.name in unknown
    ]
    drawn = {title: [each for each in group if each.viscosity] for title, group in groups.items()}
    if drawn := {title: group for title, group in drawn.items() if len(group) > 1}:
        caption = (
            "The lines are the known samples' geometric means: firm is to the right, lossy above. "
            "A star is an unknown sample. One with no viscosity cannot be drawn."
        )
        blocks.append(Chart(charts.grid_chart(drawn, unknown), caption))
    return blocks


def speed_blocks(rows: Sequence[Fit], samples: Sequence[str], what: str) -> list[Block]:
    """Return the chart of each `what` against speed, if they have distinct speeds."""
    rows = [row for row in rows if isinstance(row["speed_mm_s"], int | float)]
    speeds = [row["speed_mm_s"] for row in rows] or [1]
    if max(speeds) < DISTINCT_SPEEDS * min(speeds):
        return []
    return [Chart(charts.speed_chart(rows, samples), f"Each point is one {what}.")]


def study_sections(
    study: Fit, logs: Sequence[Fit], samples: Sequence[Material], known: Sequence[Material]
) -> list[Section]:
    """Return the page of one log or of several. Each of `logs` holds its `curves`."""
    names = [sample.name for sample in samples]
    others = [each for each in known if each.name not in names]
    grid = Section("Grid", grid_blocks({"Grid": [*others, *samples]}, names if others else []))
    if len(logs) == 1:
        keys = "linear_modulus_kpa", "equilibrium_modulus_kpa", "stress_40_kpa", "energy_return"
        cycle, rows = quoted(logs[0]), [each | {"sample": names[0]} for each in logs[0]["cycles"]]
        cards = Cards([(wording.significant(cycle[k]), HEADINGS[k]) for k in keys if cycle[k]])
        speed = Section("Effect of speed", speed_blocks(rows, names, "cycle"))
        return [Section("Fit", [cards, *fit_blocks(logs[0])]), speed, grid]
    rows = [{**quoted(log), "sample": log["sample"]} for log in logs]
    lines = [(log["sample"], log["curves"]["quoted"]) for log in logs]
    chart = Chart(charts.curves_chart({"": lines}, names), "Each log's quoted cycle, smoothed.")
    numbered = enumerate(logs[:MAX_DETAILS])
    return [
        Section("Samples", [chart, *wording.study_findings(study)]),
        Section("Effect of speed", speed_blocks(rows, names, "log")),
        grid,
        Section(
            "Logs", [Details(log["log"], fit_blocks(log, n < MAX_CHARTS)) for n, log in numbered]
        ),
    ]


def calibration_section(found: Calibration, paper: Formula, signal: str, result: Fit) -> Section:
    """Return a refit's page. `signal` labels the horizontal axis."""
    cards = [
        (format_cell(result["rmse_n"], 2), "RMS residual, N"),
        (format_cell(result["paper_rmse_n"], 2), "with the paper's formula, N"),
        (format_cell(result["r_squared"]), "R²"),
    ]
    chart = Chart(charts.calibration_chart(found, paper, signal), "Fits and residuals.")
    line = Text(f"For the rig file: {found.rig_line}")
    return Section("Refit", [Cards(cards), line, chart, *_inputs(result["inputs"])])


def _inputs(inputs: Fit | None) -> list[Block]:
    rows = [row for row in as_texts(inputs).items() if row[1] != "null"]
    caption = "All that is needed to repeat the fit. Settings are in SI units, as --set takes them."
    return [Table(("Input", "Value"), rows, caption)] if rows else []
