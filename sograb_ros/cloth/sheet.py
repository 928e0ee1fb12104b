"""Read a cloth-set sheet: a table with a row for each cloth, or a YAML list."""

import difflib
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product, zip_longest
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

from pydantic import BeforeValidator, NonNegativeFloat, NonNegativeInt, PositiveFloat

from sograb_ros.caveats import Caveat
from sograb_ros.cloth import properties
from sograb_ros.cloth.properties import PROPERTIES
from sograb_ros.cloth.sets import Cloth, parse_size, size_in_metres
from sograb_ros.errors import InputError, naming
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.settings import parse_settings, read_yaml
from sograb_ros.tables import Column, Table, name_key, read_table
from sograb_ros.tables.spelling import spelling_key

_TEXTS = {
    "name": ("name", "cloth", "object", "sample"),
    "shape": ("shape",),
    "colour": ("colour", "color"),
    "material": ("material",),
    "construction": ("construction", "construction technique"),
    "photo": ("photo",),
    "size_cm": ("size", "size cm"),
    "folded_size_cm": ("folded size", "folded size cm", "draped size"),
}
# Factors to the unit that a key ends in, which is also what a heading without a unit means.
_UNITS: dict[str, dict[str, float]] = {
    "cm": {"cm": 1, "mm": 0.1, "m": 100, "in": 2.54},
    "cm2": {"cm2": 1, "mm2": 0.01, "m2": 1e4},
    "g": {"g": 1, "kg": 1000},
    "": {"": 1, "%": 0.01, "pct": 0.01},
}
_LINES = range(1, 7)
_NUMBERS = {
    "short_cm": ("cm", "short", "short edge", "width"),
    "long_cm": ("cm", "long", "long edge", "length"),
    "weight_g": ("g", "weight", "mass"),
    "stiffness": ("", "stiffness"),
    "elasticity": ("", "elasticity"),
    "friction": ("", "friction"),
    "stiffness_sd": ("", "standard deviation"),
    "repeats": ("", "repeats"),
    "plate_cm": ("cm", "plate"),
    "draped_area_cm2": ("cm2", "draped area"),
    "incline_height_cm": ("cm", "incline height"),
    "incline_length_cm": ("cm", "incline length"),
} | {f"{kind} {n}": ("cm", f"{kind} {n}") for kind in ("rest", "stretched") for n in _LINES}
HEADINGS = [name for names in _TEXTS.values() for name in names] + [
    f"{name} {unit}"
    for kind, *names in _NUMBERS.values()
    for name in names
    for unit in ("", *_UNITS[kind])
]
_LARGEST_FRACTION = {"stiffness": 1, "elasticity": 4, "friction": 4}  # more is a percentage
_AVERAGED = *PROPERTIES, "draped_area_cm2"
_REPEATED = (*_AVERAGED, "rest_cm", "stretched_cm", "incline_height_cm")
_ROUNDING = 0.01  # a property typed as a whole percentage may differ this much from its readings

_Lengths = Annotated[
    list[PositiveFloat | None],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
]


class Entry(Cloth):
    """A cloth, with the readings from which its properties follow."""

    folded_size_cm: str | None = None  # as it was draped
    stiffness_sd: NonNegativeFloat | None = None  # if the stiffness is a mean
    repeats: NonNegativeInt | None = None  # of the drapes in that mean
    plate_cm: PositiveFloat | None = None
    draped_area_cm2: PositiveFloat | None = None
    rest_cm: _Lengths = []  # noqa: RUF012 (pydantic copies defaults)
    stretched_cm: _Lengths = []  # noqa: RUF012
    incline_height_cm: PositiveFloat | None = None
    incline_length_cm: PositiveFloat | None = None

    def drape_test(self, standard: bool = False) -> properties.DrapeTest:
        """Return how it was draped. With `standard`, the plate may be left to the standard."""
        if not (self.short_cm and self.long_cm and (self.plate_cm or standard)):
            raise InputError("a draped area needs the cloth's size and the plate")
        size = self.short_cm / 100, self.long_cm / 100
        folded = size_in_metres(self.folded_size_cm) if self.folded_size_cm else None
        plate = (self.plate_cm or 0) / 100 or properties.choose_plate(folded or size).diameter
        return properties.DrapeTest.of(size, plate, folded)


@dataclass(frozen=True)
class Sample:
    """A cloth and its repeats, which are the rows that have its name."""

    rows: list[Entry]

    def repeats(self, name: str) -> list[float]:
        """Return the values of a property or a reading."""
        return [value for row in self.rows if (value := getattr(row, name)) is not None]

    @cached_property
    def entry(self) -> Entry:
        """The first of each value, but the mean of each property and of the draped area."""
        values = {k: v for row in self.rows[::-1] for k, v in row if _given(v)}
        values |= {k: fmean(each) for k in _AVERAGED if (each := self.repeats(k))}
        return self.rows[0].model_copy(update=values)

    @property
    def cloth(self) -> Cloth:
        """The cloth without its readings."""
        return Cloth(**self.entry.model_dump(include=set(Cloth.model_fields)))

    @property
    def warnings(self) -> list[Caveat]:
        """What is doubtful in its drapes."""
        found = self.entry.drape_test().warnings if self.entry.draped_area_cm2 else ()
        return [warning.about(self.entry.name) for warning in found]


def load_cloths(path: Path, encoding: str = "utf-8") -> list[Cloth]:
    """Read a CSV, XLSX or YAML sheet, and work out the properties that its readings give."""
    return [sample.cloth for sample in load_samples(path, encoding)]


def load_samples(path: Path, encoding: str = "utf-8") -> list[Sample]:
    """Read such a sheet. What describes a cloth needs to be in only one of its rows."""
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    entries = _yaml_entries(path) if is_yaml else table_entries(read_sheet(path, encoding))
    samples = []
    for shared, rows in by_name(entries, path, _REPEATED):
        samples.append(sample := Sample([]))
        for row, entry in rows.items():
            with naming(f"{path}: {entries[row][0]}"):
                sample.rows.append(complete(entry.model_copy(update=shared)))
    return samples


def by_name(
    entries: list[tuple[str, Any]], path: Path, repeated: Collection[str] = ()
) -> list[tuple[dict[str, Any], dict[int, Entry]]]:
    """Return each cloth's rows by their numbers, after the values on which they must agree."""
    cloths: dict[str, tuple[dict[str, Any], dict[int, Entry]]] = {}
    for row, (place, values) in enumerate(entries):
        with naming(f"{path}: {place}"):
            entry = parse_settings(Entry, _tidied(values, path), "")
            if name_key(entry.name) in ("total", "sum", "mean", "average"):
                raise InputError(f"{entry.name!r} looks like a summary, not a cloth; remove it")
            shared, rows = cloths.setdefault(spelling_key(entry.name), ({"name": entry.name}, {}))
            rows[row] = entry
            for key, value in entry.model_dump(exclude={"name", "photo", *repeated}).items():
                known = shared.setdefault(key, value) if _given(value) else value
                if str(known).casefold() != str(value).casefold():
                    twice = f"the name {entry.name!r:.60} is used twice"
                    raise InputError(f"{twice}, and {key} is {value} here, but {known} before")
    return list(cloths.values())


def _given(value: Any) -> bool:
    return any(value) if isinstance(value, list | tuple) else value is not None


def as_row(entry: Entry) -> dict[str, Any]:
    """Return the headings and cells from which the entry is read back, without its photo."""
    values = entry.model_dump(exclude={"photo", "elasticity_by_line", "stiffness_sd", "repeats"})
    for kind in ("rest", "stretched"):
        values |= {f"{kind} {n}": length for n, length in enumerate(values.pop(f"{kind}_cm"), 1)}
    headings = {key: f"{name} ({unit})" for key, (unit, name, *_) in _NUMBERS.items() if unit}
    headings["folded_size_cm"] = "folded size (cm)"
    return {headings.get(key, key): value for key, value in values.items() if value is not None}


def _yaml_entries(path: Path) -> list[tuple[str, Any]]:
    entries = read_yaml(path)
    if isinstance(entries, dict) and [name_key(str(key)) for key in entries] == ["cloths"]:
        (entries,) = entries.values()
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{path}: expected a list of cloths, each starting with '- name:'")
    if len(entries) > MAX_TRIALS:
        raise InputError(f"{path}: more than the limit of {MAX_TRIALS:,} cloths")
    return [(f"cloth {number}", entry) for number, entry in enumerate(entries, start=1)]


def read_sheet(path: Path, encoding: str, headings: Sequence[str] = HEADINGS) -> Table:
    """Read a table of cloths. Columns with other headings are the lab's own notes."""
    table = read_table(path, expect=headings, max_rows=MAX_TRIALS, encoding=encoding)
    known = {name_key(heading): heading.strip(" %") for heading in headings}
    for column in table.columns:
        key = name_key(column.name)
        # A typing slip would lose a property in silence.
        if key not in known and (close := difflib.get_close_matches(key[:60], known, 1, 0.85)):
            raise InputError(
                f"{path}: unknown column {column.heading!r:.60}; did you mean {known[close[0]]!r}?"
            )
    return table


def table_entries(table: Table) -> list[tuple[str, Any]]:
    """Return each row's place and its values, under the keys of a YAML sheet."""
    columns: dict[str, list[Any]] = {"name": table.require(*_TEXTS["name"]).texts()}
    for key, aliases in _TEXTS.items():
        if column := table.find(*aliases):
            if key.endswith("size_cm") and column.unit.lower() not in ("", "cm"):
                raise InputError(f"{table.path}: {column.heading:.60}: give the size in cm")
            columns[key] = [text or None for text in column.texts(missing=True)]
    for key, (kind, *names) in _NUMBERS.items():
        units = [unit for unit in ("", *_UNITS[kind]) if unit != "%"]
        for name, unit in product(names, units):
            if column := table.find(f"{name} {unit}"):
                columns[key] = _numbers(column, kind, column.unit or unit)
                break
    blank = [None] * len(table)
    for kind in ("rest", "stretched"):
        lines = (columns.pop(f"{kind} {n}", blank) for n in _LINES)
        columns[f"{kind}_cm"] = list(map(list, zip(*lines, strict=True)))
    return [(f"line {n}", {k: columns[k][i] for k in columns}) for i, n in enumerate(table.lines)]


def _numbers(column: Column, kind: str, unit: str) -> list[float | None]:
    unit = "%" if "%" in column.heading else name_key(unit) or kind
    if unit not in _UNITS[kind]:
        choices = ", ".join(filter(None, _UNITS[kind]))
        raise InputError(f"{column.table.path}: {column.heading:.60}: the units are {choices}")
    values, texts = column.numbers(missing=True, unit=unit if kind else "%"), column.texts(True)
    signs = [text.endswith("%") for text in texts]
    if not kind and unit and not any(signs) and (values > 0).any() and not (values >= 1).any():
        cause = "all are under 1 %; if they are fractions, take % out of the heading"
        raise InputError(f"{column.table.path}: {column.heading:.60}: {cause}")
    return [
        None if math.isnan(value) else round(value * (0.01 if sign else _UNITS[kind][unit]), 9)
        for value, sign in zip(values.tolist(), signs, strict=True)
    ]


def _tidied(values: Any, path: Path) -> Any:
    """Accept `color`, a size such as 17x23 and percentages, and look for photos beside the file."""
    if not isinstance(values, dict):
        raise InputError("expected keys and values, such as 'name: napkin'")
    tidied: dict[Any, Any] = {}
    for typed, value in values.items():
        key = name_key(str(typed))
        if value is None:
            continue
        if key == "sizecm":
            tidied["short_cm"], tidied["long_cm"] = parse_size(str(value))
        elif key == "photo":
            tidied[key] = beside(path, str(value))
        elif key in _LARGEST_FRACTION:
            tidied[key] = _fraction(key, value)
        else:
            tidied["colour" if key == "color" else typed] = value
    return tidied


def beside(sheet: Path, name: str) -> Path:
    """Return the file that a cell names, which may have Windows's separators."""
    return sheet.absolute().parent / name.replace("\\", "/")


def _fraction(key: str, value: Any) -> float:
    text = str(value).strip().replace(",", ".")
    try:
        number = round(float(text.removesuffix("%")) / (100 if text.endswith("%") else 1), 9)
    except ValueError:
        raise InputError(f"{key}: {value!r:.60} is not a number") from None
    if number > _LARGEST_FRACTION[key]:
        raise InputError(f"{key}: {value} is too large; give a fraction, or a percentage with %")
    return number


def complete(entry: Entry) -> Entry:
    """Return the entry, with the properties that its readings give."""
    values = entry.model_dump()
    if entry.short_cm and entry.long_cm:
        values["short_cm"], values["long_cm"] = sorted((entry.short_cm, entry.long_cm))
    derived = {}
    if entry.draped_area_cm2:
        area, test = entry.draped_area_cm2 / 1e4, entry.drape_test()
        derived["stiffness"] = properties.drape_stiffness(area, test.size, test.plate)
    by_line = {}
    for line, (rest, stretched) in enumerate(zip_longest(entry.rest_cm, entry.stretched_cm), 1):
        if stretched:
            if not rest:
                raise InputError(f"reference line {line} needs its length at rest")
            by_line[line] = properties.elasticity(rest / 100, stretched / 100)
            values["elasticity_by_line"] = tuple(map(by_line.get, range(1, line + 1)))
            derived["elasticity"] = max(by_line.values())
    if entry.incline_height_cm:
        if not entry.incline_length_cm:
            raise InputError("an incline's height needs its length")
        height, length = entry.incline_height_cm / 100, entry.incline_length_cm / 100
        derived["friction"] = properties.friction(height, length)
    for key, value in derived.items():
        if values[key] is not None and abs(values[key] - value) > _ROUNDING:
            raise InputError(f"{key} is {values[key]:g}, but its readings give {value:.3f}")
    return parse_settings(Entry, values | derived, "")
