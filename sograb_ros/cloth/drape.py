"""The drape test in photos: the scale at the plate's height, and a cloth's stiffness and folds."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from scipy.signal import find_peaks

from sograb_ros.caveats import Caveat, ClothWarning, fields
from sograb_ros.cloth import perspective
from sograb_ros.cloth.masks import filled, largest_circle, outline_of, overlap
from sograb_ros.cloth.overlay import draw_overlay
from sograb_ros.cloth.perspective import Perspective, places_of
from sograb_ros.cloth.photo import Mask, Photo, Rgb
from sograb_ros.cloth.properties import DrapeTest, drape_stiffness, plate_area
from sograb_ros.cloth.segmentation import Segmentation, UnusablePhotoError, segment
from sograb_ros.cloth.settings import PhotoSettings
from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array

_FOLD_DEPTH = 0.08  # how far a fold stands out, over the radius of the largest circle inside
_AGREEING = 0.05  # relative difference between two scales; each is measured to about 2 %
_UNEVEN = 0.15  # between the largest marker and the smallest; flat ones differ by under 10 %
_ELLIPTICAL = 0.97  # overlap with the fitted ellipse; the stiffest drape gives less
_STEEPEST_DEG = 50  # of tilt; a longer ellipse is not taken for the plate
_DRAPED_DISC_DEG = 30  # nor is one longer than this where a cloth is expected


@dataclass(frozen=True)
class Scale:
    """A scale, and where it came from."""

    px_per_cm2: float
    source: str  # "number", "plate", "markers" or "covered plate"
    warnings: tuple[Caveat, ...] = ()
    markers_px_per_cm2: float | None = None
    photo: Photo | None = None  # that it was measured in
    tilt_deg: float | None = None  # of the camera, from straight above
    view: Perspective | None = None  # from the markers
    measured_at: Array | None = None  # the places in the photo at which the scale holds
    plate: Mask | None = None

    def at(self, found: Segmentation) -> "Scale":
        """Return the scale where this cloth lies, if markers show how it varies over the photo."""
        is_same_view = self.photo and self.photo.size == found.photo.size
        if self.view is None or self.measured_at is None or not is_same_view:
            return self
        places = places_of(found.mask)
        factor, _ = self.view.correction(places, self.measured_at)
        return replace(self, px_per_cm2=self.px_per_cm2 / factor, measured_at=places)

    def overlay(self, photo: Photo) -> Rgb:
        """Draw the plate in magenta, and the markers in cyan."""
        squares = np.rint(self.view.pixels * photo.shrink).astype(np.int32) if self.view else ()
        drawn = [self.plate, filled(photo.rgb[..., 0], list(squares))]
        return draw_overlay(photo.rgb, drawn, f"{self.source}: {self.px_per_cm2:.0f} px2/cm2")


def measure_scale(
    photo: Photo, plate: float | None, marker_cm: float, drape: Segmentation | None = None
) -> Scale:
    """Take the scale from the bare plate, of this diameter in metres, or else from markers.

    With neither, the plate under the photo's own `drape` stands in.
    """
    markers, found = _from_markers(photo, marker_cm), drape
    with suppress(UnusablePhotoError):
        found = found or (segment(photo, PhotoSettings(method="opencv")) if plate else None)
    is_bare = found and _is_disc(found.mask, _DRAPED_DISC_DEG if drape else _STEEPEST_DEG)
    if not (plate and found and (is_bare or drape)):
        if markers:
            return markers
        missing = "no round plate" if plate else "no plate diameter was given,"
        raise InputError(f"{photo.name}: {missing} and no ArUco marker (DICT_4X4_50) is in view")
    # A tilt foreshortens the plate as it does the cloth, so the ellipse's area is the scale.
    covered = math.pi * (largest_circle(found.mask)[1] / photo.shrink) ** 2
    area = found.area_px if is_bare else covered
    value, markers = area / (1e4 * plate_area(plate)), markers and markers.at(found)
    scale = markers or Scale(value, "covered plate", (ClothWarning.SCALE_GUESSED(),))
    if is_bare:
        tilt = perspective.tilt_of(*cv2.fitEllipse(outline_of(found.mask))[1])
        doubts = _tilt_warning("the plate looks oval", tilt)
        by_markers, view = (markers.px_per_cm2, markers.view) if markers else (None, None)
        places = places_of(found.mask)
        scale = Scale(value, "plate", doubts, by_markers, photo, tilt, view, places, found.mask)
    if markers and abs(markers.px_per_cm2 / value - 1) > _AGREEING * (1 if is_bare else 2):
        doubt = ClothWarning.SCALES_DISAGREE(markers=markers.px_per_cm2, plate=value)
        scale = replace(scale, warnings=(*scale.warnings, doubt))
    return scale


def _is_disc(mask: Mask, tilt_deg: float = _DRAPED_DISC_DEG) -> bool:
    """Return whether the outline is a circle, seen from within this angle of straight above."""
    outline = outline_of(mask)
    if len(outline) < 5 or not min((ellipse := cv2.fitEllipse(outline))[1]) > 0:
        return False
    drawn = cv2.ellipse(np.zeros(mask.shape, np.uint8), ellipse, (1,), cv2.FILLED)
    return perspective.tilt_of(*ellipse[1]) < tilt_deg and overlap(mask, drawn > 0) > _ELLIPTICAL


def _from_markers(photo: Photo, marker_cm: float) -> Scale | None:
    view = perspective.from_markers(photo)
    if view is None:
        return None
    areas = [
        cv2.contourArea(corners) * view.correction(places, view.markers)[0]
        for corners, places in zip(view.pixels, view.markers.reshape(-1, 4, 2), strict=True)
    ]
    value = float(np.median(areas)) / marker_cm**2
    warnings = _tilt_warning("the markers are not square", view.tilt_deg)
    if max(areas) > (1 + _UNEVEN) * min(areas):
        warnings += (ClothWarning.MARKERS_UNEVEN(),)
    return Scale(value, "markers", warnings, value, photo, view.tilt_deg, view, view.markers)


def _tilt_warning(sign: str, tilt_deg: float) -> tuple[Caveat, ...]:
    is_tilted = tilt_deg >= perspective.PLAIN_TILT_DEG
    return (ClothWarning.TILTED_DRAPE(sign=sign, degrees=tilt_deg),) if is_tilted else ()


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
    if _is_disc(found.mask):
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
