"""`sograb init` writes a rig file, and `sograb doctor` says what a rig lacks."""

from argparse import Namespace
from dataclasses import asdict, astuple

from sograb_ros.cli.options import encoding_for
from sograb_ros.cli.output import print_json, print_table
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core.host import Host
from sograb_ros.nodes.hardware.doctor.examine import examine
from sograb_ros.nodes.hardware.setup.draft import write_rig
from sograb_ros.nodes.hardware.setup.survey import Survey
from sograb_ros.outputs import drafting
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.rig import load_rig
from sograb_ros.settings import parse_assignments


def init(arguments: Namespace) -> int:
    """Write a rig file and its URDF for the drivers that are running, and examine that rig."""
    file = arguments.out.expanduser().resolve()
    with drafting(file, file.with_suffix(".urdf")), Host() as host:
        write_rig(Survey(host.add(SograbNode, "init")), file)
    return _examine(load_rig(file), as_json=False)


def doctor(arguments: Namespace) -> int:
    """Examine a rig. The exit status is 1 if anything must be mended."""
    given = parse_assignments(encoding_for(arguments, "rig") + arguments.set)
    overrides = {key.removeprefix("rig."): value for key, value in given.items()}
    return _examine(load_rig(arguments.rig, overrides), arguments.json)


def _examine(rig: Rig, as_json: bool) -> int:
    findings = examine(rig)
    problems = sum(not finding.passed for finding in findings)
    if as_json:
        print_json({"ready": not problems, "findings": [asdict(found) for found in findings]})
    else:
        print_table(f"Rig {rig.name}", ("item", "state", "found", "fix"), map(astuple, findings))
        print(f"{problems} to mend before a run." if problems else "The rig is ready.")
    return 1 if problems else 0
