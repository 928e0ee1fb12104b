"""`sograb foam fit`: the moduli and viscoelastic models of one force log, or of a whole study."""

import argparse
from collections import Counter
from dataclasses import replace
from typing import Any

from sograb_ros.cli.output import print_json, print_table, warn
from sograb_ros.errors import InputError
from sograb_ros.foam import reference, study, summary
from sograb_ros.foam.exports import Layout
from sograb_ros.foam.log_sheet import Entry, read_entries
from sograb_ros.foam.reference import Material
from sograb_ros.foam.settings import FitSettings
from sograb_ros.settings import parse_assignments, parse_settings
from sograb_ros.suites.foam.report import wording
from sograb_ros.tables import write_csv


def run(arguments: argparse.Namespace) -> int:
    """Fit the logs. The status is 2 if any was refused."""
    entries, known = _entries(arguments), []
    if arguments.known and arguments.known.is_dir():
        from sograb_ros.cli.commands.foam.compare import open_run  # the bag readers load slowly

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


def _entries(arguments: argparse.Namespace) -> list[Entry]:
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
    inputs = [*(entry.path for entry in entries), *arguments.logs, arguments.known]
    taken = {path.resolve() for path in inputs if path}
    for out in filter(None, [arguments.reference, arguments.curves]):
        if out.resolve() in taken:
            raise InputError(f"{out} is in use by this command; write to another file")
        taken.add(out.resolve())
    return entries


def _print(
    result: dict[str, Any], samples: list[Material], known: list[Material], as_json: bool
) -> None:
    """Print one log's summary or a study's, with the place of `samples` among the `known`."""
    is_study = "logs" in result
    for warning in result["warnings"]:
        warn(warning)
    if as_json:
        if grid := {each.name: reference.place(each, known) for each in samples}:
            result = result | {"grid": grid if is_study else grid[samples[0].name]}
        print_json(result)
        return
    for line in [] if is_study else wording.found_lines(result):
        print(line)
    for table in (wording.study_tables if is_study else wording.fit_tables)(result):
        print_table(table.caption, table.columns, table.rows)
    placed = [wording.placement_line(each, known) + "." for each in samples]
    for line in placed if is_study else wording.missing_lines(result) + placed:
        print(line)
