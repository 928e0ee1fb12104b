"""Argument types and output that the cloth commands share."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from sograb_ros.cli.options import Commands, add_json
from sograb_ros.cli.output import print_json, warn
from sograb_ros.errors import InputError


def add_command(
    commands: Commands, name: str, verb: str, summary: str, run: Callable[..., None]
) -> argparse.ArgumentParser:
    """Add a subcommand, with `--json`."""
    parser = commands.add_parser(name, help=summary, description=f"{verb} {summary}.")
    parser.set_defaults(run=run)
    add_json(parser)
    return parser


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


def mean_and_spread(values: Sequence[float]) -> tuple[float, float | None]:
    """Return the mean, and the sample standard deviation if there are repeats."""
    return fmean(values), stdev(values) if len(values) > 1 else None


def with_spread(mean: float, spread: float | None) -> str:
    """Word what `mean_and_spread` returns."""
    return f"{mean:.3f}" if spread is None else f"{mean:.3f} ± {spread:.3f} (standard deviation)"


def finish(arguments: argparse.Namespace, result: Mapping[str, Any], *lines: str) -> None:
    """Print the result's warnings, then the result as JSON or else the lines."""
    for warning in result.get("warnings", ()):
        warn(warning)
    if arguments.json:
        print_json(result)
    else:
        print(*lines, sep="\n")
