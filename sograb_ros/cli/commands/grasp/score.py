"""`sograb score`: one grasp, from two scan files."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sograb_ros.cli.commands.grasp import body, common
from sograb_ros.cli.options import Commands, add_encoding, add_json
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros import Measurement

_OUTPUTS = {"save_cloud": (".ply",), "save_picture": (".png",), "save_body": (".vtu", ".png")}


def register(commands: Commands) -> None:
    """Add the command."""
    summary = "score one grasp from two scans"
    parser = commands.add_parser("score", help=summary, description=summary)
    add = parser.add_argument
    add(
        "before",
        type=Path,
        metavar="BEFORE",
        help="a cloud, depth image or list of views",
    )
    add("after", type=Path, metavar="AFTER", help="the object in the gripper")
    add(
        "--init",
        type=Path,
        metavar="FILE",
        help="a 4x4 estimate of AFTER onto BEFORE, as text, CSV, JSON, YAML or .npy",
    )
    common.add_pictures(parser, 2)
    common.add_scoring(parser)
    add("--outcome", metavar="O", help="success (the default), partial or unsuccessful")
    add("--t-dropped", type=float, metavar="S", help="seconds from the lift to the drop")
    add("--t-cycle", type=float, metavar="S", help="seconds from the lift to the planned placing")
    add("--save-cloud", type=Path, metavar="PLY", help="write AFTER, coloured by its deformation")
    add("--save-picture", type=Path, metavar="PNG", help="write a picture of the deformation")
    add("--save-body", type=Path, metavar="FILE", help="write the body: .vtu for ParaView, or .png")
    body.add_body(parser)
    add_json(parser)
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros import measure
    from sograb_ros.cli.output import print_json, warn
    from sograb_ros.grasp.body.subject import NEEDS_MESH

    inputs = [arguments.before, arguments.after, *(arguments.colour or ()), *(arguments.mask or ())]
    for name, suffixes in _OUTPUTS.items():
        if path := getattr(arguments, name):
            common.check_output(path, suffixes, inputs)
    options = common.given_options(arguments)
    if arguments.save_body and not (arguments.mesh or "body.mesh" in options["set"]):
        raise InputError(NEEDS_MESH)

    found = measure(arguments.before, arguments.after, **options)
    _save(found, arguments)
    if arguments.json:
        print_json(found.json())
        return
    _show(found)
    body.show(found.fit)
    for warning in found.warnings:
        warn(warning)


def _show(found: "Measurement") -> None:
    print(f"score        {found.score:.3f} ({found.outcome})")
    if found.dcd is None:
        return
    corrected, overlap = found.dcd_corrected, found.overlap
    above_floor = "" if corrected is None else f" ({corrected:.3f} corrected for the floor)"
    print(f"DCD          {found.dcd:.3f}{above_floor}")
    if found.deformation_mm["mean"] is not None:
        figures = ", ".join(f"{key} {mm:.2f}" for key, mm in found.deformation_mm.items())
        print(f"deformation  {figures} mm" + " (below detection)" * bool(found.below_detection))
    print(f"noise        {found.noise_mm:.2f} mm")
    print(f"coverage     {found.coverage:.0%}")
    print(f"alignment    {found.alignment}" + (f", {overlap:.0%} overlap" if overlap else ""))


def _save(found: "Measurement", arguments: argparse.Namespace) -> None:
    """Write files in the frame and unit of BEFORE, so that they open together."""
    from sograb_ros.grasp.body.picture import body_png
    from sograb_ros.grasp.clouds.files import write_deformation
    from sograb_ros.grasp.deformation.picture import deformation_colours, deformation_png
    from sograb_ros.units import METRES_PER

    scans, unit = found.scans, METRES_PER[arguments.units]
    if scans and (out := arguments.save_cloud):
        colours = deformation_colours(scans.signed)
        write_deformation(out, scans.aligned / unit, colours, scans.signed)
    if scans and (out := arguments.save_picture):
        out.write_bytes(deformation_png(scans.after, scans.signed))
    if found.fit and (surface := found.fit.surface) and (out := arguments.save_body):
        out.write_bytes(body_png(surface) if out.suffix.lower() == ".png" else surface.vtu(unit))
