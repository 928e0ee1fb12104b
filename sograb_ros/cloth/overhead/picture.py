"""A picture of what a final ratio was computed from."""

import numpy as np

from sograb_ros.cloth.overhead.ratio import Evidence, Measurement
from sograb_ros.cloth.overlay import draw_overlay
from sograb_ros.geometry import Array


def draw_masks(evidence: Evidence, measurement: Measurement) -> Array:
    """Return before and after side by side, in RGB.

    The cloth is magenta, a fold's top half cyan, and the masked arm and weight yellow.
    """
    top = np.zeros_like(measurement.after) if measurement.top is None else measurement.top
    before = f"before: {measurement.initial_area * 1e4:.0f} cm2"
    after = f"after: {measurement.final_area * 1e4:.0f} cm2, ratio {measurement.final_ratio:.2f}"
    masks = [measurement.after, top, measurement.masked]
    return np.hstack(
        [
            draw_overlay(evidence.before.colours, [measurement.before], before),
            draw_overlay(evidence.after.colours, masks, after),
        ]
    )
