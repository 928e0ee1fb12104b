"""`sograb foam fit`: the moduli and viscoelastic models of one force log, or of a whole study."""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sograb_ros.cli.commands.foam.calibrate import SIGNALS
from sograb_ros.cli.commands.foam.compare import open_run
from sograb_ros.cli.options import CSV_FILE, Commands, add_encoding, add_outputs, add_set
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.foam.log_sheet import Entry
    from sograb_ros.foam.reference import Material


def register(actions: Commands) -> None:
    """Add the action."""
    fit = actions.add_parser("fit", help="fit moduli and viscoelastic models to force logs")
    logs = "text, XLSX, XLS or JSON; or a sheet that lists logs, with their samples and sizes"
    fit.add_argument("logs", type=Path, nargs="+", metavar="LOG", help=logs)
    area = "the area in contact: the jaw's or the sample's, whichever is smaller"
    fit.add_argument("--area-mm2", type=_size, metavar="A", help=area)
    fit.add_argument("--height-mm", type=_size, metavar="H", help="unsqueezed")
    fit.add_argument("--sample", default="", metavar="NAME", help="the logs are repeats of it")
    test = fit.add_argument_group("the test, where the log cannot say")
    contact = test.add_mutually_exclusive_group()
    contact.add_argument("--contact-mm", type=float, metavar="X", help="its position in the log")
    contact.add_argument("--preload-n", type=float, metavar="F", help="the force at the contact")
    window = {"nargs": 2, "metavar": ("FROM", "TO"), "help": "for the linear modulus and models"}
    test.add_argument("--strain-percent", type=float, **window)  # type: ignore[arg-type]
    test.add_argument("--cycle", type=int, metavar="N", help="to quote (default: the fourth)")
    test.add_argument("--speed-mm-s", type=float, metavar="V", help="of a log with no time")
    test.add_argument("--block", metavar="N", help="of several in a file: 2, or 2,3, or all")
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
        help=f"turns the column into newtons: {', '.join(SIGNALS)}, or coefficients as a,b,c",
    )
    known = "place the sample among those of a run, or of a sheet of moduli"
    fit.add_argument("--known", type=Path, metavar="RUN_OR_SHEET", help=known)
    reference = "write each sample's figures, as a sheet for `foam compare` or --known"
    fit.add_argument("--reference", type=CSV_FILE, metavar="CSV", help=reference)
    fit.add_argument("--curves", type=CSV_FILE, metavar="CSV", help="write the cleaned curves")
    add_set(fit, "contact=start")
    add_outputs(fit)
    add_encoding(fit)
    fit.set_defaults(run=_fit)


def _size(text: str) -> float:
    try:
        if 1e-3 <= float(text) <= 1e7:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a size above zero, such as 12.5")


def _formula(text: str) -> tuple[float, ...]:
    from sograb_ros.foam.settings import PAPER_FORMULAS

    try:
        return PAPER_FORMULAS.get(text.lower()) or tuple(map(float, text.strip("[]").split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no device and no list of numbers") from None


def _fit(arguments: argparse.Namespace) -> int:
    from sograb_ros.foam import reference, study, summary
    from sograb_ros.tables import write_csv

    entries, known = _entries(arguments), []
    if arguments.known and arguments.known.is_dir():
        known = reference.of_results(open_run(arguments.known).results())
        if not known:
            raise InputError(f"{arguments.known}: no sample has a modulus")
    elif arguments.known:
        known = reference.read_materials(arguments.known, arguments.encoding)
    result, analyses = study.fit_study(entries)
    samples, pairs = study.materials(result), list(zip(result["logs"], analyses, strict=True))
    rows = (
        {"log": log["log"], "sample": log["sample"], **row}
        for log, analysis in pairs
        for row in summary.cleaned_rows(analysis)
    )
    for out, table in (arguments.reference, study.reference_rows(result)), (arguments.curves, rows):
        if out:
            out.parent.mkdir(parents=True, exist_ok=True)
            write_csv(out, table)
    if is_one_log := [entry.path for entry in entries] == arguments.logs[:1]:
        samples = [replace(samples[0], name=entries[0].sample or entries[0].path.name)]
        result = summary.summarise(analyses[0])
    if arguments.report:
        from sograb_ros.suites.foam.report.fits import write_fit, write_study

        logs = [log | {"curves": summary.curves(analysis)} for log, analysis in pairs]
        if is_one_log:
            write_fit(arguments.report, logs[0], samples[0], known)
        else:
            write_study(arguments.report, result | {"logs": logs}, known)
    _print(result, samples if known else [], known, arguments.json)
    return 2 * (len(analyses) < len(entries))


def _entries(arguments: argparse.Namespace) -> "list[Entry]":
    from sograb_ros.foam.exports import Layout
    from sograb_ros.foam.log_sheet import Entry, read_entries
    from sograb_ros.foam.settings import FitSettings
    from sograb_ros.settings import parse_assignments, parse_settings

    def scaled(value: float | None, factor: float) -> float | None:
        return None if value is None else value / factor

    window = arguments.strain_percent
    flags = {
        "contact_position": scaled(arguments.contact_mm, 1e3),
        "preload": arguments.preload_n,
        "strain_window": window and [each / 100 for each in window],
        "cycle": arguments.cycle,
        "speed": scaled(arguments.speed_mm_s, 1e3),
    }
    given = {name: value for name, value in flags.items() if value is not None}
    settings = parse_settings(FitSettings, given, "options", parse_assignments(arguments.set))
    options = {name: getattr(arguments, name) for name in Layout.model_fields}
    size = scaled(arguments.area_mm2, 1e6), scaled(arguments.height_mm, 1e3)
    usual = arguments.sample, *size, parse_settings(Layout, options, "options"), settings
    entries = [each for path in arguments.logs for each in read_entries(Entry(path, *usual))]

    logs = [(entry.path.resolve(), entry.layout.block, entry.settings.cycle) for entry in entries]
    if repeated := [log[0] for log, count in Counter(logs).items() if count > 1]:
        raise InputError(f"{repeated[0]} is listed twice, and would count twice")
    taken = {log[0] for log in logs} | {
        p.resolve() for p in [*arguments.logs, arguments.known] if p
    }
    for out in filter(None, [arguments.reference, arguments.curves]):
        if out.resolve() in taken:
            raise InputError(f"{out} is in use by this command; write to another file")
        taken.add(out.resolve())
    return entries


def _print(
    result: dict[str, Any], samples: "list[Material]", known: "list[Material]", as_json: bool
) -> None:
    """Print one log's summary or a study's, with the place of `samples` among the `known`."""
    from sograb_ros.cli.output import print_json, print_table, warn
    from sograb_ros.foam import wording
    from sograb_ros.foam.reference import place

    is_study = "logs" in result
    for warning in result["warnings"]:
        warn(warning)
    if as_json:
        if grid := {each.name: place(each, known) for each in samples}:
            result = result | {"grid": grid if is_study else grid[samples[0].name]}
        print_json(result)
        return
    for line in [] if is_study else wording.found_lines(result):
        print(line)
    for table in (wording.study_tables if is_study else wording.fit_tables)(result):
        print_table(*table)
    placed = [wording.placement_line(each, known) + "." for each in samples]
    for line in placed if is_study else wording.missing_lines(result) + placed:
        print(line)
