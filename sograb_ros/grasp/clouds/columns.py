"""Points as plain columns of numbers: XYZ text, and NumPy arrays."""

import math
import re
import zipfile
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.limits import MAX_POINTS
from sograb_ros.tables import name_key, read_table

TEXT_SUFFIXES = (".xyz", ".xyzrgb", ".xyzn", ".pts", ".asc", ".txt", ".csv", ".tsv", ".xlsx")
NUMPY_SUFFIXES = (".npy", ".npz")
MOST_VALUES = 12  # for one point; an array that is wider both ways is an image
_POINT_NAMES = ("points", "xyz", "vertices", "depth")
_COLOUR_NAMES = ("colours", "colors", "rgb")
_CHANNELS = (("r", "red"), ("g", "green"), ("b", "blue"))
_USUAL_NAMES = re.compile("xyz(rgb)?(nxnynz)?")
_NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_SAMPLE_CHARACTERS = 200_000  # from which a file's form is told; some 5,000 points
_MOST_ARRAY_BYTES = MAX_POINTS * 6 * 8  # points and colours, as doubles


def read_text(path: Path, units: str, encoding: str) -> tuple[Array, Array | None]:
    """Return the points and uint8 colours of a table, by its header if it has one.

    A scanner's export of plain numbers may be far past the limits of a table, so NumPy reads it.
    """
    if (start := _plain_start(path)) is not None:
        return split_columns(_read_plain(path, start))
    table = read_table(path, ["x", "y", "z"], encoding=encoding)
    if table.find("x"):
        if (named := table.require("x").unit.lower()) not in ("", "-", units):
            raise InputError(f"its header says that it is in {named}, but --units is {units}")
        points = np.column_stack([table.require(axis).numbers(missing=True) for axis in "xyz"])
        named_channels = [column for names in _CHANNELS if (column := table.find(*names))]
        channels = [c.numbers(missing=True) for c in named_channels if len(named_channels) == 3]
        if not channels or np.isnan(channels).all(axis=1).any():
            return points, None
        return points, as_colours(np.column_stack(channels))
    columns = table.columns[:MOST_VALUES]
    return split_columns(np.column_stack([column.numbers(missing=True) for column in columns]))


def _plain_start(path: Path) -> int | None:
    """Return the line at which even rows of numbers between spaces start, or None for a table."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = file.read(_SAMPLE_CHARACTERS).split("\n")[:-1]
    # Above the numbers there may be their count, and names in the usual order.
    above = (len(line.split()) < 2 or _USUAL_NAMES.fullmatch(name_key(line)) for line in lines)
    start = len(list(takewhile(bool, above)))
    rows = [line.split() for line in lines[start : start + 1]]  # a comment here may be a header
    rows += [words for line in lines[start + 1 :] if (words := line.partition("#")[0].split())]
    is_plain = len(set(map(len, rows))) == 1 and all(map(_NUMBER.fullmatch, chain(*rows)))
    return start if is_plain else None


def _read_plain(path: Path, start: int) -> Array:
    with path.open(encoding="utf-8-sig") as file:
        try:
            return np.loadtxt(islice(file, start, start + MAX_POINTS + 1), ndmin=2)
        except ValueError as error:
            cause = str(error).partition(";")[0]
            raise InputError(f"the points are truncated or damaged: {cause:.120}") from None


def read_numpy(path: Path) -> tuple[Array, Array | None]:
    """Return the array of a `.npy` file, or the points of a `.npz` file and any colours."""
    values: Array
    try:
        if path.suffix.lower() == ".npy":
            values, colours = np.lib.format.open_memmap(path, "r"), None  # which never unpickles
        else:
            values, colours = _from_archive(path)
    except FileNotFoundError:
        raise
    except Exception as error:  # a damaged file fails in zipfile, zlib, tokenize or NumPy
        raise InputError(f"not a whole NumPy file of numbers: {error!s:.160}") from None
    if values.nbytes > _MOST_ARRAY_BYTES:
        raise InputError(f"the array is larger than the limit of {MAX_POINTS:,} points")
    if names := values.dtype.names:
        if not {"x", "y", "z"} <= set(names):
            raise InputError("the points have no x, y and z")
        channels = [name for choices in _CHANNELS for name in choices if name in names]
        values = np.stack([values[name] for name in ["x", "y", "z", *channels]], axis=-1)
    if values.dtype.kind not in "bfiu":
        raise InputError(f"the array holds {values.dtype}, not numbers")
    return values, None if colours is None else as_colours(colours)


def split_columns(values: Array) -> tuple[Array, Array | None]:
    """Take x, y and z from (..., columns), and a colour after them or after an intensity."""
    if values.ndim == 2 and len(values) in (3, 6) and values.shape[1] > MOST_VALUES:
        values = values.T
    if values.ndim < 2 or not 3 <= values.shape[-1] <= MOST_VALUES:
        raise InputError(f"each point needs x, y and z, but the shape is {values.shape}")
    if (count := math.prod(values.shape[:-1])) > MAX_POINTS:
        raise InputError(f"it has {count:,} points; the limit is {MAX_POINTS:,}")
    values = values.reshape(-1, values.shape[-1])
    # With seven columns, only a last one that never changes is an alpha.
    has_intensity = values.shape[1] == 7 and len(np.unique(values[:, 6])) > 1
    triples = (values[:, start : start + 3] for start in ((4, 3) if has_intensity else (3, 4, 6)))
    return values[:, :3], next((as_colours(t) for t in triples if _are_colours(t)), None)


def as_colours(values: Array) -> Array:
    """Return uint8 RGB for channels from 0 to 1, or from 0 to 255."""
    values = np.nan_to_num(np.asarray(values, float))
    return np.round((values * 255 if values.max(initial=0) <= 1 else values).clip(0, 255)).astype(
        "u1"
    )


def _are_colours(triple: Array) -> bool:
    triple = triple[np.isfinite(triple).all(axis=1)]
    if triple.shape[1] < 3 or not len(triple) or triple.min() < 0 or triple.max() > 255:
        return False
    if triple.max() > 1:
        return bool((triple == np.round(triple)).all())
    return not np.allclose(np.linalg.norm(triple, axis=1), 1, atol=0.01)  # as normals are


def _from_archive(path: Path) -> tuple[Array, Array | None]:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _MOST_ARRAY_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_POINTS:,} points")
    with np.load(path) as arrays:
        names = {name.lower(): name for name in arrays}
        known = [names[name] for name in _POINT_NAMES if name in names] or list(arrays)
        if len(known) != 1 and not names.keys() & _POINT_NAMES:
            raise ValueError(f"name the cloud `points`; it has {', '.join(arrays)}")
        colours = next((arrays[names[name]] for name in _COLOUR_NAMES if name in names), None)
        return np.asarray(arrays[known[0]]), colours
