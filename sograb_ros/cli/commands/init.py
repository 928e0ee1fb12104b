"""`sograb init`: write a rig file for the drivers that are running."""

import argparse

from sograb_ros.cli.options import YAML_FILE, Commands
from sograb_ros.errors import InputError


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "init",
        help="write a rig file for the drivers that are running; it moves nothing",
        description="Start your drivers, aim the cameras at the place of work, and jog the arm to "
        "its home, above the table with the gripper pointing down. Enter takes each default.",
    )
    parser.add_argument(
        "--out", type=YAML_FILE, default="rig.yaml", metavar="FILE", help="to write (rig.yaml)"
    )
    parser.add_argument(
        "--overwrite", "--force", action="store_true", help="replace the file, and its URDF"
    )
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    from sograb_ros.cli.commands.doctor import print_findings
    from sograb_ros.nodes.base import SograbNode
    from sograb_ros.nodes.core.host import Host
    from sograb_ros.nodes.hardware.doctor.examine import examine
    from sograb_ros.nodes.hardware.setup.draft import write_rig
    from sograb_ros.nodes.hardware.setup.survey import Survey
    from sograb_ros.runs.rig import load_rig

    file = arguments.out.expanduser().resolve()
    urdf = file.with_suffix(".urdf")
    for taken in (file, urdf):
        if taken.exists() and not arguments.overwrite:
            raise InputError(f"{taken} exists; give another --out, or --force")
    file.parent.mkdir(parents=True, exist_ok=True)
    earlier = urdf.read_bytes() if urdf.exists() else None
    try:
        with Host() as host:
            write_rig(Survey(host.add(SograbNode, "init")), file)
    except BaseException:  # leave the folder as it was
        urdf.unlink(missing_ok=True)
        if earlier is not None:
            urdf.write_bytes(earlier)
        raise
    rig = load_rig(file)
    return print_findings(rig.name, examine(rig))
