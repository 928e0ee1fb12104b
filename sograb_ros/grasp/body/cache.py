"""Build each object's model once, and keep it in the user's cache folder."""

import hashlib
from functools import lru_cache
from pathlib import Path

import joblib
import numpy as np
import trimesh
from filelock import FileLock
from platformdirs import user_cache_path

from sograb_ros.geometry import Array
from sograb_ros.grasp.body.build import Detail, build_model
from sograb_ros.grasp.body.model import BodyModel

_MOST_BYTES = 2 * 10**9  # about forty objects; those unused for longest go first
# A change in these outdates a model.
_RECIPE = ("build.py", "cells.py", "model.py", "solid.py", "../../meshes.py")


def model_of(mesh: trimesh.Trimesh, poisson: float) -> BodyModel:
    """Return the model of a mesh in metres. Processes that want the same one wait for the first."""
    vertices, faces = np.asarray(mesh.vertices, float), np.asarray(mesh.faces, np.int64)
    return _model_of(vertices.tobytes(), faces.tobytes(), poisson)


@lru_cache(maxsize=2)
def _model_of(vertices: bytes, faces: bytes, poisson: float) -> BodyModel:
    arrays = np.frombuffer(vertices).reshape(-1, 3), np.frombuffer(faces, np.int64).reshape(-1, 3)
    recipe = [(Path(__file__).parent / name).read_bytes() for name in _RECIPE]
    folder = user_cache_path("sograb") / "bodies"
    try:
        memory = joblib.Memory(folder, verbose=0)
        with FileLock(folder / f"{hashlib.sha256(vertices).hexdigest()[:2]}.lock"):
            model: BodyModel = memory.cache(_build)(*arrays, poisson, recipe)
            memory.reduce_size(_MOST_BYTES)
    except OSError:  # a home folder that is read-only or full costs only time
        return _build(*arrays, poisson, recipe)
    return model


def _build(vertices: Array, faces: Array, poisson: float, recipe: list[bytes]) -> BodyModel:
    return build_model(trimesh.Trimesh(vertices, faces, process=False), poisson, Detail())
