"""`sograb objects`: STL files of the test objects."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sograb_ros.cli.options import Commands, add_json, add_overwrite, add_set
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.grasp.objects import ObjectSpec


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "objects",
        help="write printable STL files of test objects",
        description="Write STL files in millimetres. A mesh or a seed is scaled to 55 mm, and a "
        "plan's objects are as the plan has them. By default: the demo's, and the reference pair.",
    )
    add = parser.add_argument
    add("meshes", nargs="*", type=Path, metavar="MESH", help="a mesh file, or a folder of them")
    add("--seed", nargs="+", type=int, default=[], help="one symmetric spline object for each")
    add("--plan", help="every object of a grasp plan, by its file or shipped name")
    add("--reference", action="store_true", help="the ring and the clip, for sograb calibrate")
    add_overwrite(parser)
    add("--out", type=Path, default=Path("objects"), metavar="DIR", help="default: objects")
    add_set(parser, "wall=0.005, width or height, in metres, for every object")
    add_json(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.output import print_json, print_table, warn
    from sograb_ros.grasp.shapes import object_mesh
    from sograb_ros.settings import parse_assignments, with_overrides
    from sograb_ros.suites.grasp.printing import write_stl_files
    from sograb_ros.suites.grasp.reference import RING, clip_mesh

    overrides = parse_assignments(arguments.set)
    specs = [with_overrides(spec, overrides) for spec in _objects(arguments)]
    meshes = [(spec.name, object_mesh(spec)) for spec in specs]
    if arguments.reference or not (arguments.meshes or arguments.seed or arguments.plan):
        meshes += [(RING.name, object_mesh(RING)), ("reference-clip", clip_mesh())]
    files = write_stl_files(meshes, arguments.out)
    for file in files:
        if not file["watertight"]:
            warn(f"{file['path']} has holes, as its source has; mend it before printing")
    if arguments.json:
        print_json({"objects": files})
        return
    rows = ([f["name"], " × ".join(map("{:.1f}".format, f["size_mm"])), f["path"]] for f in files)
    print_table("Objects", ["object", "size (mm)", "file"], rows)


def _objects(arguments: argparse.Namespace) -> "list[ObjectSpec]":
    from sograb_ros.grasp.objects import USUAL_WIDTH, ObjectSpec
    from sograb_ros.meshes import mesh_files
    from sograb_ros.settings import parse_settings
    from sograb_ros.suites.grasp.plan import GraspPlan
    from sograb_ros.suites.registry import load_plan

    paths = [path for given in arguments.meshes for path in mesh_files(given)]
    named = [{"name": path.stem, "mesh": path, "width": USUAL_WIDTH} for path in paths]
    named += [{"name": f"spline-{seed}", "seed": seed} for seed in arguments.seed]
    specs = [parse_settings(ObjectSpec, values, str(values["name"])) for values in named]
    if arguments.plan or not (specs or arguments.reference):
        plan = load_plan(arguments.plan or "grasp_demo")
        if not isinstance(plan, GraspPlan):
            raise InputError(f"{arguments.plan}: a {plan.benchmark} plan has no objects to print")
        specs += plan.objects
    return specs
