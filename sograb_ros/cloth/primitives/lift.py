"""Lift: raise a corner until the cloth hangs."""

import numpy as np

from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings, Stroke, pinching

START_HEIGHT = 0.03  # m
RISE = 0.35  # m


def lift(outline: Outline, settings: PrimitiveSettings) -> Stroke:
    """Go straight up from the top-left corner."""
    corner = outline.corners[0]
    path = np.array([[*corner, START_HEIGHT], [*corner, START_HEIGHT + RISE]])
    return Stroke(path, pinching(outline), held=True)
