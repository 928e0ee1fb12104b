"""`sograb cloth`: describe cloths in standard terms."""

import argparse
from pathlib import Path
from pkgutil import resolve_name

from sograb_ros.cli.commands.cloth import options
from sograb_ros.cli.commands.cloth.options import positive, size
from sograb_ros.cli.options import (
    CSV_FILE,
    HTML_FILE,
    Commands,
    add_encoding,
    add_json,
    file_ending,
)
from sograb_ros.cloth.properties import PULL_KG

_VERBS = {"readings": "Give", "photos": "Measure", "batch": "Measure", "sets": "Write"}


def register(commands: Commands) -> None:
    """Add the command and its subcommands."""
    parser = commands.add_parser(
        "cloth",
        help="measure a cloth's stiffness, elasticity and friction, and compare cloth sets",
        description="Describe cloths in standard terms. None of this needs a robot.",
    )
    subcommands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _add_readings(subcommands)
    _add_photos(subcommands)

    summary = "a card for each cloth, and a radar chart against the published sets"
    sets = _add(subcommands, "sets", "sets", summary)
    sheets, out = "a CSV, XLSX or YAML file for each set", "default: %(default)s"
    sets.add_argument("sheets", nargs="*", type=Path, metavar="SHEET", help=sheets)
    sets.add_argument("--out", type=HTML_FILE, default="cloth_sets.html", help=out)
    add_encoding(sets)


def _add(commands: Commands, module: str, name: str, summary: str) -> argparse.ArgumentParser:
    """Add the subcommand that `module.name` runs. That loads OpenCV, so it is imported late."""
    parser = commands.add_parser(name, help=summary, description=f"{_VERBS[module]} {summary}.")
    parser.set_defaults(run=lambda given: resolve_name(f"{__name__}.{module}:{name}")(given))
    add_json(parser)
    return parser


def _add_readings(commands: Commands) -> None:
    summary = "the drape plate for a cloth, and how to fold the cloth first"
    plate = _add(commands, "readings", "plate", summary)
    plate.add_argument(
        "--size-cm",
        type=size,
        required=True,
        metavar="AxB",
        help="such as 17x23; fold a garment into a rectangle, and measure that",
    )
    plate.add_argument("--out", type=file_ending(".pdf"), metavar="PDF", help="a sheet to print")

    summary = f"elasticity, from lengths at rest and under a pull of {PULL_KG:g} kg"
    elasticity = _add(commands, "readings", "elasticity", summary)
    for flag, when in (("--rest-cm", "at rest"), ("--stretched-cm", "while pulled")):
        meaning = f"the length between the clamps {when}, for each reference line"
        _add_lengths(elasticity, flag, meaning)

    summary = "friction on printing paper, from the incline at which the cloth slides"
    friction = _add(commands, "readings", "friction", summary)
    _add_lengths(friction, "--height-cm", "the height of the raised end, for each repeat")
    friction.add_argument(
        "--length-cm", type=positive, required=True, metavar="L", help="along the slope"
    )


def _add_lengths(parser: argparse.ArgumentParser, flag: str, meaning: str) -> None:
    parser.add_argument(
        flag, type=positive, nargs="+", action="extend", required=True, metavar="CM", help=meaning
    )


def _add_photos(commands: Commands) -> None:
    summary = "pixels per cm², from a photo of the bare plate or of markers"
    scale = _add(commands, "photos", "scale", summary)
    scale.add_argument("scale_photo", type=Path, metavar="PHOTO")
    scale.add_argument("--plate-cm", type=positive, metavar="D", help="the plate's diameter")
    options.add_overlays(scale)
    options.add_marker_side(scale)

    summary = "stiffness and folds, from photos of a cloth draped over a plate"
    drape = _add(commands, "photos", "drape", summary)
    drape.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="one for each drape")
    options.add_drape_options(drape, required=True)
    options.add_outline_options(drape)

    summary = "a sheet of drape photos, into a cloth-set sheet"
    batch = _add(commands, "batch", "batch", summary)
    batch.epilog = "A flag stands in for an empty cell."
    batch.add_argument("sheet", type=Path, metavar="SHEET", help="a row for each photo")
    batch.add_argument("--out", type=CSV_FILE, metavar="FILE", help="default: SHEET_measured.csv")
    options.add_drape_options(batch, required=False)
    options.add_finding_options(batch)
    add_encoding(batch)

    summary = "the final ratio, from photos before and after a manipulation"
    ratio = _add(commands, "photos", "ratio", summary)
    ratio.add_argument("before", type=Path, metavar="BEFORE", help="the flat cloth")
    ratio.add_argument("after", type=Path, metavar="AFTER", help="from the same camera position")
    ratio.add_argument(
        "--fold", action="store_true", help="give the top half's share of the folded cloth"
    )
    ratio.add_argument(
        "--markers",
        type=Path,
        metavar="PHOTO",
        help="the same view with markers on the table, to correct a tilted camera",
    )
    options.add_outline_options(ratio)
