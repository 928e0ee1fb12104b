"""Read the sheets of an XLSX or an old XLS workbook as rows of cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO

from sograb_ros.errors import InputError, naming
from sograb_ros.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_TABLE_BYTES, check_limit
from sograb_ros.tables.layout import HEADER_WITHIN, Row

Sheet = Callable[[], Iterator[Row]]  # each call starts from the top

_SIGNATURES = {b"\xd0\xcf\x11\xe0": "xls", b"PK\x03\x04": "xlsx"}  # a file's first four bytes
_CHUNK = 1 << 20  # bytes of XML looked at in one go
_ROW_TAGS = 200_000  # Excel's widest row has 16,384 cells, of at most a dozen tags each
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format; a % there does not scale


def workbook_format(path: Path) -> str | None:
    """Return `xlsx` or `xls`, or None for text, which many machines give the name `.xls`."""
    if path.suffix.lower() != ".xls":
        return "xlsx" if path.suffix.lower() in (".xlsx", ".xlsm") else None
    with path.open("rb") as file:
        return _SIGNATURES.get(file.read(4))


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Sheet]]:
    """Give a workbook's sheets by name, to be read inside the block."""
    screen_workbook(path)
    with path.open("rb") as file, _explained(), warnings.catch_warnings(action="ignore"):
        yield _old_sheets(path) if workbook_format(path) == "xls" else _new_sheets(file)


def screen_workbook(path: Path) -> None:
    """Refuse an XLSX file that is past a limit, without loading anything that could read it."""
    if path.is_file() and zipfile.is_zipfile(path):
        with naming(path), _explained(), zipfile.ZipFile(path) as archive:
            check_limit(sum(part.file_size for part in archive.infolist()), MAX_TABLE_BYTES)
            for part in map(archive.open, archive.infolist()):
                _check_xml(iter(partial(part.read, _CHUNK), b""))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in zipfile, zlib, XML or either reader
        raise InputError(f"not a readable XLSX or XLS workbook: {error}") from None


def _new_sheets(file: BinaryIO) -> dict[str, Sheet]:
    import openpyxl

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs record a wrong size
        for line, cells in enumerate(sheet.iter_rows(), start=1):
            check_limit(line - HEADER_WITHIN, MAX_ROWS, "rows")
            yield line, ["" if c.value is None else _text(c.value, c.number_format) for c in cells]

    workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    return {sheet.title: partial(rows, sheet) for sheet in workbook.worksheets}


def _check_xml(chunks: Iterable[bytes]) -> None:
    """Count rows and cells unparsed, since openpyxl builds a whole row before it gives any."""
    rows = cells = tags_in_row = 0
    for chunk in chunks:
        starts = chunk.count(b"<row") + chunk.count(b":row ")
        rows += starts
        cells += sum(map(chunk.count, (b"<c ", b"<c>", b"<c/", b"<si>", b"<si/")))
        tags_in_row = 0 if starts or not rows else tags_in_row + chunk.count(b"<")
        if tags_in_row > _ROW_TAGS:
            raise InputError(f"more than the limit of {MAX_COLUMNS:,} columns")
        check_limit(rows - HEADER_WITHIN, MAX_ROWS, "rows")
        check_limit(cells, MAX_CELLS, "cells")


def _old_sheets(path: Path) -> dict[str, Sheet]:
    import xlrd

    def rows(sheet: xlrd.sheet.Sheet) -> Iterator[Row]:
        for line, cells in enumerate(sheet.get_rows(), start=1):
            yield line, [text(cell) for cell in cells]

    def text(cell: xlrd.sheet.Cell) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:  # its value is a code, which must not pass as a number
            return str(xlrd.error_text_from_code[cell.value])
        if cell.ctype != xlrd.XL_CELL_NUMBER:
            return str(cell.value).strip()
        shown = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        value = int(cell.value) if cell.value.is_integer() else cell.value
        return _text(value, shown.format_str if shown else "")

    check_limit(path.stat().st_size, MAX_TABLE_BYTES)
    quiet = io.StringIO()  # xlrd would print its remarks among the results
    book = xlrd.open_workbook(str(path), formatting_info=True, ragged_rows=True, logfile=quiet)
    return {sheet.name: partial(rows, sheet) for sheet in book.sheets()}


def _text(value: object, number_format: str | None) -> str:
    """Write a cell as it would be typed: 0.04 shown as a percentage is `4%`."""
    if isinstance(value, int | float) and _is_percentage(number_format or ""):
        return f"{value * 100:.15g}%"
    return str(value).strip()


@lru_cache
def _is_percentage(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)
