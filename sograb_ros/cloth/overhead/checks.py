"""What must hold before the arm goes near the table on the camera's word."""

import numpy as np

from sograb_ros.cloth.overhead.change import smooth_heights
from sograb_ros.cloth.overhead.top_view import TopView
from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.sets import Cloth
from sograb_ros.errors import InputError

_TABLE_TOLERANCE = 0.01  # m; the drag passes this close to z = 0
_CLUTTER_HEIGHT = 0.02  # m above the table
_CLUTTER_AREA = 25e-4  # m²
_SIZE_TOLERANCE = 0.15  # share of a side's length


def check_table(empty: TopView) -> TopView:
    """Return `empty`, unless it shows the table away from z = 0, or something standing on it."""
    heights = smooth_heights(empty)
    if np.isnan(heights).all():
        return empty
    level = float(np.nanmedian(heights))
    if abs(level) > _TABLE_TOLERANCE:
        raise InputError(
            f"the camera sees the table at z = {level * 1000:.0f} mm, not 0; check its calibration"
        )
    if empty.area(heights > level + _CLUTTER_HEIGHT) > _CLUTTER_AREA:
        raise InputError(
            "something stands between the rig's cloth.low and cloth.high; "
            "if it is the arm, set cloth.park to a pose out of the camera's view"
        )
    return empty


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
