"""The sections of a foam run's report, and of the pages on logs and on a calibration."""

from collections.abc import Mapping, Sequence

from sograb_ros.foam.calibration import Calibration
from sograb_ros.foam.figures import HEADINGS, quoted
from sograb_ros.foam.reference import Material, by_squeezer, compare
from sograb_ros.foam.settings import Formula
from sograb_ros.foam.viscoelastic import DISTINCT_SPEEDS
from sograb_ros.pages import page
from sograb_ros.pages.page import Block, Caution, Chart, Details, Section, Table, Text
from sograb_ros.pages.provenance import as_texts
from sograb_ros.runs.folder import Row, Run
from sograb_ros.suites.foam.report import charts, wording
from sograb_ros.suites.foam.samples import Fit, summarise_sample

Squeezers = Mapping[str, Sequence[Material]]

_MAX_DETAILS = 200  # logs or trials with their tables
_MAX_CHARTS = 30  # of those, with charts too
_SOURCES = {
    "measured": "measured by a sensor",
    "calibrated": "calibrated from the motor's current",
    "commanded": "its calibrated target, in steps, which give no energy return and no damping",
}


def sections(runs: Sequence[Run]) -> list[Section]:
    """Return the report of one or more foam runs."""
    rows: list[Row] = [r | {"fit": run.fit(r["trial"])} for run in runs for r in run.results()]
    if not rows:
        return [Section("Findings", [Text("No trial has finished.")])]
    planned = [s for run in runs for s in (run.manifest.get("plan") or {}).get("samples", ())]
    given = [
        (s["name"], s["reference_modulus_kpa"], s["reference_viscosity_kpa_s"]) for s in planned
    ]
    reference = [Material(name, 1e3 * e, eta and 1e3 * eta) for name, e, eta in given if e]
    squeezers, fitted = by_squeezer(rows), [row for row in rows if row["fit"]]
    errors = {name: compare(own, reference) for name, own in squeezers.items()}
    caption = "Errors against the plan's reference values, and Spearman's correlation."
    is_simulated = any(run.simulated for run in runs)
    source = "simulated materials' true values" if is_simulated else "testing machine"
    for row in fitted:
        pace = f"{speed:g} mm/s" if (speed := row["speed_mm_s"]) != "own" else "its own speed"
        row["log"] = f"{row['sample']} in {row['squeezer']} at {pace}, repeat {row['repeat']}"
    return [
        Section("Findings", _findings(rows, squeezers)),
        Section(f"Against the {source}", wording.error_tables(errors, caption)),
        *_fits(fitted, fitted, squeezers, [each["name"] for each in planned if each["unknown"]]),
    ]


def study_sections(
    study: Fit, samples: Sequence[Material], known: Sequence[Material]
) -> list[Section]:
    """Return the page of one log or of several, each of which holds its `curves`."""
    labels = [
        {"squeezer": "", "sample": g["sample"], "log": g["log"], "fit": g} for g in study["logs"]
    ]
    rows, names = [quoted(each["fit"]) | each for each in labels], [each.name for each in samples]
    others = [each for each in known if each.name not in names]
    if len(rows) > 1:
        points, found = rows, Section("Samples", wording.study_findings(study))
    else:
        points = [cycle | labels[0] for cycle in rows[0]["fit"]["cycles"]]
        keys = "linear_modulus_kpa", "equilibrium_modulus_kpa", "stress_40_kpa", "energy_return"
        cards = [(wording.significant(rows[0][key]), HEADINGS[key]) for key in keys if rows[0][key]]
        found = Section("Findings", [page.Cards(cards)])
    return [found, *_fits(rows, points, {"Grid": [*others, *samples]}, names if others else [])]


def calibration_section(found: Calibration, paper: Formula, signal: str, result: Fit) -> Section:
    """Return a refit's page. `signal` labels the horizontal axis."""
    names = {
        "rmse_n": "RMS residual, N",
        "paper_rmse_n": "with the paper's formula",
        "r_squared": "R²",
    }
    cards = page.Cards([(wording.significant(result[key]), name) for key, name in names.items()])
    chart = Chart(charts.calibration_chart(found, paper, signal), "Fits and residuals.")
    return Section(
        "Refit", [cards, Text(f"For the rig file: {found.rig_line}"), chart, *_inputs(result)]
    )


def _findings(rows: list[Row], squeezers: Squeezers) -> list[Block]:
    orders: dict[str, list[str]] = {}
    for squeezer, materials in squeezers.items():
        ranked = sorted(materials, key=lambda material: -material.modulus)
        orders.setdefault(" > ".join(m.name for m in ranked), []).append(squeezer)
    leads = [
        f"From firmest to softest, by {', '.join(by)}: {order}." for order, by in orders.items()
    ]
    moduli = [{m.name: m.modulus / 1e3 for m in materials} for materials in squeezers.values()]
    cells = {
        row["sample"]: [row["sample"], *(each.get(row["sample"]) for each in moduli)]
        for row in rows
    }
    caption = "Linear modulus in kPa: the median over speeds and repeats."
    groups: dict[str, list[Row]] = {}
    for row in (row for row in rows if row["fit"]):
        groups.setdefault(f"{row['sample']} in {row['squeezer']}", []).append(row["fit"])
    spreads = wording.sample_tables([summarise_sample(*group) for group in groups.items()])
    sources = {row["squeezer"]: row["force_source"] for row in rows if row["force_source"]}
    notes = [f"The force of {name} is {_SOURCES[source]}." for name, source in sources.items()]
    return [
        *(Text(lead, lead=True) for lead in leads),
        Table(("Sample", *squeezers), list(cells.values()), caption, decimals=1),
        *[Details("Spread, stresses and energy", spreads)] * bool(groups),
        Caution(
            "Grippers rank materials well and give poor absolute values. The intervals below "
            "cover noise, not errors of calibration or of the area in contact."
        ),
        page.Bullets(notes + [f"{r['trial']}: {r['warnings']}" for r in rows if not r["fit"]]),
    ]


def _fits(
    rows: list[Row], points: list[Row], grids: Squeezers, unknown: list[str]
) -> list[Section]:
    """Return what runs and studies share. A row has its labels, its figures and its `fit`."""
    curves = [Chart(charts.curves_chart(rows), "Each quoted cycle, smoothed.")] if rows[1:] else []
    points = [point for point in points if isinstance(point["speed_mm_s"], int | float)]
    speeds = [point["speed_mm_s"] for point in points] or [1]
    is_varied = max(speeds) >= DISTINCT_SPEEDS * min(speeds)
    speed = [Chart(charts.speed_chart(points), "Each point is one cycle.")] if is_varied else []
    details: list[Block] = [
        Details(row["log"], _fit(row, number < _MAX_CHARTS), open=number == 0)
        for number, row in enumerate(rows[:_MAX_DETAILS])
    ]
    if len(rows) > _MAX_CHARTS:
        details.append(Text("For any other chart, run sograb foam fit on that log or samples.csv."))
    first = Section("Curves", curves), Section("Effect of speed", speed)
    return [*first, Section("Grid", _grid(grids, unknown)), Section("Fits", details)]


def _fit(row: Row, is_drawn: bool) -> list[Block]:
    fit, blocks = row["fit"], list[Block]([Caution(row["warnings"])] if row.get("warnings") else [])
    if is_drawn:
        blocks.append(Chart(charts.fit_chart(fit), "Stress against strain."))
    if is_drawn and (holds := fit["curves"]["holds"]):
        blocks.append(Chart(charts.holds_chart(holds), "Holds and their Prony series."))
    return [*blocks, *wording.fit_findings(fit), *_inputs(fit)]


def _grid(groups: Squeezers, unknown: Sequence[str]) -> list[Block]:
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


def _inputs(result: Fit) -> list[Block]:
    rows = [row for row in as_texts(result.get("inputs")).items() if row[1] != "null"]
    caption = "All that is needed to repeat the fit. Settings are in SI units, as --set takes them."
    return [Table(("Input", "Value"), rows, caption)] if rows else []
