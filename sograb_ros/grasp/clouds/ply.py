"""The vertices of a PLY file, in text or either byte order."""

from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.clouds import records

_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_OLD_NAMES = ["char", "uchar", "short", "ushort", "int", "uint", "float", "double"]
_CODES = ["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"]
_TYPES = dict(zip(_OLD_NAMES, _CODES, strict=True)) | {np.dtype(c).name: c for c in _CODES}
_COLOUR_NAMES = [
    ("red", "green", "blue"),
    ("diffuse_red", "diffuse_green", "diffuse_blue"),
    ("r", "g", "b"),
    ("rf", "gf", "bf"),
]


@dataclass
class _Element:
    name: str
    count: int
    fields: list[tuple[str, str]] = field(default_factory=list)
    list_bytes: int = 0  # the least that its lists take

    @property
    def least_bytes(self) -> int:
        return self.count * (np.dtype(self.fields).itemsize + self.list_bytes)


def read_ply(file: BinaryIO) -> tuple[Array, Array | None]:
    """Return the vertices' records and their uint8 colours, if they have any."""
    order, elements = _header(file)
    names = [element.name for element in elements]
    if "vertex" not in names:
        raise InputError("the cloud has no points")
    position = names.index("vertex")
    vertex, record = elements[position], np.dtype(elements[position].fields)
    records.check_size(vertex.count, record)
    if any(element.count and element.list_bytes for element in elements[: position + 1]):
        raise InputError("lists in or before the vertices are not supported")

    if order:
        records.require_bytes(file, sum(element.least_bytes for element in elements))
        file.seek(sum(element.least_bytes for element in elements[:position]), 1)
        ordered = np.dtype([(name, order + code) for name, code in vertex.fields])
        values = records.read_binary(file, vertex.count, ordered)
    else:
        _skip_lines(file, elements[:position])
        values = records.read_text(file, vertex.count, record)
        _skip_lines(file, elements[position + 1 :])
    return values, _colours(values, dict(vertex.fields))


def _header(file: BinaryIO) -> tuple[str, list[_Element]]:
    order, elements = None, []
    for words in records.header_lines(file):
        match words:
            case ["format", name, _] if name in _BYTE_ORDERS:
                order = _BYTE_ORDERS[name]
            case ["element", name, count] if count.isdecimal():
                elements.append(_Element(name, int(count)))
            case ["property", "list", length, item, _] if elements and {length, item} <= {*_TYPES}:
                items = 3 if elements[-1].name == "face" and not elements[-1].list_bytes else 0
                sizes = [np.dtype(_TYPES[kind]).itemsize for kind in (length, item)]
                elements[-1].list_bytes += sizes[0] + items * sizes[1]
            case ["property", kind, name] if (
                elements and kind in _TYPES and name not in dict(elements[-1].fields)
            ):
                elements[-1].fields.append((name, _TYPES[kind]))
            case ["end_header"]:
                break
            case _ if words[0] not in ("ply", "comment", "obj_info"):
                raise InputError(f"cannot read the header line {' '.join(words)!r:.60}")
    if order is None:
        raise InputError("the header names no format")
    return order, elements


def _skip_lines(file: BinaryIO, elements: list[_Element]) -> None:
    lines = filter(bytes.strip, file)
    for element in elements:
        if element.least_bytes and not all(next(lines, None) for _ in range(element.count)):
            raise InputError(f"the file is truncated in its {element.name!r:.40} lines")


def _colours(values: Array, types: dict[str, str]) -> Array | None:
    for names in _COLOUR_NAMES:
        if set(names) <= types.keys():
            colours = np.nan_to_num(np.column_stack([values[name] for name in names]))
            if types[names[0]].startswith("f") and colours.max() <= 1:
                colours = np.round(colours.clip(0) * 255)
            elif types[names[0]] == "u2" and colours.max() > 255:
                colours = colours // 256
            return np.asarray(colours.clip(0, 255), np.uint8)
    return None
