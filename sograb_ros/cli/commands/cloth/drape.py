"""`sograb cloth scale` and `sograb cloth drape`."""

import argparse
from pathlib import Path
from statistics import fmean, median_low

from sograb_ros import caveats
from sograb_ros.cli.commands.cloth import photos
from sograb_ros.cli.commands.cloth.common import (
    add_command,
    finish,
    mean_and_spread,
    positive,
    size,
    with_spread,
)
from sograb_ros.cli.options import Commands
from sograb_ros.cli.output import print_table


def register(commands: Commands) -> None:
    """Add the two subcommands."""
    summary = "pixels per cm², from a photo of the bare plate or of markers"
    scale = add_command(commands, "scale", "Measure", summary, _scale)
    scale.add_argument("scale_photo", type=Path, metavar="PHOTO")
    scale.add_argument("--plate-cm", type=positive, metavar="D", help="the plate's diameter")
    photos.add_overlays(scale)
    _add_marker_side(scale)

    summary = "stiffness and folds, from photos of a cloth draped over a plate"
    drape = add_command(commands, "drape", "Measure", summary, _drape)
    drape.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="one for each drape")
    add_drape_options(drape, required=True)
    photos.add_outline_options(drape)


def add_drape_options(parser: argparse.ArgumentParser, required: bool) -> None:
    """Add the cloth's size, the plate's diameter and the scale."""
    parser.add_argument(
        "--size-cm", type=size, required=required, metavar="AxB", help="flat, or as folded: 17x23"
    )
    parser.add_argument(
        "--plate-cm", type=positive, required=required, metavar="D", help="the plate's diameter"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--scale-photo",
        type=Path,
        metavar="PHOTO",
        help="the bare plate, or markers lying on it, from the same camera position",
    )
    source.add_argument(
        "--px-per-cm2", type=positive, metavar="S", help="the scale at the plate's height"
    )
    _add_marker_side(parser)


def _add_marker_side(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--marker-cm", type=positive, metavar="SIDE", help="a marker's side, if it is not 5"
    )


def _scale(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.commands.cloth.measuring import Measurer

    plate = arguments.plate_cm and arguments.plate_cm / 100
    scale, overlay = Measurer(arguments).scale_in(arguments.scale_photo, plate)
    result = {
        "px_per_cm2": scale.px_per_cm2,
        "scale_source": scale.source,
        "markers_px_per_cm2": scale.markers_px_per_cm2,
        "tilt_deg": scale.tilt_deg,
        "overlay": overlay,
        **caveats.fields(scale.warnings),
    }
    line = f"{scale.px_per_cm2:.1f} px²/cm², from the {scale.source}"
    finish(arguments, result, line, f"Overlay: {overlay}")


def _drape(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.commands.cloth.measuring import Measurer
    from sograb_ros.cloth.drape import check_setup

    measurer, flat, plate = Measurer(arguments), arguments.size_cm, arguments.plate_cm / 100
    warnings, scale, drapes = check_setup(flat, plate), measurer.given_scale(plate), []
    for found in measurer.outlines(arguments.photos):
        drape, remarks = measurer.drape(found, flat, plate, scale)
        drapes.append(drape)
        warnings += remarks
    stiffness, spread = mean_and_spread([drape["stiffness"] for drape in drapes])
    result = {
        "draped_area_cm2": fmean(drape["draped_area_cm2"] for drape in drapes),
        "stiffness": stiffness,
        "stiffness_sd": spread,
        "folds": median_low(drape["folds"] for drape in drapes),
        "px_per_cm2": fmean(drape["px_per_cm2"] for drape in drapes),
        "drapes": drapes,
        **caveats.fields(warnings),
    }
    if not arguments.json:
        rows = [
            (d["photo"], f"{d['draped_area_cm2']:.1f}", d["stiffness"], d["folds"], d["method"])
            for d in drapes
        ]
        print_table("", ["Photo", "Area (cm²)", "Stiffness", "Folds", "Outline"], rows)
    sources = " and ".join(dict.fromkeys(drape["scale_source"] for drape in drapes))
    finish(
        arguments,
        result,
        f"Stiffness: {with_spread(stiffness, spread)}",
        f"Scale: {result['px_per_cm2']:.1f} px²/cm², from the {sources}",
        f"Check the outlines in {arguments.overlays}",
    )
