"""The types and groups of options that the cloth commands share."""

import argparse
import re
from pathlib import Path

from sograb_ros.errors import InputError

_NUMBERED_POINT = re.compile(r"(?:(\d{1,4}):)?(\d+(?:\.\d*)?),\s*(\d+(?:\.\d*)?)")


def positive(text: str) -> float:
    """Read a number above zero, with a decimal point or comma."""
    from sograb_ros.tables.numbers import parse_number

    try:
        value = parse_number(text, ".")
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{error}; give a number above 0") from None
    if not 1e-6 < value < 1e9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a usable number above 0")
    return value


def size(text: str) -> tuple[float, float]:
    """Read a size in centimetres, and return its short and long edge in metres."""
    from sograb_ros.cloth.sets import parse_size

    try:
        short, long = parse_size(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return short / 100, long / 100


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
    add_marker_side(parser)


def add_marker_side(parser: argparse.ArgumentParser) -> None:
    """Add `--marker-cm`."""
    parser.add_argument(
        "--marker-cm", type=positive, metavar="SIDE", help="a marker's side, if it is not 5"
    )


def add_overlays(parser: argparse.ArgumentParser) -> None:
    """Add `--overlays`."""
    parser.add_argument(
        "--overlays",
        type=Path,
        default=Path("overlays"),
        metavar="DIR",
        help="where to save each photo with its outline (default: %(default)s)",
    )


def add_finding_options(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """Add the options that say how the cloth is found in every photo."""
    add_overlays(parser)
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
    return group


def add_outline_options(parser: argparse.ArgumentParser) -> None:
    """Add those options, and the ones that correct the outline in one photo."""
    group = add_finding_options(parser)
    for flag, thing in (("--point", "cloth"), ("--table-point", "table or mat")):
        group.add_argument(
            flag,
            type=_point,
            action="append",
            default=[],
            metavar="[N:]X,Y",
            help=f"a pixel on the {thing}, in every photo or just the Nth; may be repeated",
        )
    group.add_argument(
        "--mask",
        action="append",
        default=[],
        metavar="FILE",
        help="your own mask, white on black; give one for each photo, or - to skip a photo",
    )


def _crop(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d{1,6}(?:, *\d{1,6}){3}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not four pixels such as 100,50,900,700")
    return tuple(map(int, text.split(",")))


def _point(text: str) -> tuple[int | None, tuple[float, float]]:
    found = _NUMBERED_POINT.fullmatch(text.strip())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a pixel such as 640,480 or 2:640,480")
    return int(found[1]) if found[1] else None, (float(found[2]), float(found[3]))
