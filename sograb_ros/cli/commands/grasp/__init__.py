"""The flags of the grasp benchmark's commands. As the main job, they need no word before them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from sograb_ros.cli import options
from sograb_ros.cli.options import Commands, add_command, add_encoding, add_json, add_overwrite

_FILE: dict[str, Any] = {"type": Path, "metavar": "FILE"}
_WRITES = add_overwrite, add_json
_PNG = options.file_ending(".png")


def register(commands: Commands) -> None:
    """Add the commands."""
    for add in _add_score, _add_preview, _add_rescore, _add_calibrate, _add_objects:
        add(commands)


def given_options(arguments: Namespace) -> dict[str, Any]:
    """Return the options that were given, as `measure` takes them."""
    from sograb_ros.grasp.options import Options  # NumPy and pydantic would slow --help
    from sograb_ros.settings import parse_assignments

    given = {name: value for name, value in vars(arguments).items() if name in Options.model_fields}
    return given | {"set": parse_assignments(arguments.set)}


def _add_score(commands: Commands) -> None:
    shared = _add_pictures, _add_scoring, _add_body, *_WRITES
    summary = "score one grasp from two scans"
    add = add_command(commands, "score", "grasp.score:run", summary, *shared).add_argument
    add("before", type=Path, metavar="BEFORE", help="a cloud, depth image or list of views")
    add("after", type=Path, metavar="AFTER", help="the object in the gripper")
    add("--squeezed", **_FILE, help="the same before the lift, to fit the body")
    add("--turned", **_FILE, help="the object turned over, for its shape")
    add("--init", **_FILE, help="a 4x4 estimate of AFTER onto BEFORE: text, JSON, YAML or .npy")
    add("--outcome", metavar="O", help="success (the default), partial or unsuccessful")
    add("--t-dropped", type=float, metavar="S", help="seconds from the lift to the drop")
    add("--t-cycle", type=float, metavar="S", help="seconds from the lift to the planned placing")
    cloud, body = options.file_ending(".ply"), options.file_ending(".vtu", ".png")
    add("--save-cloud", type=cloud, metavar="PLY", help="write AFTER, coloured by its deformation")
    add("--save-picture", type=_PNG, metavar="PNG", help="write a picture of the deformation")
    add("--save-body", type=body, metavar="FILE", help="write the body: .vtu for ParaView, or .png")


def _add_preview(commands: Commands) -> None:
    shared = _add_pictures, _add_reading, options.add_bag, *_WRITES
    summary = "draw what the filters keep and drop, for scan files, a bag, a run or a live rig"
    add = add_command(commands, "preview", "grasp.preview:run", summary, *shared).add_argument
    add("source", type=Path, nargs="?", metavar="SOURCE", help="a scan, bag, run, trial or fault")
    add("grasped", type=Path, nargs="?", metavar="AFTER", help="the scan file of the grasp")
    add("--init", **_FILE, help="a 4x4 estimate of AFTER onto SOURCE")
    add("--rig", help="in place of a source, capture with this rig's cameras; nothing moves")
    add("--plan", default="grasp_demo", help="with --rig, the plan whose filters to use")
    add("--out", type=_PNG, default="preview.png", metavar="PNG", help="default: preview.png")
    add("--save-masks", type=Path, metavar="DIR", help="write each view's mask, to correct by hand")


def _add_rescore(commands: Commands) -> None:
    shared = _add_scoring, _add_body, _add_jobs
    summary = "score a recorded grasp run, or a sheet of cloud files, under other settings"
    add = add_command(commands, "rescore", "grasp.rescore:run", summary, *shared).add_argument
    source = "a run folder, or a CSV or XLSX file with the columns before, after and outcome"
    add("source", type=Path, metavar="RUN_OR_SHEET", help=source)
    add("--out", type=Path, required=True, metavar="DIR", help="a new folder, or an unfinished one")
    add("--scheduler", metavar="ADDRESS", help="score on this Dask cluster")

    summary = "correct a recorded grasp's outcome"
    add = add_command(commands, "correct", "grasp.rescore:correct", summary).add_argument
    add("folder", metavar="RUN", type=Path)
    add("trial", metavar="TRIAL", help="its id, as in results.csv")
    add("outcome", metavar="OUTCOME", help="success, partial or unsuccessful")
    add("--t-dropped", type=float, default=0.0, metavar="S", help="from the start of the lift")


def _add_calibrate(commands: Commands) -> None:
    summary = "measure a rig's noise floor and bias, from trials whose deformation is known"
    parser = add_command(commands, "calibrate", "grasp.calibrate:run", summary, _add_jobs, *_WRITES)
    add = parser.add_argument
    source = "a run of grasp_controls, or a sheet with the columns before, after and control"
    add("source", type=Path, nargs="?", metavar="RUN_OR_SHEET", help=source)
    for kind, text in {
        "untouched": "cloud files of an object scanned twice; may be repeated",
        "rigid": "cloud files of a rigid object, then grasped; may be repeated",
        "reference": "the reference ring, then in its clip; give two or more",
    }.items():
        add(
            f"--{kind}", type=Path, nargs=2, action="append", metavar=("BEFORE", "AFTER"), help=text
        )
    add("--ring-mm", type=float, metavar="D", help="the ring's diameter, as measured (55)")
    add("--clip-mm", type=float, metavar="W", help="the clip's gap with the ring in it (49)")
    add("--out", type=options.YAML_FILE, metavar="FILE", help="the floor, for a rig or --floor")
    _add_scoring(parser, floor=False)


def _add_objects(commands: Commands) -> None:
    summary = "write printable STL files of test objects, in millimetres"
    parser = add_command(commands, "objects", "grasp.objects:run", summary, *_WRITES)
    parser.epilog = (
        "A mesh or a seed is scaled to 55 mm, and a plan's objects are as the plan has them. "
        "By default it writes the demo's, and the reference pair."
    )
    add = parser.add_argument
    add("meshes", nargs="*", type=Path, metavar="MESH", help="a mesh file, or a folder of them")
    add("--seed", nargs="+", type=int, default=[], help="one symmetric spline object for each")
    add("--plan", help="every object of a grasp plan, by its file or shipped name")
    add("--reference", action="store_true", help="the ring and the clip, for sograb calibrate")
    add("--out", type=Path, default=Path("objects"), metavar="DIR", help="default: objects")
    options.add_set(parser, "wall=0.005, width or height, in metres, for every object")


def _add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("how scans are read, and what in them is the object")
    add = group.add_argument
    add("--units", type=str.lower, choices=("m", "mm"), default="m", help="of files and --box (m)")
    corners = "X0", "Y0", "Z0", "X1", "Y1", "Z1"
    add("--box", type=float, nargs=6, metavar=corners, help="keep only what is between two corners")
    add("--intrinsics", metavar="FILE", help="of depth images: a file, or FX,FY,CX,CY in pixels")
    add("--depth-scale", type=float, metavar="M", help="metres for each count of a depth (0.001)")
    add("--empty", metavar="SCAN", help="the scene without the object; what it holds is dropped")
    options.add_hints(group)
    add("--no-filter", action="store_true", help="take the scans as they are")
    options.add_set(parser, "filter.voxel=0.001")
    add_encoding(parser)


def _add_pictures(parser: ArgumentParser) -> None:
    each: dict[str, Any] = {"type": Path, "nargs": "+", "metavar": "IMAGE"}
    add = parser.add_argument_group("pictures, one for each depth image").add_argument
    add("--colour", "--color", **each, help="its colour image, aligned to it")
    add("--mask", **each, help="a picture that is not black on the object")


def _add_scoring(parser: ArgumentParser, floor: bool = True) -> None:
    _add_reading(parser)
    add = parser.add_argument_group("how two scans are compared").add_argument
    methods, metrics = ("auto", "icp", "axes", "none"), ("paper", "released")
    add("--align", type=str.lower, choices=methods, help="none takes the poses as they are")
    add("--metric", type=str.lower, choices=metrics, help="the paper's DCD, or its released code's")
    add("--alpha", metavar="A", help="the DCD's sensitivity, per mm (per mm² if released)")
    if floor:
        add("--floor", **_FILE, help="a noise floor from `sograb calibrate`")


def _add_body(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the whole body's displacement, strain and stress")
    group.add_argument("--mesh", **_FILE, help="the object's shape, in --units and in any pose")
    add = group.add_mutually_exclusive_group().add_argument
    add("--hardness", metavar="SHORE", help="such as 40A or 00-30")
    add("--modulus-kpa", metavar="E", help="Young's modulus")
    add("--foam-fit", type=Path, metavar="JSON", help="the output of `sograb foam fit --json`")


def _add_jobs(parser: ArgumentParser) -> None:
    def count(text: str) -> int:
        if not (0 < int(text) <= 256 or int(text) == -1):
            raise ValueError(text)
        return int(text)

    parser.add_argument(
        "--jobs", type=count, default=-1, metavar="N", help="processes (one a core)"
    )
