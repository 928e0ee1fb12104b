"""Read a table as a person or a machine saved it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from sograb_ros.errors import InputError, naming
from sograb_ros.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_limit
from sograb_ros.tables import layout
from sograb_ros.tables.cells import SPACES, choose_separator, read_text, split_text
from sograb_ros.tables.layout import HEADER_WITHIN, Row, count_names, split_blocks
from sograb_ros.tables.numbers import decimal_mark, is_number
from sograb_ros.tables.table import Table, name_key
from sograb_ros.tables.workbooks import Sheet, open_sheets, workbook_format

_Source = tuple[dict[str, Sheet], str | None]  # text is one nameless sheet, and has a separator

_COMMENT = re.compile(r"(?:#+|//)(?:\s|$)")
_FENCE = re.compile(r"(?:`{3,}|~{3,}) ?\w*")  # Markdown's, round a table that was pasted
_RULE = re.compile(r":?(?:-{3,}|={3,}|_{3,}|\*{3,}):?")


def read_table(
    path: Path, expect: Iterable[str] = (), max_rows: int = MAX_ROWS, encoding: str = "utf-8"
) -> Table:
    """Read delimited text, or the sheet of a workbook that has most of the names in `expect`.

    The header is the row with most of those names, none of which it must have. Failing that, it
    is the row above the numbers. Empty rows, comments, rules and repeats of the header go.
    """
    keys = frozenset(map(name_key, expect))

    def merit(sheet: Sheet) -> tuple[int, bool]:
        top = [cells for _, cells in _filled(islice(sheet(), HEADER_WITHIN))]
        return max((count_names(cells, keys) for cells in top), default=0), len(top) > 1

    with _sheets(path, encoding, keys) as (sheets, separator):
        filled = _filled(max(sheets.values(), key=merit)())
        if not (top := list(islice(filled, HEADER_WITHIN))):
            raise InputError("the file is empty")
        places = layout.find_header(_uncommented(top, separator), keys)
        return _assemble(path, top, filled, places, max_rows, separator)


def read_blocks(path: Path, encoding: str = "utf-8") -> list[Table]:
    """Read each block of numbers in a machine's export, from every sheet of a workbook.

    Dividers and footers go. A file with no such block is read as one table.
    """
    tables = []
    with _sheets(path, encoding, frozenset()) as (sheets, separator):
        for name, sheet in sheets.items():
            for block in split_blocks(_filled(sheet())):
                places = layout.header_above(_uncommented(block.above, separator), block.numeric)
                top = [*block.above, block.rows[0]]
                table = _assemble(path, top, block.rows[1:], places, MAX_ROWS, separator)
                tables.append(replace(table, sheet=name))
    return tables or [read_table(path, encoding=encoding)]


@contextmanager
def _sheets(path: Path, encoding: str, keys: frozenset[str]) -> Iterator[_Source]:
    with naming(path):
        if workbook_format(path):
            with open_sheets(path) as sheets:
                yield sheets, None
        else:
            text = read_text(path, encoding)
            separator = choose_separator(text, keys)
            yield {"": partial(split_text, text, separator)}, separator


def _assemble(
    path: Path,
    top: list[Row],
    rest: Iterable[Row],
    places: tuple[int | None, int],
    max_rows: int,
    separator: str | None,
) -> Table:
    spaced, (header, start) = separator == SPACES, places
    cells_on_top = _uncommented(top, separator)
    width = max(map(len, cells_on_top[start : start + 1]), default=0)
    if header is not None and spaced and width and len(cells_on_top[header]) != width:
        header = None  # a sentence, or names with spaces: neither lines up with the columns
    headings = [""] * width if header is None else cells_on_top[header]
    units = cells_on_top[start - 1] if header is not None and start - header == 2 else []

    rows, lines = [], []
    for line, cells in chain(top[start:], rest):
        if cells in (headings, units) or _is_comment(cells, spaced):
            continue
        if len(cells) > len(headings):
            raise InputError(
                f"line {line}: {len(cells)} cells, but the table has {len(headings)} "
                "columns; name every column, and put quotes round a cell that holds the separator"
            )
        rows.append(cells)
        lines.append(line)
        check_limit(len(rows), max_rows, "rows")
    if not rows:
        raise InputError("no rows under the header")
    preamble = cells_on_top[: start if header is None else header]
    mark = "." if separator is None else decimal_mark(rows)  # a workbook stores true numbers
    return Table(path, headings, units, rows, lines, preamble, mark)


def _filled(source: Iterable[Row]) -> Iterator[Row]:
    """Drop empty rows, fences and rules, and empty cells at the end of a row."""
    total = 0
    for line, cells in source:
        total += len(cells)
        check_limit(total, MAX_CELLS, "cells")
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise InputError(f"line {line}: more than the limit of {MAX_COLUMNS:,} columns")
        if cells and (cells[-1][-1].isdigit() or not _is_markup(cells)):
            yield line, cells


def _is_markup(cells: list[str]) -> bool:
    is_fence = len(cells) <= 2 and _FENCE.fullmatch(" ".join(cells))
    return bool(is_fence) or all(map(_RULE.fullmatch, filter(None, cells)))


def _is_comment(cells: list[str], spaced: bool) -> bool:
    """Tell `# a note` from a row whose first cell is a name such as `#1`."""
    if not cells[0].startswith(("#", "//")):
        return False
    has_data = not spaced and any(map(is_number, cells))
    return len(cells) == 1 or (bool(_COMMENT.match(cells[0])) and not has_data)


def _uncommented(rows: list[Row], separator: str | None) -> list[list[str]]:
    """Return the cells. Above columns of spaces, the header is often written as a comment."""
    return [
        cells[1:] if separator == SPACES and len(cells) > 1 and _COMMENT.match(cells[0]) else cells
        for _, cells in rows
    ]
