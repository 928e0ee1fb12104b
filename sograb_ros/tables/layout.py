"""Find a table's header, units and blocks of readings among its notes, dividers and footers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import mode

from sograb_ros.tables.numbers import MISSING, is_number
from sograb_ros.tables.table import name_key, split_unit

Row = tuple[int, list[str]]  # the line's number, and its cells

HEADER_WITHIN = 400  # rows that are not empty; the longest real preambles have about a hundred

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%°]|(?:[kmcuµμ]?(?:m|s|n|nm|pa|a|v|g)|sec|min|in|lb[fs]?|psi|[kg]f|kgf|rad|deg|hz"
    r"|°c|counts?|shore ?a)(?:\^?[2²])?(?:/\S{1,4})?",
    re.IGNORECASE,
)


def count_names(cells: list[str], keys: frozenset[str]) -> int:
    """Return how many of the expected names a row holds."""
    if not keys:
        return 0
    names = (name for cell in cells for name in (cell, split_unit(cell)[0]))
    return len(keys.intersection(map(name_key, names)))


def find_header(rows: list[list[str]], keys: frozenset[str]) -> tuple[int | None, int]:
    """Return the index of the header, or None if there is none, and that of the first data row."""
    counts = [count_names(cells, keys) for cells in rows]
    numeric = _numeric_columns(rows)
    # One name alone may be a line of the preamble, such as "Force;12".
    if max(counts) > 1 or (max(counts) and not numeric):
        header = counts.index(max(counts))
    elif numeric:
        full = [all(is_number(_cell(cells, i)) for i in numeric) for cells in rows] + [True]
        run = next((row for row in range(len(rows)) if full[row] and full[row + 1]), len(rows) - 1)
        return header_above(rows[:run], numeric)
    else:
        width = mode(map(len, rows[len(rows) // 2 :]))
        header = next(index for index, cells in enumerate(rows) if len(cells) >= width)
    has_units = header + 2 < len(rows) and bool(numeric) and _is_units(rows[header + 1])
    return header, header + 1 + has_units


def header_above(rows: list[list[str]], numeric: list[int]) -> tuple[int | None, int]:
    """Answer as `find_header` does, from the rows above the first two that are all numbers."""
    start = len(rows)
    while start and not _is_labels(rows[start - 1], numeric):  # climb over typing slips
        if not any(is_number(_cell(rows[start - 1], index)) for index in numeric):
            break
        start -= 1
    if start == 0 or not _is_labels(rows[start - 1], numeric):
        return None, start
    has_units = start > 1 and _is_units(rows[start - 1]) and len(rows[start - 2]) > 1
    return start - 1 - has_units, start


@dataclass(frozen=True)
class Block:
    """Rows of readings, and the rows between them and the block before."""

    above: list[Row]
    rows: list[Row]
    numeric: list[int]  # the columns that hold numbers

    def takes(self, cells: list[str]) -> bool:
        """Tell a reading, even one with a typing slip or a gap, from a note or a row of totals."""
        first = self.numeric[0]
        if len(cells) <= first + 1:
            return False
        if is_number(cells[first]) and is_number(cells[-1]):
            return True
        own = [cells[index] for index in self.numeric if index < len(cells)]
        is_label = own[0].lower() not in MISSING and sum(map(str.isalpha, own[0])) > 1
        return not is_label and 2 * sum(map(is_number, own)) >= len(own) and any(own[1:])

    def is_header(self, cells: list[str]) -> bool:
        """Tell the header of another block from a divider, which does not name every column."""
        named = sum(any(map(str.isalpha, cell)) for cell in cells)
        return named > 1 and _is_labels(cells, self.numeric) and len(cells) > self.numeric[-1]


def split_blocks(rows: Iterable[Row]) -> Iterator[Block]:
    """Yield the blocks. One begins at two rows with numbers in the same two or more columns.

    It runs on past dividers, and ends at a header or at readings of another shape.
    """
    block, above, is_open = None, list[Row](), False
    previous: list[int] = []  # the columns with numbers in the last row above
    for row in rows:
        cells = row[1]
        if block and is_open and not above and block.takes(cells):
            block.rows.append(row)
            continue
        numeric = [index for index, cell in enumerate(cells) if is_number(cell)]
        if block and is_open and numeric == block.numeric and block.takes(cells):
            block.rows.append(row)
            above, previous = [], []
        elif len(numeric) > 1 and numeric == previous:
            yield from [block] if block else []
            block = Block(above[-HEADER_WITHIN:-1], [above[-1], row], numeric)
            above, previous, is_open = [], [], True
        else:
            above.append(row)
            previous, is_open = numeric, is_open and not (block and block.is_header(cells))
    yield from [block] if block else []


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    lower_half = rows[len(rows) // 2 :]
    return [
        index
        for index in range(max(map(len, lower_half)))
        if 2 * sum(is_number(_cell(cells, index)) for cells in lower_half) >= len(lower_half)
    ]


def _is_labels(cells: list[str], numeric: list[int]) -> bool:
    """Return whether a row has more words than numbers over the `numeric` columns."""
    above = [_cell(cells, index) for index in numeric]
    words = sum(not is_number(cell) and cell.lower() not in MISSING for cell in above)
    return words > sum(map(is_number, above)) and (len(cells) > 1 or len(numeric) == 1)


def _is_units(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in filled)
    return 2 * units > len(filled) and not any(map(is_number, filled))


def _cell(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""
