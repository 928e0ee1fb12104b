"""Read a sheet with a row for each drape photo, and write its cloths as a cloth-set sheet."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sograb_ros.cloth import sheet as set_sheet
from sograb_ros.cloth.masks import Point
from sograb_ros.cloth.segmentation import Guidance
from sograb_ros.cloth.sheet import Entry
from sograb_ros.errors import InputError, naming
from sograb_ros.tables import Table, name_key
from sograb_ros.tables.spelling import spelling_key

_COLUMNS = {
    "scale photo": ("scale photo", "plate photo"),
    "scale": ("px per cm2", "scale"),
    "point": ("point", "points", "cloth point"),
    "table point": ("table point", "table points"),
    "crop": ("crop",),
    "empty": ("empty", "empty table"),
    "mask": ("mask",),
}
_HEADINGS = [*set_sheet.HEADINGS, *(heading for names in _COLUMNS.values() for heading in names)]


@dataclass(frozen=True)
class DrapePhoto:
    """One row: a photo, with the row's own scale and help, if it has any."""

    path: Path
    guidance: Guidance
    scale_photo: Path | None
    px_per_cm2: float | None


@dataclass
class PhotographedCloth:
    """The rows that share a name. A value needs to be in only one of them."""

    values: dict[str, Any] = field(default_factory=dict)
    photos: list[DrapePhoto] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)  # the lab's own columns

    @property
    def entry(self) -> Entry:
        """The cloth and its readings."""
        return Entry(**self.values)

    def row(self, sheet: Path) -> dict[str, Any]:
        """Return its row of a cloth-set sheet that is saved at `sheet`."""
        first = [os.path.relpath(photo.path, sheet.absolute().parent) for photo in self.photos[:1]]
        return set_sheet.as_row(self.entry) | {"photo": first} | self.notes


def load_photo_sheet(path: Path, encoding: str = "utf-8") -> list[PhotographedCloth]:
    """Read a cloth-set sheet in which a cloth has a row for each of its photos."""
    table = set_sheet.read_sheet(path, encoding, _HEADINGS)
    table.require("photo")
    known = set(map(name_key, _HEADINGS))
    notes = {c.heading: c.texts(True) for c in table.columns if name_key(c.name) not in known}
    rows = zip(set_sheet.table_entries(table), _helps(table), strict=True)
    cloths: dict[str, PhotographedCloth] = defaultdict(PhotographedCloth)
    for row, ((place, values), cells) in enumerate(rows):
        with naming(f"{path}: {place}"):
            entry = set_sheet.read_entry(values, path)
            cloth = cloths[spelling_key(entry.name)]
            set_sheet.merge(cloth.values, entry)
            if entry.photo:
                cloth.photos.append(_drape_photo(entry.photo, cells, path))
        cloth.notes |= {k: texts[row] for k, texts in notes.items() if not cloth.notes.get(k)}
    for cloth in cloths.values():  # a cloth whose rows name only one scale has it in all of them
        scales = {(photo.scale_photo, photo.px_per_cm2) for photo in cloth.photos} - {(None, None)}
        if len(scales) == 1:
            file, number = scales.pop()
            cloth.photos = [replace(p, scale_photo=file, px_per_cm2=number) for p in cloth.photos]
    return list(cloths.values())


def _helps(table: Table) -> list[dict[str, Any]]:
    columns: dict[str, list[Any]] = {key: [""] * len(table) for key in _COLUMNS}
    for key, headings in _COLUMNS.items():
        if column := table.find(*headings):
            columns[key] = list(column.numbers(True)) if key == "scale" else column.texts(True)
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _drape_photo(photo: Path, cells: dict[str, Any], sheet: Path) -> DrapePhoto:
    mask, empty, scale_photo = (
        set_sheet.beside(sheet, cells[key]) if cells[key] else None
        for key in ("mask", "empty", "scale photo")
    )
    corners = _points(cells, "crop")
    if len(corners) not in (0, 2):
        raise InputError("crop: give its left, top, right and bottom, such as 100 50 900 700")
    if cells["scale"] != "" and cells["scale"] <= 0:
        raise InputError("px per cm2: it must be above 0")
    scale = float(cells["scale"]) if cells["scale"] != "" and cells["scale"] > 0 else None
    if scale and scale_photo:
        raise InputError("give a scale photo or the px per cm2, not both")
    crop = (*corners[0], *corners[1]) if corners else None
    guidance = Guidance(mask, _points(cells, "point"), _points(cells, "table point"), crop, empty)
    return DrapePhoto(photo, guidance, scale_photo, scale)


def _points(cells: dict[str, Any], key: str) -> list[Point]:
    """Read pairs of whole pixels. A spreadsheet would take `640,480` for one number."""
    numbers = [float(number) for number in re.findall(r"\d+", cells[key])]
    if len(numbers) % 2 or not re.fullmatch(r"[\d\s,;()]*", cells[key]):
        raise InputError(f"{key}: {cells[key]!r:.60} is not whole pixels, such as 640 480")
    return list(zip(numbers[::2], numbers[1::2], strict=True))
