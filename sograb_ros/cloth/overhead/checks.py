"""What must hold before the arm goes near the table on the camera's word."""

import numpy as np

from sograb_ros.cloth.masks import despeckled
from sograb_ros.cloth.overhead.masks import FlatCloth
from sograb_ros.cloth.overhead.occlusion import find_weight
from sograb_ros.cloth.overhead.top_view import TopView
from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.sets import Cloth
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

_TABLE_TOLERANCE = 0.01  # m; the drag passes this close to z = 0
_CLUTTER_HEIGHT = 0.02  # m above the table, more than any flat cloth
_CLUTTER_AREA = 10e-4  # m², more than a patch of stray depth
_TALLEST_WEIGHT = 0.12  # m; more is an operator's arm, or would meet the hand
_TOOL_ROOM = 0.04  # m, for the tool's radius and the error in its place
_SIZE_TOLERANCE = 0.15  # share of a side's length; a knit laid by hand varies by less


def check_table(view: TopView) -> TopView:
    """Return `view`, unless it shows the table away from z = 0, or something standing on it."""
    heights = view.smooth_heights
    level = 0.0 if np.isnan(heights).all() else float(np.nanmedian(heights))
    if abs(level) > _TABLE_TOLERANCE:
        raise InputError(
            f"the camera sees the table at z = {level * 1000:.0f} mm, not 0; check its calibration"
        )
    standing = despeckled(heights > level + _CLUTTER_HEIGHT) & ~view.at_base()
    if view.area(standing) > _CLUTTER_AREA:
        raise InputError(
            "something stands on the table; if it is the arm, give the rig a cloth.park out of view"
        )
    return view


def check_weight(before: TopView, weighted: TopView, flat: FlatCloth, contact: Array) -> TopView:
    """Return `weighted`, unless its weight is missing, or would be in the arm's way."""
    weight = find_weight(before, weighted, flat)
    if weighted.area(weight & (weighted.smooth_heights > _TALLEST_WEIGHT)) > _CLUTTER_AREA:
        raise InputError(f"something on the cloth is over {100 * _TALLEST_WEIGHT:.0f} cm tall")
    if np.linalg.norm(weighted.table_points()[weight] - contact[:2], axis=1).min() < _TOOL_ROOM:
        raise InputError("the weight is where the tool must press")
    return weighted


def check_laid_out(cloth: Cloth, outline: Outline) -> None:
    """Refuse an outline of another size than the cloth's: a wrong, folded or half-seen cloth."""
    if cloth.short_cm is None or cloth.long_cm is None:
        return
    short, long = found = 100 * np.array(outline.size)
    if not np.allclose(found, sorted([cloth.short_cm, cloth.long_cm]), rtol=_SIZE_TOLERANCE):
        raise InputError(
            f"the outline is {short:.0f} x {long:.0f} cm, "
            f"but {cloth.name} is {cloth.short_cm:g} x {cloth.long_cm:g} cm"
        )
