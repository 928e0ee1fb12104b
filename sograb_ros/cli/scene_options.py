"""Options that say what in a scene is the object, and how another program's bag is read."""

import argparse
from typing import Any

_BAG_FLAGS = ("before", "after", "topics", "poses", "base_frame")


def add_hints(parser: argparse.ArgumentParser) -> None:
    """Add `--at`, `--drop-colour` and `--keep-colour`."""
    pixel = "the column and row of a pixel on the object, in the first view before the grasp"
    parser.add_argument("--at", metavar="U,V", help=pixel)
    colour: dict[str, Any] = {"type": _colour, "metavar": "COLOUR"}
    parser.add_argument(
        "--drop-colour",
        "--drop-color",
        **colour,
        action="append",
        help="also drop this colour: a name, R,G,B from 0 to 255, or #RRGGBB; may be repeated",
    )
    parser.add_argument("--keep-colour", "--keep-color", **colour, help="keep only this colour")


def hint_overrides(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the settings that those options change."""
    flags = {
        "at": arguments.at,
        "drop_colours": arguments.drop_colour,
        "keep_colour": arguments.keep_colour,
    }
    return {f"filter.{key}": value for key, value in flags.items() if value}


def add_bag(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """Add the options that choose a bag's cameras and captures, and return their group."""
    group = parser.add_argument_group(
        "a bag that another program recorded",
        "A CAPTURE is a number from 1, seconds from the bag's start (12.5s), or a stamp "
        "(@1700000000.25).",
    )
    add = group.add_argument
    add("--before", action="append", metavar="CAPTURE", help="the object before the grasp")
    add("--after", action="append", metavar="CAPTURE", help="the object in the gripper")
    add("--topic", action="append", dest="topics", help="clouds or depth images; one a camera")
    add("--poses", metavar="FILE", help="camera poses (default: /tf and /tf_static)")
    add("--base-frame", metavar="FRAME", help="default: the root of the bag's transforms")
    return group


def bag_description(arguments: argparse.Namespace, *more: str) -> dict[str, Any]:
    """Return the values given for those options, and for `more` of the command's own."""
    flags = {name: getattr(arguments, name) for name in (*_BAG_FLAGS, *more)}
    return {name: value for name, value in flags.items() if value is not None}


def _colour(text: str) -> list[int]:
    from PIL import ImageColor

    channels = text.strip("[]() ").replace(";", " ").replace(",", " ").split()
    try:
        if len(channels) == 3 and all(each.isdecimal() and int(each) < 256 for each in channels):
            return [int(each) for each in channels]
        return list(ImageColor.getrgb("".join(text.split()))[:3])
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r:.40} is not a colour's name, R,G,B from 0 to 255, or #RRGGBB"
        ) from None
