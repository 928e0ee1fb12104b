"""Read a force log as a testing machine or a gripper's logger exported it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam import columns
from sograb_ros.foam.columns import CURRENT, FORCE, POSITION, STRAIN, STRESS, TIME, Quantity
from sograb_ros.foam.cycles import MIN_POINTS
from sograb_ros.foam.log import Log
from sograb_ros.foam.settings import PAPER_2F85, Formula, Specimen
from sograb_ros.geometry import Array
from sograb_ros.limits import MAX_ROWS
from sograb_ros.settings import Settings
from sograb_ros.tables import Column, Table, name_key, read_blocks
from sograb_ros.tables.cells import read_text

_TENSION = re.compile(r"(?<![a-z])(tension|tensile|traction|zugversuch)", re.IGNORECASE)
_TRAVELS = (0.02, 15)  # in heights; under a thousandfold, so at most one of m, mm and µm fits
_INDEX_STEP = 0.99  # a time with no unit whose steps reach this may be the number of the row
_TOP_CURRENT, _SPIKY = 2.55, 0.05  # A, a 2F-85's largest reading; the share that may be spikes
_LISTED = 8  # blocks, in a message


class Layout(Settings):
    """Columns, by name or number from 1, and units, for a header that does not give them."""

    encoding: str = "utf-8"  # of a log saved as text, such as cp1252
    block: str | None = None  # of several: a number from 1, some as in 2,3, a sheet's name, or all
    time: str | None = None  # the column of time; "none" leaves it out
    gap: str | None = None  # the column of the distance between the jaws
    displacement: str | None = None  # the column of their travel, from anywhere
    force: str | None = None  # the column of force, of either sign
    current: str | None = None  # the column of a 2F-85's motor current
    time_unit: str | None = None  # such as s or ms
    length_unit: str | None = None  # such as m, mm or um
    force_unit: str | None = None  # such as N, kN or gf
    calibration: Formula | None = None  # applied to the force or the current


def read_log(
    path: Path, specimen: Specimen, layout: Layout | None = None
) -> tuple[Log, list[Caveat]]:
    """Return the log in `path`, and a warning for each thing that had to be assumed."""
    layout = layout or Layout()
    warnings: list[Caveat] = []
    table = read_export(path, layout, warnings)
    position, is_gap = _position(table, specimen, layout, warnings)
    force = _force(table, specimen, layout, warnings)
    time = read_time(table, layout, warnings)
    title = " ".join([path.name, *(cell for row in table.preamble for cell in row)])
    if (word := _TENSION.search(title)) and "compress" not in title.lower():
        warnings.append(FoamWarning.TENSION_TITLE(word=word[0]))
    source = table.find("force_source")
    stepped = bool(source and source.texts(missing=True)[0].lower() == "commanded")
    return Log(position, force, time, is_gap, stepped), warnings


def read_export(path: Path, layout: Layout, warnings: list[Caveat]) -> Table:
    """Read a table's `block`, or the longest lists of numbers in a JSON file, named by key."""
    if path.suffix.lower() != ".json":
        return _choose_block(read_blocks(path, layout.encoding), layout.block, warnings)
    try:
        series = dict(_series(json.loads(read_text(path, layout.encoding))))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not JSON: {error}") from None
    length = max(map(len, series.values()), default=0)
    if not 0 < length <= MAX_ROWS:
        raise InputError(f"{path}: needs named lists of 1 to {MAX_ROWS:,} numbers")
    series = {name: values for name, values in series.items() if len(values) == length}
    rows = [[str(value) for value in row] for row in zip(*series.values(), strict=True)]
    return Table(path, list(series), [], rows, list(range(1, length + 1)), [], decimal_mark=".")


def read_time(table: Table, layout: Layout, warnings: list[Caveat]) -> Array | None:
    """Return the time in seconds, or None if the table has none that can be trusted."""
    column = None if layout.time == "none" else columns.find(table, layout.time, TIME)
    if column is None:
        return None
    time = _numbers(column)
    if scale := columns.factor(column, TIME, layout.time_unit):
        return time * scale
    steps = np.diff(time[np.isfinite(time)])
    if len(steps) and np.median(steps) < _INDEX_STEP:
        return time
    warnings.append(FoamWarning.TIME_IS_INDEX(column=column.heading))
    return None


def _choose_block(tables: list[Table], choice: str | None, warnings: list[Caveat]) -> Table:
    """Return the chosen blocks as one table. With no choice, take the longest and say so."""
    runs: list[list[Table]] = []
    for table in tables:  # a header that is repeated with nothing above it starts no new test
        last = runs[-1][0] if runs and not table.preamble else None
        head = table.sheet, table.headings, table.units or (last and last.units)
        if last and head == (last.sheet, last.headings, last.units):
            runs[-1].append(table)
        else:
            runs.append([table])
    # A few rows of results or settings are no log.
    blocks = [table for table in map(_joined, runs) if len(table) > MIN_POINTS]
    blocks = blocks or [max(tables, key=len)]
    listing = "; ".join(
        f"{n}: {f'sheet {b.sheet!r}, ' * bool(b.sheet)}lines {b.lines[0]} to {b.lines[-1]}"
        for n, b in enumerate(blocks[:_LISTED], start=1)
    )
    listing += "; ..." * (len(blocks) > _LISTED)
    if choice is None:
        longest = max(blocks, key=len)
        if (count := len(blocks)) > 1:
            number = blocks.index(longest) + 1
            warnings.append(FoamWarning.SEVERAL_BLOCKS(count=count, blocks=listing, longest=number))
        return longest
    names = {name_key(each.sheet): [each] for each in reversed(blocks) if each.sheet}
    names |= {str(n): [each] for n, each in enumerate(blocks, start=1)} | {"all": blocks}
    try:
        chosen = [each for part in choice.split(",") for each in names[name_key(part)]]
    except KeyError:
        raise InputError(f"{blocks[0].path}: no block {choice!r:.40}; it has {listing}") from None
    if any((each.headings, each.units) != (chosen[0].headings, chosen[0].units) for each in chosen):
        raise InputError(f"{blocks[0].path}: those blocks have unlike columns; it has {listing}")
    return _joined(chosen)


def _joined(tables: list[Table]) -> Table:
    rows = [row for table in tables for row in table.rows]
    return replace(tables[0], rows=rows, lines=[n for table in tables for n in table.lines])


def _series(data: Any) -> Iterator[tuple[str, list[Any]]]:
    for key, value in data.items() if isinstance(data, dict) else ():
        if isinstance(value, list) and all(isinstance(x, float | int | None) for x in value):
            yield key, value
        yield from _series(value)


def _numbers(column: Column) -> Array:
    values = column.numbers(missing=True)
    if np.isnan(values).all():
        raise column.error(0, "the whole column is empty")
    return values


def _not_found(table: Table, quantity: Quantity, unit_option: str) -> InputError:
    headings = ", ".join(column.heading for column in table.columns)
    return InputError(
        f"{table.path}: no column is clearly the {quantity.name}; name or number it with "
        f"{quantity.option}, and an unusual unit with {unit_option}. The header has {headings:.200}"
    )


def _position(
    table: Table, specimen: Specimen, layout: Layout, warnings: list[Caveat]
) -> tuple[Array, bool]:
    column = columns.find(table, layout.gap or layout.displacement, POSITION)
    if column is None:
        if strain := columns.find(table, None, STRAIN):
            per_unit = (columns.factor(strain, STRAIN) or 1.0) * specimen.height
            return strain.numbers(missing=True) * per_unit, False
        raise _not_found(table, POSITION, "--length-unit")
    values = _numbers(column)
    is_gap = any(word.startswith(columns.GAP_WORDS) for word in columns.words_of(column))
    travel = np.nanmax(values) - np.nanmin(values)
    scale = columns.factor(column, POSITION, layout.length_unit)
    for unit in () if scale else ("m", "mm", "um"):
        if _TRAVELS[0] <= travel * POSITION.units[unit] / specimen.height < _TRAVELS[1]:
            warnings.append(FoamWarning.LENGTH_UNIT(column=column.heading, unit=unit))
            scale = POSITION.units[unit]
    if not scale:
        raise InputError(f"{table.path}: {column.heading!r} has no unit; give --length-unit")
    # No sample fits in a gap of nothing, so a column that starts there is the change in one.
    is_change = abs(values[np.isfinite(values)][0]) < min(travel, specimen.height / scale) / 2
    return values * scale, bool(layout.gap) or (is_gap and not (is_change or layout.displacement))


def _force(table: Table, specimen: Specimen, layout: Layout, warnings: list[Caveat]) -> Array:
    if not layout.current and (column := columns.find(table, layout.force, FORCE)):
        scale = columns.factor(column, FORCE, layout.force_unit)
        if scale is None:
            warnings.append(FoamWarning.FORCE_UNIT(column=column.heading))
        force = _numbers(column) * (scale or 1.0)
        return np.asarray(np.polyval(layout.calibration, force)) if layout.calibration else force
    if not layout.current and (column := columns.find(table, None, STRESS)):
        if (scale := columns.factor(column, STRESS)) is None:
            raise InputError(f"{table.path}: {column.heading!r} needs a unit, such as (kPa)")
        return column.numbers(missing=True) * scale * specimen.area
    if (column := columns.find(table, layout.current, CURRENT)) is None:
        raise _not_found(table, FORCE, "--force-unit")
    current = np.abs(_numbers(column)) * (columns.factor(column, CURRENT) or 1.0)
    if layout.calibration is None:
        if np.mean(current > _TOP_CURRENT) > _SPIKY:
            raise InputError(f"{table.path}: {column.heading!r} is not in amperes; head it (mA)")
        warnings.append(FoamWarning.PAPER_FORMULA())
    return np.asarray(np.polyval(layout.calibration or PAPER_2F85, current))
