"""Fit a sheet of logs: join those of one test, and fit those of one sample alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError, naming
from sograb_ros.foam import columns
from sograb_ros.foam.analysis import Analysis, analyse
from sograb_ros.foam.columns import FORCE, POSITION, Quantity
from sograb_ros.foam.exports import Layout, read_log
from sograb_ros.foam.log import Log
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.settings import parse_settings
from sograb_ros.tables import Table, read_table
from sograb_ros.tables.spelling import one_spelling

SAME_SPEED = 1.2  # a ratio; machines keep to a speed far better than this
SAME_DEPTH = 1.1  # a ratio of strains, beyond which two linear moduli do not compare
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


@dataclass
class Test:
    """One test of a sample, in one file or in several that follow on."""

    entries: list[Entry]
    specimen: Specimen
    log: Log
    warnings: list[Caveat]  # of the reading
    name: str
    sample: str

    def fit(self, **changes: object) -> Analysis:
        """Fit it by its first entry's settings, with any `changes`."""
        settings, warnings = self.entries[0].settings.model_copy(update=changes), self.warnings
        with naming(self.entries[0].path):
            is_titled = any(each.kind is FoamWarning.TENSION_TITLE for each in warnings)
            if is_titled and settings.refuse_tension and not self.log.is_gap:
                raise InputError("it is titled a tension test; if not, --set refuse_tension=false")
            analysis = analyse(self.log, self.specimen, settings)
        given, logged = settings.speed, analysis.cycles[analysis.quoted].cycle.loading.speed
        if given and logged and not 1 / SAME_SPEED < given / logged < SAME_SPEED:
            warnings = [
                *warnings,
                FoamWarning.SPEED_DIFFERS(given=given * 1e3, logged=logged * 1e3),
            ]
        return replace(analysis, warnings=warnings + analysis.warnings)


def fit_study(entries: Sequence[Entry]) -> tuple[list[tuple[Test, Analysis]], list[str]]:
    """Return each test with its fit, and why any other was refused."""
    fitted, refused, repeats = [], list[str](), dict[str, list[Analysis]]()
    for test in _read(entries, refused):
        try:
            fitted.append((test, test.fit()))
        except InputError as error:
            refused.append(str(error))
    if not fitted:
        raise InputError(refused[0] + "; no other log fits either" * (len(refused) > 1))
    for (test, fit), sample in zip(
        fitted, one_spelling([t.sample for t, _ in fitted]), strict=True
    ):
        test.sample = sample
        repeats.setdefault(sample, []).append(fit)
    return [(test, _alike(test, fit, repeats[test.sample])) for test, fit in fitted], refused


def _read(entries: Sequence[Entry], refused: list[str]) -> list[Test]:
    paths, tests = {entry.path for entry in entries}, list[Test]()
    is_clear = len({path.name for path in paths}) == len(paths)
    for entry in entries:
        try:
            if entry.area is None or entry.height is None:
                need = "--area-mm2 and --height-mm, or a sheet whose column `log` lists the files"
                raise InputError(f"{entry.path}: give {need}")
            specimen = Specimen(area=entry.area, height=entry.height)
            log, warnings = read_log(entry.path, specimen, entry.layout)
        except InputError as error:
            refused.append(str(error))
            continue
        # A log is named by its file, with its folder and its block where that is needed.
        name = entry.path.name if is_clear else str(entry.path)
        name += f", block {entry.layout.block}" if entry.layout.block else ""
        if tests and specimen == (last := tests[-1]).specimen and (whole := _joined(last.log, log)):
            last.log, last.name = whole, f"{last.name} + {name}"
            last.entries, last.warnings = [*last.entries, entry], last.warnings + warnings
        else:
            sample = entry.sample or name.replace(entry.path.name, entry.path.stem)
            tests.append(Test([entry], specimen, log, warnings, name, sample))
    return tests


def _joined(first: Log, then: Log) -> Log | None:
    """Join two logs if the second starts under the load, and at the place, where the first ends.

    Jaws that keep still may have been zeroed in between, and any clock may have been.
    """
    load, travel = first.force[-1] - first.force[0], np.ptp(first.position)
    follows_on = abs(load) > max(np.ptp(first.force) / 10, 2 * abs(then.force[0] - first.force[-1]))
    gap = then.position[0] - first.position[-1]
    if not (follows_on and min(abs(gap), np.ptp(then.position)) < travel / 50):
        return None
    time = None
    if first.time is not None and then.time is not None:
        # A new clock's 0 is a step after the last reading, unless it repeats that reading.
        is_later = 2 * abs(then.force[0] - first.force[-1]) > np.ptp(then.force[:2])
        start = first.time[-1] + np.ptp(then.time[:2]) * (is_later and then.time[0] == 0)
        time = np.append(first.time, then.time + start * (then.time[0] < first.time[-1]))
    position = np.append(first.position, then.position - gap * (abs(gap) >= travel / 50))
    return replace(first, position=position, force=np.append(first.force, then.force), time=time)


def _alike(test: Test, own: Analysis, repeats: Sequence[Analysis]) -> Analysis:
    """Fit a test again, if its sample's other logs end at an earlier cycle or a lower strain."""
    cycle = own.settings.cycle or min(each.quoted + 1 for each in repeats)
    top = min(each.cycles[each.quoted].linear.window[1] for each in repeats)
    low, high = own.cycles[own.quoted].linear.window
    is_deeper = high > SAME_DEPTH * top > SAME_DEPTH * low
    if cycle == own.quoted + 1 and not is_deeper:
        return own
    first, last = own.settings.strain_window
    again = test.fit(cycle=cycle, strain_window=(first, top if is_deeper else last))
    again.warnings.insert(
        0, FoamWarning.UNLIKE_LOGS(cycle=cycle, strain=top if is_deeper else high)
    )
    return again
