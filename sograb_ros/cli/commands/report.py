"""`sograb report`: one HTML file from runs or tables of scores."""

import argparse
from pathlib import Path

from sograb_ros.cli.output import finish
from sograb_ros.tables.workbooks import screen_workbook


def run(arguments: argparse.Namespace) -> None:
    """Write the page and any export, and print the verdict."""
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
