"""PLY and PCD files: a text header, and then one record for each point.

No library serves. plyfile is under the GPL, trimesh takes a text file that is cut short, and
pypcd4 refuses PCL's own older files.
"""

import os
import struct
import warnings
from collections.abc import Iterable
from itertools import islice
from typing import Any, BinaryIO, Literal

import lzf
import numpy as np

from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array
from sograb_ros.limits import MAX_POINTS, check_limit

_MAX_HEADER_LINES, _MAX_LINE_BYTES = 1000, 4096
_MAX_RECORD_BYTES = 4096  # PCL's largest common descriptor point has 1,444
_MOST_COMPRESSION = 88  # LZF writes at most 264 bytes for 3
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_OLD_NAMES = ["char", "uchar", "short", "ushort", "int", "uint", "float", "double"]
_CODES = ["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"]
_TYPES = dict(zip(_OLD_NAMES, _CODES, strict=True)) | {np.dtype(c).name: c for c in _CODES}
_MALFORMED = LookupError, TypeError, ValueError, OverflowError, struct.error
_DAMAGED = "the points are truncated or damaged"


def read_ply(file: BinaryIO) -> Array:
    """Return the vertices' records. Of the other elements, only the length is checked."""
    encoding, elements = _ply_layout(_header(file, "end_header"))
    vertices = np.empty(0)
    for name, count, fields in elements:
        with naming("the header is wrong", catching=_MALFORMED):
            record = np.dtype(fields)
        if name == "vertex":
            vertices = _read(file, count, record, encoding)
        elif encoding != "ascii":
            file.seek(_require(file, count * record.itemsize), os.SEEK_CUR)
        elif fields and not all(next(filter(bytes.strip, file), None) for _ in range(count)):
            raise InputError(f"the file is truncated in its {name!r:.40} lines")
    return vertices


def _ply_layout(header: list[list[str]]) -> tuple[str, list[tuple[str, int, list[Any]]]]:
    """Return the encoding, and each element's name, count and fields."""
    encoding, elements, fields = "", list[tuple[str, int, list[Any]]](), list[Any]()
    for words in header:
        match words:
            case ["format", encoding, _] if encoding in _BYTE_ORDERS:
                order = _BYTE_ORDERS[encoding]
            case ["element", name, count] if count.isdecimal() and encoding:
                elements.append((name, int(count), fields := []))
            case ["property", kind, name] if elements and kind in _TYPES:
                fields.append((name, order + _TYPES[kind]))
            case ["property", "list", size, item, name] if elements and {size, item} <= {*_TYPES}:
                if elements[-1][1] and "vertex" not in (each[0] for each in elements[:-1]):
                    raise InputError("lists in or before the vertices are not supported")
                corners = 3 * name.startswith("vertex_ind")  # the fewest that a face has
                fields += [(name, _TYPES[size]), ("", _TYPES[item], (corners,))]
            case _ if words[0] not in ("ply", "comment", "obj_info", "end_header"):
                raise InputError(f"cannot read the header line {' '.join(words)!r:.60}")
    return encoding, elements


def read_pcd(file: BinaryIO) -> Array:
    """Return the points' records."""
    header = {key: words for key, *words in _header(file, "data")}
    with naming("its FIELDS, SIZE, TYPE, COUNT, POINTS or DATA is wrong", catching=_MALFORMED):
        names, (encoding,) = header.get("fields") or header["columns"], header["data"]
        names = [f"_{i}" if name == "_" else name for i, name in enumerate(names)]  # PCL's padding
        defaults = {"type": "f", "size": "4", "count": "1"}
        columns = [header.get(key, [default] * len(names)) for key, default in defaults.items()]
        if {*columns[0]} - {*"fiu"} or encoding not in ("ascii", "binary", "binary_compressed"):
            raise ValueError("it is none that PCL writes")
        fields = zip(names, *columns, strict=True)
        record = np.dtype([(n, f"<{k}{int(s)}", (int(c),) * (c != "1")) for n, k, s, c in fields])
        grid = int((header.get("width") or header["points"])[0]) * int(header.get("height", "1")[0])
        if (count := int(header.get("points", "0")[0]) or grid) != grid:
            raise ValueError(f"it has {count:,} POINTS, but WIDTH by HEIGHT is {grid:,}")
    return _read(file, count, record, encoding)


def read_lines(lines: Iterable[Any], kind: Any, dimensions: Literal[1, 2]) -> Array:
    """Read lines of numbers between spaces."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of no lines, which the caller refuses
            return np.loadtxt(lines, kind, ndmin=dimensions)
    except ValueError as error:
        raise InputError(f"{_DAMAGED}: {str(error).partition(';')[0]:.120}") from None


def _header(file: BinaryIO, last: str) -> list[list[str]]:
    """Return the words of each line, down to the one that begins with `last`."""
    lines = []
    for line in islice(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), _MAX_HEADER_LINES):
        if words := line.decode("utf-8-sig", "replace").lower().split():
            lines.append(words)
            if words[0] == last:
                return lines
    raise InputError("not a PLY or PCD file, or its header is cut short")


def _read(file: BinaryIO, count: int, record: np.dtype[Any], encoding: str) -> Array:
    if count <= 0 or not record.names:
        raise InputError("the cloud has no points")
    check_limit(count, MAX_POINTS, "points")
    check_limit(record.itemsize, _MAX_RECORD_BYTES, "bytes a point")
    with naming(_DAMAGED, catching=_MALFORMED):
        if encoding == "ascii":
            return _from_text(file, count, record)
        if encoding == "binary_compressed":
            return _from_lzf(file, count, record)
        return np.frombuffer(file.read(_require(file, count * record.itemsize)), record)


def _from_text(file: BinaryIO, count: int, record: np.dtype[Any]) -> Array:
    """Read lines of numbers. All but the small integers, as of colours, keep double precision."""
    fields = {name: record[name] for name in record.names or ()}
    doubles = np.dtype([(name, float, kind.shape) for name, kind in fields.items()])
    _require(file, 2 * count * (doubles.itemsize // 8) - 1)  # a digit and a space for each
    values = read_lines(islice(filter(bytes.strip, file), count), doubles, 1)
    if len(values) < count:
        raise ValueError(f"it has {len(values):,} of {count:,}")
    return values.astype([(n, k if k.itemsize < 4 else doubles[n]) for n, k in fields.items()])


def _from_lzf(file: BinaryIO, count: int, record: np.dtype[Any]) -> Array:
    """Read one compressed block, which holds all of each field in turn, and no padding."""
    fields = [(name, record[name]) for name in record.names or () if name[0] != "_"]
    packed, size = struct.unpack("<II", file.read(8))
    if size != count * np.dtype(fields).itemsize or size > _MOST_COMPRESSION * packed:
        raise ValueError("they do not match the header")
    content = lzf.decompress(file.read(_require(file, packed)), size)
    (block,) = np.frombuffer(content, [(name, kind, (count,)) for name, kind in fields])
    return np.rec.fromarrays([block[name] for name, _ in fields], fields)


def _require(file: BinaryIO, size: int) -> int:
    """Return `size`, if the file has that many bytes left."""
    if (left := os.fstat(file.fileno()).st_size - file.tell()) < size:
        raise InputError(f"the file is truncated: the header needs {size - left:,} more bytes")
    return size
