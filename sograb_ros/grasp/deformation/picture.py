"""Colours and a small picture for a deformation map."""

import numpy as np

from sograb_ros.geometry import Array, look_at
from sograb_ros.grasp.picture import UNSEEN, Ramp, render, with_legend
from sograb_ros.grasp.scan import Scan

DENT, UNMOVED, BULGE = (33, 102, 172), (240, 236, 226), (178, 24, 43)
DEFORMATION = Ramp((DENT, UNMOVED, BULGE), -1, (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1))
colour_scale, deformation_colours = DEFORMATION.scale, DEFORMATION.colours  # of values in metres
_CORNERS = ((-0.6, -1, 1.1), (0.6, 1, 1.1))  # directions to look from, for want of cameras
_ASIDE = np.array([[0.8, 0, -0.6], [0, 1, 0], [0.6, 0, 0.8]])  # turns a lone camera's view by 37°
_PANEL = 240  # pixels


def deformation_png(after: Scan, signed: Array, scale: float | None = None) -> bytes:
    """Draw the grasped scan from its first two cameras, coloured by deformation."""
    scale = scale or colour_scale(signed)
    turns = list(after.cameras[:2, :3, :3]) or [look_at(c, np.zeros(3))[:3, :3] for c in _CORNERS]
    colours = deformation_colours(signed, scale)
    panels = [
        render(after.points @ turn, colours, _PANEL) for turn in [*turns, turns[0] @ _ASIDE][:2]
    ]
    ticks = f"{-scale * 1000:g} mm dent", "0", f"+{scale * 1000:g} mm bulge"
    return with_legend(panels, DEFORMATION, ticks, {"not in both": UNSEEN})
