"""Find the cloth in a photo, and say when the outline is doubtful."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import empty_table, masks, sam
from sograb_ros.cloth.finder import Found, find_cloth
from sograb_ros.cloth.markers import find_markers
from sograb_ros.cloth.masks import Hints, Point, fills_frame, is_cut, overlap
from sograb_ros.cloth.overlay import draw_overlay
from sograb_ros.cloth.perspective import is_skewed
from sograb_ros.cloth.photo import Mask, Photo, Rgb, load_mask, load_photo
from sograb_ros.cloth.settings import PhotoSettings
from sograb_ros.errors import InputError

Crop = tuple[float, float, float, float]  # left, top, right and bottom

_AGREEING = 0.95  # overlap of two methods' outlines
_SMALLEST_CROP_PX = 64  # of the working copy, on each side
_POINT_ADVICE = "give a point on the cloth (--point X,Y or --pick)"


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

    @property
    def area_px(self) -> float:
        """The area inside the outline, in pixels of the original photo."""
        return self.photo.area_of(self.mask)

    def overlay(self, caption: str = "") -> Rgb:
        """Draw the outline in magenta, and its rival in cyan."""
        drawn = [self.mask] if self.rival is None else [self.mask, self.rival]
        return draw_overlay(self.photo.rgb, drawn, caption)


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
        return _whole(Segmentation(photo, mask, "mask"), mask, guidance)
    if photo.depth_sign:
        raise InputError(
            f"{photo.name}: this is a depth map, not a photo ({photo.depth_sign}); "
            "give the camera's colour picture, or your own outline with --mask"
        )
    view = _View(photo, guidance.crop)
    rgb, hints = photo.rgb[view.window], view.hints(guidance)
    if guidance.empty:
        found = _find_against(_load_empty(guidance.empty, photo)[view.window], rgb, hints)
    else:
        found = find_cloth(rgb, hints)
    skewed, method = found.table is not None and is_skewed(found.table), "opencv"
    if settings.method == "sam" or (settings.method == "auto" and sam.installed()):
        found, method = _with_model(rgb, found, hints, settings)
    if photo.deep_grey:
        found = found.warned(ClothWarning.DEEP_GREY())
    if fills_frame(found.mask) and not (hints.cloth and hints.table):
        found = found.warned(ClothWarning.FILLS_FRAME())
    rival = None if found.rival is None else view.pasted(found.rival)
    result = Segmentation(photo, view.pasted(found.mask), method, found.warnings, rival, skewed)
    if found.mask.any() and not masks.obeys(found.mask, hints):
        raise UnusablePhotoError(
            result, "no outline fits all your points; keep them clear of the cloth's edge"
        )
    return _whole(result, found.mask, guidance)


class _View:
    """The part of a photo's working copy that is looked in."""

    def __init__(self, photo: Photo, crop: Crop | None) -> None:
        self._photo, (width, height) = photo, photo.size
        left, top, right, bottom = crop or (0, 0, width, height)
        if not (0 <= left < right <= width and 0 <= top < bottom <= height):
            raise InputError(
                f"{photo.name}: a crop is left,top,right,bottom "
                f"within its {width} x {height} pixels"
            )
        self._corner, self._size = np.array([left, top]), np.array([right - left, bottom - top])
        if crop and self._size.min() * photo.shrink < _SMALLEST_CROP_PX:
            least = _SMALLEST_CROP_PX / photo.shrink
            raise InputError(f"{photo.name}: a crop needs at least {least:.0f} pixels a side")
        rows, columns = photo.rgb.shape[:2]
        self.window = (
            slice(round(top / height * rows), round(bottom / height * rows)),
            slice(round(left / width * columns), round(right / width * columns)),
        )

    def hints(self, guidance: Guidance) -> Hints:
        """Return the points and markers as shares of the view."""
        width, height = self._photo.size
        for x, y in (*guidance.cloth, *guidance.table):
            if not (0 <= x < width and 0 <= y < height):
                where = f"outside its {width} x {height} pixels"
                raise InputError(f"{self._photo.name}: {x:g},{y:g} is {where}")
        cloth, table = self._inside(guidance.cloth), self._inside(guidance.table)
        if len(cloth) < len(guidance.cloth):
            raise InputError(f"{self._photo.name}: a point on the cloth is outside the crop")
        markers = [(corners - self._corner) / self._size for corners in find_markers(self._photo)]
        return Hints(cloth, table, markers)

    def pasted(self, mask: Mask) -> Mask:
        """Return a mask of the view as one of the whole photo."""
        whole = np.zeros(self._photo.rgb.shape[:2], bool)
        whole[self.window] = mask
        return whole

    def _inside(self, points: Sequence[Point]) -> list[Point]:
        shares = (np.reshape(points, (-1, 2)) - self._corner) / self._size
        return [(x, y) for x, y in shares.tolist() if 0 <= x <= 1 and 0 <= y <= 1]


def _load_empty(path: Path, photo: Photo) -> Rgb:
    empty = load_photo(path)
    if empty.size != photo.size:
        width, height = photo.size
        raise InputError(f"{path}: the empty table needs {photo.name}'s size, {width} x {height}")
    return empty.rgb


def _find_against(empty: Rgb, rgb: Rgb, hints: Hints) -> Found:
    found = find_cloth(empty_table.divided(rgb, empty), hints)
    if not empty_table.camera_moved(rgb, empty, found.mask):
        return found
    return find_cloth(rgb, hints).warned(ClothWarning.EMPTY_PHOTO_MOVED())


def _with_model(rgb: Rgb, rough: Found, hints: Hints, settings: PhotoSettings) -> tuple[Found, str]:
    """Return the better outline, and the method that gave it."""
    try:
        model = sam.load_model(settings.model)
    except InputError as error:
        if settings.method == "sam" or settings.model != PhotoSettings().model:
            raise
        return rough.warned(ClothWarning.SAM_NOT_LOADED(cause=error)), "opencv"
    mask = sam.outline(model, rgb, rough.mask, hints)
    if not mask.any():
        return rough.warned(ClothWarning.SAM_FINDS_NONE()), "opencv"
    agreement = overlap(mask, rough.mask)
    if agreement >= _AGREEING:
        if is_cut(rough.mask) and is_cut(masks.grow(mask, sam.ERROR_PX)):
            return rough, "opencv"
        # The model settles a faint edge, but it was shown any shadow or mat as part of the cloth.
        warnings = tuple(
            each for each in rough.warnings if each.kind is not ClothWarning.FAINT_EDGE
        )
        return replace(rough, mask=mask, warnings=warnings), "sam"
    if not rough.mask.any() or is_cut(rough.mask):
        return Found(mask, (ClothWarning.SAM_ALONE(),)), "sam"
    return Found(mask, (ClothWarning.SAM_DISAGREES(overlap=agreement),), rough.mask), "sam"


def _whole(found: Segmentation, in_view: Mask, guidance: Guidance) -> Segmentation:
    """Refuse an outline that is empty, or cut by the edge of the view that it was found in."""
    if guidance.mask:
        other = "check the mask"
    else:
        other = "give --crop, --empty or --mask" if guidance.cloth else _POINT_ADVICE
    if not in_view.any():
        raise UnusablePhotoError(
            found, f"no cloth in view; use a plain table of another colour, or {other}"
        )
    frame = "crop" if in_view.shape != found.mask.shape else "frame"
    if is_cut(in_view):
        raise UnusablePhotoError(
            found,
            f"the cloth is cut by the {frame}; show table all round it. "
            f"If it is wholly in view, {other}",
        )
    if masks.frame_contact(in_view):
        return replace(found, warnings=(*found.warnings, ClothWarning.TIP_ON_FRAME(frame=frame)))
    return found
