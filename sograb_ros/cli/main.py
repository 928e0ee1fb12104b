"""Run a command, and turn its failures into one line and an exit status."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from sograb_ros.cli.options import Output
from sograb_ros.cli.parser import build_parser
from sograb_ros.errors import InputError, SograbError
from sograb_ros.outputs import check_output, guarding


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. The status is 0 for success, 2 for bad input and 1 for other failures."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # an ASCII terminal must not fail on a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = build_parser().parse_args(argv)
        inputs, outputs = _paths_in(arguments)
        with guarding(inputs, getattr(arguments, "overwrite", False)):
            for path in outputs:
                check_output(path)
            return int(arguments.run(arguments) or 0)
    except (SograbError, OSError) as error:
        print("sograb:", *str(error).splitlines(), file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("sograb: interrupted", file=sys.stderr)
        return 1


def _paths_in(arguments: argparse.Namespace) -> tuple[list[Path], list[Path]]:
    """Return the inputs that a command names, and its outputs."""
    values = [value if isinstance(value, list) else [value] for value in vars(arguments).values()]
    paths = [value for each in values for value in each if isinstance(value, Path)]
    outputs: list[Path] = [path for path in paths if isinstance(path, Output)]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("two outputs name the same file; choose another name for one")
    return [path for path in paths if not isinstance(path, Output)], outputs
