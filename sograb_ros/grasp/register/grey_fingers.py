"""Tell fingers in a darker or paler shade of the object's colour from a shadow on the object."""

import numpy as np

from sograb_ros.geometry import Array
from sograb_ros.grasp.find import colours
from sograb_ros.grasp.find.clusters import Pieces
from sograb_ros.grasp.register.surface import Surface
from sograb_ros.grasp.scan import MIN_POINTS, Scan

_FEW = 0.01  # of a scan; so few odd shades are its own glints and marks
_MOST = 0.7  # of a scan; so many mean that the light has changed
_CLEAR = 0.05  # of the object's size; a shadow on a swelling stands out less than this
_STANDING = 0.2  # of a piece; the rest of a finger may be sunk into where the object was


def odd_shades(before: Scan, after: Scan) -> Array:
    """Return which points of AFTER have a shade that BEFORE lacks, if they could be fingers."""
    none = np.zeros(len(after), bool)
    if before.colours is None or after.colours is None:
        return none
    odd = ~colours.like(after.colours, before.colours, colours.SAME_LIGHT)
    return odd if _FEW < odd.mean() < _MOST and (~odd).sum() >= MIN_POINTS else none


def standing_clear(surface: Surface, points: Array) -> Array:
    """Return which aligned points belong to a piece that stands out from the object."""
    pieces = Pieces.of(points)
    match = surface.match(points.astype(float), np.zeros(points.shape))
    piece = pieces.piece[pieces.cell_of]
    clear = (match.distance > _CLEAR * surface.size) & (match.gap > 0)
    standing = np.bincount(piece, clear) > _STANDING * np.bincount(piece)
    return np.asarray(standing[piece] & ~(match.over & (np.abs(match.gap) < surface.pitch / 2)))
