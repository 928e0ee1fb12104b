"""Points and colours from columns of numbers: XYZ text, NumPy arrays, and named fields."""

import math
import re
import zipfile
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array
from sograb_ros.grasp.clouds.records import read_lines
from sograb_ros.limits import MAX_POINTS, check_limit
from sograb_ros.tables import name_key, read_table

Cloud = tuple[Array, Array | None]  # a row for each point, and any uint8 colours that are apart

TEXT_SUFFIXES = (".xyz", ".xyzrgb", ".xyzn", ".pts", ".asc", ".txt", ".csv", ".tsv", ".xlsx")
NUMPY_SUFFIXES = (".npy", ".npz")
MOST_VALUES = 12  # for one point; an array that is wider both ways is an image
_POINT_NAMES = ("points", "xyz", "vertices", "depth")
_COLOUR_NAMES = ("colours", "colors", "rgb")
_CHANNELS = [(c, c[0], f"diffuse_{c}", f"{c[0]}f") for c in ("red", "green", "blue")]
_USUAL_NAMES = re.compile("xyz(rgb)?(nxnynz)?")
_NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_SAMPLE_CHARACTERS = 200_000  # from which a file's form is told; some 5,000 points
_MOST_ARRAY_BYTES = MAX_POINTS * 6 * 8  # points and colours, as doubles


def read_text(path: Path, units: str, encoding: str) -> Cloud:
    """Return the columns of a table, by its header if it has one.

    A scanner's export of plain numbers may be far past the limits of a table, so NumPy reads it.
    """
    if (above := _above_plain(path)) is not None:
        with path.open(encoding="utf-8-sig") as file:
            values = read_lines(islice(file, len(above), len(above) + MAX_POINTS + 1), float, 2)
        if (count := max(map(int, filter(str.isdecimal, above)), default=0)) > len(values):
            raise InputError(f"the file is truncated: it has {len(values):,} of {count:,} points")
        return values, None
    table = read_table(path, ["x", "y", "z"], encoding=encoding)
    if len(table.rows[-1]) < min(map(len, table.rows[:-1]), default=0):
        raise table.error(-1, "it is shorter than every other row, so the file is truncated")
    if not (first := table.find("x")):
        return np.column_stack([c.numbers(missing=True) for c in table.columns[:MOST_VALUES]]), None
    if (named := first.unit.lower()) not in ("", "-", units):
        raise InputError(f"its header says that it is in {named}, but --units is {units}")
    points = np.column_stack([table.require(axis).numbers(missing=True) for axis in "xyz"])
    channels = [c.numbers(missing=True) for names in _CHANNELS if (c := table.find(*names))]
    is_coloured = len(channels) == 3 and not np.isnan(channels).all(axis=1).any()
    return points, as_colours(np.column_stack(channels)) if is_coloured else None


def _above_plain(path: Path) -> list[str] | None:
    """Return the lines above even rows of numbers between spaces, or None for any other table."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = list(map(str.strip, file.read(_SAMPLE_CHARACTERS).split("\n")[:-1]))
    # There may be the count of the points, and names in the usual order.
    above = (len(line.split()) < 2 or _USUAL_NAMES.fullmatch(name_key(line)) for line in lines)
    start = len(list(takewhile(bool, above)))
    rows = [line.split() for line in lines[start : start + 1]]  # a comment here may be a header
    rows += [words for line in lines[start + 1 :] if (words := line.partition("#")[0].split())]
    is_plain = len(set(map(len, rows))) == 1 and all(map(_NUMBER.fullmatch, chain(*rows)))
    return lines[:start] if is_plain else None


def read_numpy(path: Path) -> Cloud:
    """Return the array of a `.npy` file, or the points of a `.npz` file and any colours."""
    path.stat()  # a missing file is not a damaged one, which fails in zipfile, zlib or NumPy
    with naming("not a whole NumPy file of numbers", catching=Exception):
        is_archive = path.suffix.lower() == ".npz"
        # Mapping a file never unpickles it.
        values, colours = _from_archive(path) if is_archive else (open_memmap(path, "r"), None)
    check_limit(values.nbytes, _MOST_ARRAY_BYTES)
    if values.dtype.names:
        return by_name(values)
    if values.dtype.kind not in "bfiu":
        raise InputError(f"the array holds {values.dtype}, not numbers")
    return values, None if colours is None else as_colours(colours)


def by_name(records: Array) -> Cloud:
    """Take x, y and z from named fields, and a colour from three channels or one packed field."""
    fields = {name: np.asarray(records[name]) for name in records.dtype.names or ()}
    fields = {k: v for k, v in fields.items() if v.shape == records.shape and v.dtype.kind in "fiu"}
    if not fields.keys() >= {"x", "y", "z"}:
        raise InputError("the points have no x, y and z")
    points = np.stack([fields[axis] for axis in "xyz"], axis=-1, dtype=float)
    for names in zip(*_CHANNELS, strict=True):
        if fields.keys() >= set(names):
            return points, as_colours(np.stack([fields[name] for name in names], axis=-1))
    if (packed := fields.get("rgb", fields.get("rgba"))) is None or packed.itemsize < 4:
        return points, None
    if packed.itemsize == 8:  # from text: PCL prints integers, and once printed them as floats
        whole = (packed == np.round(packed)) & (np.abs(packed) < 2**32)
        packed = np.where(whole, packed.astype(np.int64), packed.astype("f4").view("u4"))
        packed = packed.astype("u4")
    packed = packed.astype(packed.dtype.newbyteorder("<"))
    return points, packed[..., None].view(np.uint8)[..., 2::-1]  # 0xAARRGGBB


def split_columns(values: Array, colours: Array | None = None) -> Cloud:
    """Take x, y and z from (..., columns), and a colour after them or after an intensity."""
    if values.ndim == 2 and len(values) in (3, 6) and values.shape[1] > MOST_VALUES:
        values = values.T
    if values.ndim < 2 or not 3 <= values.shape[-1] <= MOST_VALUES:
        raise InputError(f"each point needs x, y and z, but the shape is {values.shape}")
    check_limit(math.prod(values.shape[:-1]), MAX_POINTS, "points")
    values = values.reshape(-1, values.shape[-1])
    if colours is not None:
        if colours.size != 3 * len(values):
            raise InputError("it has not one RGB colour for each point")
        return values[:, :3], colours.reshape(-1, 3)
    # With seven columns, only a last one that never changes is an alpha.
    has_intensity = values.shape[1] == 7 and len(np.unique(values[:, 6])) > 1
    triples = (values[:, start : start + 3] for start in ((4, 3) if has_intensity else (3, 4, 6)))
    return values[:, :3], next((as_colours(t) for t in triples if _are_colours(t)), None)


def as_colours(values: Array) -> Array:
    """Return uint8 RGB for channels from 0 to 1, from 0 to 255, or of 16 bits."""
    if values.dtype == np.uint8:
        return values
    if values.dtype.char == "H" and values.max(initial=0) > 255:
        values = values // 256
    values = np.nan_to_num(np.asarray(values, float))
    scale = 255 if values.max(initial=0) <= 1 else 1
    return np.round((scale * values).clip(0, 255)).astype(np.uint8)


def _are_colours(triple: Array) -> bool:
    triple = triple[np.isfinite(triple).all(axis=1)]
    if triple.shape[1] < 3 or not len(triple) or triple.min() < 0 or triple.max() > 255:
        return False
    if triple.max() > 1:
        return bool((triple == np.round(triple)).all())
    return not np.allclose(np.linalg.norm(triple, axis=1), 1, atol=0.01)  # as normals are


def _from_archive(path: Path) -> Cloud:
    with zipfile.ZipFile(path) as archive:
        check_limit(sum(entry.file_size for entry in archive.infolist()), _MOST_ARRAY_BYTES)
    with np.load(path) as arrays:
        names = {name.lower(): name for name in arrays}
        known = [names[name] for name in _POINT_NAMES if name in names] or list(arrays)
        if len(known) != 1 and not names.keys() & _POINT_NAMES:
            raise ValueError(f"name the cloud `points`; it has {', '.join(arrays)}")
        colours = next((arrays[names[name]] for name in _COLOUR_NAMES if name in names), None)
        return np.asarray(arrays[known[0]]), colours
