"""Outline a cloth with OpenCV alone.

The flood gives the finest outline, but only of a cloth with table all round it. The cloth's bite
out of the table shows whether that is so. If it is not, the cloth is cut out by its colours.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import bites, edges, masks
from sograb_ros.cloth.bites import Bite
from sograb_ros.cloth.colour_cut import colour_cut
from sograb_ros.cloth.flood import STEADY, flood
from sograb_ros.cloth.masks import THREAD_PX, Hints, fills_frame, grow, hull, is_cut, overlap
from sograb_ros.cloth.photo import Mask, Rgb, fit, resize_mask
from sograb_ros.cloth.shadows import shadow_warnings

_AGREEING = 0.93  # overlap of the flood's outline with a coarser one of the same thing
_SAME_SURFACE = 0.88  # overlap of a bite with the hull of a plain stretch; a garment has less
_STRAIGHT_SIDED = 0.83  # of its rectangle; a mat in perspective fills more, and a disc 0.79
_LARGE_SURFACE = 0.5  # of the photo; a plain convex thing so large is taken for the table
_PRINT = 0.08  # of what it lies on; anything smaller is taken for a print
_ENCLOSURE_POWER = 4  # a bite that is open along a sixth of its rim must be twice as large
_CUT_ERROR_PX = 2  # how far the colour cut may be from the edge, at `bites.LONG_SIDE_PX`
_BLACK_LEVEL = 16  # of 255; keeps the noise of two dark pixels from passing for a change
_SHAKE = 0.002  # of the photo's long side: how far a fixed camera's picture may shift
_CHANGED = 0.15  # the logarithm of a ratio of colours; noise and flicker give less
_FEWEST_EDGES = 0.01  # of the pixels; a plainer table cannot show whether the camera moved
_MOVED = 0.25  # of the empty table's edges; a cloth hides fewer, and a shift spoils more
_GREY = 128


@dataclass(frozen=True)
class Found:
    """An outline, which is empty if nothing was found and reaches the frame if the cloth does."""

    mask: Mask
    warnings: tuple[Caveat, ...] = ()
    rival: Mask | None = None  # another outline that could be the right one
    table: Mask | None = None  # the plain stretch that it lies on, at a lower resolution

    def warned(self, warning: Caveat) -> "Found":
        """Return the outline with one more warning."""
        return replace(self, warnings=(*self.warnings, warning))


def find_cloth(rgb: Rgb, hints: Hints) -> Found:
    """Return the cloth's outline, at the size of `rgb`."""
    small = fit(rgb, bites.LONG_SIDE_PX)
    walls = bites.walls_by_level(small)
    bite, passed_over = _choose(bites.find_bites(walls, hints), hints)
    found = _flooded(rgb, bite, hints)
    if bite:
        found = replace(_checked_by_colour(rgb, small, found, bite, hints), table=bite.table)
    if hints.cloth and (not _usable(found.mask, hints) or fills_frame(found.mask)):
        patch = bites.patch_under_points(walls, hints)
        grown = _snapped(rgb, colour_cut(small, patch, patch & False, hints))
        if not found.mask.any() or overlap(grown, found.mask) < _AGREEING:
            return Found(grown, (ClothWarning.OUTLINE_FROM_POINTS(),))
    if passed_over is None:
        return found
    rival = resize_mask(passed_over, rgb.shape)
    return replace(found, warnings=(ClothWarning.LAYERED_THINGS(), *found.warnings), rival=rival)


def find_against(empty: Rgb, rgb: Rgb, hints: Hints) -> Found:
    """Find the cloth in the photo divided by the empty table's, unless the camera has moved."""
    now, before = (
        np.log(cv2.GaussianBlur(each.astype(np.float32), (3, 3), 0) + _BLACK_LEVEL)
        for each in (rgb, empty)
    )
    gains = (now - before)[::4, ::4]
    margin = np.pad(np.zeros(np.subtract(gains.shape[:2], 4), bool), 2, constant_values=True)
    now -= np.median(gains[margin], axis=0)  # the change of exposure
    # A shake could bring any value from `low` to `high` to a pixel.
    window = np.ones((2 * max(1, round(_SHAKE * max(rgb.shape))) + 1,) * 2, np.uint8)
    low, high = cv2.erode(before, window), cv2.dilate(before, window)
    change = now - np.clip(now, low, high)
    found = find_cloth(np.clip(_GREY * np.exp(change), 0, 255).astype(np.uint8), hints)

    # The camera has moved if the edges in the empty photo are no longer in their places.
    marked = ((high - low).max(axis=2) > 2 * _CHANGED) & ~found.mask
    changed = cv2.dilate((np.abs(change).max(axis=2) > _CHANGED).view(np.uint8), window) > 0
    if marked.mean() > _FEWEST_EDGES and changed[marked].mean() > _MOVED:
        return find_cloth(rgb, hints).warned(ClothWarning.EMPTY_PHOTO_MOVED())
    return found


def _choose(found: list[Bite], hints: Hints) -> tuple[Bite | None, Mask | None]:
    """Return the likeliest bite, and the other reading if it may be a mat or a print."""

    def weight(bite: Bite) -> float:
        size = float(bite.mask.sum())
        return size * bite.enclosure**_ENCLOSURE_POWER * masks.centrality(bite.mask)

    if not found:
        return None, None
    (best, *others), passed_over = sorted(found, key=weight, reverse=True), None
    for inner in others:
        both = best.mask | inner.mask
        within = (inner.table & best.mask).sum() > _SAME_SURFACE * inner.table.sum()
        if not (within and overlap(hull(inner.table), both) > _SAME_SURFACE):
            continue
        if fills_frame(best.mask):
            best = inner
        elif masks.squareness(both) > _STRAIGHT_SIDED:
            runs_out = masks.frame_of(grow(best.mask, 2 * THREAD_PX)).any()
            table_like = runs_out or hull(best.mask).mean() > _LARGE_SURFACE
            if not hints.cloth and (not table_like or inner.mask.sum() < _PRINT * both.sum()):
                return best, inner.mask
            best, passed_over = inner, None if hints.table else best.mask
    return best, passed_over


def _flooded(rgb: Rgb, bite: Bite | None, hints: Hints) -> Found:
    """Flood from the frame, and from the bite's table if that does not reach the frame."""
    if bite and not masks.frame_of(bite.table).any():
        (x, y), _ = masks.largest_circle(bite.table)
        rows, columns = bite.table.shape
        hints = replace(hints, table=[*hints.table, (x / columns, y / rows)])
    flooded = flood(rgb, hints)
    mask, rival = flooded.mask, flooded.rival
    if rival is not None and fills_frame(rival):
        rival = None
    warnings = [ClothWarning.FAINT_EDGE()] if flooded.steadiness < STEADY else []
    warnings += shadow_warnings(rgb, mask) if rival is None else [ClothWarning.RIVAL_OUTLINE()]
    if flooded.crowded:
        warnings.append(ClothWarning.CROWDED_PHOTO())
    return Found(mask, tuple(warnings) if mask.any() else (), rival)


def _checked_by_colour(rgb: Rgb, small: Rgb, found: Found, bite: Bite, hints: Hints) -> Found:
    """Keep the flood's outline if the bite or the colours bear it out."""
    flooded, usable = resize_mask(found.mask, small.shape), _usable(found.mask, hints)
    if usable and bite.clear and overlap(flooded, bite.mask) > _AGREEING:
        return found
    cut = colour_cut(small, bite.mask, bite.table, hints)
    if not cut.any() or (usable and overlap(flooded, cut) > _AGREEING):
        return found
    mask = _snapped(rgb, cut)
    if not usable or fills_frame(flooded):
        if not bite.clear:
            return Found(mask, (ClothWarning.CLOTH_TOUCHING(), *shadow_warnings(rgb, mask)))
        if overlap(cut, bite.mask) > _AGREEING:
            return Found(mask, shadow_warnings(rgb, mask))
        return Found(_snapped(rgb, bite.mask), (ClothWarning.COLOURS_DISAGREE(),), mask)
    if is_cut(mask) or overlap(flooded, bite.mask) > max(_AGREEING, overlap(cut, bite.mask)):
        return Found(found.mask, (ClothWarning.COLOURS_DISAGREE(),), mask)
    return Found(mask, (ClothWarning.COLOURS_DISAGREE(),), found.mask)


def _usable(mask: Mask, hints: Hints) -> bool:
    return bool(mask.any()) and not is_cut(mask) and masks.obeys(mask, hints)


def _snapped(rgb: Rgb, cut: Mask) -> Mask:
    return edges.snap(rgb, grow(cut, _CUT_ERROR_PX), 2 * _CUT_ERROR_PX)
