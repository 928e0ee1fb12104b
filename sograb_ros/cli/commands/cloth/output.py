"""What the cloth commands print."""

import argparse
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from sograb_ros.cli.output import print_json, warn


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
