"""What PLY and PCD share: a text header, then one record for each point."""

import os
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.limits import MAX_POINTS

_MAX_HEADER_LINES = 1000
_MAX_LINE_BYTES = 4096
_MAX_RECORD_BYTES = 4096  # PCL's largest common descriptor point has 1,444


def header_lines(file: BinaryIO) -> Iterator[list[str]]:
    """Yield the words of each line that has any, until the caller finds the header's end."""
    for _ in range(_MAX_HEADER_LINES):
        if not (line := file.readline(_MAX_LINE_BYTES)):
            break
        if words := line.decode("utf-8-sig", "replace").lower().split():
            yield words
    raise InputError("not a PLY or PCD file, or its header is cut short")


def check_size(count: int, record: np.dtype[Any]) -> None:
    """Refuse a header that promises no points, or too many."""
    if count <= 0:
        raise InputError("the cloud has no points")
    if count > MAX_POINTS:
        raise InputError(f"the header claims {count:,} points; the limit is {MAX_POINTS:,}")
    if record.itemsize > _MAX_RECORD_BYTES:
        raise InputError(f"a point takes more than the limit of {_MAX_RECORD_BYTES:,} bytes")
    if not {"x", "y", "z"} <= set(record.names or ()):
        raise InputError("the points have no x, y and z")


def require_bytes(file: BinaryIO, size: int) -> None:
    """Refuse a file that has fewer than `size` bytes left."""
    left = os.fstat(file.fileno()).st_size - file.tell()
    if left < size:
        raise InputError(f"the file is truncated: the header needs {size - left:,} more bytes")


def read_binary(file: BinaryIO, count: int, record: np.dtype[Any]) -> Array:
    """Read `count` packed records."""
    require_bytes(file, count * record.itemsize)
    return np.frombuffer(file.read(count * record.itemsize), record)


def read_text(file: BinaryIO, count: int, record: np.dtype[Any]) -> Array:
    """Read `count` lines of numbers, into float64 fields with the names of `record`."""
    fields = np.dtype([(name, float, record[name].shape) for name in record.names or ()])
    require_bytes(file, 2 * count * (fields.itemsize // 8) - 1)  # a digit and a space for each
    try:
        with warnings.catch_warnings(action="ignore"):  # no data at all is reported below
            values = np.loadtxt(islice(filter(bytes.strip, file), count), fields, ndmin=1)
    except ValueError as error:
        cause = str(error).partition(";")[0]
        raise InputError(f"the points are truncated or damaged: {cause:.120}") from None
    if len(values) < count:
        raise InputError(f"the file is truncated: it has {len(values):,} of {count:,} points")
    return values
