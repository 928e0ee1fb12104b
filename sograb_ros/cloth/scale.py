"""How many pixels of a photo make a square centimetre at the plate's height."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import perspective
from sograb_ros.cloth.masks import filled, largest_circle, outline_of, overlap
from sograb_ros.cloth.overlay import draw_overlay
from sograb_ros.cloth.perspective import Perspective, places_of
from sograb_ros.cloth.photo import Mask, Photo, Rgb
from sograb_ros.cloth.properties import plate_area
from sograb_ros.cloth.segmentation import Segmentation, UnusablePhotoError, segment
from sograb_ros.cloth.settings import PhotoSettings
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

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
    is_bare = found and is_disc(found.mask, _DRAPED_DISC_DEG if drape else _STEEPEST_DEG)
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


def is_disc(mask: Mask, tilt_deg: float = _DRAPED_DISC_DEG) -> bool:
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
