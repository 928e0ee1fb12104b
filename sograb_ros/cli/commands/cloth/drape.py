"""`sograb cloth scale` and `sograb cloth drape`."""

import argparse
from dataclasses import asdict
from pathlib import Path
from statistics import fmean, median_low
from typing import TYPE_CHECKING, Any

from sograb_ros.cli.commands.cloth import photos
from sograb_ros.cli.commands.cloth.common import (
    finish,
    mean_and_spread,
    positive,
    size,
    with_spread,
)
from sograb_ros.cli.options import Commands, add_json
from sograb_ros.cli.output import print_table
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.cloth.scale import Scale


def register(commands: Commands) -> None:
    """Add the two subcommands."""
    summary = "pixels per cm², from a photo of the bare plate or of markers"
    scale = commands.add_parser("scale", help=summary, description=f"Measure {summary}.")
    scale.add_argument("scale_photo", type=Path, metavar="PHOTO")
    scale.add_argument("--plate-cm", type=positive, metavar="D", help="the plate's diameter")
    photos.add_overlays(scale)
    scale.set_defaults(run=_scale)

    summary = "stiffness and folds, from photos of a cloth draped over a plate"
    drape = commands.add_parser("drape", help=summary, description=f"Measure {summary}.")
    drape.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="one for each drape")
    drape.add_argument(
        "--size-cm", type=size, required=True, metavar="AxB", help="flat, or as folded: 17x23"
    )
    drape.add_argument(
        "--plate-cm", type=positive, required=True, metavar="D", help="the plate's diameter"
    )
    source = drape.add_mutually_exclusive_group()
    source.add_argument(
        "--scale-photo",
        type=Path,
        metavar="PHOTO",
        help="the bare plate, or markers lying on it, from the same camera position",
    )
    source.add_argument(
        "--px-per-cm2", type=positive, metavar="S", help="the scale at the plate's height"
    )
    photos.add_outline_options(drape)
    drape.set_defaults(run=_drape)
    for parser in (scale, drape):
        parser.add_argument(
            "--marker-cm", type=positive, metavar="SIDE", help="a marker's side, if it is not 5"
        )
        add_json(parser)


def _measure_scale(
    arguments: argparse.Namespace, overlays: photos.Overlays
) -> tuple["Scale", str | None]:
    from sograb_ros.cloth.photo import load_photo
    from sograb_ros.cloth.scale import measure_scale

    plate = arguments.plate_cm and arguments.plate_cm / 100
    photo = load_photo(arguments.scale_photo)
    scale = measure_scale(photo, plate, photos.photo_settings(arguments))
    return scale, None if scale.overlay is None else overlays.save(photo.name, scale.overlay)


def _scale(arguments: argparse.Namespace) -> None:
    scale, overlay = _measure_scale(arguments, photos.Overlays(arguments.overlays))
    result = {
        "px_per_cm2": scale.px_per_cm2,
        "scale_source": scale.source,
        "markers_px_per_cm2": scale.markers_px_per_cm2,
        "overlay": overlay,
        "warnings": scale.warnings,
    }
    line = f"{scale.px_per_cm2:.1f} px²/cm², from the {scale.source}"
    finish(arguments, result, line, f"Overlay: {overlay}")


def _drape(arguments: argparse.Namespace) -> None:
    from sograb_ros.cloth.drape import check_setup, measure_drape
    from sograb_ros.cloth.scale import Scale, scale_from_drape

    flat, plate = arguments.size_cm, arguments.plate_cm / 100
    warnings = check_setup(flat, plate)
    overlays = photos.Overlays(arguments.overlays)
    given = Scale(arguments.px_per_cm2, "number") if arguments.px_per_cm2 else None
    if arguments.scale_photo:
        given, _ = _measure_scale(arguments, overlays)
    drapes: list[dict[str, Any]] = []
    for found in photos.outlines(arguments.photos, arguments, overlays):
        name = found.photo.name
        scale = given or scale_from_drape(found, plate, photos.photo_settings(arguments))
        try:
            drape = measure_drape(found, flat, plate, scale)
        except InputError:
            overlays.save(name, found.overlay())
            raise
        caption = f"{drape.draped_area_cm2:.0f} cm2, stiffness {drape.stiffness:.2f}"
        overlay = overlays.save(name, found.overlay(f"{caption}, {drape.folds} folds"))
        warnings += [*scale.warnings, *(f"{name}: {warning}" for warning in drape.warnings)]
        drapes.append(
            {"photo": name, **asdict(drape), "px_per_cm2": scale.px_per_cm2}
            | {"scale_source": scale.source, "method": found.method, "overlay": overlay}
        )
    _summarise(arguments, drapes, list(dict.fromkeys(warnings)))


def _summarise(
    arguments: argparse.Namespace, drapes: list[dict[str, Any]], warnings: list[str]
) -> None:
    stiffness, spread = mean_and_spread([drape["stiffness"] for drape in drapes])
    result = {
        "draped_area_cm2": fmean(drape["draped_area_cm2"] for drape in drapes),
        "stiffness": stiffness,
        "stiffness_sd": spread,
        "folds": median_low(drape["folds"] for drape in drapes),
        "px_per_cm2": fmean(drape["px_per_cm2"] for drape in drapes),
        "drapes": drapes,
        "warnings": warnings,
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
