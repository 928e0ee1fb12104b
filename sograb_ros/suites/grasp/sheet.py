"""A sheet of grasps: on each row two cloud files, the outcome, and any labels."""

import math
import os
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from sograb_ros.errors import InputError
from sograb_ros.grasp.figures import MEASURED
from sograb_ros.grasp.hardness import hardnesses_in
from sograb_ros.grasp.score import Outcome, check_times, parse_outcome
from sograb_ros.grasp.settings import GraspSettings, read_pixel
from sograb_ros.grasp.views.files import Reading
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.paths import safe_name
from sograb_ros.tables import Column, Table, name_key, read_table
from sograb_ros.tables.spelling import one_spelling


def _file_names(*stems: str) -> tuple[str, ...]:
    return tuple(stem + end for stem in stems for end in ("", " file", " cloud", " scan", " path"))


_CLOUDS = {
    "before": ("before", "ungrasped", "reference", "pre grasp", "undeformed"),
    "after": ("after", "grasped", "post grasp", "deformed"),
    "squeezed": ("squeezed",),
}
_NEEDED = ("before", "after")
_PICTURES = {"colour": ("colour", "color", "rgb"), "mask": ("mask",)}
_NAMES = {
    **{cloud: _file_names(*stems) for cloud, stems in _CLOUDS.items()},
    **{
        f"{cloud}_{kind}": _file_names(
            *map(" ".join, [*product(stems, words), *product(words, stems)])
        )
        for cloud, stems in _CLOUDS.items()
        for kind, words in _PICTURES.items()
    },
    "init": _file_names("init", "initial", "initial pose", "transform"),
    "empty": _file_names("empty", "empty scene"),
    "at": ("at", "pixel"),
    "mesh": ("mesh", "mesh file", "mesh path", "stl"),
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
_FILES = (*_CLOUDS, *(f"{c}_{p}" for c in _CLOUDS for p in _PICTURES), "init", "empty", "mesh")
_SECONDS_PER = {"ms": 0.001, "min": 60.0} | dict.fromkeys(["", "s", "sec", "secs", "seconds"], 1.0)
_KPA_PER = {"pa": 0.001, "kpa": 1.0, "mpa": 1000.0}
_RESULTS = {name_key(name) for name in ("warnings", "warning_codes", "rig_warnings")} | {
    name_key(figure.name) for figure in MEASURED
}


@dataclass(frozen=True)
class FilePair:
    """The files of one grasp, and how they are read."""

    before: Path
    after: Path
    reading: Reading
    init: Path | None = None
    colour: tuple[Path | None, ...] = ()  # of each
    mask: tuple[Path | None, ...] = ()
    at: tuple[int, int] | None = None
    squeezed: Path | None = None

    def arguments(self, settings: GraspSettings) -> dict[str, Any]:
        """Return what `measure` takes."""
        return {k: v for k, v in vars(self).items() if k != "reading"} | vars(self.reading)

    def files(self) -> dict[str, Any]:
        """Return each file, or None, by its column's name."""
        named = {key: vars(self)[key] for key in (*_CLOUDS, "init")}
        pictures = {
            f"{cloud}_{kind}": path
            for kind in _PICTURES
            for cloud, path in zip(_CLOUDS, vars(self)[kind], strict=False)
        }
        return named | pictures | {"empty": self.reading.empty}


@dataclass(frozen=True)
class SheetRow:
    """One grasp of a sheet."""

    values: dict[str, Any]  # its trial id, labels, outcome and times, as `results.csv` names them
    pair: FilePair | None  # None for an unsuccessful grasp, which needs no clouds


def read_grasp_sheet(
    path: Path, reading: Reading | None = None, controls: bool = False
) -> list[SheetRow]:
    """Read and check a whole sheet. File names start from its folder.

    A sheet of `controls` may leave out the outcome.
    """
    reading, expected = reading or Reading(), [name for names in _NAMES.values() for name in names]
    table = read_table(path, expected, MAX_TRIALS, reading.encoding)
    found = {key: table.find(*names) for key, names in _NAMES.items()}
    for key in _NEEDED:
        table.require(*_NAMES[key])
    for each in table.columns:
        if "mask" in name_key(each.name) and each not in found.values():
            raise InputError(f"{path}: {each.heading}: name it before mask or after mask")
    outcomes = ["success"] * len(table)
    if found["outcome"] or not controls:
        outcomes = table.require(*_NAMES["outcome"]).texts()
    drops, cycles = (_seconds(table, found[key]) for key in ("t_dropped", "t_cycle"))
    columns = {key: column for key in _FILES if (column := found[key])}
    names = {key: column.texts(missing=True) for key, column in columns.items()}
    pixels = found["at"].texts(missing=True) if found["at"] else [""] * len(table)

    rows = []
    for index, labels in enumerate(_labels(table, found)):
        try:
            outcome = parse_outcome(outcomes[index])
            # People fill the times of a grasp that never dropped with anything, often 0.
            times = (drops[index], cycles[index]) if outcome == Outcome.PARTIAL else (None, None)
            check_times(outcome, *times)
            at = read_pixel(pixels[index] or None)
        except (InputError, ValueError) as error:
            raise table.error(index, str(error)) from None
        pair = None
        if outcome != Outcome.UNSUCCESSFUL:
            files = {
                key: _file(column, index, names[key][index])
                for key, column in columns.items()
                if names[key][index] or key in _NEEDED
            }
            own = replace(reading, empty=files.get("empty", reading.empty))
            clouds = [cloud for cloud in _CLOUDS if cloud in files]
            colour, mask = (tuple(files.get(f"{c}_{p}") for c in clouds) for p in _PICTURES)
            init, squeezed = files.get("init"), files.get("squeezed")
            pair = FilePair(files["before"], files["after"], own, init, colour, mask, at, squeezed)
        timed = {"outcome": outcome.value, "t_dropped": times[0], "t_cycle": times[1]}
        named = {key: names[key][index] for key in _CLOUDS if key in names}
        named |= {"at": pixels[index]} if at else {}
        if pair and "mesh" in files:
            named["mesh"] = str(files["mesh"].resolve())
        rows.append(SheetRow(labels | timed | named, pair))
    return rows


def _labels(table: Table, found: dict[str, Column | None]) -> list[dict[str, Any]]:
    """Return each row's id and labels. Columns that mean nothing here are carried along."""
    columns: dict[str, list[Any]] = {}
    for key in ("object", "hardness", "gripper", "repeat"):
        if (column := found[key]) is None:
            columns[key] = [None] * len(table)
        elif key in ("object", "gripper"):
            columns[key] = one_spelling(column.texts())
        elif key == "hardness":
            columns[key] = hardnesses_in(column, missing=True)
        else:
            numbers = column.numbers(missing=True)
            columns[key] = [_plain(number) for number in numbers.tolist()]
    for key, name in (("control", "control"), ("trial", "name")):
        if column := found[key]:
            columns[name] = column.texts(missing=True)
    if column := found["modulus_kpa"]:
        columns["modulus_kpa"] = _moduli_kpa(column)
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
        parts = [
            safe_name(str(part)) for part in (*condition, labels["repeat"]) if part is not None
        ]
        rows.append({"trial": "_".join([f"{index + 1:05}", *parts]), **labels})
    return rows


def _moduli_kpa(column: Column) -> list[float | None]:
    unit = "kpa" if name_key(column.name).endswith("kpa") else column.unit.lower()
    if unit not in _KPA_PER:
        raise InputError(f"{column.table.path}: {column.heading}: add its unit: Pa, kPa or MPa")
    return [_plain(value * _KPA_PER[unit]) for value in column.numbers(missing=True).tolist()]


def _seconds(table: Table, column: Column | None) -> list[float | None]:
    if column is None:
        return [None] * len(table)
    if (scale := _SECONDS_PER.get(column.unit.lower())) is None:
        raise InputError(f"{table.path}: {column.heading}: give times in s, ms or min")
    return [_plain(time * scale) for time in column.numbers(missing=True).tolist()]


def _plain(number: float) -> float | None:
    return None if math.isnan(number) else int(number) if number.is_integer() else number


def _file(column: Column, row: int, name: str) -> Path:
    if not name:
        raise column.error(row, "the cell is empty")
    path = column.table.path.parent / name.replace("\\", "/")
    if not os.path.isfile(path):  # noqa: PTH113  (pathlib raises on a name that is too long)
        raise column.error(row, f"no such file {str(path)!r:.200}")
    return path
