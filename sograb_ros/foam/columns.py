"""Recognise the columns of a machine's export by their units and names."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.tables import Column, Table, name_key
from sograb_ros.tables.numbers import MISSING


class Quantity(NamedTuple):
    """What a column may hold."""

    name: str
    option: str  # the flag that names its column
    units: dict[str, float]  # to SI
    words: tuple[str, ...]  # each starts a word of a name; the earlier, the surer


GAP_WORDS = ("gap", "width", "opening", "separation", "thickness", "height", "spalt", "ecart")
_TRAVEL_WORDS = (
    *("disp", "indent", "depth", "extens", "deform", "deflect", "travel", "stroke", "crosshead"),
    *("weg", "standardweg", "deplac", "course", "allong", "compress", "pos", "dist", "x", "z"),
)
_SECONDS = {"s": 1.0, "sec": 1.0, "secs": 1.0, "seconds": 1.0, "ms": 1e-3, "min": 60.0, "ns": 1e-9}
_METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "micron": 1e-6, "in": 0.0254}
_METRES |= {"microns": 1e-6, "inch": 0.0254, "inches": 0.0254}
_NEWTONS = {"n": 1.0, "newton": 1.0, "newtons": 1.0, "mn": 1e-3, "kn": 1e3, "lbf": 4.448222}
_NEWTONS |= {"kgf": 9.80665, "kg": 9.80665, "gf": 9.80665e-3, "g": 9.80665e-3, "lb": 4.448222}
_NEWTONS |= {"lbs": 4.448222, "ozf": 0.2780139, "dan": 10.0, "cn": 0.01, "un": 1e-6}
_NEWTONS |= {"gram": 9.80665e-3, "grams": 9.80665e-3, "kilograms": 9.80665, "pounds": 4.448222}
_RATIOS = {"%": 0.01, "mm/mm": 1.0, "in/in": 1.0}
_PASCALS = {"pa": 1.0, "kpa": 1e3, "mpa": 1e6, "n/mm2": 1e6, "n/mm^2": 1e6, "psi": 6894.757}

TIME = Quantity("time", "--time", _SECONDS, ("time", "temps", "zeit", "prufzeit", "stamp", "t"))
POSITION = Quantity("position", "--gap or --displacement", _METRES, GAP_WORDS + _TRAVEL_WORDS)
FORCE = Quantity("force", "--force", _NEWTONS, ("fz", "force", "load", "kraft", "charge", "f"))
CURRENT = Quantity("current", "--current", {"a": 1.0, "ma": 1e-3}, ("current", "i"))
STRAIN = Quantity("strain", "--gap or --displacement", _RATIOS, ("strain",))
STRESS = Quantity("stress", "--force", _PASCALS, ("stress",))

_UNITS = {unit for each in (TIME, POSITION, FORCE, CURRENT, STRESS) for unit in each.units}
_NOT_READINGS = {"target", "command", "commanded", "cmd", "set", "setpoint", "max", "source"}
_NOT_READINGS |= {"soll", "sollwert", "consigne"}
_ALONG_THE_SQUEEZE = {"z", "normal", "axial"}
_SAME = 0.99999  # the correlation of two columns that differ only by rounding


def unit_of(column: Column) -> str:
    """Return a column's unit in lower case: from brackets, a units row, or as in `force_N`."""
    if column.unit:
        return plain_unit(column.unit)
    words = words_of(column)
    if len(words) > 2 and words[-2] in _UNITS - {"in"} and words[-1] in _UNITS:
        return "/".join(words[-2:])  # as in speed_mm_s
    return words[-1] if len(words) > 1 and words[-1] in _UNITS else ""


def plain_unit(unit: str) -> str:
    """Spell a unit as the tables of factors do."""
    return unicodedata.normalize("NFKC", unit).lower().replace("μ", "u").strip(" .-")


def find(table: Table, name: str | None, quantity: Quantity) -> Column | None:
    """Return the column that a user named or numbered from 1, or else the one of `quantity`."""
    if name:
        is_number = name.isdecimal() and 1 <= int(name) <= len(table.columns)
        return table.columns[int(name) - 1] if is_number else table.require(name)
    merits = [_merit(column, quantity) for column in table.columns]
    best = max(merits)
    if not (best[1] or best[2]):
        return None
    first, *others = (c for c, merit in zip(table.columns, merits, strict=True) if merit == best)
    for other in others:
        if not _same_signal(first, other):
            raise InputError(
                f"{table.path}: {first.heading!r} and {other.heading!r} could each be the "
                f"{quantity.name}; choose with {quantity.option}"
            )
    return first


def factor(column: Column, quantity: Quantity, given: str | None = None) -> float | None:
    """Return what turns a column into SI units, or None if it has no unit."""
    unit = plain_unit(given) if given else unit_of(column)
    if unit and unit not in quantity.units:
        raise InputError(
            f"{column.table.path}: {column.heading!r}: {unit!r} is no unit of {quantity.name}; "
            f"in the heading or by an option, give one of {', '.join(quantity.units)}"
        )
    return quantity.units.get(unit)


def words_of(column: Column) -> list[str]:
    """Return the words of a column's name, in lower case."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", column.name.replace("µ", "u").replace("μ", "u"))
    return [name_key(word) for word in re.findall(r"[^\W_]+", spaced)]


def _merit(column: Column, quantity: Quantity) -> tuple[bool, int, bool, bool]:
    """Rank a column: a reading, then by its name, by its unit, and by its axis."""
    words, unit = words_of(column), unit_of(column)
    if unit and unit not in quantity.units:
        return False, 0, False, False
    if unit and not column.unit:
        words = words[:-1]
    ranks = [
        len(quantity.words) - index
        for index, stem in enumerate(quantity.words)
        if (words == [stem] if len(stem) == 1 else any(word.startswith(stem) for word in words))
    ]
    if not unit and (not ranks or "source" in words):
        return False, 0, False, False
    if not (texts := {text.lower() for text in column.texts(missing=True)} - MISSING):
        return False, 0, False, False
    # A column that never changes, such as the specimen's height, is a note.
    is_reading = _NOT_READINGS.isdisjoint(words) and len(texts) > 1
    return is_reading, max(ranks, default=0), bool(unit), not _ALONG_THE_SQUEEZE.isdisjoint(words)


def _same_signal(first: Column, second: Column) -> bool:
    """Return whether two columns differ only in sign, zero or unit, as Instron's often do."""
    pair = np.array([first.numbers(missing=True), second.numbers(missing=True)])
    pair = pair[:, np.isfinite(pair).all(axis=0)]
    return bool(pair.size and np.ptp(pair, axis=1).all() and abs(np.corrcoef(pair)[0, 1]) > _SAME)
