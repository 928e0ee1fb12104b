"""`sograb foam compare`: a run against a testing machine."""

import argparse
from dataclasses import asdict
from pathlib import Path

from sograb_ros.cli.options import Commands, add_encoding, add_json
from sograb_ros.errors import InputError


def register(actions: Commands) -> None:
    """Add the action."""
    compare = actions.add_parser("compare", help="compare a run with a testing machine")
    compare.add_argument("folder", type=Path, metavar="RUN")
    compare.add_argument("sheet", type=Path, metavar="SHEET", help="sample, and modulus in kPa")
    add_json(compare)
    add_encoding(compare)
    compare.set_defaults(run=_compare)


def _compare(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.output import print_json, print_table
    from sograb_ros.foam.reference import by_squeezer, errors_against, read_materials
    from sograb_ros.foam.wording import ERROR_COLUMNS, error_rows
    from sograb_ros.runs.folder import Run

    run, reference = Run.open(arguments.folder), read_materials(arguments.sheet, arguments.encoding)
    if run.benchmark != "foam":
        raise InputError(f"{run.path}: a {run.benchmark} run, not a foam run")
    squeezers, simulated = by_squeezer(run.results()), run.simulated
    if not (rows := error_rows(squeezers, reference)):
        raise InputError(f"{arguments.sheet}: it names no sample that {run.path} measured")
    if arguments.json:
        found = {
            name: {
                quantity: (each := errors_against(materials, reference, quantity)) and asdict(each)
                for quantity in ("modulus", "viscosity")
            }
            for name, materials in squeezers.items()
        }
        print_json({"squeezers": found, "simulated": simulated})
    else:
        print_table("Against the reference" + " (simulated)" * simulated, ERROR_COLUMNS, rows)
