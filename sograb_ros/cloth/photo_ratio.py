"""The final ratio from two photos, taken from one place before and after a manipulation."""

from typing import NamedTuple

import cv2
import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import masks, perspective
from sograb_ros.cloth.fold import FoldModel
from sograb_ros.cloth.perspective import Perspective, places_of
from sograb_ros.cloth.photo import Mask, Photo
from sograb_ros.cloth.segmentation import Segmentation
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

_CROPPED = 0.1  # sizes that differ by less are taken for crops of one camera's frame
_LOOSE = 0.02  # relative standard error of a correction; outlines are no better
_LEVEL_DEG = 10  # of tilt, up to which a mirror image is true to 2 %
_FOLD_PX = 400  # the side of the square in which a fold is fitted; the cloth spans half of it
_CREASE_INSET_PX = 6  # an edge that only shifted lies nearer the old one
_SHORTEST_CREASE_PX, _LEAST_VACATED = 10, 0.05  # and of the flat area; less is no fold


class PhotoRatio(NamedTuple):
    """Af/Ai, or At/Af for a fold."""

    final_ratio: float
    warnings: list[Caveat]
    top_half: Mask | None = None
    tilt_deg: float | None = None  # of the camera, if markers show it


def final_ratio(
    before: Segmentation, after: Segmentation, markers: Photo | None = None, fold: bool = False
) -> PhotoRatio:
    """Return Af/Ai, which is how much of its area the cloth kept, or At/Af for a `fold`.

    Markers on the table take out perspective. They may be in either photo, or in a third.
    """
    view, warnings = _view(before, after, markers)
    if fold:
        ratio, top_half, doubts = _mirrored(before, after, view)
        return PhotoRatio(ratio, warnings + doubts, top_half, view.tilt_deg if view else None)
    ratio = after.area_px / before.area_px / after.photo.enlargement(before.photo.size)
    if abs(max(after.photo.size) / max(before.photo.size) - 1) > _CROPPED:
        warnings.append(ClothWarning.PHOTO_SIZES_DIFFER(other="the flat cloth's"))
    if view is None:
        return PhotoRatio(ratio, warnings)
    factor, error = view.correction(places_of(after.mask), places_of(before.mask))
    if error > _LOOSE and view.tilt_deg > perspective.PLAIN_TILT_DEG:
        warnings.append(ClothWarning.TILT_UNCERTAIN(error=error))
    return PhotoRatio(ratio * factor, warnings, tilt_deg=view.tilt_deg)


def _mirrored(
    before: Segmentation, after: Segmentation, view: Perspective | None
) -> tuple[float, Mask, list[Caveat]]:
    """Return At/Af, the top half and any warnings, from the fold as seen from above."""
    if before.photo.size != after.photo.size:
        raise InputError("a fold needs two photos of one size, from a camera that did not move")
    tilted = view if view and view.tilt_deg > _LEVEL_DEG else None
    warp = perspective.from_above(before.mask | after.mask, tilted, _FOLD_PX)
    flat, folded = (_warped(each.mask, warp, (_FOLD_PX,) * 2) for each in (before, after))
    # The crease is the part of the new outline that lies well inside the old one.
    outline, vacated = masks.outline_of(folded), np.argwhere(flat & ~folded)[:, ::-1]
    crease = outline[masks.grow(flat, -_CREASE_INSET_PX)[outline[:, 1], outline[:, 0]]]
    if len(crease) < _SHORTEST_CREASE_PX or len(vacated) < _LEAST_VACATED * flat.sum():
        raise InputError(f"{after.photo.name}: no crease lies across where the flat cloth was")
    normal, middle = masks.fit_line(crease)
    away = normal * np.copysign(_FOLD_PX / 4, (vacated.mean(axis=0) - middle) @ normal)
    unseen = np.zeros_like(flat)
    top, warnings = FoldModel(flat, middle + away, middle - away).top_half(folded, unseen, unseen)
    ratio = float(top.sum() / folded.sum())
    return ratio, _warped(top, np.linalg.inv(warp), after.mask.shape), warnings


def _view(
    before: Segmentation, after: Segmentation, markers: Photo | None
) -> tuple[Perspective | None, list[Caveat]]:
    """Return the markers' view of the table, or else a warning if the camera looks tilted."""
    if markers:
        view = perspective.from_markers(markers)
        if view is None or not markers.size == before.photo.size == after.photo.size:
            cause = "show ArUco markers (DICT_4X4_50), and have the size of the other two"
            raise InputError(f"{markers.name}: this photo must {cause}")
        return view, []
    for found in (before, after) if before.photo.size == after.photo.size else ():
        if view := perspective.from_markers(found.photo):
            return view, []
    if before.skewed_table or after.skewed_table:
        return None, [ClothWarning.OUT_OF_SQUARE(thing="table")]
    if (drawn := masks.four_sided(before.mask)).any() and perspective.is_skewed(drawn):
        return None, [ClothWarning.OUT_OF_SQUARE(thing="flat cloth")]
    return None, []


def _warped(mask: Mask, warp: Array, shape: tuple[int, ...]) -> Mask:
    return cv2.warpPerspective(mask * np.uint8(255), warp, shape[::-1]) > 127
