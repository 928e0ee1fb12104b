"""Results go to standard output; progress and warnings go to standard error."""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table


def _console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200  # a log or a pipe should get whole cells
    return console


def print_json(result: Mapping[str, Any]) -> None:
    """Print one JSON object. A missing value is None, never NaN."""
    print(json.dumps(result, indent=2, allow_nan=False))


def finish(arguments: argparse.Namespace, result: Mapping[str, Any], *lines: str) -> None:
    """Print the result's warnings, then the result as JSON or else the lines."""
    for warning in result.get("warnings", ()):
        warn(warning)
    if arguments.json:
        print_json(result)
    else:
        print(*lines, sep="\n")


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, with floats to three decimals and a dash for None."""
    table = Table(title=title)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    _console().print(table)


def warn(message: str) -> None:
    """Print a warning."""
    print(f"warning: {message}", file=sys.stderr)


def progress_bar() -> Progress:
    """Return a progress bar, to use as a context manager. Escape users' text in descriptions."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=_console(stderr=True))


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
