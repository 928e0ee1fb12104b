"""Write test objects as STL files in millimetres, the unit that slicers assume."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import trimesh
from trimesh.exchange.stl import export_stl

from sograb_ros.errors import InputError
from sograb_ros.outputs import write_outputs
from sograb_ros.paths import safe_name


def write_stl_files(
    meshes: Sequence[tuple[str, trimesh.Trimesh]], folder: Path
) -> list[dict[str, Any]]:
    """Write and describe every object, or none if one would replace a different file."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file, and the objects need a folder")
    files: dict[str, dict[str, Any]] = {}
    contents = {}
    for name, mesh in meshes:
        path, content = folder / f"{safe_name(name)}.stl", export_stl(mesh.apply_scale(1000))
        key = path.name.lower()  # a printer's memory card ignores letter case
        if key in files:
            raise InputError(f"{files[key]['name']} and {name} would both be {path}")
        size, closed, contents[path] = mesh.extents.round(3).tolist(), mesh.is_watertight, content
        files[key] = {"name": name, "path": str(path), "size_mm": size, "watertight": bool(closed)}
    write_outputs(contents)
    return list(files.values())
