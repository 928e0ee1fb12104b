"""`sograb doctor`: what a rig lacks, and how to mend it."""

import argparse
from dataclasses import asdict, astuple

from sograb_ros.cli.options import Commands, add_encoding, add_json, add_set, encoding_for
from sograb_ros.cli.output import print_json, print_table
from sograb_ros.nodes.hardware.doctor.finding import Finding


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "doctor", help="check a rig's packages, devices and calibration; it moves nothing"
    )
    parser.add_argument("--rig", default="sim", help="a rig file, or a shipped rig's name (sim)")
    add_set(parser, "rig.arm.prefix=fer")
    add_json(parser)
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    from sograb_ros.nodes.hardware.doctor.examine import examine
    from sograb_ros.runs.rig import load_rig
    from sograb_ros.settings import parse_assignments

    given = parse_assignments(encoding_for(arguments, "rig") + arguments.set)
    overrides = {key.removeprefix("rig."): value for key, value in given.items()}
    rig = load_rig(arguments.rig, overrides)
    return print_findings(rig.name, examine(rig), arguments.json)


def print_findings(rig: str, findings: list[Finding], as_json: bool = False) -> int:
    """Print what was found, and return the exit status."""
    problems = sum(not finding.passed for finding in findings)
    if as_json:
        print_json({"ready": not problems, "findings": [asdict(found) for found in findings]})
    else:
        print_table(f"Rig {rig}", ("item", "state", "found", "fix"), map(astuple, findings))
        print(f"{problems} to mend before a run." if problems else "The rig is ready.")
    return 1 if problems else 0
