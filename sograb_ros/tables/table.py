"""A table's columns, as text or numbers, with errors that name the file and the line."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sograb_ros.errors import InputError
from sograb_ros.tables.numbers import MISSING, parse_number
from sograb_ros.tables.writer import unguard

_TRAILING_UNIT = re.compile(r"[(\[（]([^()\[\]（）]{0,40})[)\]）]$")


def name_key(name: str) -> str:
    """Reduce a name to its letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def split_unit(heading: str) -> tuple[str, str]:
    """Split `Gap (um)` or `Gap [um]` into its name and unit."""
    found = _TRAILING_UNIT.search(heading)
    return (heading[: found.start()].strip(), found[1].strip()) if found else (heading, "")


@dataclass(frozen=True)
class Column:
    """One column. Rows are counted from 0, as in the lists and arrays that it returns."""

    table: "Table" = field(repr=False, compare=False)
    index: int
    heading: str  # as typed; "column 1", "column 2"... in a table without a header
    name: str  # the heading without its unit
    unit: str  # from brackets in the heading or from a row of units; "" if there is none

    def texts(self, missing: bool = False) -> list[str]:
        """Return the cells as text. An empty one is an error, unless `missing` allows it."""
        cells = [unicodedata.normalize("NFC", unguard(cell)) for cell in self._cells()]
        if not missing and "" in cells:
            raise self.error(cells.index(""), "the cell is empty")
        return cells

    def parsed(self, parse: Callable[[str], Any], missing: bool = False) -> list[Any]:
        """Return the cells as `parse` reads them, and None for any that `missing` allows."""
        texts, values = self.texts(missing), list[Any]()
        try:
            for text in texts:
                values.append(parse(text) if text else None)
        except ValueError as error:
            raise self.error(len(values), str(error)) from None
        return values

    def numbers(self, missing: bool = False, unit: str = "") -> NDArray[np.float64]:
        """Return the cells as finite numbers, each of which may end in `unit` or the column's.

        An empty cell, `NaN` or `n/a` is an error, unless `missing` makes it NaN. In a column with
        no unit, `4%` is 0.04.
        """
        cells, mark = self._cells(), self.table.decimal_mark
        joined = "".join(cells)
        if not any(stray in joined for stray in "_.,".replace(mark, "")):
            with suppress(ValueError):
                values = np.array([float(cell.replace(",", ".")) for cell in cells])
                if np.isfinite(values).all():
                    return values
        suffix = (unit or self.unit).lower()
        return np.array(self.parsed(partial(_number, mark, suffix, missing), missing), float)

    def error(self, row: int, cause: str) -> InputError:
        """Return an error about one cell, for the caller to raise."""
        return self.table.error(row, f"{self.heading:.60}: {cause}")

    def _cells(self) -> list[str]:
        index = self.index
        return [row[index] if index < len(row) else "" for row in self.table.rows]


def _number(mark: str, suffix: str, missing: bool, cell: str) -> float:
    if missing and cell.lower() in MISSING:
        return np.nan
    per = 100 if not suffix and cell.endswith("%") else 1
    if cell.lower().endswith(ending := suffix or "%"):
        cell = cell[: -len(ending)]
    return parse_number(cell, mark) / per


@dataclass(frozen=True)
class Table:
    """The rows under a header. There is at least one."""

    path: Path
    headings: list[str]
    units: list[str]  # the row of units, or empty
    rows: list[list[str]]  # stripped cells; a row may be shorter than the header
    lines: list[int]  # each row's line in the file, or row in the sheet, from 1
    preamble: list[list[str]]  # the rows above the header
    decimal_mark: str
    sheet: str = ""  # its name, in a workbook that was read block by block

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def columns(self) -> list[Column]:
        """The columns, from the left."""
        columns = []
        for index, typed in enumerate(self.headings):
            heading = typed or f"column {index + 1}"
            name, unit = split_unit(heading)
            below = self.units[index].strip("()[] -") if index < len(self.units) else ""
            columns.append(Column(self, index, heading, name, below or unit))
        return columns

    def find(self, *names: str) -> Column | None:
        """Return the column with the first of `names` that the header has, or None.

        Letter case, accents, spaces, punctuation and the unit in brackets make no difference.
        """
        for key in map(name_key, names):
            found = [c for c in self.columns if key in (name_key(c.name), name_key(c.heading))]
            if len(found) > 1:
                places = " and ".join(str(column.index + 1) for column in found[:2])
                raise InputError(f"{self.path}: columns {places} are both {found[0].name!r}")
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> Column:
        """Return what `find` does, and refuse a table without it."""
        if column := self.find(*names):
            return column
        headings = ", ".join(column.heading for column in self.columns)
        raise InputError(f"{self.path}: no column {names[0]!r}; the header has {headings:.200}")

    def error(self, row: int, cause: str) -> InputError:
        """Return an error about one row, for the caller to raise."""
        return InputError(f"{self.path}: line {self.lines[row]}: {cause}")
