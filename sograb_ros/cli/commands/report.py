"""`sograb report`: one HTML file from runs or tables of scores."""

import argparse
from pathlib import Path

from sograb_ros.cli.options import HTML_FILE, Commands, add_encoding, add_json, add_overwrite
from sograb_ros.cli.output import finish


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "report",
        help="write an HTML report of runs, or of a table of grasp scores",
        description="Write one HTML file that opens offline. Several sources are compared in it.",
    )
    parser.add_argument(
        "sources",
        nargs="+",
        type=Path,
        metavar="RUN_OR_CSV",
        help="a run folder, or a CSV or XLSX table with object, gripper and score columns",
    )
    parser.add_argument(
        "--out",
        type=HTML_FILE,
        metavar="FILE",
        help="default: report.html in the run's folder if there is one run, else in this folder",
    )
    parser.add_argument(
        "--export",
        type=Path,
        metavar="DIR",
        help="also write figures (PDF, SVG), tables (CSV, LaTeX) and a methods paragraph there",
    )
    add_overwrite(parser)
    add_json(parser)
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.tables.workbooks import screen_workbook

    for source in arguments.sources:  # before the report's libraries, which take seconds to load
        screen_workbook(source)
    from sograb_ros.report.write import Report

    first, *others = arguments.sources
    out = arguments.out or (first if first.is_dir() and not others else Path()) / "report.html"
    report = Report.of(arguments.sources, arguments.encoding)
    report.write(out)
    written = {"report": str(out)}
    if arguments.export:
        report.export(arguments.export)
        written["export"] = str(arguments.export)
    line = f"Wrote {' and '.join(written.values())}"
    result = {**written, "warnings": report.warnings, "verdict": report.verdict or None}
    finding = f"{'Simulated: ' * report.simulated}{report.finding}"
    finish(arguments, result, *[finding] * bool(report.verdict), line)
