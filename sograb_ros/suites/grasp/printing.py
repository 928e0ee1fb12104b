"""Write test objects as STL files in millimetres, the unit that slicers assume."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sograb_ros.errors import InputError
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.shapes import object_mesh
from sograb_ros.paths import safe_name


@dataclass(frozen=True)
class StlFile:
    """One written object."""

    name: str
    path: Path
    size_mm: list[float]  # along x, y and z
    watertight: bool


def write_stl_files(specs: Sequence[ObjectSpec], folder: Path) -> list[StlFile]:
    """Write every object, or none if any is unusable or would replace a different file."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file, and the objects need a folder")
    files: dict[str, tuple[StlFile, bytes]] = {}
    for spec in specs:
        mesh = object_mesh(spec).apply_scale(1000)
        path, content = folder / f"{safe_name(spec.name)}.stl", mesh.export(file_type="stl")
        key = path.name.lower()  # a printer's memory card ignores letter case
        if key in files:
            raise InputError(f"{files[key][0].name} and {spec.name} would both be {path}")
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and differs; remove it, or choose another folder")
        size = mesh.extents.round(3).tolist()
        files[key] = StlFile(spec.name, path, size, bool(mesh.is_watertight)), content
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in files.values():
        file.path.write_bytes(content)
    return [file for file, _ in files.values()]
