"""Build each object's model once, and keep it in the user's cache folder."""

import hashlib
import zipfile
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from filelock import FileLock
from platformdirs import user_cache_path
from scipy import sparse

from sograb_ros.grasp.body.build import Detail, build_model
from sograb_ros.grasp.body.model import BodyModel

_MOST_BYTES = 2 * 10**9  # about forty objects; those unused for longest go first
# A change in these outdates a model.
_RECIPE = ("build.py", "cells.py", "cholesky.py", "model.py", "solid.py", "../../meshes.py")
_SPARSE = ("data", "indices", "indptr", "shape")


def model_of(mesh: trimesh.Trimesh, poisson: float) -> BodyModel:
    """Return the model of a mesh in metres. Processes that want the same one wait for the first."""
    vertices, faces = np.asarray(mesh.vertices, float), np.asarray(mesh.faces, np.int64)
    return _model_of(vertices.tobytes(), faces.tobytes(), poisson)


@lru_cache(maxsize=2)
def _model_of(vertices: bytes, faces: bytes, poisson: float) -> BodyModel:
    arrays = np.frombuffer(vertices).reshape(-1, 3), np.frombuffer(faces, np.int64).reshape(-1, 3)
    recipe = [(Path(__file__).parent / name).read_bytes() for name in _RECIPE]
    key = hashlib.sha256(b"".join([vertices, faces, repr(poisson).encode(), *recipe])).hexdigest()
    file, model = user_cache_path("sograb") / "bodies" / f"{key}.npz", None
    # A home folder that is read-only or full costs only time.
    with suppress(OSError), FileLock(file.with_name(f"{key[:2]}.lock")):
        if (model := _read(file)) is None:
            model = build_model(trimesh.Trimesh(*arrays, process=False), poisson, Detail())
            np.savez(file, **_flattened(model))
        file.touch()
        _trim(file.parent)
    return model or build_model(trimesh.Trimesh(*arrays, process=False), poisson, Detail())


def _read(file: Path) -> BodyModel | None:
    """Return None for a file that is missing, cut short or fails its checksums."""
    with suppress(Exception), zipfile.ZipFile(file) as archive:  # damage raises errors of any kind
        if archive.testzip() is None:
            with np.load(file, allow_pickle=False) as arrays:
                model: BodyModel = _restored(BodyModel, arrays)
            return model
    return None


def _flattened(value: Any, name: str = "") -> dict[str, Any]:
    """Return the arrays in a value, by dotted names."""
    if not (is_dataclass(value) or sparse.issparse(value)):
        return {name: value}
    parts = [field.name for field in fields(value)] if is_dataclass(value) else _SPARSE
    nested = (_flattened(getattr(value, part), f"{name}.{part}") for part in parts)
    return {key: array for each in nested for key, array in each.items()}


def _restored(kind: Any, arrays: Any, name: str = "") -> Any:
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(*(_restored(each.type, arrays, f"{name}.{each.name}") for each in fields(kind)))
    if kind is sparse.csr_matrix:
        *parts, shape = (arrays[f"{name}.{part}"] for part in _SPARSE)
        return sparse.csr_matrix(tuple(parts), shape)
    return float(arrays[name]) if kind is float else arrays[name]


def _trim(folder: Path) -> None:
    files = sorted(folder.glob("*.npz"), key=lambda file: -file.stat().st_mtime)
    for file, total in zip(files, accumulate(file.stat().st_size for file in files), strict=True):
        if total > _MOST_BYTES:
            file.unlink()
