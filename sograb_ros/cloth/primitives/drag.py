"""Drag: draw a corner along the table."""

import numpy as np

from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings, Stroke, pinching

HEIGHT = 0.01  # m
DISTANCE = 0.20  # m


def drag(outline: Outline, settings: PrimitiveSettings) -> Stroke:
    """Move the top-left corner parallel to the table."""
    heading = np.radians(settings.drag_direction_deg)
    corner = outline.corners[0]
    end = corner + DISTANCE * np.array([np.cos(heading), np.sin(heading)])
    return Stroke(np.array([[*corner, HEIGHT], [*end, HEIGHT]]), pinching(outline))
