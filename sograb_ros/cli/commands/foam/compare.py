"""`sograb foam compare`: a run against a testing machine."""

import argparse
from pathlib import Path

from sograb_ros.cli.output import print_json, print_table
from sograb_ros.errors import InputError
from sograb_ros.foam.reference import by_squeezer, compare, read_materials
from sograb_ros.runs.folder import Run
from sograb_ros.suites.foam.report.wording import ERROR_COLUMNS, error_rows


def open_run(folder: Path) -> Run:
    """Open a run, which must be of foam."""
    if (run := Run.open(folder)).benchmark != "foam":
        raise InputError(f"{run.path}: a {run.benchmark} run, not a foam run")
    return run


def run(arguments: argparse.Namespace) -> None:
    """Print each squeezer's errors against the sheet."""
    run, reference = open_run(arguments.folder), read_materials(arguments.sheet, arguments.encoding)
    found = {name: compare(own, reference) for name, own in by_squeezer(run.results()).items()}
    if not (rows := list(error_rows(found))):
        raise InputError(f"{arguments.sheet}: it names no sample that {run.path} measured")
    if arguments.json:
        print_json({"squeezers": found, "simulated": run.simulated})
    else:
        print_table("Against the reference" + " (simulated)" * run.simulated, ERROR_COLUMNS, rows)
