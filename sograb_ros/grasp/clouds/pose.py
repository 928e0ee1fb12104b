"""A 4x4 pose from a text, CSV, JSON, YAML or NumPy file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, rigid_pose
from sograb_ros.grasp.register.axes import nearest_rotation
from sograb_ros.limits import MAX_SETTINGS_BYTES
from sograb_ros.settings import read_yaml
from sograb_ros.tables import name_key, read_table

_KEYS = (
    "transform",
    "transforms",
    "transformation",
    "matrix",
    "pose",
    "init",
    "floatmatrix",
    "data",
)


def read_pose(path: Path, clouds: tuple[Path, Path] | None = None) -> Array:
    """Read a pose, with its translation in the file's own unit.

    JSON and YAML may hold the matrix under a key such as `transform`, or one pose for each of the
    `clouds` (BEFORE and AFTER) under its file name. The result then moves AFTER onto BEFORE.
    """
    content = read_numbers(path)
    while isinstance(content, Mapping):
        entries = {name_key(str(key)): value for key, value in content.items()}
        if clouds and (poses := _of_clouds(entries, clouds)):
            before, after = (as_pose(pose, path) for pose in poses)
            return np.asarray(np.linalg.inv(before) @ after)
        known = [entries[key] for key in _KEYS if key in entries]
        if not known and len(entries) != 1:
            names = ", ".join(map(str, content))
            raise InputError(f"{path}: no `transform`, nor a pose for each cloud, in {names:.100}")
        content = (known or list(entries.values()))[0]
    return as_pose(content, path)


def read_numbers(path: Path) -> Any:
    """Return a small matrix from a text or NumPy file, or whatever a JSON or YAML file holds."""
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return _from_npy(path)
    if suffix in (".json", ".yaml", ".yml"):
        return _from_json(path) if suffix == ".json" else read_yaml(path)
    return np.column_stack([column.numbers() for column in read_table(path, max_rows=16).columns])


def _of_clouds(entries: Mapping[str, Any], clouds: tuple[Path, Path]) -> list[Any]:
    poses = [entries.get(name_key(c.name), entries.get(name_key(c.stem))) for c in clouds]
    return [] if None in poses else poses


def _from_npy(path: Path) -> Any:
    try:
        matrix = np.lib.format.open_memmap(path, "r")  # reads only the header, and no pickle
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    return matrix if matrix.size <= 16 else None


def _from_json(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return json.loads(file.read(MAX_SETTINGS_BYTES))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON under {MAX_SETTINGS_BYTES:,} bytes: {error}") from None


def as_pose(numbers: Any, source: Path | str) -> Array:
    """Return 4x4 or 3x4 numbers as a rigid pose, or refuse them in the name of `source`."""
    try:
        matrix = np.array(numbers, float).squeeze()
    except (TypeError, ValueError, OverflowError):
        matrix = np.empty(0)
    if matrix.shape in ((16,), (12,)):
        matrix = matrix.reshape(-1, 4)
    if matrix.shape == (3, 4):
        matrix = np.vstack([matrix, [0, 0, 0, 1]])
    with np.errstate(over="ignore", invalid="ignore"):
        pose = rigid_pose(matrix, str(source))
    pose[:3, :3] = nearest_rotation(pose[:3, :3])  # rounded digits would read as a stretch
    return pose
