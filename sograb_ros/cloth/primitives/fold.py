"""Fold: carry a corner over the cloth to another."""

import numpy as np

from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings, Stroke, pinching

END_HEIGHT = 0.03  # m, at both ends
PEAK_HEIGHT = 0.11  # m above the table


def fold(outline: Outline, settings: PrimitiveSettings) -> Stroke:
    """Take the top-left corner to the opposite one, on a triangle."""
    corner, right, opposite, below = outline.corners
    near, far = sorted([right, below], key=lambda other: float(np.linalg.norm(other - corner)))
    targets = {"diagonal": opposite, "along_long_edge": far, "along_short_edge": near}
    target = targets[settings.fold_to]
    peak = (corner + target) / 2
    path = np.array([[*corner, END_HEIGHT], [*peak, PEAK_HEIGHT], [*target, END_HEIGHT]])
    return Stroke(path, pinching(outline), folds=True)
