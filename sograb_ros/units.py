"""Units of length, and the checks that tell one from another."""

from typing import Literal

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

Units = Literal["m", "mm"]
METRES_PER = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
# No scan of a grasp is 5 m across, and no grasped object is under 5 mm.
UNIT_DIVIDE = 5.0
_COARSEST = 1e-4  # m between the values that a coordinate can take; a good camera's noise


def agreed_scale(given: float | None, stored: float | None, says: str) -> float | None:
    """Return a depth image's metres for each count, unless the user and its source disagree."""
    if given and stored and not np.isclose(given, stored, rtol=1e-3):
        raise InputError(f"its depth scale is given as {given:g} m, but {says} {stored:g}")
    return given or stored


def check_units(points: Array, units: Units) -> None:
    """Refuse finite (n, 3) points whose size suggests the other unit, or that lack the digits."""
    sample = points[:: len(points) // 20_000 + 1]
    low, high = np.percentile(sample, [2, 98], axis=0)
    size = float((high - low).max())
    if units == "m" and size > UNIT_DIVIDE:
        raise InputError(f"the cloud is {size:.0f} m across; if it is in mm, give --units mm")
    if units == "mm" and 0 < size < UNIT_DIVIDE:
        raise InputError(f"the cloud is {size:.2g} mm across; if it is in metres, give --units m")
    step = METRES_PER[units] * np.spacing(np.abs(low).max().astype(np.float32))
    if step > _COARSEST and (sample == sample.astype(np.float32)).all():
        raise InputError(
            f"so far from the origin, single precision rounds the points to {1000 * step:.2g} mm; "
            "save them as doubles, or nearer to it"
        )
