"""What stands between the camera and the cloth: the arm that holds it, and the weight."""

from dataclasses import dataclass

import cv2
import numpy as np

from sograb_ros.cloth.masks import despeckled, grow, polygon_mask, solid, touching
from sograb_ros.cloth.overhead.change import Change, find_change
from sograb_ros.cloth.overhead.masks import FlatCloth
from sograb_ros.cloth.overhead.top_view import TopView
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, Vector

_FRINGE = 2  # cells; a camera mixes near and far along an edge
_LONGEST_HIDDEN = 0.3  # m; cloth that first shows this far below the tip has fallen
_MIN_WEIGHT_HEIGHT = 0.005  # m, more than a wrinkle that it raises
_MIN_WEIGHT_AREA = 4e-4  # m², a 2 cm square
_ARM_SHADES = (0.55, 0.7, 0.85, 1.0)  # shares of the light that reach cloth under the arm


@dataclass(frozen=True)
class Hold:
    """Where the arm holds the cloth, pointing down."""

    tip: Vector
    ceiling: float  # m; all above it is the arm, since cloth does not rise over what holds it
    radius: float  # m of the fingers or the tool, between the tip and the ceiling


def find_arm(view: TopView, change: Change, flat: FlatCloth, hold: Hold) -> Array:
    """Return the cells that the arm covers. No model of it is needed, so cables count too."""
    arm = despeckled((view.smooth_heights > hold.ceiling) | change.raised & view.at_base())
    ends = np.rint(view.pixels([hold.tip, (*hold.tip[:2], hold.ceiling)])).astype(int)
    shaft = np.zeros(arm.shape, np.uint8)
    width = max(1, round(2 * hold.radius / view.cell))
    cv2.line(shaft, tuple(ends[0].tolist()), tuple(ends[1].tolist()), 1, width)
    arm |= shaft.view(bool)

    # Black or shiny parts of the arm return no depth, and neither does its projector's shadow.
    alike = flat.resembles(view.colours, _ARM_SHADES)
    blind = np.isnan(view.heights) & change.recoloured & ~alike
    return grow(touching(arm | blind, arm), _FRINGE)


def cloth_behind(arm: Array, visible: Array, view: TopView, hold: Hold) -> Array:
    """Return the cloth that the arm hides, as straight edges from where it vanishes to the tip."""
    beside = visible & grow(arm, 3)
    fallen = view.heights[beside] < hold.tip[2] - _LONGEST_HIDDEN
    if not beside.any() or fallen.mean() > 0.5:
        return np.zeros_like(arm)  # the cloth has slipped
    vanishing = np.argwhere(beside)[:, ::-1]
    turns = np.linspace(0, 2 * np.pi, 16)
    grip = hold.tip + hold.radius * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    corners = np.vstack([vanishing, view.pixels(grip)]).astype(np.float32)
    return np.asarray(arm & polygon_mask(cv2.convexHull(corners)[:, 0], arm.shape))


def find_weight(before: TopView, weighted: TopView, flat: FlatCloth) -> Array:
    """Return the cells that the weight covers, from the cloth seen without it and with it."""
    change = find_change(before, weighted)
    tall = change.rise > max(_MIN_WEIGHT_HEIGHT, change.rise_limit)
    shiny = np.isnan(weighted.heights) & change.recoloured
    weight = touching(despeckled(tall | shiny), flat.mask)
    if before.area(weight) < _MIN_WEIGHT_AREA:
        raise InputError("no weight is in view on the cloth")
    return grow(solid(weight), _FRINGE)
