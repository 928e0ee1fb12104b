"""`sograb objects`: STL files of the test objects in millimetres, the unit that slicers assume."""

from argparse import Namespace
from typing import Any

from trimesh.exchange.stl import export_stl

from sograb_ros.cli.output import print_json, print_table, warn
from sograb_ros.errors import InputError
from sograb_ros.grasp.objects import USUAL_WIDTH, ObjectSpec
from sograb_ros.grasp.shapes import object_mesh
from sograb_ros.meshes import mesh_files
from sograb_ros.outputs import write_outputs
from sograb_ros.paths import safe_name
from sograb_ros.settings import parse_assignments, parse_settings, with_overrides
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.reference import RING, clip_mesh
from sograb_ros.suites.registry import load_plan


def run(arguments: Namespace) -> None:
    """Write and describe every object, or none if one would replace a different file."""
    overrides = parse_assignments(arguments.set)
    specs = [with_overrides(spec, overrides) for spec in _objects(arguments)]
    meshes = [(spec.name, object_mesh(spec)) for spec in specs]
    if arguments.reference or not (arguments.meshes or arguments.seed or arguments.plan):
        meshes += [(RING.name, object_mesh(RING)), ("reference-clip", clip_mesh())]
    files, contents = dict[str, dict[str, Any]](), {}
    for name, mesh in meshes:
        path = arguments.out / f"{safe_name(name)}.stl"
        if (key := path.name.lower()) in files:  # a printer's memory card ignores letter case
            raise InputError(f"{files[key]['name']} and {name} would both be {path}")
        contents[path] = export_stl(mesh.apply_scale(1000))
        size, closed = mesh.extents.round(3).tolist(), bool(mesh.is_watertight)
        files[key] = {"name": name, "path": str(path), "size_mm": size, "watertight": closed}
        if not closed:
            warn(f"{path} has holes, as its source has; mend it before printing")
    write_outputs(contents)
    if arguments.json:
        print_json({"objects": list(files.values())})
        return
    size = "{:.1f} × {:.1f} × {:.1f}".format
    rows = ([file["name"], size(*file["size_mm"]), file["path"]] for file in files.values())
    print_table("Objects", ["object", "size (mm)", "file"], rows)


def _objects(arguments: Namespace) -> list[ObjectSpec]:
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
