"""`sograb cloth scale` and `sograb cloth drape`."""

import argparse
from dataclasses import asdict
from pathlib import Path
from statistics import fmean, median_low
from typing import TYPE_CHECKING, Any

from sograb_ros import caveats
from sograb_ros.caveats import Caveat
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
    from sograb_ros.cloth.segmentation import Segmentation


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
    add_drape_options(drape, required=True)
    photos.add_outline_options(drape)
    drape.set_defaults(run=_drape)
    _add_marker_side(scale)
    for parser in (scale, drape):
        add_json(parser)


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


def scale_of(
    path: Path, plate_cm: float | None, arguments: argparse.Namespace, overlays: photos.Overlays
) -> tuple["Scale", str | None]:
    """Return the scale in a photo of the bare plate or of markers, and where its overlay is."""
    from sograb_ros.cloth.photo import load_photo
    from sograb_ros.cloth.scale import measure_scale

    photo = load_photo(path)
    scale = measure_scale(photo, plate_cm and plate_cm / 100, photos.photo_settings(arguments))
    return scale, None if scale.overlay is None else overlays.save(photo.name, scale.overlay)


def measure(
    found: "Segmentation",
    flat: tuple[float, float],
    plate: float,
    given: "Scale | None",
    arguments: argparse.Namespace,
    overlays: photos.Overlays,
) -> tuple[dict[str, Any], list[Caveat]]:
    """Measure one drape and save its overlay. Return its JSON, and the warnings to print."""
    from sograb_ros.cloth.drape import measure_drape
    from sograb_ros.cloth.scale import scale_from_drape

    name = found.photo.name
    scale = (given or scale_from_drape(found, plate, photos.photo_settings(arguments))).at(found)
    try:
        drape = measure_drape(found, flat, plate, scale)
    except InputError:
        overlays.save(name, found.overlay())
        raise
    caption = f"{drape.draped_area_cm2:.0f} cm2, stiffness {drape.stiffness:.2f}"
    overlay = overlays.save(name, found.overlay(f"{caption}, {drape.folds} folds"))
    result = {"photo": name, **asdict(drape), **caveats.fields(drape.warnings)}
    result |= {"px_per_cm2": scale.px_per_cm2, "scale_source": scale.source}
    result |= {"method": found.method, "overlay": overlay}
    return result, [*scale.warnings, *(warning.about(name) for warning in drape.warnings)]


def _scale(arguments: argparse.Namespace) -> None:
    overlays = photos.Overlays(arguments.overlays)
    scale, overlay = scale_of(arguments.scale_photo, arguments.plate_cm, arguments, overlays)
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
    from sograb_ros.cloth.drape import check_setup
    from sograb_ros.cloth.scale import Scale

    flat, plate = arguments.size_cm, arguments.plate_cm / 100
    warnings = check_setup(flat, plate)
    overlays = photos.Overlays(arguments.overlays)
    given = Scale(arguments.px_per_cm2, "number") if arguments.px_per_cm2 else None
    if arguments.scale_photo:
        given, _ = scale_of(arguments.scale_photo, arguments.plate_cm, arguments, overlays)
    drapes: list[dict[str, Any]] = []
    for found in photos.outlines(arguments.photos, arguments, overlays):
        drape, remarks = measure(found, flat, plate, given, arguments, overlays)
        drapes.append(drape)
        warnings += remarks
    _summarise(arguments, drapes, warnings)


def _summarise(
    arguments: argparse.Namespace, drapes: list[dict[str, Any]], warnings: list[Caveat]
) -> None:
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
