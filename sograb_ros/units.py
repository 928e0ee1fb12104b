"""Tell clouds in metres from clouds in millimetres."""

from typing import Literal

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

Units = Literal["m", "mm"]
METRES_PER = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
# No scan of a grasp is 5 m across, and no grasped object is under 5 mm.
UNIT_DIVIDE = 5.0


def check_units(points: Array, units: Units) -> None:
    """Refuse finite (n, 3) points whose size suggests that they are in the other unit."""
    low, high = np.percentile(points[:: len(points) // 20_000 + 1], [2, 98], axis=0)
    size = float((high - low).max())
    if units == "m" and size > UNIT_DIVIDE:
        raise InputError(f"the cloud is {size:.0f} m across; if it is in mm, give --units mm")
    if units == "mm" and 0 < size < UNIT_DIVIDE:
        raise InputError(f"the cloud is {size:.2g} mm across; if it is in metres, give --units m")
