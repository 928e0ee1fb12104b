"""A camera's intrinsics, as ROS, Open3D or RealSense save them, or as typed."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sograb_ros.depth import Intrinsics
from sograb_ros.errors import InputError
from sograb_ros.poses import read_numbers
from sograb_ros.tables import name_key

_TYPED = re.compile(r"[\d.]+(\s*[,; ]\s*[\d.]+){3}")
_MATRIX_KEYS = ("k", "cameramatrix", "intrinsicmatrix", "camk", "intrinsics")


def read_intrinsics(given: Any, folder: Path = Path(), encoding: str = "utf-8") -> Intrinsics:
    """Read `fx,fy,cx,cy`, a 3x3 matrix, a mapping, or the name of a file that holds one."""
    source, content = "intrinsics", given
    if isinstance(given, str) and _TYPED.fullmatch(given.strip()):
        content = re.findall(r"[\d.]+", given)
    elif isinstance(given, str | Path):
        source, content = str(given), read_numbers(folder / given, encoding)
    try:
        if isinstance(content, Mapping):
            return _from_mapping({name_key(str(key)): value for key, value in content.items()})
        return Intrinsics(*_from_matrix(content))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InputError(f"{source}: give fx, fy, cx and cy, or a 3x3 camera matrix") from None


def _from_mapping(entries: Mapping[str, Any]) -> Intrinsics:
    def entry(*keys: str) -> Any:
        found = next((entries[key] for key in keys if key in entries), None)
        return found["data"] if isinstance(found, Mapping) else found

    named = [entry("fx"), entry("fy"), entry("cx", "ppx"), entry("cy", "ppy")]
    width, height = entry("width", "imagewidth"), entry("height", "imageheight")
    terms = entry("d", "distortioncoefficients", "distcoeffs", "distortion", "coeffs") or ()
    return Intrinsics(
        *_from_matrix(entry(*_MATRIX_KEYS) if None in named else named),
        size=(int(width), int(height)) if width and height else None,
        distortion=tuple(np.ravel(terms).astype(float).tolist()),
        model=str(entry("distortionmodel", "model") or "").lower().removeprefix("distortion."),
    )


def _from_matrix(numbers: Any) -> tuple[float, float, float, float]:
    matrix = np.array(numbers, float)
    if matrix.size != 4:
        matrix = matrix[:3, :3] if matrix.ndim == 2 and min(matrix.shape) > 2 else matrix
        matrix = matrix.reshape(3, 3)
        matrix = matrix.T if matrix[2, :2].any() else matrix  # Open3D lists it by columns
        matrix = matrix[[0, 1, 0, 1], [0, 1, 2, 2]]
    fx, fy, cx, cy = matrix.ravel().tolist()
    return fx, fy, cx, cy
