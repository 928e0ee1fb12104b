"""The final ratio from two photos, taken from one place before and after a manipulation."""

from dataclasses import dataclass

import cv2
import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import perspective
from sograb_ros.cloth.masks import (
    corners_of,
    fit_line,
    grow,
    is_four_sided,
    outline_of,
    polygon_mask,
    trimmed,
)
from sograb_ros.cloth.perspective import Perspective, places_of
from sograb_ros.cloth.photo import Mask, Photo
from sograb_ros.cloth.segmentation import Segmentation
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

_CROPPED = 0.1  # sizes that differ by less are taken for crops of one camera's frame
_LOOSE = 0.02  # relative standard error of a correction; outlines are no better
_LEVEL_DEG = 10  # of tilt, up to which a mirror image is true to 2 %
_STRAYED = 0.1  # of the folded area; a rounded crease leaves less unexplained
_CREASE_INSET = 0.04  # of the cloth's width; an edge that only shifted lies nearer the old one
_SHORTEST_CREASE_PX, _LEAST_VACATED = 10, 0.05  # and of the flat area; less is no fold


@dataclass(frozen=True)
class PhotoRatio:
    """Af/Ai, or At/Af for a fold."""

    final_ratio: float
    warnings: tuple[Caveat, ...] = ()
    top_half: Mask | None = None
    tilt_deg: float | None = None  # of the camera, if markers show it


def area_ratio(
    before: Segmentation, after: Segmentation, markers: Photo | None = None
) -> PhotoRatio:
    """Return Af/Ai: how much of its area the cloth kept.

    Markers on the table take out perspective. They may be in either photo, or in a third.
    """
    view, warnings = _view(before, after, markers)
    ratio = after.area_px / before.area_px / after.photo.enlargement(before.photo.size)
    if abs(max(after.photo.size) / max(before.photo.size) - 1) > _CROPPED:
        warnings.append(ClothWarning.PHOTO_SIZES_DIFFER(other="the flat cloth's"))
    if view is None:
        return PhotoRatio(ratio, tuple(warnings))
    factor, error = view.correction(places_of(after.mask), places_of(before.mask))
    if error > _LOOSE and view.tilt_deg > perspective.PLAIN_TILT_DEG:
        warnings.append(ClothWarning.TILT_UNCERTAIN(error=error))
    return PhotoRatio(ratio * factor, tuple(warnings), tilt_deg=view.tilt_deg)


def fold_ratio(
    before: Segmentation, after: Segmentation, markers: Photo | None = None
) -> PhotoRatio:
    """Return At/Af, where the top half is the flat outline mirrored about the crease."""
    if before.photo.size != after.photo.size:
        raise InputError("a fold needs two photos of one size, from a camera that did not move")
    view, warnings = _view(before, after, markers)
    flat, folded, warp = before.mask, after.mask, np.eye(3)
    if view and view.tilt_deg > _LEVEL_DEG:
        warp = view.from_above(flat | folded)
        flat, folded = (_warped(mask, warp, (max(flat.shape),) * 2) for mask in (flat, folded))
    vacated = flat & ~folded
    # The crease is the part of the new outline that lies well inside the old one.
    outline = outline_of(folded)
    inner = grow(flat, -max(3, round(_CREASE_INSET * np.sqrt(flat.sum()))))
    crease = outline[inner[outline[:, 1], outline[:, 0]]]
    if len(crease) < _SHORTEST_CREASE_PX or vacated.sum() < _LEAST_VACATED * flat.sum():
        raise InputError(f"{after.photo.name}: no crease lies across where the flat cloth was")
    normal, on_line = fit_line(crease)
    mirror = np.c_[np.eye(2) - 2 * np.outer(normal, normal), 2 * (normal @ on_line) * normal]
    top = cv2.warpAffine(vacated.view(np.uint8), mirror, flat.shape[::-1]) > 0
    uncovered = trimmed(folded & flat & ~top, 2)
    if np.count_nonzero(folded ^ (top | (flat & folded))) > _STRAYED * folded.sum():
        warnings.append(ClothWarning.NOT_ONE_FOLD())
    top_half = _warped(folded & ~uncovered, np.linalg.inv(warp), after.mask.shape)
    ratio = float(1 - uncovered.sum() / folded.sum())
    return PhotoRatio(ratio, tuple(warnings), top_half, view.tilt_deg if view else None)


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
    drawn = polygon_mask(corners_of(before.mask, 1 / 30), before.mask.shape)
    if is_four_sided(before.mask) and perspective.is_skewed(drawn):
        return None, [ClothWarning.OUT_OF_SQUARE(thing="flat cloth")]
    return None, []


def _warped(mask: Mask, warp: Array, shape: tuple[int, ...]) -> Mask:
    return cv2.warpPerspective(mask * np.uint8(255), warp, shape[::-1]) > 127
