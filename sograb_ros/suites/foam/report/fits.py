"""The pages of one log, of a study and of a calibration, and the blocks that a run's shares."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sograb_ros.foam.calibration import Calibration
from sograb_ros.foam.figures import quoted
from sograb_ros.foam.reference import Material
from sograb_ros.foam.settings import Formula
from sograb_ros.foam.study import materials
from sograb_ros.foam.viscoelastic import DISTINCT_SPEEDS
from sograb_ros.pages import page
from sograb_ros.pages.figures import figure_style
from sograb_ros.pages.page import Block, Cards, Chart, Section, Text, format_cell, write_page
from sograb_ros.suites.foam.report import charts, wording

MAX_DETAILS = 200  # logs or trials with their tables
MAX_CHARTS = 30  # of those, with charts too


def fit_blocks(fit: Mapping[str, Any], chart: bool = True) -> list[Block]:
    """Return the chart and tables of a summary that holds its `curves`."""
    holds = fit["curves"]["holds"] if chart else None
    return [
        *map(Text, wording.found_lines(fit)),
        *([Chart(charts.fit_chart(fit), "Stress against strain.")] if chart else []),
        *([Chart(charts.holds_chart(holds), "Holds and their Prony series.")] if holds else []),
        *wording.fit_tables(fit),
        *([page.Bullets(reasons)] if (reasons := wording.missing_lines(fit)) else []),
    ]


def grid_blocks(groups: Mapping[str, Sequence[Material]], unknown: Sequence[str]) -> list[Block]:
    """Return the grid of each group, and where it places the `unknown` samples."""
    blocks: list[Block] = [
        Text(f"{title}: {wording.placement_line(material, known)}.")
        for title, group in groups.items()
        if (known := [each for each in group if each.name not in unknown])
        for material in group
        if material.name in unknown
    ]
    drawn = {
        title: kept
        for title, group in groups.items()
        if (kept := [each for each in group if (each.viscosity or 0) > 0])
    }
    if drawn:
        caption = (
            "The lines are the known samples' geometric means: firm is to the right, lossy above. "
            "A star is an unknown sample. One with no viscosity cannot be drawn."
        )
        blocks.append(Chart(charts.grid_chart(drawn, unknown), caption))
    return blocks


def write_fit(
    out: Path, fit: Mapping[str, Any], sample: Material, known: Sequence[Material]
) -> None:
    """Write one log's page, from a summary that holds its `curves`."""
    cycle = quoted(fit)
    figures = {
        "linear modulus, kPa": cycle["linear_modulus_kpa"],
        "equilibrium modulus, kPa": cycle["equilibrium_modulus_kpa"],
        "stress at 40 %, kPa": cycle["stress_40_kpa"],
        "energy return": cycle["energy_return"],
    }
    cards = [(wording.significant(x), label) for label, x in figures.items() if x is not None]
    rows = [each | {"sample": sample.name} for each in fit["cycles"]]
    with figure_style():
        sections = [
            Section(f"Cycle {fit['quoted_cycle']}", [Cards(cards)]),
            Section("Curves and fits", fit_blocks(fit)),
            Section("Effect of speed", _speed_blocks(rows, "Each point is one cycle.")),
        ]
        if known:
            sections.append(Section("Grid", grid_blocks({"Grid": [*known, sample]}, [sample.name])))
        write_page(out, "Foam fit", sections, subtitle=sample.name, warnings=fit["warnings"])


def write_study(out: Path, study: Mapping[str, Any], known: Sequence[Material]) -> None:
    """Write the page of several logs, each of whose summaries holds its `curves`."""
    logs, samples = study["logs"], materials(study)
    names = [sample.name for sample in samples]
    *by_sample, by_log = wording.study_tables(study)
    lines = [(log["sample"], log["curves"]["quoted"]) for log in logs]
    rows = [{**quoted(log), "sample": log["sample"]} for log in logs]
    others = [each for each in known if each.name not in names]
    with figure_style():
        details = [
            page.Details(log["log"], fit_blocks(log, chart=number < MAX_CHARTS))
            for number, log in enumerate(logs[:MAX_DETAILS])
        ]
        chart = Chart(charts.curves_chart({"": lines}, names), "Each log's quoted cycle, smoothed.")
        grid = grid_blocks({"Grid": [*others, *samples]}, names if others else [])
        sections = [
            Section("Samples", [*by_sample, chart]),
            Section("Effect of speed", _speed_blocks(rows, "Each point is one log.")),
            Section("Grid", grid if len(others) + len(samples) > 1 else []),
            Section("Logs", [by_log, *details]),
        ]
        subtitle = f"{len(logs)} log(s) of {len(names)} sample(s)"
        write_page(out, "Foam study", sections, subtitle=subtitle, warnings=study["warnings"])


def _speed_blocks(cycles: Sequence[Mapping[str, Any]], caption: str) -> list[Block]:
    """Return the chart of cycles against speed, if some sample has distinct speeds."""
    rows = [{**cycle, "squeezer": ""} for cycle in cycles if cycle["speed_mm_s"]]
    speeds: dict[str, list[float]] = {}
    for row in rows:
        speeds.setdefault(row["sample"], []).append(row["speed_mm_s"])
    if any(max(own) > DISTINCT_SPEEDS * min(own) for own in speeds.values()):
        return [Chart(charts.speed_chart(rows, list(speeds)), caption)]
    return []


def write_calibration(
    out: Path, calibration: Calibration, paper: Formula, signal: str, rig_line: str
) -> None:
    """Write a refit's page. `signal` labels the horizontal axis."""
    cards = [
        (format_cell(calibration.rmse(), 2), "RMS residual, N"),
        (format_cell(calibration.rmse(paper), 2), "with the paper's formula, N"),
        (format_cell(calibration.r_squared), "R²"),
    ]
    with figure_style():
        chart = Chart(charts.calibration_chart(calibration, paper, signal), "Fits and residuals.")
        section = Section("Refit", [Cards(cards), Text(f"For the rig file: {rig_line}"), chart])
        write_page(out, "Gripper calibration", [section], warnings=calibration.warnings)
