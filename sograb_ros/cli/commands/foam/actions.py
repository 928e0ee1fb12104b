"""What `sograb foam fit`, `compare` and `calibrate` read, write and print."""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from sograb_ros import caveats
from sograb_ros.cli.commands.foam import SIGNALS
from sograb_ros.cli.output import finish, print_json, print_table, warn
from sograb_ros.errors import InputError, naming
from sograb_ros.foam import reference, summary
from sograb_ros.foam.analysis import Analysis
from sograb_ros.foam.calibration import read_pairs, refit
from sograb_ros.foam.cards import material_cards
from sograb_ros.foam.exports import Layout
from sograb_ros.foam.log_sheet import Entry, read_entries
from sograb_ros.foam.settings import PAPER_FORMULAS, FitSettings
from sograb_ros.foam.study import Test, fit_study
from sograb_ros.outputs import write_outputs
from sograb_ros.pages.page import Table, Text, format_cell, write_page
from sograb_ros.paths import safe_name
from sograb_ros.runs.folder import Run
from sograb_ros.settings import parse_assignments, parse_settings
from sograb_ros.suites.foam.methods import study_methods
from sograb_ros.suites.foam.report import wording
from sograb_ros.suites.foam.samples import reference_rows, summarise_study
from sograb_ros.tables import write_csv


def fit(arguments: argparse.Namespace) -> int:
    """Fit the logs. The status is 2 if any was refused."""
    entries, known = _entries(arguments), []
    if arguments.known and arguments.known.is_dir():
        if not (known := reference.of_results(_open_run(arguments.known).results())):
            raise InputError(f"{arguments.known}: no sample has a modulus")
    elif arguments.known:
        known = reference.read_materials(arguments.known, arguments.encoding)
    fitted, refused = fit_study(entries)
    study = summarise_study(fitted, refused)
    samples = reference.of_results(reference_rows(study))
    is_one_log = [entry.path for entry in fitted[0][0].entries] == arguments.logs
    result: dict[str, Any] = study["logs"][0] if is_one_log else study
    _write_files(arguments, study, fitted)
    if arguments.report or arguments.export:
        from sograb_ros.pages.figures import figure_style  # Matplotlib loads slowly
        from sograb_ros.report.export import export
        from sograb_ros.suites.foam.report.contents import study_sections

        pairs = zip(study["logs"], fitted, strict=True)
        logs = [log | {"curves": summary.curves(analysis)} for log, (_, analysis) in pairs]
        with figure_style():
            sections = study_sections(study | {"logs": logs}, samples, known)
        named = result.get("log") or f"{len(logs)} log(s) of {len(samples)} sample(s)"
        if out := arguments.report:
            write_page(out, "Foam fit", sections, subtitle=named, warnings=result["warnings"])
        if arguments.export:
            export(arguments.export, sections, study_methods(study), simulated=False)
    for warning in result["warnings"]:
        warn(warning)
    if not arguments.json:
        _print((wording.fit_findings if is_one_log else wording.study_findings)(result))
        _print(Text(wording.placement_line(each, known)) for each in samples if known)
    elif grid := {each.name: reference.place(each, known) for each in samples if known}:
        print_json(result | {"grid": grid[samples[0].name] if is_one_log else grid})
    else:
        print_json(result)
    return 2 * bool(refused)


def compare(arguments: argparse.Namespace) -> None:
    """`sograb foam compare`: print each squeezer's errors against a sheet."""
    run = _open_run(arguments.folder)
    known = reference.read_materials(arguments.sheet, arguments.encoding)
    squeezers = reference.by_squeezer(run.results())
    found = {name: reference.compare(own, known) for name, own in squeezers.items()}
    caption = "Against the reference" + " (simulated)" * run.simulated
    if not (tables := wording.error_tables(found, caption)):
        raise InputError(f"{arguments.sheet}: it names no sample that {run.path} measured")
    if arguments.json:
        inputs = {"run": str(run.path), "sheet": str(arguments.sheet)}
        print_json({"squeezers": found, "simulated": run.simulated, "inputs": inputs})
    else:
        _print(tables)


def calibrate(arguments: argparse.Namespace) -> None:
    """`sograb foam calibrate`: print the refitted formula, and how well it fits."""
    paper, signal = PAPER_FORMULAS[arguments.device], SIGNALS[arguments.device]
    given = {k: getattr(arguments, k) for k in ("log", "sensor", "signal", "reference", "encoding")}
    layout = Layout(encoding=given["encoding"], current=given["signal"], force=given["reference"])
    pairs = read_pairs(arguments.log, arguments.sensor, layout)
    with naming(arguments.log):
        found = refit(*pairs, degree=len(paper) - 1)
    ours, theirs = found.residuals(), found.residuals(paper)
    if not arguments.json:
        rows = [
            (found.signal[band].mean(), ours[band].mean(), ours[band].std(), theirs[band].mean())
            for band in np.array_split(found.signal.argsort(), min(6, len(found.signal)))
        ]
        print_table("Residuals in N", (signal, "mean", "scatter", "mean, paper's formula"), rows)
    result: dict[str, object] = {"calibration": found.formula, "r_squared": found.r_squared}
    result |= {"rmse_n": found.rmse(), "paper_rmse_n": found.rmse(paper)}
    result |= {"residuals_n": ours.tolist(), **caveats.fields(found.warnings)}
    result["inputs"] = {"device": arguments.device} | {k: str(v) for k, v in given.items() if v}
    if arguments.report:
        from sograb_ros.pages.figures import figure_style  # Matplotlib loads slowly
        from sograb_ros.suites.foam.report.contents import calibration_section

        with figure_style():
            section = calibration_section(found, paper, signal, result)
        write_page(arguments.report, "Gripper calibration", [section], warnings=found.warnings)
    line = f"RMS residual {found.rmse():.2f} N; {found.rmse(paper):.2f} N with the paper's."
    finish(arguments, result, line, "Give the squeezer in the rig file this line:", found.rig_line)


def _open_run(folder: Path) -> Run:
    if (run := Run.open(folder)).benchmark != "foam":
        raise InputError(f"{run.path}: a {run.benchmark} run, not a foam run")
    return run


def _entries(arguments: argparse.Namespace) -> list[Entry]:
    def scaled(value: float | None, factor: float) -> float | None:
        return None if value is None else value / factor

    flags = vars(arguments) | {
        "contact_position": scaled(arguments.contact_mm, 1e3),
        "preload": arguments.preload_n,
        "strain_window": [each / 100 for each in arguments.strain_percent or (0, 100)],
        "speed": scaled(arguments.speed_mm_s, 1e3),
    }
    given = {name: flags[name] for name in FitSettings.model_fields if name in flags}
    settings = parse_settings(FitSettings, given, "options", parse_assignments(arguments.set))
    layout = parse_settings(Layout, {name: flags[name] for name in Layout.model_fields}, "options")
    size = scaled(arguments.area_mm2, 1e6), scaled(arguments.height_mm, 1e3)
    usual = arguments.sample, *size, layout, settings
    entries = [each for path in arguments.logs for each in read_entries(Entry(path, *usual))]

    logs = [(entry.path.resolve(), entry.layout.block, entry.settings.cycle) for entry in entries]
    if repeated := [log[0] for log, count in Counter(logs).items() if count > 1]:
        raise InputError(f"{repeated[0]} is listed twice, and would count twice")
    return entries


def _write_files(
    arguments: argparse.Namespace, study: dict[str, Any], fitted: list[tuple[Test, Analysis]]
) -> None:
    rows = (
        {"log": test.name, "sample": test.sample, **row}
        for test, analysis in fitted
        for row in summary.cleaned_rows(analysis)
    )
    for out, table in (arguments.reference, reference_rows(study)), (arguments.curves, rows):
        if out:
            write_csv(out, table)
    for number, (test, analysis) in enumerate(fitted if arguments.cards else (), start=1):
        name = f"{number}-" * (len(fitted) > 1) + safe_name(test.entries[0].path.stem)
        if not (cards := material_cards(analysis, test.sample)):
            warn(f"{test.name}: no cards, as too few samples are under load for a model")
        write_outputs(
            {arguments.cards / (name + end): text.encode() for end, text in cards.items()}
        )


def _print(blocks: Iterable[Text | Table]) -> None:
    for block in blocks:
        if isinstance(block, Text):
            print(block.text)
        else:
            print_table(block.caption, block.columns, ([*map(format_cell, r)] for r in block.rows))
