"""Read the meshes that users bring, and refuse those that are damaged or describe no solid."""

import io
import logging
import re
from pathlib import Path

import numpy as np
import trimesh

from sograb_ros.errors import InputError
from sograb_ros.limits import MAX_MESH_BYTES

_SUFFIXES = (".stl", ".obj", ".ply", ".off")
_SCENES = (".dae", ".glb", ".gltf")  # in robots' descriptions; their readers notice a cut
_MOST_OPEN = 0.1  # of the surface's area; the Stanford bunny's open base is 0.02, a lidless box 0.2
_STL_HEADER, _STL_TRIANGLE = 84, 50  # bytes of a binary file; the header ends in their count


def mesh_files(path: Path) -> list[Path]:
    """Return the meshes in the folder `path`, or else `path` itself."""
    if not path.is_dir():
        return [path]
    found = sorted(file for file in path.iterdir() if file.suffix.lower() in _SUFFIXES)
    if not found:
        raise InputError(f"{path}: holds no file ending in {', '.join(_SUFFIXES)}")
    return found


def read_mesh(path: Path) -> trimesh.Trimesh:
    """Return a solid thing's triangles, in the file's own unit and pose."""
    mesh = read_triangles(path, _SUFFIXES)
    if np.linalg.matrix_rank(np.cov(mesh.vertices.T), hermitian=True) < 3:
        raise InputError(f"{path}: is flat, and an object needs a thickness")
    return mesh


def read_triangles(path: Path, suffixes: tuple[str, ...] = _SUFFIXES + _SCENES) -> trimesh.Trimesh:
    """Return all of a mesh file's triangles, whatever shape they have."""
    if (suffix := path.suffix.lower()) not in suffixes:
        raise InputError(f"{path}: a mesh must be one of {', '.join(suffixes)}")
    if not path.is_file():
        raise InputError(f"{path}: no such mesh file")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_MESH_BYTES:,} bytes")
    content = path.read_bytes()
    logging.getLogger("trimesh.util").setLevel(logging.ERROR)  # it warns of normals, unused here
    try:
        beside = trimesh.resolvers.FilePathResolver(str(path))  # a glTF's buffers
        loaded = trimesh.load_mesh(
            _stream(content, suffix), suffix[1:], beside, process=False, skip_materials=True
        )
        # Built anew without textures, whose seams would keep vertices from merging.
        mesh = trimesh.Trimesh(loaded.vertices, loaded.faces)
        has_surface, is_cut = mesh.area > 0, _is_cut_short(content, suffix)
    except Exception as error:  # trimesh's readers raise whatever their parsing runs into
        has_commas = re.search(rb"\d,\d+ +-?\d+,\d", content)
        cause = "it has decimal commas; export it with points" if has_commas else error
        raise InputError(f"{path}: not a readable mesh: {cause}") from None
    if is_cut:
        raise InputError(f"{path}: has fewer faces than its header says; is it cut short?")
    if not has_surface:
        raise InputError(f"{path}: holds no triangles; is it cut short, or a point cloud?")
    if not np.isfinite(loaded.vertices).all():
        raise InputError(f"{path}: some of its coordinates are not numbers")
    return mesh


def _stream(content: bytes, suffix: str) -> io.BytesIO | io.StringIO:
    """Return what trimesh is to read, less the three things that it misreads."""
    if suffix == ".obj":  # it skips any line that is indented, or has a tab after its keyword
        lines = content.decode("utf-8-sig", "replace").splitlines()
        return io.StringIO("\n".join(" ".join(line.partition("#")[0].split()) for line in lines))
    if suffix == ".ply":  # it takes the second line for the format, even if that is a comment
        header, end, body = content.partition(b"end_header")
        return io.BytesIO(re.sub(rb"(?m)^(comment|obj_info).*\n", b"", header) + end + body)
    if suffix == ".stl":  # it takes a binary file that is padded for a text file with no triangles
        count = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
        if 0 < len(content) - (size := _STL_HEADER + _STL_TRIANGLE * count) < _STL_TRIANGLE:
            return io.BytesIO(content[:size])
    return io.BytesIO(content)


def _is_cut_short(content: bytes, suffix: str) -> bool:
    """Count the lines of an OFF file or a text PLY, since trimesh takes whichever are there."""
    header, _, body = content.partition(b"end_header")
    if suffix == ".off":
        lines = re.sub(rb"#.*", b"", content).partition(b"OFF")[2].splitlines()
        first, *rows = filter(bytes.strip, lines)
        counts = first.split()[:2]
    elif suffix == ".ply" and b"format ascii" in header:
        rows = list(filter(bytes.strip, body.splitlines()))
        counts = re.findall(rb"(?m)^element +(?:vertex|face) +(\d+)", header)
    else:
        return False
    listed = sum(map(int, counts))
    if len(rows) < listed:
        return True
    last = rows[listed - 1].split()  # a face: its count of corners, and then each
    return len(counts) > 1 and last[0].isdigit() and len(last) <= int(last[0])


def check_closed(mesh: trimesh.Trimesh, name: str) -> None:
    """Refuse a mesh whose holes are so large that its inside is a guess."""
    rim = mesh.edges[trimesh.grouping.group_rows(mesh.edges_sorted, require_count=1)]
    if not len(rim):
        return
    holes = trimesh.graph.connected_component_labels(rim, len(mesh.vertices))[rim[:, 0]]
    ends = mesh.vertices[rim]
    spans = np.zeros((holes.max() + 1, 3))  # each hole's vector area; a crack's two lips cancel
    np.add.at(spans, holes, np.cross(ends[:, 0], ends[:, 1]) / 2)
    if (share := np.linalg.norm(spans, axis=1).sum() / mesh.area) > _MOST_OPEN:
        raise InputError(
            f"{name} has large holes ({share:.0%} of its area), so it encloses no solid; close them"
        )
