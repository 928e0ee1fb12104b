"""Push: slide an edge towards the centre."""

import numpy as np

from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings, Stroke, across, direction

DISTANCE = 0.10  # m


def push(outline: Outline, settings: PrimitiveSettings) -> Stroke:
    """Press on the middle of the short edge, and move towards the centre."""
    edge = outline.short_edge_middle()
    inward = direction(edge, outline.centre)
    start = edge + settings.tool_inset * inward
    path = np.array([[*start, 0], [*(start + DISTANCE * inward), 0]])
    return Stroke(path, across(inward), tool=True)
