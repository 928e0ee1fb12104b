"""Read a sheet with a row for each drape photo."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from sograb_ros.cloth import sheet
from sograb_ros.cloth.masks import Point
from sograb_ros.cloth.segmentation import Guidance
from sograb_ros.errors import InputError, naming
from sograb_ros.tables import name_key

_COLUMNS = {
    "scale photo": ("scale photo", "plate photo"),
    "scale": ("px per cm2", "scale"),
    "point": ("point", "points", "cloth point"),
    "table point": ("table point", "table points"),
    "crop": ("crop",),
    "empty": ("empty", "empty table"),
    "mask": ("mask",),
}
_HEADINGS = [*sheet.HEADINGS, *(heading for names in _COLUMNS.values() for heading in names)]


class DrapePhoto(NamedTuple):
    """One row: a photo, with the row's own help and scale, if it has any."""

    path: Path
    guidance: Guidance
    scale: Path | float | None  # a photo, or px²/cm²


class PhotographedCloth(NamedTuple):
    """The rows that share a name. A value needs to be in only one of them."""

    values: dict[str, Any]  # of an `Entry`
    photos: list[DrapePhoto]
    notes: dict[str, str]  # the lab's own columns


def load_photo_sheet(path: Path, encoding: str = "utf-8") -> list[PhotographedCloth]:
    """Read a cloth-set sheet in which a cloth has a row for each of its photos."""
    table, known = sheet.read_sheet(path, encoding, _HEADINGS), set(map(name_key, _HEADINGS))
    table.require("photo")
    notes = {c.heading: c.texts(True) for c in table.columns if name_key(c.name) not in known}
    found = {key: column for key, names in _COLUMNS.items() if (column := table.find(*names))}
    helps = {key: c.numbers(True) if key == "scale" else c.texts(True) for key, c in found.items()}
    cloths = []
    for values, rows in sheet.by_name(sheet.table_entries(table), path):
        photos = []
        for row, photo in ((row, entry.photo) for row, entry in rows.items() if entry.photo):
            with naming(f"{path}: line {table.lines[row]}"):
                photos.append(_drape_photo(photo, {key: helps[key][row] for key in helps}, path))
        if len(scales := {photo.scale for photo in photos} - {None}) == 1:  # it serves them all
            photos = [photo._replace(scale=scale) for scale in scales for photo in photos]
        own = {k: next((note[row] for row in rows if note[row]), "") for k, note in notes.items()}
        cloths.append(PhotographedCloth(values, photos, own))
    return cloths


def _drape_photo(photo: Path, cells: dict[str, Any], path: Path) -> DrapePhoto:
    files = (cells.get(key) for key in ("mask", "empty", "scale photo"))
    mask, empty, scale = (sheet.beside(path, name) if name else None for name in files)
    cloth, table, corners = (_points(k, cells.get(k, "")) for k in ("point", "table point", "crop"))
    if len(corners) not in (0, 2):
        raise InputError("crop: give its left, top, right and bottom, such as 100 50 900 700")
    number = float(cells.get("scale", "nan"))
    if number <= 0 or (number > 0 and scale):
        raise InputError("give either a scale photo, or a px per cm2 above 0")
    guidance = Guidance(mask, cloth, table, (*corners[0], *corners[1]) if corners else None, empty)
    return DrapePhoto(photo, guidance, number if number > 0 else scale)


def _points(key: str, cell: str) -> list[Point]:
    """Read pairs of whole pixels. A spreadsheet would take `640,480` for one number."""
    numbers = [float(number) for number in re.findall(r"\d+", cell)]
    if len(numbers) % 2 or not re.fullmatch(r"[\d\s,;()]*", cell):
        raise InputError(f"{key}: {cell!r:.60} is not whole pixels, such as 640 480")
    return list(zip(numbers[::2], numbers[1::2], strict=True))
