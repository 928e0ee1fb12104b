"""The triangles of each mesh format, and the unit that a file declares.

trimesh cuts every polygon into a fan, which spills out of a concave one. So it reads only the
formats of triangles, and other polygons are cut here.
"""

import io
import itertools
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import collada
import numpy as np
import trimesh
from collada.common import DaeBrokenRefError, DaeUnsupportedError
from mapbox_earcut import triangulate_float64
from numpy.typing import ArrayLike
from trimesh.exchange.ply import load_ply

from sograb_ros.geometry import Array

_STL_HEADER, _STL_TRIANGLE = 84, 50  # bytes of a binary file; the header ends in their count
_Polygons = tuple[Any, Iterable[Any]]  # the vertices, and each face's indices into them


def parse(content: bytes, path: Path) -> tuple[Array, float | None]:
    """Return (n, 3, 3) corners, and the metres in their unit if the file says."""
    logging.getLogger("trimesh.util").setLevel(logging.ERROR)  # it warns of normals, unused here
    kind = path.suffix.lower()[1:]
    if kind == "dae":
        return _collada(content)
    if read := {"obj": _obj, "off": _off, "ply": _ply}.get(kind):
        return _triangles(*read(content)), None
    if kind == "stl":  # trimesh takes a binary file that is padded for a text file
        count = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
        if 0 < len(content) - (size := _STL_HEADER + _STL_TRIANGLE * count) < _STL_TRIANGLE:
            content = content[:size]
    beside = trimesh.resolvers.FilePathResolver(str(path))  # a glTF's buffers
    scene = trimesh.load_scene(
        io.BytesIO(content), kind, beside, process=False, skip_materials=True
    )
    metres = trimesh.units.unit_conversion(scene.units, "m") if scene.units else None
    return scene.to_mesh().triangles, metres


def _collada(content: bytes) -> tuple[Array, float | None]:
    harmless = [DaeUnsupportedError, DaeBrokenRefError]  # as of lights and textures
    document, found = collada.Collada(io.BytesIO(content), ignore=harmless), [_triangles([], [])]
    for geometry in document.scene.objects("geometry"):
        for part in filter(len, geometry.primitives()):
            faces, ranges = part.vertex_index, getattr(part, "polyindex", None)
            faces = faces if ranges is None else np.split(faces, ranges[1:, 0])
            found.append(_triangles(part.vertex, faces))
    return np.concatenate(found), document.assetInfo.unitmeter


def _obj(content: bytes) -> _Polygons:
    vertices, faces = [], []  # of tuples, which the garbage collector soon stops visiting
    for key, *values in _rows(content):
        if key == "v":
            vertices.append(tuple(values[:3]))
        elif key == "f":  # a negative index counts back from the latest vertex
            indices = (int(value.partition("/")[0]) for value in values)
            faces.append(tuple(i + len(vertices) if i < 0 else i - 1 for i in indices))
    return vertices, faces


def _off(content: bytes) -> _Polygons:
    counts, *rows = _rows(re.sub(rb"#.*", b"", content).partition(b"OFF")[2])
    first, count = map(int, counts[:2])
    _check_whole(rows, first + count)
    faces = (list(map(int, row[1 : int(row[0]) + 1])) for row in rows[first : first + count])
    return [row[:3] for row in rows[:first]], faces


def _ply(content: bytes) -> _Polygons:
    header, end, body = content.partition(b"end_header")
    # trimesh takes the second line for the format, even if that is a comment.
    header = re.sub(rb"(?m)^(comment|obj_info).*\n", b"", header)
    counts = re.findall(rb"(?m)^element +(?:vertex|face) +([1-9]\d*)", header)
    if b"format ascii" in header and len(counts) > 1:
        _check_whole(list(_rows(body)), sum(map(int, counts)))
    loaded = load_ply(io.BytesIO(header + end + body), fix_texture=False, skip_materials=True)
    if "faces" not in loaded:
        return [], []
    face = loaded["metadata"]["_ply_raw"]["face"]
    lists = face["data"][next(name for name in face["properties"] if name.startswith("vertex_ind"))]
    return loaded["vertices"], lists["f1"] if lists.dtype.names else lists


def _check_whole(rows: list[list[str]], listed: int) -> None:
    """Look for the last face that a header lists: its count of corners, and then each."""
    if len(rows) < listed or len(rows[listed - 1]) <= float(rows[listed - 1][0]):
        raise ValueError("it has fewer faces than its header says")


def _rows(content: bytes) -> Iterator[list[str]]:
    lines = re.sub(r"\\\r?\n", " ", content.decode("utf-8-sig", "replace")).splitlines()
    return filter(None, (line.partition("#")[0].split() for line in lines))


def _triangles(vertices: ArrayLike, faces: Iterable[Any]) -> Array:
    """Cut polygons into triangles that face as they do, by clipping ears."""
    points, found = np.array(vertices, float), [np.empty((0, 3, 3))]
    for count, group in itertools.groupby(sorted(faces, key=len), len):
        if (indices := np.array(list(group), int)).min(initial=0) < 0:
            raise ValueError("a face names a vertex before the first")
        corners = points[indices]
        if count == 3:
            found.append(corners)
        elif count > 3:
            normals = np.cross(corners, np.roll(corners, -1, axis=1)).sum(axis=1)
            outlines = np.take_along_axis(corners, abs(normals).argsort()[:, None, :2], axis=2)
            ends = np.array([count], np.uint32)
            ears = (triangulate_float64(each, ends).reshape(-1, 3) for each in outlines)
            found += [each[np.sort(ear)] for each, ear in zip(corners, ears, strict=True)]
    return np.concatenate(found)
