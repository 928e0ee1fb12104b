"""Outline a cloth with OpenCV alone, and look for another outline that is plausible."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.signal import fftconvolve

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import masks
from sograb_ros.cloth.masks import Hints, filled, four_sided, grow, is_whole, main_piece, overlap
from sograb_ros.cloth.photo import Mask, Rgb, fit, resize_mask
from sograb_ros.cloth.superpixels import BLACK_LEVEL, Superpixels, watershed
from sograb_ros.cloth.table import TableModel
from sograb_ros.colour import to_lab
from sograb_ros.geometry import Array

AGREEING = 0.95  # overlap of two outlines that count as one; areas are promised to 5 %
_DOUBT = 0.3  # the logarithm of the odds by which the evidence is tilted each way: 4 to 3
_TINT = 0.1  # between the logarithms of the colours, by which light shade may tint the table
_DEEPEST = 1.4  # the logarithm of the light that a shadow takes: all but a quarter
_FOOT = 0.018  # of the area; less, between the edges of light and of tint, is only their blur
_FOOT_PX = 7  # how deep the shadow at a thick cloth's foot may be: 1 % of the photo
_OTHER_COLOUR = 20  # CIELAB units from the shaded table, which no light from the room adds
_PRINT = 0.15  # of a surface; anything smaller on it is taken for a print
_LARGE_SURFACE = 0.4  # of the photo; a plain, convex thing so large is taken for the table
_SHAKE = 0.002  # of the photo's long side: how far a fixed camera's picture may shift
_CHANGED = 0.15  # the logarithm of a ratio of colours; noise and flicker give less
_FEWEST_EDGES, _MOVED = 0.005, 0.5  # of the photo, and of those edges


@dataclass(frozen=True)
class Found:
    """An outline, which is empty if there is none."""

    mask: Mask
    warnings: tuple[Caveat, ...] = ()
    rival: Mask | None = None  # another outline that could be the right one
    table: Mask | None = None  # the plain surface that it lies on, if that ends within the photo

    def warned(self, warning: Caveat, rival: Mask | None = None) -> "Found":
        """Return the outline with one more warning. The first rival is kept."""
        rival = rival if self.rival is None else self.rival
        return replace(self, warnings=(*self.warnings, warning), rival=rival)


def find_cloth(rgb: Rgb, hints: Hints) -> Found:
    """Return the cloth's outline, at the size of `rgb`.

    Points on the cloth choose among the things on the table, and add what an outline lacks.
    They never take anything from it.
    """
    patches = Superpixels(rgb)
    model = TableModel(patches, patches.labels >= 0)
    found = _within_surface(model, _on_table(model, 1.0 * model.rim, hints), hints)
    found = _within_table(model, found, hints)
    if hints.cloth and not (is_whole(found.mask) and masks.obeys(found.mask, hints)):
        pointed = model.rest(1 - model.flood(model.under(hints.cloth)), hints, -3 * _DOUBT)
        if is_whole(found.mask) or not is_whole(pointed := main_piece(pointed, hints.cloth)):
            found = replace(found, mask=filled(main_piece(found.mask | pointed, hints.cloth)))
        else:
            found = Found(pointed, (ClothWarning.OUTLINE_FROM_POINTS(),))
    lit = _without_cast_shadow(fit(rgb, max(found.mask.shape)), found.mask)
    lit = lit if masks.obeys(lit, hints) else found.mask
    mask, kept = _snapped(rgb, lit)
    if kept * lit.sum() < AGREEING * found.mask.sum():
        found = replace(found, rival=None).warned(ClothWarning.SHADOW_LEFT_OUT(), found.mask)
    rival = None if found.rival is None else resize_mask(found.rival, rgb.shape)
    return replace(found, mask=mask, rival=rival)


def find_against(empty: Rgb, rgb: Rgb, hints: Hints) -> Found:
    """Find the cloth in the photo divided by the empty table's, unless the camera has moved."""
    now, before = (
        np.log(cv2.GaussianBlur(each.astype(np.float32), (3, 3), 0) + BLACK_LEVEL)
        for each in (rgb, empty)
    )
    now -= np.median(masks.frame_of(now - before), axis=0)  # the change of exposure
    # A shake could bring any value from `low` to `high` to a pixel.
    window = np.ones((2 * max(1, round(_SHAKE * max(rgb.shape))) + 1,) * 2, np.uint8)
    low, high = cv2.erode(before, window), cv2.dilate(before, window)
    change = now - np.clip(now, low, high)
    found = find_cloth(np.clip(128 * np.exp(change), 0, 255).astype(np.uint8), hints)

    # The camera has moved if the edges in the empty photo are no longer in their places.
    marked = ((high - low).max(axis=2) > 2 * _CHANGED) & ~found.mask
    changed = cv2.dilate((np.abs(change).max(axis=2) > _CHANGED).view(np.uint8), window) > 0
    if marked.mean() > _FEWEST_EDGES and changed[marked].mean() > _MOVED:
        return find_cloth(rgb, hints).warned(ClothWarning.EMPTY_PHOTO_MOVED())
    return found


def _on_table(model: TableModel, table: Array, hints: Hints) -> Found:
    """Return the chief thing on the table, and any outline that a little doubt would give."""
    used = replace(hints, cloth=[])
    rest = model.rest(table, used)
    chosen = main_piece(rest, hints.cloth)
    if chosen.any() and not (chosen & main_piece(rest)).any():
        rest = model.rest(table, used := hints)
    mask = main_piece(rest, used.cloth)
    for bias in (_DOUBT, -_DOUBT):
        other = main_piece(model.rest(table, used, bias), used.cloth)
        plausible = is_whole(other) and model.on_edges(other) > AGREEING
        if plausible and masks.obeys(other, hints) and overlap(other, mask) < AGREEING:
            lines_frame = masks.frame_contact(grow(mask, masks.THREAD_PX)) > 1 / 2
            usable = mask.any() and not (masks.is_cut(mask) or lines_frame)
            first, second = (mask, other) if usable else (other, mask)
            return Found(first).warned(ClothWarning.RIVAL_OUTLINE(), second)
    second = main_piece(rest & ~mask)
    if not hints.cloth and second.sum() > mask.sum() / 2 and is_whole(second):
        return Found(mask).warned(ClothWarning.CROWDED_PHOTO(), second)
    return Found(mask)


def _within_surface(model: TableModel, found: Found, hints: Hints) -> Found:
    """Look on an outline that may be a mat, a whole table or a border round the photo."""
    plain = model.widest_stretch(model.patches.mean(grow(found.mask, -masks.THREAD_PX)) > 0.9)
    surface = masks.hull(plain) & found.mask  # without what stands round it
    if surface.mean() < _LARGE_SURFACE or not four_sided(surface).any():
        surface = found.mask
    is_framed = masks.fills_frame(surface)
    if surface.mean() < 1 - AGREEING or not (is_framed or four_sided(surface).any()):
        return found
    model = TableModel(model.patches, grow(surface, -2))
    inner = _on_table(model, 1.0 * model.rim, replace(hints, cloth=[]))
    distinct = model.plain and is_whole(inner.mask) and model.on_edges(inner.mask) > 2 / 3
    is_print = inner.mask.sum() < _PRINT * surface.sum() and not is_framed
    if is_print or not (distinct and masks.obeys(inner.mask, hints)):
        return found
    if surface.mean() > 1 - _PRINT:
        return inner
    if surface.mean() > _LARGE_SURFACE:
        return replace(inner, table=surface).warned(ClothWarning.LAYERED_THINGS(), surface)
    return found.warned(ClothWarning.LAYERED_THINGS(), inner.mask)


def _within_table(model: TableModel, found: Found, hints: Hints) -> Found:
    """Start again from the outline's part on the table, which is a wide, plain, convex stretch."""
    plain = model.widest_stretch(model.rim)
    top = masks.hull(plain)
    spilt = (found.mask & ~top).sum() / max(1, found.mask.sum())
    if top.mean() < _PRINT or not 1 - AGREEING < spilt < 1 - _PRINT:
        return found
    sure = model.patches.mean(found.mask & top & ~plain)
    inner = main_piece(model.rest(1 - sure, hints, -_DOUBT), hints.cloth)
    convex = overlap(filled(plain | inner) & top, top) > 1 - _PRINT
    if convex and is_whole(inner) and _PRINT < overlap(inner, found.mask) < AGREEING:
        return Found(inner, (ClothWarning.CLOTH_TOUCHING(),), found.mask, plain)
    return found


def _without_cast_shadow(rgb: Rgb, mask: Mask) -> Mask:
    """Return the outline less a sharp shadow, which is the table in less light.

    Grey cloth can be that too, so it must also lie where one shift of the cloth would cover it.
    """
    if not is_whole(mask):
        return mask
    logs = np.log(cv2.GaussianBlur(rgb, (0, 0), 1).astype(np.float32) + BLACK_LEVEL)
    table = np.median(logs[grow(mask, 12) & ~grow(mask, 4)], axis=0)
    change = np.array(cv2.split(logs)) - table[:, None, None]
    dimming = -change.mean(axis=0)
    shade = (np.ptp(change, axis=0) < _TINT) & (dimming > _CHANGED) & (dimming < _DEEPEST)
    shadow = masks.touching(masks.trimmed(shade & mask, 2), ~grow(mask, -2))
    if not 1 - AGREEING < shadow.sum() / mask.sum() < 1 / 3:
        return mask
    lit = masks.largest(filled(masks.trimmed(mask & ~shadow, 2)))
    cast = fftconvolve(1.0 * shadow - ~mask, lit[::-1, ::-1]).max() > 2 / 3 * shadow.sum()
    return lit if cast else mask


def _snapped(rgb: Rgb, rough: Mask) -> tuple[Mask, float]:
    """Move an outline to the steepest line nearby, at the size of `rgb`.

    In the shadow at the foot of a thick cloth that line is too far out, but the tint still
    changes where the cloth ends. Also return the share of the area that is no such shadow.
    """
    outside = ~resize_mask(grow(masks.closed(rough, 10), 3), rgb.shape)
    mask, box = np.zeros_like(outside), masks.box_round(~outside, max(rgb.shape) // 30)

    def steepest(picture: Array, depth: int) -> Mask:
        inside = resize_mask(~grow(~rough, depth), rgb.shape)
        labels = watershed(picture, inside[box] * np.uint8(2) + outside[box])
        share = np.float32(0.5) * (labels == -1) + (labels == 2)
        return cv2.GaussianBlur(share, (0, 0), 1.5) > 0.5

    mask[box] = by_light = steepest(rgb[box], 2)
    if not (by_light.any() and outside.any()):
        return mask, 1
    lab = to_lab(rgb[box])
    tints = cv2.transform(lab, np.c_[np.diag([1.25, 2, 2]), [64, 128, 128]]).clip(0, 255)
    light, a, b = np.median(to_lab(rgb[::4, ::4][outside[::4, ::4]]), axis=0)  # shade scales them
    off_table = cv2.transform(lab, np.c_[-np.divide([a, b], max(light, 1)), np.eye(2)])
    no_shadow = (np.hypot(*cv2.split(off_table)) > _OTHER_COLOUR) | (lab[..., 0] > light)
    by_tint = filled((steepest(tints.astype(np.uint8), _FOOT_PX) | no_shadow) & by_light)
    if (kept := by_tint.sum() / by_light.sum()) < 1 - _FOOT:
        mask[box] = by_tint
        return mask, kept
    return mask, 1
