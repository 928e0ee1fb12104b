"""Write CSV files in which text stays text when a spreadsheet opens them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sograb_ros.outputs import write_output

# Apostrophes count too, so that guarding can be undone exactly.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")


def write_csv(
    path: Path, rows: Iterable[Mapping[str, object]], columns: Sequence[str] = ()
) -> None:
    """Write `csv_bytes` as an output."""
    write_output(path, csv_bytes(rows, columns))


def csv_bytes(rows: Iterable[Mapping[str, object]], columns: Sequence[str] = ()) -> bytes:
    """Return a table whose `columns` come first, and then any other keys of the rows.

    None and NaN are left empty, and a list is joined with semicolons.
    """
    rows = list(rows)
    names = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(_cell, names))
    writer.writerows([_cell(row.get(name)) for name in names] for row in rows)
    return text.getvalue().encode()


def unguard(cell: str) -> str:
    """Take off the apostrophe that `write_csv` puts before what would be a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        value = "; ".join(map(str, value))
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    return str(value)
