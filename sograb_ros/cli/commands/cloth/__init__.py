"""`sograb cloth`: describe cloths in standard terms."""

import argparse
import re
from pathlib import Path
from pkgutil import resolve_name

from sograb_ros.cli.options import (
    CSV_FILE,
    HTML_FILE,
    Commands,
    add_encoding,
    add_json,
    file_ending,
)
from sograb_ros.cloth.properties import PULL_KG
from sograb_ros.errors import InputError

_NUMBERED_POINT = re.compile(r"(?:(\d{1,4}):)?(\d+(?:\.\d*)?),\s*(\d+(?:\.\d*)?)")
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
    sets.add_argument(
        "--export", type=Path, metavar="DIR", help="also write figures, tables and methods there"
    )
    add_encoding(sets)

    twin = _add(subcommands, "sets", "twin", "a MuJoCo model of each cloth, which drapes as it did")
    twin.add_argument("sheet", type=Path, metavar="SHEET", help="a cloth-set sheet")
    twin.add_argument("--out", type=Path, default="twins", metavar="DIR", help=out)
    add_encoding(twin)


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
        type=_size,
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
        "--length-cm", type=_positive, required=True, metavar="L", help="along the slope"
    )


def _add_lengths(parser: argparse.ArgumentParser, flag: str, meaning: str) -> None:
    parser.add_argument(
        flag, type=_positive, nargs="+", action="extend", required=True, metavar="CM", help=meaning
    )


def _add_photos(commands: Commands) -> None:
    summary = "pixels per cm², from a photo of the bare plate or of markers"
    scale = _add(commands, "photos", "scale", summary)
    scale.add_argument("scale_photo", type=Path, metavar="PHOTO")
    scale.add_argument("--plate-cm", type=_positive, metavar="D", help="the plate's diameter")
    _add_overlays(scale)
    _add_marker_side(scale)

    summary = "stiffness and folds, from photos of a cloth draped over a plate"
    drape = _add(commands, "photos", "drape", summary)
    drape.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="one for each drape")
    _add_drape_options(drape, required=True)
    _add_outline_options(drape)

    summary = "a sheet of drape photos, into a cloth-set sheet"
    batch = _add(commands, "batch", "batch", summary)
    batch.epilog = "A flag stands in for an empty cell."
    batch.add_argument("sheet", type=Path, metavar="SHEET", help="a row for each photo")
    batch.add_argument("--out", type=CSV_FILE, metavar="FILE", help="default: SHEET_measured.csv")
    _add_drape_options(batch, required=False)
    _add_finding_options(batch)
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
    _add_outline_options(ratio)


def _add_drape_options(parser: argparse.ArgumentParser, required: bool) -> None:
    """Add the cloth's size, the plate's diameter and the scale."""
    parser.add_argument(
        "--size-cm", type=_size, required=required, metavar="AxB", help="such as 17x23"
    )
    parser.add_argument("--folded-cm", type=_size, metavar="AxB", help="if it was draped folded")
    parser.add_argument(
        "--plate-cm", type=_positive, required=required, metavar="D", help="the plate's diameter"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--scale-photo",
        type=Path,
        metavar="PHOTO",
        help="the bare plate, or markers lying on it, from the same camera position",
    )
    source.add_argument(
        "--px-per-cm2", type=_positive, metavar="S", help="the scale at the plate's height"
    )
    _add_marker_side(parser)


def _add_marker_side(parser: argparse.ArgumentParser) -> None:
    """Add `--marker-cm`."""
    parser.add_argument(
        "--marker-cm", type=_positive, metavar="SIDE", help="a marker's side, if it is not 5"
    )


def _add_overlays(parser: argparse.ArgumentParser) -> None:
    """Add `--overlays`."""
    parser.add_argument(
        "--overlays",
        type=Path,
        default=Path("overlays"),
        metavar="DIR",
        help="where to save each photo with its outline (default: %(default)s)",
    )


def _add_finding_options(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """Add the options that say how the cloth is found in every photo."""
    _add_overlays(parser)
    group = parser.add_argument_group("finding the cloth")
    group.add_argument(
        "--method",
        choices=("auto", "opencv", "sam"),
        type=str.lower,
        help="auto, the default, uses Segment Anything if it is installed",
    )
    group.add_argument("--model", metavar="NAME_OR_DIR", help="another SAM 2 model")
    group.add_argument(
        "--crop", type=_crop, metavar="LEFT,TOP,RIGHT,BOTTOM", help="look only within these pixels"
    )
    group.add_argument(
        "--empty", type=Path, metavar="PHOTO", help="the same view without the cloth"
    )
    group.add_argument(
        "--pick", action="store_true", help="show each outline, and correct it by clicking"
    )
    for flag, thing in (("--point", "cloth"), ("--table-point", "table or mat")):
        group.add_argument(
            flag,
            type=_point,
            action="append",
            default=[],
            metavar="[N:]X,Y",
            help=f"a pixel on the {thing}, in every photo or just the Nth; may be repeated",
        )
    return group


def _add_outline_options(parser: argparse.ArgumentParser) -> None:
    """Add those options, and a mask for each photo."""
    _add_finding_options(parser).add_argument(
        "--mask",
        action="append",
        default=[],
        metavar="FILE",
        help="your own mask, white on black; give one for each photo, or - to skip a photo",
    )


def _positive(text: str) -> float:
    """Read a number above zero, with a decimal point or comma."""
    from sograb_ros.tables.numbers import parse_number

    try:
        value = parse_number(text, ".")
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{error}; give a number above 0") from None
    if not 1e-6 < value < 1e9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a usable number above 0")
    return value


def _size(text: str) -> tuple[float, float]:
    """Read a size in centimetres, and return its short and long edge in metres."""
    from sograb_ros.cloth.sets import parse_size

    try:
        short, long = parse_size(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return short / 100, long / 100


def _crop(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d{1,6}(?:, *\d{1,6}){3}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not four pixels such as 100,50,900,700")
    return tuple(map(int, text.split(",")))


def _point(text: str) -> tuple[int | None, tuple[float, float]]:
    found = _NUMBERED_POINT.fullmatch(text.strip())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a pixel such as 640,480 or 2:640,480")
    return int(found[1]) if found[1] else None, (float(found[2]), float(found[3]))
