"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import PosixPath
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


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
PLY_FILE, PNG_FILE, YAML_FILE = (
    file_ending(".ply"),
    file_ending(".png"),
    file_ending(".yaml", ".yml"),
)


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
    parser.add_argument(
        "--encoding",
        default="utf-8",
        metavar="NAME",
        help="of tables saved as text, such as cp1252 (default: %(default)s)",
    )


def encoding_for(arguments: argparse.Namespace, *groups: str) -> list[str]:
    """Return a changed `--encoding` as assignments, for the groups of settings that name tables."""
    changed = getattr(arguments, "encoding", "utf-8") != "utf-8"
    return [f"{group}.encoding={arguments.encoding}" for group in groups if changed]


def add_set(parser: argparse.ArgumentParser, example: str) -> None:
    """Add `--set`, whose values `settings.parse_assignments` reads."""
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help=f"change one setting, such as {example}; may be repeated",
    )
