"""A study's logs: each with its sample, its size, and whatever is particular to it."""

import math
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.foam import columns
from sograb_ros.foam.columns import FORCE, POSITION, Quantity
from sograb_ros.foam.exports import Layout
from sograb_ros.foam.settings import FitSettings
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.settings import parse_settings
from sograb_ros.tables import Table, read_table

_LOG = ("log", "file", "file name", "log file", "path")
_SAMPLE = ("sample", "foam", "material", "name")
_SHEET_BYTES = 200_000  # a larger file is tried as a sheet only when it cannot be a log
_LEAST_SIZE, _MOST_SIZE = 1e-6, 1e4  # m, as wide as the command's options allow
_SQUARES = {"mm2": 1e-6, "mm^2": 1e-6, "cm2": 1e-4, "cm^2": 1e-4, "m2": 1.0, "in2": 6.4516e-4}
_SPEEDS = {"mm/s": 1e-3, "mm/min": 1e-3 / 60, "um/s": 1e-6, "m/s": 1.0, "in/min": 0.0254 / 60}
# Each quantity's names, and its units, with the one that a bare heading means first.
_LENGTHS = {"mm": 1e-3} | POSITION.units
_NUMBERS = {
    "area": Quantity("area", "", _SQUARES, ("area",)),
    "height": Quantity("length", "", _LENGTHS, ("height", "thickness")),
    "diameter": Quantity("length", "", _LENGTHS, ("diameter",)),
    "length": Quantity("length", "", _LENGTHS, ("length",)),
    "width": Quantity("length", "", _LENGTHS, ("width",)),
    "speed": Quantity("speed", "", _SPEEDS, ("speed", "velocity")),
    "contact_position": Quantity("length", "", _LENGTHS, ("contact",)),
    "preload": Quantity("force", "", FORCE.units, ("preload",)),
    "cycle": Quantity("count", "", {"": 1.0}, ("cycle",)),
}


class Entry(NamedTuple):
    """One log, and how to fit it."""

    path: Path
    sample: str
    area: float | None  # m²
    height: float | None  # m
    layout: Layout
    settings: FitSettings


def read_entries(usual: Entry) -> list[Entry]:
    """Return the logs that the sheet at `usual.path` lists, or `usual` if that file is no sheet.

    What a row leaves empty comes from `usual`. Paths are relative to the sheet.
    """
    table = _as_sheet(usual)
    if table is None:
        return [usual]
    paths = table.require(*_LOG).texts()
    samples, blocks, encodings = (_texts(table, *n) for n in (_SAMPLE, ["block"], ["encoding"]))
    numbers = {name: _numbers(table, name) for name in _NUMBERS}
    entries = []
    for row, typed in enumerate(paths):
        own = {name: values[row] for name, values in numbers.items() if math.isfinite(values[row])}
        if "\0" in typed:
            raise table.error(row, "this is not the name of a file")
        path = table.path.parent / PureWindowsPath(typed).as_posix()
        diameter, length, width = (own.get(name, 0) for name in ("diameter", "length", "width"))
        area = own.get("area") or math.pi * diameter * diameter / 4 or length * width or usual.area
        height = own.get("height", usual.height)
        if area is None or height is None:
            need = "height_mm" if area else "area_mm2, diameter_mm, or length_mm and width_mm"
            raise table.error(row, f"give {need}")
        if not (_LEAST_SIZE**2 <= area <= _MOST_SIZE**2 and _LEAST_SIZE <= height <= _MOST_SIZE):
            raise table.error(row, "no sample has this size; check the units")
        changes = {name: own[name] for name in FitSettings.model_fields if name in own}
        if changes.keys() & {"contact_position", "preload"}:
            changes = {"contact_position": None, "preload": None, **changes}  # type: ignore[dict-item]
        place = f"{table.path}: line {table.lines[row]}"
        settings = parse_settings(FitSettings, usual.settings.model_dump(), place, changes)
        block, encoding = blocks[row] or usual.layout.block, encodings[row] or usual.layout.encoding
        layout = usual.layout.model_copy(update={"block": block, "encoding": encoding})
        sample = samples[row] or usual.sample or path.stem
        entries.append(Entry(path, sample, area, height, layout, settings))
    return entries


def _as_sheet(usual: Entry) -> Table | None:
    path, is_sized = usual.path, usual.area and usual.height
    may_be_sheet = path.is_file() and not (is_sized and path.stat().st_size > _SHEET_BYTES)
    if path.suffix.lower() == ".json" or not may_be_sheet:
        return None
    expect = [*_LOG, *_SAMPLE, *(name for each in _NUMBERS.values() for name in _names(each))]
    try:
        table = read_table(path, expect, MAX_TRIALS, usual.layout.encoding)
        column = table.find(*_LOG)
    except InputError:
        if is_sized:
            return None  # read as a log, it gets a log's errors
        raise
    # A log may have a column that names its own file.
    is_log = column and is_sized and len(set(column.texts(missing=True))) == 1 < len(table)
    return table if column and not is_log else None


def _names(quantity: Quantity) -> list[str]:
    return [f"{word} {unit}" for word in quantity.words for unit in ("", *quantity.units)]


def _texts(table: Table, *names: str) -> list[str]:
    return column.texts(missing=True) if (column := table.find(*names)) else [""] * len(table)


def _numbers(table: Table, name: str) -> Sequence[float]:
    """Return a column in SI units, with NaN where it is empty or absent."""
    quantity = _NUMBERS[name]
    usual = next(iter(quantity.units))
    for heading in _names(quantity):
        if column := table.find(heading):
            unit = columns.plain_unit(column.unit) or heading.partition(" ")[2] or usual
            factor = columns.factor(column, quantity, unit) or 1.0
            values = column.numbers(missing=True, unit=unit) * factor
            if name != "contact_position" and (values <= 0).any():
                raise column.error(int(np.argmax(values <= 0)), "it must be above zero")
            return list(values.tolist())
    # A unit that is not known must not pass as an absent column.
    for column in table.columns:
        if column.name.lower().replace("_", " ").partition(" ")[0] in quantity.words:
            like = f"{quantity.words[0]} ({usual})".removesuffix(" ()")
            raise InputError(f"{table.path}: {column.heading!r} is not understood; write {like!r}")
    return [math.nan] * len(table)
