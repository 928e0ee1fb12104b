"""`sograb foam compare`: a run against a testing machine."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sograb_ros.cli.options import Commands, add_encoding, add_json
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.runs.folder import Run


def register(actions: Commands) -> None:
    """Add the action."""
    compare = actions.add_parser("compare", help="compare a run with a testing machine")
    compare.add_argument("folder", type=Path, metavar="RUN")
    compare.add_argument("sheet", type=Path, metavar="SHEET", help="sample, and modulus in kPa")
    add_json(compare)
    add_encoding(compare)
    compare.set_defaults(run=_compare)


def open_run(folder: Path) -> "Run":
    """Open a run, which must be of foam."""
    from sograb_ros.runs.folder import Run

    if (run := Run.open(folder)).benchmark != "foam":
        raise InputError(f"{run.path}: a {run.benchmark} run, not a foam run")
    return run


def _compare(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.output import print_json, print_table
    from sograb_ros.foam.reference import by_squeezer, compare, read_materials
    from sograb_ros.foam.wording import ERROR_COLUMNS, error_rows

    run, reference = open_run(arguments.folder), read_materials(arguments.sheet, arguments.encoding)
    found = {name: compare(own, reference) for name, own in by_squeezer(run.results()).items()}
    if not (rows := list(error_rows(found))):
        raise InputError(f"{arguments.sheet}: it names no sample that {run.path} measured")
    if arguments.json:
        print_json({"squeezers": found, "simulated": run.simulated})
    else:
        print_table("Against the reference" + " (simulated)" * run.simulated, ERROR_COLUMNS, rows)
