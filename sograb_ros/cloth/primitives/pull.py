"""Pull: stretch a cloth whose far side is fixed."""

import numpy as np

from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings, Stroke, across, direction

DISTANCE = 0.05  # m


def pull(outline: Outline, settings: PrimitiveSettings) -> Stroke:
    """Press on the middle of the short edge, and move away from the centre."""
    edge = outline.short_edge_middle()
    inward = direction(edge, outline.centre)
    start = edge + settings.tool_inset * inward
    path = np.array([[*start, 0], [*(start - DISTANCE * inward), 0]])
    return Stroke(path, across(inward), tool=True, weighted=True, held=True)
