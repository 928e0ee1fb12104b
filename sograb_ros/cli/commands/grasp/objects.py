"""`sograb objects`: STL files of the test objects."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sograb_ros.cli.options import Commands, add_json, add_set
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.grasp.objects import ObjectSpec

_DEFAULT_PLAN = "grasp_demo"


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "objects",
        help="write printable STL files of test objects",
        description="Write STL files in millimetres, with the longest side of each mesh and the "
        f"width of each spline scaled to 55 mm. With no object named, those of {_DEFAULT_PLAN}.",
    )
    add = parser.add_argument
    add("meshes", nargs="*", type=Path, metavar="MESH", help="a mesh file, or a folder of them")
    add("--seed", nargs="+", type=int, default=[], help="one symmetric spline object for each")
    add("--plan", help="every object of a grasp plan, by its file or shipped name")
    add("--out", type=Path, default=Path("objects"), metavar="DIR", help="default: objects")
    add_set(parser, "wall=0.005, width or height, in metres, for every object")
    add_json(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.output import print_json, print_table, warn
    from sograb_ros.settings import parse_assignments, with_overrides
    from sograb_ros.suites.grasp.printing import write_stl_files

    overrides = parse_assignments(arguments.set)
    specs = [with_overrides(spec, overrides) for spec in _objects(arguments)]
    files = write_stl_files(specs, arguments.out)
    for file in files:
        if not file.watertight:
            warn(f"{file.path} has holes, as its source has; mend it before printing")
    if arguments.json:
        print_json({"objects": [vars(file) | {"path": str(file.path)} for file in files]})
        return
    rows = ([f.name, " × ".join(f"{side:.1f}" for side in f.size_mm), f.path] for f in files)
    print_table("Objects", ["object", "size (mm)", "file"], rows)


def _objects(arguments: argparse.Namespace) -> "list[ObjectSpec]":
    from sograb_ros.grasp.objects import ObjectSpec
    from sograb_ros.meshes import mesh_files
    from sograb_ros.settings import parse_settings
    from sograb_ros.suites.grasp.plan import GraspPlan
    from sograb_ros.suites.registry import load_plan

    paths = [path for given in arguments.meshes for path in mesh_files(given)]
    named = [{"name": path.stem, "mesh": path} for path in paths]
    named += [{"name": f"spline-{seed}", "seed": seed} for seed in arguments.seed]
    specs = [parse_settings(ObjectSpec, values, str(values["name"])) for values in named]
    if arguments.plan or not specs:
        plan = load_plan(arguments.plan or _DEFAULT_PLAN)
        if not isinstance(plan, GraspPlan):
            raise InputError(f"{arguments.plan}: a {plan.benchmark} plan has no objects to print")
        specs += plan.objects
    return specs
