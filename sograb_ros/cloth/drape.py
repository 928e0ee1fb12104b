"""The drape test: stiffness and folds from a photo of a cloth that hangs over a round plate."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth.masks import largest_circle, outline_of
from sograb_ros.cloth.photo import Mask
from sograb_ros.cloth.properties import LONGEST_UNFOLDED, PLATE_SHARE, drape_stiffness, plate_area
from sograb_ros.cloth.scale import Scale, is_disc
from sograb_ros.cloth.segmentation import Segmentation
from sograb_ros.errors import naming

_FOLD_DEPTH = 0.08  # how far a fold stands out, over the radius of the largest circle inside
_PLATE_SHARE_SLACK = 0.07  # plates come in whole centimetres


@dataclass(frozen=True)
class Drape:
    """One drape."""

    draped_area_cm2: float
    stiffness: float  # 0 hangs straight down, 1 stays flat
    folds: int
    warnings: tuple[Caveat, ...]


def measure_drape(
    found: Segmentation, size: tuple[float, float], plate: float, scale: Scale
) -> Drape:
    """Measure a cloth whose flat or folded `size`, like the `plate`'s diameter, is in metres."""
    area_cm2, flat_cm2 = found.area_px / scale.px_per_cm2, 1e4 * size[0] * size[1]
    with naming(found.photo.name):
        stiffness = drape_stiffness(area_cm2 / 1e4, size, plate)
    warnings = list(found.warnings)
    if area_cm2 > flat_cm2:
        warnings.append(ClothWarning.DRAPE_TOO_LARGE(draped=area_cm2, flat=flat_cm2))
    if scale.photo_size and max(scale.photo_size) != max(found.photo.size):
        warnings.append(ClothWarning.PHOTO_SIZES_DIFFER(other="the scale's"))
    if found.skewed_table and scale.tilt_deg is None:
        warnings.append(ClothWarning.OUT_OF_SQUARE(thing="table"))
    if is_disc(found.mask):
        warnings.append(ClothWarning.ROUND_OUTLINE())
    return Drape(area_cm2, stiffness, count_folds(found.mask), tuple(warnings))


def check_setup(size: tuple[float, float], plate: float) -> list[Caveat]:
    """Refuse a plate that is too large, and warn of each departure from the standard test."""
    plate_area(plate, size)
    warnings = []
    if abs(plate / min(size) - PLATE_SHARE) > _PLATE_SHARE_SLACK:
        warnings.append(ClothWarning.PLATE_NOT_STANDARD(diameter=100 * PLATE_SHARE * min(size)))
    if max(size) > LONGEST_UNFOLDED:
        warnings.append(ClothWarning.CLOTH_TOO_LONG(length=100 * LONGEST_UNFOLDED))
    return warnings


def count_folds(mask: Mask) -> int:
    """Count the peaks of the outline's distance from the plate's centre."""
    centre, radius = largest_circle(mask)
    x, y = (outline_of(mask) - centre).T
    degrees = np.degrees(np.arctan2(y, x)).round().astype(int) % 360
    reach = np.zeros(360)
    np.maximum.at(reach, degrees, np.hypot(x, y))
    seen = np.flatnonzero(reach)
    if not seen.size:
        return 0
    reach = np.interp(np.arange(360), seen, reach[seen], period=360)
    reach = np.mean([np.roll(reach, turn) for turn in range(-3, 4)], axis=0)
    # Go round from the deepest valley. A fold is a rise, and then a fall, of the least depth.
    folds, rising, extreme = 0, False, reach.min()
    for value in np.roll(reach, -np.argmin(reach)):
        extreme = max(extreme, value) if rising else min(extreme, value)
        if abs(value - extreme) > _FOLD_DEPTH * radius:
            rising, extreme = not rising, value
            folds += rising
    return folds
