"""`sograb score`: one grasp, from two scan files."""

import argparse

from sograb_ros.cli.commands.grasp import given_options
from sograb_ros.cli.output import print_json, warn
from sograb_ros.grasp.body.picture import body_png
from sograb_ros.grasp.body.result import BodyFit
from sograb_ros.grasp.clouds.files import deformation_ply
from sograb_ros.grasp.deformation.picture import deformation_colours, deformation_png
from sograb_ros.grasp.measure import measure
from sograb_ros.grasp.measurement import Measurement
from sograb_ros.outputs import write_outputs
from sograb_ros.units import METRES_PER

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


def run(arguments: argparse.Namespace) -> None:
    """Measure the grasp, write the files that were asked for, and print its figures."""
    more = {"squeezed": arguments.squeezed, "turned": arguments.turned}
    found = measure(arguments.before, arguments.after, **more, **given_options(arguments))
    _save(found, arguments)
    if arguments.json:
        print_json(found.json())
        return
    _show(found)
    if found.fit:
        _show_body(found.fit)
    for warning in found.warnings:
        warn(warning)


def _show(found: Measurement) -> None:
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


def _show_body(fit: BodyFit) -> None:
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


def _save(found: Measurement, arguments: argparse.Namespace) -> None:
    """Write files in the frame and unit of BEFORE, so that they open together."""
    files, scans, unit = {}, found.scans, METRES_PER[arguments.units]
    if scans and (out := arguments.save_cloud):
        colours = deformation_colours(scans.signed)
        files[out] = deformation_ply(scans.aligned / unit, colours, scans.signed)
    if scans and (out := arguments.save_picture):
        files[out] = deformation_png(scans.after, scans.signed)
    if found.fit and (surface := found.fit.surface) and (out := arguments.save_body):
        files[out] = body_png(surface) if out.suffix.lower() == ".png" else surface.vtu(unit)
    write_outputs(files)
    for out in {arguments.save_cloud, arguments.save_picture, arguments.save_body} - {*files, None}:
        warn(f"{out} is not written, since what it would show was not measured")
