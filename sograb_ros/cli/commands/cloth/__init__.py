"""`sograb cloth`: describe cloths in standard terms."""

import argparse
import re
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from sograb_ros.cli import options
from sograb_ros.cli.options import CSV_FILE, HTML_FILE, Commands, add_encoding
from sograb_ros.cloth.properties import PULL_KG
from sograb_ros.errors import InputError

_NUMBERED_POINT = re.compile(r"(?:(\d{1,4}):)?(\d+(?:\.\d*)?),\s*(\d+(?:\.\d*)?)")
_VERBS = {"readings": "Give", "photos": "Measure", "sets": "Write"}
_Options = argparse._ActionsContainer  # a parser, or a group of its options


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
    _option(sets, "sheets SHEET", Path, "a CSV, XLSX or YAML file for each set", nargs="*")
    _option(sets, "--out HTML", HTML_FILE, "default: %(default)s", default="cloth_sets.html")
    _option(sets, "--export DIR", Path, "also write figures, tables and methods there")
    add_encoding(sets)

    twin = _add(subcommands, "sets", "twin", "a MuJoCo model of each cloth, which drapes as it did")
    _option(twin, "sheet SHEET", Path, "a cloth-set sheet")
    _option(twin, "--out DIR", Path, "default: %(default)s", default="twins")
    add_encoding(twin)


def _add(commands: Commands, module: str, name: str, summary: str) -> argparse.ArgumentParser:
    """Add the subcommand that `module.name` runs. That loads OpenCV, so it is imported late."""
    parser = commands.add_parser(name, help=summary, description=f"{_VERBS[module]} {summary}.")
    parser.set_defaults(run=lambda given: resolve_name(f"{__name__}.{module}:{name}")(given))
    options.add_json(parser)
    if module != "readings" or name == "plate":
        options.add_overwrite(parser)
    return parser


def _option(parser: _Options, usage: str, kind: Any, meaning: str, **more: Any) -> None:
    """Add an argument, given as the help shows it: its name, then that of its value."""
    name, value = usage.split()
    parser.add_argument(name, metavar=value, type=kind, help=meaning, **more)


def _add_readings(commands: Commands) -> None:
    summary = "the drape plate for a cloth, and how to fold the cloth first"
    plate = _add(commands, "readings", "plate", summary)
    meaning = "such as 17x23; fold a garment into a rectangle, and measure that"
    _option(plate, "--size-cm AxB", _size, meaning, required=True)
    _option(plate, "--out PDF", options.file_ending(".pdf"), "a sheet to print")

    lengths = partial(_option, kind=_positive, nargs="+", action="extend", required=True)
    summary = f"elasticity, from lengths at rest and under a pull of {PULL_KG:g} kg"
    elasticity = _add(commands, "readings", "elasticity", summary)
    for flag, when in (("--rest-cm CM", "at rest"), ("--stretched-cm CM", "while pulled")):
        lengths(elasticity, flag, meaning=f"between the clamps {when}, for each reference line")

    summary = "friction on printing paper, from the incline at which the cloth slides"
    friction = _add(commands, "readings", "friction", summary)
    lengths(friction, "--height-cm CM", meaning="the height of the raised end, for each repeat")
    _option(friction, "--length-cm L", _positive, "along the slope", required=True)


def _add_photos(commands: Commands) -> None:
    summary = "pixels per cm², from a photo of the bare plate or of markers"
    scale = _add(commands, "photos", "scale", summary)
    _option(scale, "scale_photo PHOTO", Path, "from straight above")

    summary = "stiffness and folds, from photos of a cloth draped over a plate"
    drape = _add(commands, "photos", "drape", summary)
    _option(drape, "photos PHOTO", Path, "one for each drape", nargs="+")

    batch = _add(commands, "photos", "batch", "a sheet of drape photos, into a cloth-set sheet")
    batch.epilog = "A flag stands in for an empty cell."
    _option(batch, "sheet SHEET", Path, "a row for each photo")
    _option(batch, "--out FILE", CSV_FILE, "default: SHEET_measured.csv")
    add_encoding(batch)

    summary = "the final ratio, from photos before and after a manipulation"
    ratio = _add(commands, "photos", "ratio", summary)
    _option(ratio, "before BEFORE", Path, "the flat cloth")
    _option(ratio, "after AFTER", Path, "from the same camera position")
    ratio.add_argument("--fold", action="store_true", help="give the top half's share instead")
    _option(ratio, "--markers PHOTO", Path, "the same view with markers, to correct a tilt")

    for each in (drape, batch):
        _option(each, "--size-cm AxB", _size, "such as 17x23", required=each is drape)
        _option(each, "--folded-cm AxB", _size, "the size at which it was draped, if folded")
        source = each.add_mutually_exclusive_group()
        _option(source, "--scale-photo PHOTO", Path, "the bare plate, or markers lying on it")
        _option(source, "--px-per-cm2 S", _positive, "the scale at the plate's height")
    for each in (scale, drape, batch):
        _option(each, "--plate-cm D", _positive, "the plate's diameter", required=each is drape)
        _option(each, "--marker-cm SIDE", _positive, "a marker's side, if it is not 5")
    for each in (scale, drape, batch, ratio):
        meaning = "where to save each photo with its outline (default: %(default)s)"
        _option(each, "--overlays DIR", Path, meaning, default=Path("overlays"))
    for each in (drape, batch, ratio):
        _add_finding_options(each.add_argument_group("finding the cloth"), masks=each is not batch)


def _add_finding_options(group: _Options, masks: bool) -> None:
    meaning = "auto, the default, uses Segment Anything if it is installed"
    group.add_argument("--method", choices=("auto", "opencv", "sam"), type=str.lower, help=meaning)
    _option(group, "--model NAME_OR_DIR", str, "another SAM 2 model")
    _option(group, "--crop LEFT,TOP,RIGHT,BOTTOM", _crop, "look only within these pixels")
    _option(group, "--empty PHOTO", Path, "the same view without the cloth")
    group.add_argument("--pick", action="store_true", help="correct each outline by clicking")
    for flag, thing in (("--point", "cloth"), ("--table-point", "table or mat")):
        meaning = f"a pixel on the {thing}, in every photo or just the Nth; may be repeated"
        _option(group, f"{flag} [N:]X,Y", _point, meaning, action="append", default=[])
    if masks:
        meaning = "your own mask, white on black; give one for each photo, or - to skip a photo"
        _option(group, "--mask FILE", str, meaning, action="append", default=[])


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
    from sograb_ros.cloth.sets import size_in_metres

    try:
        return size_in_metres(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _crop(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d{1,6}(?:, *\d{1,6}){3}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not four pixels such as 100,50,900,700")
    return tuple(map(int, text.split(",")))


def _point(text: str) -> tuple[int | None, tuple[float, float]]:
    found = _NUMBERED_POINT.fullmatch(text.strip())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a pixel such as 640,480 or 2:640,480")
    return int(found[1]) if found[1] else None, (float(found[2]), float(found[3]))
