"""Choose among the blocks of readings in one export, or join them."""

from dataclasses import replace

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.cycles import MIN_POINTS
from sograb_ros.tables import Table, name_key

_LISTED = 8  # blocks, in a message


def choose_block(tables: list[Table], choice: str | None, warnings: list[Caveat]) -> Table:
    """Return the chosen blocks as one table. With no choice, take the longest and say so."""
    runs: list[list[Table]] = []
    for table in tables:  # a header that is repeated with nothing above it starts no new test
        if runs and not table.preamble and _continues(runs[-1][0], table):
            runs[-1].append(table)
        else:
            runs.append([table])
    # A few rows of results or settings are no log.
    blocks = [table for table in map(_joined, runs) if len(table) > MIN_POINTS]
    blocks = blocks or [max(tables, key=len)]
    listing = "; ".join(_describe(n, each) for n, each in enumerate(blocks[:_LISTED], start=1))
    listing += "; ..." * (len(blocks) > _LISTED)
    if choice is None:
        longest = max(range(len(blocks)), key=lambda index: len(blocks[index]))
        if len(blocks) > 1:
            warnings.append(
                FoamWarning.SEVERAL_BLOCKS(count=len(blocks), blocks=listing, longest=longest + 1)
            )
        return blocks[longest]
    names = {name_key(each.sheet): [each] for each in reversed(blocks) if each.sheet}
    names |= {str(n): [each] for n, each in enumerate(blocks, start=1)} | {"all": blocks}
    try:
        chosen = [each for part in choice.split(",") for each in names[name_key(part)]]
    except KeyError:
        raise InputError(f"{blocks[0].path}: no block {choice!r:.40}; it has {listing}") from None
    if any((each.headings, each.units) != (chosen[0].headings, chosen[0].units) for each in chosen):
        raise InputError(
            f"{blocks[0].path}: blocks with different columns cannot be joined; choose among "
            f"{listing}"
        )
    return _joined(chosen)


def _continues(first: Table, table: Table) -> bool:
    return (first.sheet, first.headings) == (table.sheet, table.headings) and (
        not table.units or table.units == first.units
    )


def _joined(tables: list[Table]) -> Table:
    rows = [row for table in tables for row in table.rows]
    return replace(tables[0], rows=rows, lines=[n for table in tables for n in table.lines])


def _describe(number: int, table: Table) -> str:
    place = f"sheet {table.sheet!r}, " * bool(table.sheet)
    return f"{number}: {place}lines {table.lines[0]} to {table.lines[-1]}"
