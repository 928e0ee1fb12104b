"""The options of the commands that read photos."""

import argparse
import re
from pathlib import Path

_NUMBERED_POINT = re.compile(r"(?:(\d{1,4}):)?(\d+(?:\.\d*)?),\s*(\d+(?:\.\d*)?)")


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
