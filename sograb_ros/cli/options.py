"""Options that several commands share."""

import argparse
import json
from collections.abc import Callable, Mapping
from pathlib import PosixPath
from pkgutil import resolve_name
from typing import Any, TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
BENCHMARKS = "grasp", "cloth", "foam"  # the registry loads too slowly for --help
_BAG_FLAGS = "before", "after", "topics", "poses", "base_frame"


class Output(PosixPath):
    """A file that an option names for writing. It is checked before any work."""


def file_ending(*suffixes: str) -> Callable[[str], Output]:
    """Return the type of an option that names an output."""

    def checked(text: str) -> Output:
        if not text.lower().endswith(suffixes):
            raise argparse.ArgumentTypeError(f"name a file that ends in {' or '.join(suffixes)}")
        return Output(text)

    return checked


HTML_FILE, CSV_FILE = file_ending(".html", ".htm"), file_ending(".csv")
YAML_FILE = file_ending(".yaml", ".yml")


def add_command(
    commands: Commands, name: str, job: str, summary: str, *shared: Callable[..., object]
) -> argparse.ArgumentParser:
    """Add a command with `shared` options. Its `job`, a `module:function`, loads when it runs."""
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=lambda given: resolve_name(f"{__package__}.commands.{job}")(given))
    for add in shared:
        add(parser)
    return parser


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    """Add `--overwrite`, to a command that writes files."""
    text = "replace files that sograb did not write, or that were changed since"
    parser.add_argument("--overwrite", action="store_true", help=text)


def add_json(parser: argparse.ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print one JSON object, nothing else")


def add_outputs(parser: argparse.ArgumentParser) -> None:
    """Add `--report`, `--overwrite` and `--json`."""
    parser.add_argument("--report", type=HTML_FILE, metavar="FILE", help="write an HTML page")
    add_overwrite(parser)
    add_json(parser)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    """Add `--encoding`, for the command to pass to `read_table`."""
    text = "of tables saved as text, such as cp1252 (default: %(default)s)"
    parser.add_argument("--encoding", default="utf-8", metavar="NAME", help=text)


def encoding_for(arguments: argparse.Namespace, *groups: str) -> list[str]:
    """Return a changed `--encoding` as assignments, for the groups of settings that name tables."""
    return [f"{g}.encoding={arguments.encoding}" for g in groups if arguments.encoding != "utf-8"]


def add_set(parser: argparse.ArgumentParser, example: str) -> None:
    """Add `--set`, whose values `settings.parse_assignments` reads."""
    text = f"change one setting, such as {example}; may be repeated"
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=text)


def as_assignments(group: str, values: Mapping[str, Any]) -> list[str]:
    """Return the values of a group of settings as `--set` takes them, leaving out any None."""
    return [f"{group}.{k}={json.dumps(value)}" for k, value in values.items() if value is not None]


def add_hints(parser: argparse._ActionsContainer) -> None:
    """Add the options that say what in a scene is the object."""
    add, colour = parser.add_argument, dict[str, Any](type=_colour, metavar="COLOUR")
    add("--at", metavar="U,V", help="a pixel's column and row on the object, in the first view")
    drop = "also drop this colour: a name, R,G,B from 0 to 255, or #RRGGBB; may be repeated"
    add("--drop-colour", "--drop-color", **colour, action="append", help=drop)
    add("--keep-colour", "--keep-color", **colour, help="keep only this colour")


def add_bag(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """Add the options that choose a bag's cameras and captures, and return their group."""
    text = "A CAPTURE is a number from 1, a time from the start (12.5s) or a stamp (@1700000000.2)."
    group = parser.add_argument_group("a bag that another program recorded", text)
    add = group.add_argument
    add("--before", action="append", metavar="CAPTURE", help="the object before the grasp")
    add("--after", action="append", metavar="CAPTURE", help="the object in the gripper")
    add("--topic", action="append", dest="topics", help="clouds or depth images; one a camera")
    add("--poses", metavar="FILE", help="camera poses (default: /tf and /tf_static)")
    add("--base-frame", metavar="FRAME", help="default: the root of the bag's transforms")
    return group


def bag_description(arguments: argparse.Namespace, *more: str) -> dict[str, Any]:
    """Return the values given for those options, and for `more` of the command's own."""
    return {k: v for k, v in vars(arguments).items() if k in _BAG_FLAGS + more and v is not None}


def _colour(text: str) -> list[int]:
    from PIL import ImageColor

    channels = text.strip("[]() ").replace(";", " ").replace(",", " ").split()
    if len(channels) == 3 and all(each.isdecimal() and int(each) < 256 for each in channels):
        return [int(each) for each in channels]
    try:
        return list(ImageColor.getrgb("".join(text.split()))[:3])
    except ValueError:
        cause = f"{text!r:.40} is not a colour's name, R,G,B from 0 to 255, or #RRGGBB"
        raise argparse.ArgumentTypeError(cause) from None
