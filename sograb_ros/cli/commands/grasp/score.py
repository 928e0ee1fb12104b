"""`sograb score`: one grasp, from two scan files."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sograb_ros.cli.commands.grasp import common
from sograb_ros.cli.options import (
    PLY_FILE,
    PNG_FILE,
    Commands,
    add_encoding,
    add_json,
    add_overwrite,
    file_ending,
)
from sograb_ros.outputs import write_output

if TYPE_CHECKING:
    from sograb_ros import Measurement
    from sograb_ros.grasp.body.result import BodyFit

# Each figure's label, unit, factor and format.
_LINES = {
    "mean_mm": ("body mean", "mm", 1, ".2f"),
    "max_mm": ("body max", "mm", 1, ".2f"),
    "squeeze_mm": ("squeeze", "mm", 1, ".2f"),
    "strain_rms": ("strain", "% RMS", 100, ".2f"),
    "energy_mj": ("energy", "mJ", 1, ".3g"),
    "stress_p99_kpa": ("stress", "kPa (von Mises, 99th percentile)", 1, ".3g"),
    "force_n": ("force", "N", 1, ".3g"),
}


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
    add("--squeezed", type=Path, metavar="FILE", help="the same before the lift, to fit the body")
    add("--turned", type=Path, metavar="FILE", help="the object turned over, for its shape")
    add(
        "--init",
        type=Path,
        metavar="FILE",
        help="a 4x4 estimate of AFTER onto BEFORE, as text, CSV, JSON, YAML or .npy",
    )
    common.add_pictures(parser)
    common.add_scoring(parser)
    add("--outcome", metavar="O", help="success (the default), partial or unsuccessful")
    add("--t-dropped", type=float, metavar="S", help="seconds from the lift to the drop")
    add("--t-cycle", type=float, metavar="S", help="seconds from the lift to the planned placing")
    add(
        "--save-cloud",
        type=PLY_FILE,
        metavar="PLY",
        help="write AFTER, coloured by its deformation",
    )
    add("--save-picture", type=PNG_FILE, metavar="PNG", help="write a picture of the deformation")
    body_file = file_ending(".vtu", ".png")
    add(
        "--save-body",
        type=body_file,
        metavar="FILE",
        help="write the body: .vtu for ParaView, or .png",
    )
    common.add_body(parser)
    add_overwrite(parser)
    add_json(parser)
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros import measure
    from sograb_ros.cli.output import print_json, warn

    options = common.given_options(arguments)
    options |= {"squeezed": arguments.squeezed, "turned": arguments.turned}
    found = measure(arguments.before, arguments.after, **options)
    _save(found, arguments)
    if arguments.json:
        print_json(found.json())
        return
    _show(found)
    if found.fit:
        _show_body(found.fit)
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
    for number, error in enumerate(found.camera_errors[1:], 2):
        print(f"camera {number:<6}was {error['deg']:.2f}° and {error['mm']:.1f} mm off the first")


def _show_body(fit: "BodyFit") -> None:
    """Print the figures with their 95 % margins, or why each is missing."""
    if not fit.values:
        print("body         not measured")
        return
    for name, (label, unit, factor, form) in _LINES.items():
        if name in fit.values:
            value, margin = factor * fit.values[name], factor * fit.margins[name]
            print(f"{label:13}{_plain(value, form)} ± {_plain(margin, form)} {unit}")
        elif fit.shape == "mesh":
            print(f"{label:13}missing: {fit.missing[name]}")
    shape = "its mesh" if fit.shape == "mesh" else "guessed from BEFORE"
    print(f"body shape   {shape}")
    print(f"body fit     {fit.seen:.0%} seen, the rest inferred; {fit.residual_mm:.2f} mm residual")


def _plain(value: float, form: str) -> str:
    return f"{value:.0f}" if value >= 100 else format(value, form)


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
        write_output(out, deformation_png(scans.after, scans.signed))
    if found.fit and (surface := found.fit.surface) and (out := arguments.save_body):
        write_output(out, body_png(surface) if out.suffix.lower() == ".png" else surface.vtu(unit))
