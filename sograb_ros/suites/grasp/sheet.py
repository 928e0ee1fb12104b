"""A sheet of grasps: on each row two cloud files, the outcome, and any labels."""

import math
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from sograb_ros.errors import InputError, naming
from sograb_ros.grasp.figures import MEASURED
from sograb_ros.grasp.hardness import hardnesses_in
from sograb_ros.grasp.score import Outcome, check_times, parse_outcome
from sograb_ros.grasp.settings import GraspSettings, read_pixel
from sograb_ros.grasp.views.files import Reading
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.paths import safe_name
from sograb_ros.runs.folder import RIG_WARNINGS, Row
from sograb_ros.tables import Column, Table, name_key, read_table
from sograb_ros.tables.spelling import one_spelling

_CLOUDS = {
    "before": ("before", "ungrasped", "reference", "pre grasp", "undeformed"),
    "after": ("after", "grasped", "post grasp", "deformed"),
    "squeezed": ("squeezed",),
}
_NEEDED = ("before", "after")
_PICTURES = {"colour": ("colour", "color", "rgb"), "mask": ("mask",)}
_STEMS = {
    **_CLOUDS,
    "init": ("init", "initial", "initial pose", "transform"),
    **{
        f"{cloud}_{kind}": map(" ".join, [*product(stems, words), *product(words, stems)])
        for (kind, words), (cloud, stems) in product(_PICTURES.items(), _CLOUDS.items())
    },
    "empty": ("empty", "empty scene"),
    "mesh": ("mesh", "stl"),
}
_ENDS = "", " file", " cloud", " scan", " path"
_FILES = {key: tuple(map("".join, product(stems, _ENDS))) for key, stems in _STEMS.items()}
_NAMES = _FILES | {
    "at": ("at", "pixel"),
    "modulus_kpa": ("modulus_kpa", "modulus", "youngs modulus"),
    "outcome": ("outcome", "success", "successful", "grasp success", "grasp successful", "result"),
    "t_dropped": ("t_dropped", "drop time", "dropped time"),
    "t_cycle": ("t_cycle", "max time", "cycle time"),
    "trial": ("trial", "id"),
    "object": ("object", "object name"),
    "hardness": ("hardness", "shore a", "shore", "shore hardness", "shore 00"),
    "gripper": ("gripper", "gripper name", "finger"),
    "repeat": ("repeat", "repetition"),
    "control": ("control",),
}
_SECONDS_PER = {"ms": 0.001, "min": 60.0} | dict.fromkeys(["", "s", "sec", "secs", "seconds"], 1.0)
_KPA_PER = {"pa": 0.001, "kpa": 1.0, "mpa": 1000.0}
_RESULTS = {name_key(figure.name) for figure in MEASURED}
_RESULTS |= set(map(name_key, ["warnings", "warning_codes", RIG_WARNINGS]))


@dataclass(frozen=True)
class FilePair:
    """The files of one grasp, and how they are read."""

    files: dict[str, Path]  # by the names of their columns, such as `before` and `after_mask`
    reading: Reading
    at: tuple[int, int] | None = None

    def arguments(self, settings: GraspSettings) -> dict[str, Any]:
        """Return what `measure` takes."""
        given: Row = {k: v for k, v in self.files.items() if k in (*_CLOUDS, "init", "empty")}
        for kind in _PICTURES:
            given[kind] = [self.files.get(f"{c}_{kind}") for c in _CLOUDS if c in self.files]
        return vars(self.reading) | given | {"at": self.at}


def read_grasp_sheet(
    path: Path, reading: Reading | None = None, controls: bool = False
) -> list[tuple[Row, FilePair | None]]:
    """Return each grasp's values, as `results.csv` names them, and its files if it succeeded.

    File names start from the sheet's folder. A sheet of `controls` may leave out the outcome.
    """
    reading, expected = reading or Reading(), [name for names in _NAMES.values() for name in names]
    table = read_table(path, expected, MAX_TRIALS, reading.encoding)
    found = {key: table.find(*names) for key, names in _NAMES.items()}
    for key in _NEEDED:
        table.require(*_NAMES[key])
    for each in table.columns:
        if "mask" in name_key(each.name) and each not in found.values():
            raise InputError(f"{path}: {each.heading}: name it before mask or after mask")
    outcomes = [Outcome.SUCCESS] * len(table)
    if found["outcome"] or not controls:
        outcomes = table.require(*_NAMES["outcome"]).parsed(parse_outcome)
    drops, cycles = (_seconds(table, found[key]) for key in ("t_dropped", "t_cycle"))
    columns = {key: column for key in (*_FILES, "at") if (column := found[key])}
    pixels = found["at"].parsed(read_pixel, missing=True) if found["at"] else [None] * len(table)
    typed = zip(*(column.texts(missing=True) for column in columns.values()), strict=True)

    rows = []
    for index, (values, cells) in enumerate(zip(_labels(table, found), typed, strict=True)):
        names, outcome, pair = dict(zip(columns, cells, strict=True)), outcomes[index], None
        # People fill the times of a grasp that never dropped with anything, often 0.
        times = (drops[index], cycles[index]) if outcome == Outcome.PARTIAL else (None, None)
        with naming(f"{path}: line {table.lines[index]}"):
            check_times(outcome, *times)
        values |= {"outcome": outcome.value, "t_dropped": times[0], "t_cycle": times[1]}
        values |= {k: name for k, name in names.items() if k in _CLOUDS or (k == "at" and name)}
        if outcome != Outcome.UNSUCCESSFUL:
            given = (key for key in _FILES if names.get(key) or key in _NEEDED)
            files = {key: _file(columns[key], index, names[key]) for key in given}
            values |= {"mesh": str(files["mesh"].resolve())} if "mesh" in files else {}
            pair = FilePair(files, reading, pixels[index])
        rows.append((values, pair))
    return rows


def _labels(table: Table, found: dict[str, Column | None]) -> list[dict[str, Any]]:
    """Return each row's id and labels. Columns that mean nothing here are carried along."""
    readers: dict[str, Callable[[Column], list[Any]]] = {
        "object": lambda column: one_spelling(column.texts()),
        "hardness": lambda column: hardnesses_in(column, missing=True),
        "gripper": lambda column: one_spelling(column.texts()),
        "repeat": _numbers,
    }
    blank = [None] * len(table)
    columns = {key: read(c) if (c := found[key]) else blank for key, read in readers.items()}
    for key, name in (("control", "control"), ("trial", "name")):
        if column := found[key]:
            columns[name] = column.texts(missing=True)
    if column := found["modulus_kpa"]:
        unit = "kpa" if name_key(column.name).endswith("kpa") else column.unit.lower()
        if unit not in _KPA_PER:
            raise InputError(f"{table.path}: {column.heading}: add its unit: Pa, kPa or MPa")
        columns["modulus_kpa"] = _numbers(column, _KPA_PER[unit])
    used = {column.index for column in found.values() if column}
    for column in table.columns:
        if column.index not in used and name_key(column.name) not in _RESULTS:
            columns.setdefault(column.heading, column.texts(missing=True))

    rows, repeats = [], Counter[tuple[Any, ...]]()
    for index, cells in enumerate(zip(*columns.values(), strict=True)):
        labels, condition = dict(zip(columns, cells, strict=True)), cells[:3]
        repeats[condition] += 1
        if labels["repeat"] is None:
            labels["repeat"] = repeats[condition]
        parts = (safe_name(str(p)) for p in (*condition, labels["repeat"]) if p is not None)
        rows.append({"trial": "_".join([f"{index + 1:05}", *parts]), **labels})
    return rows


def _seconds(table: Table, column: Column | None) -> list[float | None]:
    if column and column.unit.lower() not in _SECONDS_PER:
        raise InputError(f"{table.path}: {column.heading}: give times in s, ms or min")
    return _numbers(column, _SECONDS_PER[column.unit.lower()]) if column else [None] * len(table)


def _numbers(column: Column, factor: float = 1) -> list[float | None]:
    values = (factor * column.numbers(missing=True)).tolist()
    return [None if math.isnan(v) else int(v) if v.is_integer() else v for v in values]


def _file(column: Column, row: int, name: str) -> Path:
    if not name:
        raise column.error(row, "the cell is empty")
    path = column.table.path.parent / name.replace("\\", "/")
    if not os.path.isfile(path):  # noqa: PTH113  (pathlib raises on a name that is too long)
        raise column.error(row, f"no such file {str(path)!r:.200}")
    return path
