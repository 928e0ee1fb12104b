"""Decode a text file, and split it into rows of cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from sograb_ros.errors import InputError, naming
from sograb_ros.limits import (
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_TABLE_BYTES,
    check_limit,
    read_limited,
)
from sograb_ros.tables.layout import HEADER_WITHIN, Row, count_names
from sograb_ros.tables.numbers import is_number

SPACES = " "
_SEPARATORS = ("\t", ";", "|", ",", SPACES)  # a tie goes to the one least likely inside a cell
_WORD = re.compile(r'"([^"]*)"|([^\s(\[]\S*\s[(\[][^)\]]{0,20}[)\]]|\S+)')  # keeps "Gap (mm)" whole
_END = "\udc00"  # no decoded text holds this
_SAMPLE_CHARACTERS = 200_000  # enough for `HEADER_WITHIN` wide rows


def read_text(path: Path, encoding: str) -> str:
    """Return a text file that is within the limits."""
    content = read_limited(path, MAX_TABLE_BYTES)
    with naming(path):
        check_limit(max(map(content.count, b"\n\r")) - HEADER_WITHIN, MAX_ROWS, "rows")
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"{path}: {encoding!r:.40} is not the name of an encoding") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{path}: line {line}: not {encoding.upper()} text; name its encoding with "
            "--encoding, such as cp1252, gbk or utf-16"
        ) from None


def choose_separator(text: str, keys: frozenset[str]) -> str:
    """Return the separator that reveals the expected names, or else rows of numbers."""
    sample = list(filter(str.strip, text[:_SAMPLE_CHARACTERS].splitlines()))[:HEADER_WITHIN]

    def merit(separator: str) -> tuple[int, int, bool]:
        rows = [_split_line(line, separator) for line in sample]
        lower_half = [cells for cells in rows[len(rows) // 2 :] if len(cells) > 1]
        names = max((count_names(cells, keys) for cells in rows), default=0)
        numeric = sum(all(map(is_number, filter(None, cells))) for cells in lower_half)
        mostly = len(rows) // 2 / 2
        return names, numeric * (numeric > mostly), len(lower_half) > mostly

    return max(_SEPARATORS, key=merit)


def split_text(text: str, separator: str) -> Iterator[Row]:
    """Yield every row. A quoted cell may span lines."""
    # Counted before splitting, since a cell takes far more memory than its text.
    if separator != SPACES:
        check_limit(text.count(separator), MAX_CELLS, "cells")
    # This takes a quarter of the memory of a StringIO.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    if separator == SPACES:
        yield from enumerate(map(_split_words, lines), start=1)
        return
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(_END):
                if cells != [_END]:
                    raise InputError(f"line {line}: a quotation mark is never closed")
                return
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quotation mark open?") from None


def _split_line(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return _split_words(line)
    cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _split_words(line: str) -> list[str]:
    if '"' in line or "(" in line or "[" in line:
        return [quoted or bare for quoted, bare in _WORD.findall(line)]
    return line.split(maxsplit=MAX_COLUMNS)
