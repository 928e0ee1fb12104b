"""The drape test: stiffness and folds from a photo of a cloth that hangs over a round plate."""

from typing import Any

import numpy as np
from scipy.signal import find_peaks

from sograb_ros.caveats import ClothWarning, fields
from sograb_ros.cloth.masks import largest_circle, outline_of
from sograb_ros.cloth.photo import Mask
from sograb_ros.cloth.properties import DrapeTest, drape_stiffness
from sograb_ros.cloth.scale import Scale, is_disc
from sograb_ros.cloth.segmentation import Segmentation
from sograb_ros.errors import naming

_FOLD_DEPTH = 0.08  # how far a fold stands out, over the radius of the largest circle inside


def measure_drape(found: Segmentation, test: DrapeTest, scale: Scale) -> dict[str, Any]:
    """Return the JSON of one drape. Its stiffness is 0 if it hangs straight down, and 1 if flat."""
    scaled = (scale.photo or found.photo).size
    area_cm2 = found.area_px / scale.px_per_cm2 / found.photo.enlargement(scaled)
    with naming(found.photo.name):
        stiffness = drape_stiffness(area_cm2 / 1e4, test.size, test.plate)
    warnings = list(found.warnings)
    if max(scaled) != max(found.photo.size):
        warnings.append(ClothWarning.PHOTO_SIZES_DIFFER(other="the scale's"))
    if found.skewed_table and scale.tilt_deg is None:
        warnings.append(ClothWarning.OUT_OF_SQUARE(thing="table"))
    if is_disc(found.mask):
        warnings.append(ClothWarning.ROUND_OUTLINE())
    result = {"draped_area_cm2": area_cm2, "stiffness": stiffness, "folds": count_folds(found.mask)}
    return dict(result, px_per_cm2=scale.px_per_cm2, scale_source=scale.source, **fields(warnings))


def count_folds(mask: Mask) -> int:
    """Count the peaks of the outline's distance from the plate's centre."""
    centre, radius = largest_circle(mask)
    x, y = (outline_of(mask) - centre).T
    degrees = np.degrees(np.arctan2(y, x)).round().astype(int) % 360
    reach = np.zeros(360)
    np.maximum.at(reach, degrees, np.hypot(x, y) + 1e-9)
    seen = np.flatnonzero(reach)
    reach = np.interp(np.arange(360), seen, reach[seen], period=360)
    reach = np.mean([np.roll(reach, turn) for turn in range(-3, 4)], axis=0)
    reach += np.linspace(0, 1e-6, 360)  # or two equal crests of one fold would both count
    from_a_valley = np.r_[np.roll(reach, -np.argmin(reach)), reach.min()]
    return len(find_peaks(from_a_valley, prominence=_FOLD_DEPTH * radius)[0])
