"""The sections of a foam run's report."""

from collections.abc import Mapping, Sequence

from sograb_ros.foam.reference import Material, by_squeezer, compare
from sograb_ros.pages.page import Block, Bullets, Caution, Chart, Details, Section, Table, Text
from sograb_ros.runs.folder import Row, Run
from sograb_ros.suites.foam.report import fits
from sograb_ros.suites.foam.report.charts import Line, curves_chart
from sograb_ros.suites.foam.report.wording import error_tables, sample_tables
from sograb_ros.suites.foam.samples import summarise_sample

Squeezers = Mapping[str, Sequence[Material]]

_SOURCES = {
    "measured": "measured by a sensor",
    "calibrated": "calibrated from the motor's current",
    "commanded": "the target that it was given, calibrated",
}


def sections(runs: Sequence[Run]) -> list[Section]:
    """Return the report of one or more foam runs."""
    rows: list[Row] = [r | {"fit": run.fit(r["trial"])} for run in runs for r in run.results()]
    if not rows:
        return [Section("Findings", [Text("No trial has finished.")])]
    plans = [run.manifest.get("plan") or {} for run in runs]
    planned = [sample for plan in plans for sample in plan.get("samples", ())]
    samples = list(dict.fromkeys(row["sample"] for row in rows))
    squeezers, fitted = by_squeezer(rows), [row for row in rows if row["fit"]]
    unknown = [sample["name"] for sample in planned if sample["unknown"]]
    is_simulated = any(run.simulated for run in runs)
    source = "simulated materials' true values" if is_simulated else "testing machine"
    return [
        Section("Findings", _findings(rows, squeezers, samples)),
        Section(f"Against the {source}", _reference(squeezers, planned)),
        Section("Curves", _curves(fitted, samples)),
        Section("Effect of speed", fits.speed_blocks(fitted, samples, "trial's quoted cycle")),
        Section("Grid", fits.grid_blocks(squeezers, unknown)),
        Section("Fits", _fits(fitted)),
    ]


def _findings(rows: list[Row], squeezers: Squeezers, samples: list[str]) -> list[Block]:
    orders: dict[str, list[str]] = {}
    for squeezer, materials in squeezers.items():
        ranked = sorted(materials, key=lambda material: -material.modulus)
        orders.setdefault(" > ".join(m.name for m in ranked), []).append(squeezer)
    moduli = [{m.name: m.modulus / 1e3 for m in materials} for materials in squeezers.values()]
    sources = {row["squeezer"]: row["force_source"] for row in rows if row["force_source"]}
    notes = [f"The force of {name} is {_SOURCES[source]}." for name, source in sources.items()]
    if "commanded" in sources.values():
        notes.append(
            "A gripper that steps its force has no speed to set and releases at once, "
            "so it gives no energy return and no damping."
        )
    refused = [f"{row['trial']}: {row['warnings']}" for row in rows if not row["fit"]]
    return [
        *(
            Text(f"From firmest to softest, by {', '.join(names)}: {order}.", lead=True)
            for order, names in orders.items()
        ),
        Table(
            ("Sample", *squeezers),
            [(sample, *(each.get(sample) for each in moduli)) for sample in samples],
            "Linear modulus in kPa: the median over speeds and repeats.",
            decimals=1,
        ),
        *_trade(rows),
        Caution(
            "Grippers rank materials well and give poor absolute values. The intervals below "
            "cover noise, not errors of calibration or of the area in contact."
        ),
        Bullets(notes + refused),
    ]


def _trade(rows: list[Row]) -> list[Block]:
    """Return each squeezer's means for each sample, as a study of logs gives them."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if row["fit"]:
            groups.setdefault(f"{row['sample']} in {row['squeezer']}", []).append(row["fit"])
    blocks = sample_tables([summarise_sample(*group) for group in groups.items()])
    return [Details("Spread, stresses and energy", blocks)] if groups else []


def _reference(squeezers: Squeezers, planned: list[Row]) -> list[Block]:
    reference = [
        Material(sample["name"], modulus * 1e3, viscosity and viscosity * 1e3)
        for sample in planned
        if (modulus := sample["reference_modulus_kpa"])
        for viscosity in [sample["reference_viscosity_kpa_s"]]
    ]
    caption = "Errors against the plan's reference values, and Spearman's correlation."
    return [
        *error_tables({name: compare(own, reference) for name, own in squeezers.items()}, caption)
    ]


def _curves(rows: list[Row], samples: list[str]) -> list[Block]:
    lines: dict[str, dict[str, Line]] = {}
    for row in rows:
        line = row["fit"]["curves"]["quoted"]
        lines.setdefault(row["squeezer"], {}).setdefault(row["sample"], line)
    panels = {squeezer: own.items() for squeezer, own in lines.items()}
    caption = "The quoted cycle of each sample's first trial, smoothed."
    return [Chart(curves_chart(panels, samples), caption)] if lines else []


def _fits(rows: list[Row]) -> list[Block]:
    blocks: list[Block] = []
    for number, row in enumerate(rows[: fits.MAX_DETAILS]):
        speed = row["speed_mm_s"]
        pace = "its own speed" if isinstance(speed, str) else f"{speed:g} mm/s"
        doubts = [Caution(row["warnings"])] if row["warnings"] else []
        inside = [*doubts, *fits.fit_blocks(row["fit"], chart=number < fits.MAX_CHARTS)]
        title = f"{row['sample']} in {row['squeezer']} at {pace}, repeat {row['repeat']}"
        blocks.append(Details(title, inside, open=number == 0))
    if len(rows) > fits.MAX_CHARTS:
        blocks.append(Text("For any trial's chart, run sograb foam fit on its samples.csv."))
    return blocks
