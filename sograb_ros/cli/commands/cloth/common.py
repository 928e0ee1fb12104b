"""Argument types and output that the cloth commands share."""

import argparse
import re
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from sograb_ros.cli.output import print_json, warn
from sograb_ros.errors import InputError


def positive(text: str) -> float:
    """Read a number above zero, with a decimal point or comma."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise argparse.ArgumentTypeError(f"{text} is ambiguous; write it without the comma")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = 0.0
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
