"""Find the cloth in a photo, and say when the outline is doubtful."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import masks, sam
from sograb_ros.cloth.finder import AGREEING, Found, find_against, find_cloth
from sograb_ros.cloth.masks import Hints, Point, fills_frame, is_cut, overlap
from sograb_ros.cloth.overlay import draw_overlay
from sograb_ros.cloth.perspective import find_markers, is_skewed
from sograb_ros.cloth.photo import Mask, Photo, Rgb, load_mask, load_photo
from sograb_ros.cloth.settings import PhotoSettings
from sograb_ros.errors import InputError

Crop = tuple[float, float, float, float]  # left, top, right and bottom
_Window = tuple[slice, slice]  # rows and columns

_SMALLEST_CROP_PX = 64  # of the working copy, on each side
_POINT_ADVICE = "give a point on the cloth (--point X,Y, --pick, or a sheet's column 'point')"


@dataclass(frozen=True)
class Guidance:
    """A user's help with one photo. Points are (x, y) in pixels, from its top left corner."""

    mask: Path | None = None
    cloth: Sequence[Point] = ()
    table: Sequence[Point] = ()
    crop: Crop | None = None  # the part of the photo to look in
    empty: Path | None = None  # a photo of the same view without the cloth


@dataclass(frozen=True)
class Segmentation:
    """The cloth in one photo."""

    photo: Photo
    mask: Mask  # the size of photo.rgb
    method: str  # "opencv", "sam" or "mask"
    warnings: tuple[Caveat, ...] = ()
    rival: Mask | None = None  # another outline that could be the right one
    skewed_table: bool = False  # its edges do not meet squarely, as when the camera is tilted
    guidance: Guidance = field(default_factory=Guidance)

    @property
    def area_px(self) -> float:
        """The area inside the outline, in pixels of the original photo."""
        return self.photo.area_of(self.mask)

    def overlay(self, caption: str = "") -> Rgb:
        """Draw the outline in magenta, and its rival in cyan."""
        return draw_overlay(self.photo.rgb, [self.mask, self.rival], caption)


class UnusablePhotoError(InputError):
    """No whole cloth is in view. `found` holds what was seen instead."""

    def __init__(self, found: Segmentation, cause: str) -> None:
        super().__init__(f"{found.photo.name}: {cause}")
        self.found = found


def segment(
    photo: Photo, settings: PhotoSettings | None = None, guidance: Guidance | None = None
) -> Segmentation:
    """Return the one cloth in a photo. Holes in it count as cloth."""
    settings, guidance = settings or PhotoSettings(), guidance or Guidance()
    if guidance.mask:
        mask = masks.filled(load_mask(guidance.mask, photo))
        return _whole(Segmentation(photo, mask, "mask", guidance=guidance), mask)
    if photo.depth_sign:
        raise InputError(
            f"{photo.name}: this is a depth map, not a photo ({photo.depth_sign}); "
            "give the camera's colour picture, or your own outline with --mask"
        )
    window, hints = _look_in(photo, guidance)
    rgb = photo.rgb[window]
    if guidance.empty:
        empty = load_photo(guidance.empty)
        if empty.size != photo.size:
            size = f"{photo.name}'s size, {photo.size[0]} x {photo.size[1]}"
            raise InputError(f"{guidance.empty}: the empty table needs {size}")
        found = find_against(empty.rgb[window], rgb, hints)
    else:
        found = find_cloth(rgb, hints)
    skewed, method = found.table is not None and is_skewed(found.table), "opencv"
    if settings.method == "sam" or (settings.method == "auto" and sam.installed()):
        found, method = _with_model(rgb, found, hints, settings)
    if photo.deep_grey:
        found = found.warned(ClothWarning.DEEP_GREY())
    if fills_frame(found.mask) and not (hints.cloth and hints.table):
        found = found.warned(ClothWarning.FILLS_FRAME())
    mask, rival = np.zeros((2, *photo.rgb.shape[:2]), bool)
    mask[window], rival[window] = found.mask, False if found.rival is None else found.rival
    result = Segmentation(photo, mask, method, found.warnings, rival, skewed, guidance)
    if found.mask.any() and not masks.obeys(found.mask, hints):
        cause = "no outline fits all your points; keep them clear of the cloth's edge"
        raise UnusablePhotoError(result, cause)
    return _whole(result, found.mask)


def _look_in(photo: Photo, guidance: Guidance) -> tuple[_Window, Hints]:
    """Return the working copy's part to look in, and the points and markers as shares of it."""
    (width, height), (rows, columns) = photo.size, photo.rgb.shape[:2]
    left, top, right, bottom = guidance.crop or (0, 0, width, height)
    corner, size = np.array([left, top]), np.array([right - left, bottom - top])
    pixels = f"its {width} x {height} pixels"
    if not (0 <= left < right <= width and 0 <= top < bottom <= height):
        raise InputError(f"{photo.name}: a crop is left,top,right,bottom within {pixels}")
    if guidance.crop and size.min() < (least := _SMALLEST_CROP_PX / photo.shrink):
        raise InputError(f"{photo.name}: a crop needs at least {least:.0f} pixels a side")
    for x, y in (*guidance.cloth, *guidance.table):
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(f"{photo.name}: {x:g},{y:g} is outside {pixels}")

    def inside(points: Sequence[Point]) -> list[Point]:
        shares = (np.reshape(points, (-1, 2)) - corner) / size
        return [(x, y) for x, y in shares.tolist() if 0 <= x <= 1 and 0 <= y <= 1]

    markers = [(corners - corner) / size for corners in find_markers(photo)]
    hints = Hints(inside(guidance.cloth), inside(guidance.table), markers)
    if len(hints.cloth) < len(guidance.cloth):
        raise InputError(f"{photo.name}: a point on the cloth is outside the crop")
    down = slice(round(top / height * rows), round(bottom / height * rows))
    return (down, slice(round(left / width * columns), round(right / width * columns))), hints


def _with_model(rgb: Rgb, rough: Found, hints: Hints, settings: PhotoSettings) -> tuple[Found, str]:
    """Return the better outline, and the method that gave it."""
    try:
        model = sam.load_model(settings.model)
    except InputError as error:
        if settings.method == "sam" or settings.model != PhotoSettings().model:
            raise
        return rough.warned(ClothWarning.SAM_NOT_LOADED(cause=error)), "opencv"
    mask = sam.outline(model, rgb, rough.mask, hints)
    if (agreement := overlap(mask, rough.mask)) < AGREEING:
        doubt = ClothWarning.SAM_DISAGREES(overlap=agreement)
        chosen = Found(mask) if mask.any() else rough
        return chosen.warned(doubt, rough.mask), "sam" if mask.any() else "opencv"
    if is_cut(rough.mask) and is_cut(masks.grow(mask, sam.ERROR_PX)):
        return rough, "opencv"
    return replace(rough, mask=mask), "sam"


def _whole(found: Segmentation, in_view: Mask) -> Segmentation:
    """Refuse an outline that is empty, or cut by the edge of the view that it was found in."""
    advice = "give --crop, --empty or --mask" if found.guidance.cloth else _POINT_ADVICE
    advice = "check the mask" if found.guidance.mask else advice
    frame = "crop" if in_view.shape != found.mask.shape else "frame"
    if not in_view.any():
        cause = f"no cloth in view; use a plain table of another colour, or {advice}"
        raise UnusablePhotoError(found, cause)
    if is_cut(in_view):
        cause = f"the cloth is cut by the {frame}; show table all round it. If it is wholly in view"
        raise UnusablePhotoError(found, f"{cause}, {advice}")
    tips = [ClothWarning.TIP_ON_FRAME(frame=frame)] if masks.frame_contact(in_view) else []
    return replace(found, warnings=(*found.warnings, *tips))
