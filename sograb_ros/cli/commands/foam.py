"""`sograb foam`: fit a force log, refit a gripper's calibration, or compare with a reference."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sograb_ros.cli.options import Commands, add_json, add_set
from sograb_ros.errors import InputError
from sograb_ros.foam.formulas import PAPER_2F85, PAPER_RG6, Formula

_PAPER = {"robotiq_2f85": PAPER_2F85, "onrobot_rg6": PAPER_RG6}
_SIGNALS = {"robotiq_2f85": "Current (A)", "onrobot_rg6": "Target force (N)"}


def register(commands: Commands) -> None:
    """Add the command and its three actions."""
    parser = commands.add_parser("foam", help="estimate a foam's elasticity and viscoelasticity")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    _register_fit(actions)

    calibrate = actions.add_parser("calibrate", help="refit a gripper's force formula")
    calibrate.add_argument("log", type=Path, metavar="LOG", help="the gripper's signal")
    calibrate.add_argument(
        "sensor", type=Path, nargs="?", metavar="SENSOR_LOG", help="the reference, if not in LOG"
    )
    calibrate.add_argument("--device", choices=_PAPER, required=True, type=str.lower)
    calibrate.add_argument("--signal", metavar="COLUMN", help="the current, or the target force")
    calibrate.add_argument("--reference", metavar="COLUMN", help="the reference sensor's force")
    _add_outputs(calibrate)
    calibrate.set_defaults(run=_calibrate)

    compare = actions.add_parser("compare", help="compare a run with a testing machine")
    compare.add_argument("folder", type=Path, metavar="RUN")
    compare.add_argument("sheet", type=Path, metavar="SHEET", help="sample, and modulus in kPa")
    add_json(compare)
    compare.set_defaults(run=_compare)


def _register_fit(actions: Commands) -> None:
    fit = actions.add_parser("fit", help="fit moduli and viscoelastic models to a force log")
    fit.add_argument("log", type=Path, metavar="LOG", help="text, XLSX or JSON")
    area = "the area in contact: the jaw's or the sample's, whichever is smaller"
    fit.add_argument("--area-mm2", type=_size, required=True, metavar="A", help=area)
    fit.add_argument("--height-mm", type=_size, required=True, metavar="H", help="unsqueezed")
    columns = fit.add_argument_group("columns, by name or number, where the header cannot say")
    columns.add_argument("--time", metavar="COLUMN", help="`none` leaves it out")
    position = columns.add_mutually_exclusive_group()
    position.add_argument("--gap", metavar="COLUMN", help="the distance between the jaws")
    position.add_argument("--displacement", metavar="COLUMN", help="their travel, from anywhere")
    load = columns.add_mutually_exclusive_group()
    load.add_argument("--force", metavar="COLUMN", help="of either sign")
    load.add_argument("--current", metavar="COLUMN", help="a 2F-85's motor current")
    for quantity, units in ("time", "s, ms"), ("length", "m, mm, um"), ("force", "N, kN, gf"):
        columns.add_argument(f"--{quantity}-unit", metavar="UNIT", help=f"such as {units}")
    fit.add_argument(
        "--calibration",
        type=_formula,
        metavar="FORMULA",
        help=f"turns the column into newtons: {', '.join(_PAPER)}, or coefficients as a,b,c",
    )
    known = "place the sample among those of a run, or of a sheet of moduli"
    fit.add_argument("--known", type=Path, metavar="RUN_OR_SHEET", help=known)
    add_set(fit, "contact=start")
    _add_outputs(fit)
    fit.set_defaults(run=_fit)


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", type=_html, metavar="FILE", help="write an HTML page")
    add_json(parser)


def _size(text: str) -> float:
    try:
        if 1e-3 <= float(text) <= 1e7:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a size above zero, such as 12.5")


def _formula(text: str) -> Formula:
    try:
        return _PAPER.get(text.lower()) or tuple(map(float, text.strip("[]").split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no device and no list of numbers") from None


def _html(text: str) -> Path:
    if not text.lower().endswith((".html", ".htm")):
        raise argparse.ArgumentTypeError("name a file that ends in .html")
    return Path(text)


def _fit(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.output import print_json, warn
    from sograb_ros.foam import summary, wording
    from sograb_ros.foam.analysis import analyse
    from sograb_ros.foam.exports import Layout, read_log
    from sograb_ros.foam.grid import Material, place
    from sograb_ros.foam.reference import read_materials
    from sograb_ros.foam.settings import FitSettings, Specimen
    from sograb_ros.settings import parse_assignments, parse_settings

    specimen = Specimen(area=arguments.area_mm2 / 1e6, height=arguments.height_mm / 1e3)
    settings = parse_settings(FitSettings, {}, "--set", parse_assignments(arguments.set))
    options = {name: getattr(arguments, name) for name in Layout.model_fields}
    log, assumed = read_log(arguments.log, specimen, parse_settings(Layout, options, "options"))
    try:
        analysis = analyse(log, specimen, settings)
    except InputError as error:
        raise InputError(f"{arguments.log}: {error}") from None
    fit = summary.summarise(analysis)
    fit["warnings"] = assumed + analysis.warnings

    sheet, quoted = arguments.known, fit["cycles"][analysis.quoted]
    known = read_materials(sheet / "results.csv" if sheet.is_dir() else sheet) if sheet else []
    viscosity = quoted["viscosity_kpa_s"] and quoted["viscosity_kpa_s"] * 1e3
    sample = Material(arguments.log.name, quoted["linear_modulus_kpa"] * 1e3, viscosity)
    if arguments.report:
        from sograb_ros.report.foam.pages import write_fit

        write_fit(arguments.report, fit | {"curves": summary.curves(analysis)}, sample, known)
    if arguments.json:
        print_json(fit | ({"grid": asdict(place(sample, known))} if known else {}))
    else:
        _print_fit(fit)
        placed = [wording.placement_line(sample, known) + "."] if known else []
        for line in wording.missing_lines(fit) + placed:
            print(line)
    for warning in fit["warnings"]:
        warn(warning)


def _print_fit(fit: dict[str, Any]) -> None:
    from sograb_ros.cli.output import print_table
    from sograb_ros.foam.wording import significant

    def cells(*values: float | None) -> list[str | None]:
        return [None if value is None else significant(value) for value in values]

    moduli, models = [], []
    for number, cycle in enumerate(fit["cycles"], start=1):
        name = f"{number}{'*' if number == fit['quoted_cycle'] else ''}"
        linear = "{} ({}-{})".format(
            *cells(cycle["linear_modulus_kpa"], *cycle["linear_modulus_interval_kpa"])
        )
        rest = (*cycle["local_moduli_kpa"].values(), cycle["stress_40_kpa"], cycle["energy_return"])
        moduli.append((name, f"{cycle['peak_strain']:.0%}", linear, *cells(*rest)))
        spring, power = cycle["kelvin_voigt"] or {}, cycle["hunt_crossley"] or {}
        values = [*map(spring.get, ("K", "B", "r_squared")), *map(power.get, (*"KBn", "r_squared"))]
        models.append((name, *cells(*values)))
    columns = ("cycle", "strain", "E (95 %)", "E 0", "E 5", "E 40", "E 70", "stress", "return")
    print_table(
        "Moduli E, and the stress at 40 %, in kPa; * is the cycle to quote", columns, moduli
    )
    headings = ("cycle", "KV K", "KV B", "KV R²", "HC K", "HC B", "HC n", "HC R²")
    print_table("Kelvin-Voigt and Hunt-Crossley, in N, m and s", headings, models)


def _calibrate(arguments: argparse.Namespace) -> None:
    import numpy as np

    from sograb_ros.cli.output import print_json, print_table, warn
    from sograb_ros.foam.calibration import read_pairs, refit

    paper, signal = _PAPER[arguments.device], _SIGNALS[arguments.device]
    pairs = read_pairs(arguments.log, arguments.sensor, arguments.signal, arguments.reference)
    try:
        found = refit(*pairs, degree=len(paper) - 1)
    except InputError as error:
        raise InputError(f"{arguments.log}: {error}") from None
    # YAML reads 1e-05 as text, so every coefficient is written out.
    terms = (np.format_float_positional(c, 6, fractional=False, trim="0") for c in found.formula)
    rig_line = f"calibration: [{', '.join(terms)}]"
    if arguments.report:
        from sograb_ros.report.foam.pages import write_calibration

        write_calibration(arguments.report, found, paper, signal, rig_line)
    if arguments.json:
        errors = {"rmse_n": found.rmse(), "paper_rmse_n": found.rmse(paper)}
        print_json(
            {"calibration": found.formula, "r_squared": found.r_squared, **errors}
            | {"residuals_n": found.residuals().tolist(), "warnings": found.warnings}
        )
    else:
        bands = np.array_split(found.signal.argsort(), min(6, len(found.signal)))
        ours, theirs = found.residuals(), found.residuals(paper)
        rows = [
            (found.signal[band].mean(), ours[band].mean(), ours[band].std(), theirs[band].mean())
            for band in bands
        ]
        print_table("Residuals in N", (signal, "mean", "scatter", "mean, paper's formula"), rows)
        print(f"RMS residual {found.rmse():.2f} N; {found.rmse(paper):.2f} N with the paper's.")
        print(f"Give the squeezer in the rig file this line:\n  {rig_line}")
    for warning in found.warnings:
        warn(warning)


def _compare(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.output import print_json, print_table
    from sograb_ros.foam.reference import agreement, by_squeezer, read_materials
    from sograb_ros.foam.wording import AGREEMENT_COLUMNS, agreement_rows
    from sograb_ros.runs.folder import Run

    run, reference = Run.open(arguments.folder), read_materials(arguments.sheet)
    if run.benchmark != "foam":
        raise InputError(f"{run.path}: a {run.benchmark} run, not a foam run")
    squeezers, simulated = by_squeezer(run.results()), bool(run.manifest.get("simulated"))
    if not (rows := agreement_rows(squeezers, reference)):
        raise InputError(f"{arguments.sheet}: it names no sample that {run.path} measured")
    if arguments.json:
        found = {
            name: {
                quantity: (each := agreement(materials, reference, quantity)) and asdict(each)
                for quantity in ("modulus", "viscosity")
            }
            for name, materials in squeezers.items()
        }
        print_json({"squeezers": found, "simulated": simulated})
    else:
        print_table("Against the reference" + " (simulated)" * simulated, AGREEMENT_COLUMNS, rows)
