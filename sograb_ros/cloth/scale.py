"""How many pixels of a photo make a square centimetre at the plate's height."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import perspective
from sograb_ros.cloth.masks import largest_circle, outline_of, overlap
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
    photo_size: tuple[int, int] | None = None
    overlay: Rgb | None = None
    tilt_deg: float | None = None  # of the camera, from straight above
    view: Perspective | None = None  # from the markers
    measured_at: Array | None = None  # the places in the photo at which the scale holds

    def at(self, found: Segmentation) -> "Scale":
        """Return the scale where this cloth lies, if markers show how it varies over the photo."""
        if self.view is None or self.measured_at is None or found.photo.size != self.photo_size:
            return self
        places = places_of(found.mask)
        factor, _ = self.view.correction(places, self.measured_at)
        return replace(self, px_per_cm2=self.px_per_cm2 / factor, measured_at=places)


def measure_scale(
    photo: Photo, plate: float | None, settings: PhotoSettings | None = None
) -> Scale:
    """Take the scale from the bare plate, of this diameter in metres, or else from markers."""
    settings = settings or PhotoSettings()
    if plate is not None:
        with suppress(UnusablePhotoError):
            found = segment(photo, PhotoSettings(method="opencv"))
            if is_disc(found.mask, _STEEPEST_DEG):
                return _from_plate(found, plate, settings)
    if scale := _from_markers(photo, settings):
        return scale
    missing = "no round plate" if plate else "no plate diameter was given,"
    raise InputError(f"{photo.name}: {missing} and no ArUco marker (DICT_4X4_50) is in view")


def scale_from_drape(found: Segmentation, plate: float, settings: PhotoSettings) -> Scale:
    """Take the scale from the drape's own photo: from markers, or the plate under the cloth."""
    if is_disc(found.mask):
        return _from_plate(found, plate, settings)
    _, radius = largest_circle(found.mask)
    covered = math.pi * (radius / found.photo.shrink) ** 2 / (1e4 * plate_area(plate))
    markers = _from_markers(found.photo, settings)
    if markers is None:
        return Scale(covered, "covered plate", (ClothWarning.SCALE_GUESSED(),))
    markers = markers.at(found)
    warnings = markers.warnings
    if abs(covered / markers.px_per_cm2 - 1) > 2 * _AGREEING:
        warnings += (ClothWarning.MARKERS_OFF_PLATE(markers=markers.px_per_cm2, plate=covered),)
    return replace(markers, warnings=warnings)


def is_disc(mask: Mask, tilt_deg: float = _DRAPED_DISC_DEG) -> bool:
    """Return whether the outline is a circle, seen from within this angle of straight above."""
    outline = outline_of(mask)
    if len(outline) < 5:
        return False
    ellipse = cv2.fitEllipse(outline)
    if not min(ellipse[1]) > math.cos(math.radians(tilt_deg)) * max(ellipse[1]):
        return False
    drawn = cv2.ellipse(np.zeros(mask.shape, np.uint8), ellipse, (1,), cv2.FILLED)
    return overlap(mask, drawn > 0) > _ELLIPTICAL


def _from_plate(found: Segmentation, plate: float, settings: PhotoSettings) -> Scale:
    """A tilt foreshortens the plate as it does the cloth, so the ellipse's area is the scale."""
    photo, value = found.photo, found.area_px / (1e4 * plate_area(plate))
    markers = _from_markers(photo, settings)
    by_markers = markers.at(found).px_per_cm2 if markers else None
    tilt = perspective.tilt_of(*cv2.fitEllipse(outline_of(found.mask))[1])
    warnings = _tilt_warning("the plate looks oval", tilt)
    if by_markers and abs(by_markers / value - 1) > _AGREEING:
        warnings += (ClothWarning.SCALES_DISAGREE(markers=by_markers, plate=value),)
    view, places = markers.view if markers else None, places_of(found.mask)
    masks = [found.mask, _marker_mask(photo, view)] if view else [found.mask]
    overlay = draw_overlay(photo.rgb, masks, f"plate: {value:.0f} px2/cm2")
    return Scale(value, "plate", warnings, by_markers, photo.size, overlay, tilt, view, places)


def _from_markers(photo: Photo, settings: PhotoSettings) -> Scale | None:
    view = perspective.from_markers(photo)
    if view is None:
        return None
    areas = [
        cv2.contourArea(corners) * view.correction(places, view.markers)[0]
        for corners, places in zip(view.pixels, view.markers.reshape(-1, 4, 2), strict=True)
    ]
    value = float(np.median(areas)) / settings.marker_cm**2
    warnings = _tilt_warning("the markers are not square", view.tilt_deg)
    if max(areas) > (1 + _UNEVEN) * min(areas):
        warnings += (ClothWarning.MARKERS_UNEVEN(),)
    overlay = draw_overlay(photo.rgb, [_marker_mask(photo, view)], f"markers: {value:.0f} px2/cm2")
    return Scale(
        value, "markers", warnings, value, photo.size, overlay, view.tilt_deg, view, view.markers
    )


def _tilt_warning(sign: str, tilt_deg: float) -> tuple[Caveat, ...]:
    is_tilted = tilt_deg >= perspective.PLAIN_TILT_DEG
    return (ClothWarning.TILTED_DRAPE(sign=sign, degrees=tilt_deg),) if is_tilted else ()


def _marker_mask(photo: Photo, view: Perspective) -> Mask:
    squares = list(np.rint(view.pixels * photo.shrink).astype(np.int32))
    return cv2.fillPoly(np.zeros(photo.rgb.shape[:2], np.uint8), squares, (1,)) > 0
