"""A camera's intrinsics, as ROS, OpenCV, Open3D, RealSense or Zivid save them, or as typed."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sograb_ros.depth import FISHEYE, ROI_FIELDS, Intrinsics
from sograb_ros.errors import InputError
from sograb_ros.poses import read_numbers
from sograb_ros.tables import name_key

_TYPED = re.compile(r"[\d.]+(\s*[,; ]\s*[\d.]+){3}")
_MATRIX_KEYS = ("k", "cameramatrix", "intrinsicmatrix", "camk", "intrinsics")
_TERMS_KEYS = (
    "d",
    "dist",
    "distortion",
    "distortioncoefficients",
    "coeffs",
    "distcoeff",
    "distcoeffs",
)
_TERMS = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")  # in OpenCV's order
_SCALE_KEYS = ("depthscale", "depthmapfactor")
_READ = {*_TERMS_KEYS, *_TERMS, *_SCALE_KEYS, "distortionmodel"}
_MATTERS = re.compile(r"dist(?!ance)|coef|scale|depth.*(unit|factor)|^[kps]\d+$")
_MOST_METRES, _LEAST_COUNTS = 0.02, 100  # a scale between the two is BOP's, in mm for each count


def read_intrinsics(given: Any, folder: Path = Path(), encoding: str = "utf-8") -> Intrinsics:
    """Read `fx,fy,cx,cy`, a 3x3 matrix, a mapping, or the name of a file that holds one."""
    source, content = "intrinsics", given
    if isinstance(given, str) and _TYPED.fullmatch(given.strip()):
        content = re.findall(r"[\d.]+", given)
    elif isinstance(given, str | Path):
        source, content = str(given), read_numbers(folder / given, encoding)
    try:
        if isinstance(content, Mapping):
            return _from_mapping(content)
        return Intrinsics(*_from_matrix(content))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(f"{source}: give fx, fy, cx and cy, or a 3x3 camera matrix") from None


def _from_mapping(content: Mapping[Any, Any]) -> Intrinsics:
    leaves = sorted(_leaves(content), key=lambda leaf: leaf[0])
    for _, name, value in leaves:
        if _MATTERS.search(key := name_key(name)) and key not in _READ and np.any(value):
            raise InputError(f"{name} seems to be a depth scale or a lens term, and is not known")

    def entry(*keys: str) -> Any:
        """Return the outermost value of any of the keys."""
        found = [leaf for key in keys for leaf in leaves if name_key(leaf[1]) == key]
        if any(leaf[:2] == found[0][:2] and leaf != found[0] for leaf in found):
            raise InputError("it describes several cameras; keep only the depth image's")
        return found[0][2] if found else None

    named = [entry("fx"), entry("fy"), entry("cx", "ppx"), entry("cy", "ppy")]
    matrix = entry(*_MATRIX_KEYS) if None in named else named
    model = str(entry("distortionmodel", "model") or "").lower().removeprefix("distortion.")
    names = _TERMS[:2] + _TERMS[4:6] if model in FISHEYE else _TERMS
    terms = np.ravel(entry(*_TERMS_KEYS) or [entry(name) or 0 for name in names]).astype(float)
    # With no distortion the image is a rectified one, which P describes. It may be all zeros.
    if not terms.any() and np.any(projection := entry("p", "projectionmatrix") or 0):
        matrix = np.reshape(projection, (3, 4))
    width, height = entry("width", "imagewidth"), entry("height", "imageheight")
    scale = float(entry(*_SCALE_KEYS) or 0)
    scale = scale if scale < _MOST_METRES else scale / 1000 if scale < _LEAST_COUNTS else 1 / scale
    whole = Intrinsics(
        *_from_matrix(matrix),
        size=(int(width), int(height)) if width and height else None,
        distortion=tuple(terms.tolist()) if terms.any() else (),
        model=model,
        depth_scale=scale or None,
    )
    roi = [int(dict(content.get("roi") or {}).get(key, 0)) for key in ROI_FIELDS]
    return whole.windowed(roi, [int(entry(key) or 0) for key in ("binningx", "binningy")])


def _leaves(content: Mapping[Any, Any], depth: int = 0) -> Iterator[tuple[int, str, Any]]:
    """Yield each value with its depth and its key. OpenCV and ROS put a matrix under `data`."""
    for key, value in content.items():
        if isinstance(value, Mapping) and "data" not in value:
            yield from _leaves(value, depth + 1) if key != "roi" else ()
        else:
            yield depth, str(key), value["data"] if isinstance(value, Mapping) else value


def _from_matrix(numbers: Any) -> tuple[float, float, float, float]:
    matrix = np.array(numbers, float)
    if matrix.size != 4:
        matrix = matrix[:3, :3] if matrix.ndim == 2 and min(matrix.shape) > 2 else matrix
        matrix = matrix.reshape(3, 3)
        matrix = matrix.T if matrix[2, :2].any() else matrix  # Open3D lists it by columns
        matrix = matrix[[0, 1, 0, 1], [0, 1, 2, 2]]
    fx, fy, cx, cy = matrix.ravel().tolist()
    return fx, fy, cx, cy
