"""The points of a PCD file: text, binary or compressed."""

import struct
from contextlib import suppress
from typing import Any, BinaryIO

import lzf
import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.clouds import records

_MOST_COMPRESSION = 88  # LZF writes at most 264 bytes for 3


def read_pcd(file: BinaryIO) -> tuple[Array, Array | None]:
    """Return the points' records and their uint8 colours, if they have any."""
    header = {}
    for key, *words in records.header_lines(file):
        header[key] = words
        if key == "data":
            break
    count, record = _layout(header)
    records.check_size(count, record)
    readers = {
        "ascii": records.read_text,
        "binary": records.read_binary,
        "binary_compressed": _read_compressed,
    }
    encoding = " ".join(header["data"])
    if encoding not in readers:
        raise InputError(f"DATA is {encoding!r:.40}, not one of {', '.join(readers)}")
    values = readers[encoding](file, count, record)

    for name in ("rgb", "rgba"):
        if name in (record.names or ()) and record[name].itemsize == 4 and not record[name].shape:
            packed = _packed_from_text(values[name]) if encoding == "ascii" else values[name]
            return values, packed[:, None].view(np.uint8)[:, 2::-1]  # 0xAARRGGBB, little-endian
    return values, None


def _layout(header: dict[str, list[str]]) -> tuple[int, np.dtype[Any]]:
    try:
        names = header.get("fields") or header["columns"]
        sizes = header.get("size", ["4"] * len(names))
        kinds = header.get("type", ["f"] * len(names))
        repeats = [int(repeat) for repeat in header.get("count", ["1"] * len(names))]
        names = [f"_{i}" if name == "_" else name for i, name in enumerate(names)]  # PCL's padding
        columns = zip(names, kinds, sizes, repeats, strict=True)
        fields = [(name, f"<{kind}{int(size)}", (n,) * (n != 1)) for name, kind, size, n in columns]
        if not set(kinds) <= {"f", "i", "u"} or min(repeats) < 1:
            raise ValueError
        record = np.dtype(fields)
        width, height = header.get("width") or header["points"], header.get("height", ["1"])
        grid = int(width[0]) * int(height[0])
        count = int(header.get("points", ["0"])[0]) or grid
    except (KeyError, IndexError, TypeError, ValueError, OverflowError):
        raise InputError("the header's FIELDS, SIZE, TYPE, COUNT or POINTS is wrong") from None
    if count != grid:
        records.check_size(max(count, grid), record)
        raise InputError(f"the header has {count:,} POINTS, but WIDTH by HEIGHT is {grid:,}")
    if any(name in "xyz" and shape for name, _, shape in fields):
        raise InputError("x, y and z must each have a COUNT of 1")
    return count, record


def _read_compressed(file: BinaryIO, count: int, record: np.dtype[Any]) -> Array:
    """Read one LZF block, which holds all of each field in turn, and no padding."""
    record = np.dtype([(name, record[name]) for name in record.names or () if name[0] != "_"])
    records.require_bytes(file, 8)
    packed_size, size = struct.unpack("<II", file.read(8))
    records.require_bytes(file, packed_size)
    data = None
    if size == count * record.itemsize and size <= _MOST_COMPRESSION * packed_size:
        with suppress(ValueError):
            data = lzf.decompress(file.read(packed_size), size)
    if data is None or len(data) != size:
        raise InputError("the compressed points are damaged, or do not match the header")
    values, offset = np.empty(count, record), 0
    for name in record.names or ():
        values[name] = np.frombuffer(data, record[name], count, offset)
        offset += count * record[name].itemsize
    return values


def _packed_from_text(numbers: Array) -> Array:
    """Recover packed colours. PCL prints them as integers, and once printed them as floats."""
    with np.errstate(invalid="ignore", over="ignore"):
        whole = (numbers == np.round(numbers)) & (np.abs(numbers) < 2**32)
        as_float = numbers.astype(np.float32).view(np.uint32)
        return np.where(whole, numbers.astype(np.int64), as_float).astype(np.uint32)
