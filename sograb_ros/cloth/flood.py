"""Find a cloth with OpenCV alone, by flooding the table from the photo's frame.

A table and its shadows change gently, and a cloth ends at a sharp edge. The flood crosses every
edge weaker than some level. Each level is tried, from the photo's noise upward, and the outline
is the first that stays put while the level doubles.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from sograb_ros.cloth.masks import (
    MARGIN,
    Hints,
    filled,
    frame_of,
    grow,
    main_piece,
    overlap,
    pixels,
)
from sograb_ros.cloth.photo import Mask, Rgb, fit

Strength = NDArray[np.float32]

_LONG_SIDE_PX = 720
_STEPS_PER_DOUBLING = 3
_FAINTEST_EDGE = 0.15  # CIELAB units a pixel: a step that the eye just fails to see
_THREAD_PX = 5  # anything narrower than twice this is a thread, a seam or the edge of a sheet
_SAME_COLOUR = 3.0  # CIELAB units
_NECK = 0.12  # of the way round a part; a fold joins its cloth along much more
STEADY = 0.95  # overlap of two outlines that count as the same


@dataclass(frozen=True)
class Flooded:
    """What the flood left dry. The mask is empty if it left nothing."""

    mask: Mask
    steadiness: float  # overlap with the outline at twice the level
    rival: Mask | None = None  # another outline that fits too
    crowded: bool = False  # something else of a like size stayed dry


def flood(rgb: Rgb, hints: Hints) -> Flooded:
    """Return the cloth's mask, at the size of `rgb`. It reaches the frame if the cloth does."""
    small = fit(rgb, _LONG_SIDE_PX)
    best = _attempt(small, hints, blur=1.0)
    if best.steadiness < STEADY or _mostly_table(small, best.mask):
        # A median filter wipes out a table's grain and the joints between tiles.
        second = _attempt(np.asarray(cv2.medianBlur(small, 11), np.uint8), hints, blur=2.0)
        if best.steadiness < min(STEADY, second.steadiness):
            best = second
        elif second.steadiness >= STEADY and overlap(second.mask, best.mask) < 0.7:
            best = replace(second, rival=best.mask)
    rival = None if best.rival is None else _snap(rgb, best.rival)
    return replace(best, mask=_snap(rgb, _without_margin_clutter(best.mask)), rival=rival)


def _attempt(rgb: Rgb, hints: Hints, blur: float) -> Flooded:
    lab = _lab(rgb)
    strength = _edge_strength(lab, blur)
    found = _sweep(strength, hints, whole_frame=True)
    beyond = _sweep(strength, hints, whole_frame=False)
    credible = beyond.steadiness >= min(STEADY, found.steadiness)
    return beyond if credible and _runs_out_of_frame(lab, found, beyond.mask) else found


def _lab(rgb: Rgb) -> Strength:
    return np.asarray(cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), np.float32)


def _mostly_table(rgb: Rgb, mask: Mask) -> bool:
    lab, around = _lab(rgb), grow(mask, 3 * _THREAD_PX) & ~mask
    difference = np.linalg.norm(lab[mask] - np.median(lab[around], axis=0), axis=1)
    return bool(np.quantile(difference, 0.3) < _SAME_COLOUR)


def _edge_strength(lab: Strength, blur: float) -> Strength:
    """Return the colour gradient, less its broad part, which is all that a soft shadow has."""

    def gradient(sigma: float) -> Strength:
        smooth = cv2.GaussianBlur(lab, (0, 0), sigma)
        squares = cv2.Sobel(smooth, -1, 1, 0) ** 2 + cv2.Sobel(smooth, -1, 0, 1) ** 2
        return np.sqrt(cv2.transform(squares, np.ones((1, 3))) / 64, dtype=np.float32)

    return np.maximum(gradient(blur) - gradient(4 * blur), 0)


def _sweep(strength: Strength, hints: Hints, whole_frame: bool) -> Flooded:
    """Raise the level step by step, and return the outermost steady outline."""
    levels = _levels(strength)
    dry = [_left_dry(strength > level, hints, whole_frame) for level in levels]
    masks = [filled(main_piece(pieces, hints)) for pieces in dry]
    steadiness = [
        overlap(low, high) if low.mean() < 0.9 else 0.0
        for low, high in zip(masks, masks[_STEPS_PER_DOUBLING:], strict=False)
    ]
    if not any(steadiness):
        return Flooded(np.zeros(strength.shape, bool), 0.0)
    steady = [index for index, value in enumerate(steadiness) if value >= STEADY]
    first = steady[0] if steady else int(np.argmax(steadiness))
    rival = None
    for index in range(first + 1, len(steadiness)):
        outer, inner = masks[first + 1], masks[index + 1]
        if steadiness[index] > 0.9 and 0.3 < overlap(inner, outer) < STEADY:
            if _only_touches(outer, inner):
                first = index
            elif index in steady:
                rival = inner
                break
    mask = masks[first + 1]
    if rival is None or not _adds_to(mask, rival):
        rival = _with_lost_folds(mask, strength > levels[first + _STEPS_PER_DOUBLING])
    other = main_piece(dry[first + _STEPS_PER_DOUBLING] & ~mask, Hints())
    crowded = not hints.cloth and other.sum() > mask.sum() / 2 and not frame_of(other).any()
    return Flooded(mask, steadiness[first], rival, bool(crowded))


def _with_lost_folds(mask: Mask, edges: Mask) -> Mask | None:
    """Return a wider outline, if the flood slipped into a fold through a gap in its edge."""
    _, lines = cv2.connectedComponents((edges | mask).view(np.uint8))
    attached = np.isin(lines, np.unique(lines[mask]))
    if frame_of(attached).any():
        return None
    pockets = filled(grow(grow(attached, _THREAD_PX), -_THREAD_PX)) & ~grow(attached, 2)
    return _trimmed(filled(grow(attached | pockets, 2))) if _adds_to(pockets, mask) else None


def _levels(strength: Strength) -> NDArray[np.float64]:
    """Run from twice the table's noise to the strongest edge."""
    margin = frame_of(strength[_THREAD_PX:-_THREAD_PX, _THREAD_PX:-_THREAD_PX])
    noise = min(np.median(strength[::4, ::4]), np.median(margin))  # cloth may fill either
    lowest, highest = np.log2(np.maximum([2 * noise, strength.max()], _FAINTEST_EDGE))
    return 2 ** np.arange(lowest, highest, 1 / _STEPS_PER_DOUBLING)


def _left_dry(edges: Mask, hints: Hints, whole_frame: bool) -> Mask:
    """Flood from the whole frame, or only from its longest open stretch."""
    walls = cv2.morphologyEx(edges.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    springs = np.zeros_like(walls)
    for corners in hints.markers:
        widened = corners + 0.15 * (corners - corners.mean(axis=0))
        cv2.fillConvexPoly(springs, pixels(widened, walls.shape), 1)
    for column, row in pixels(hints.table, walls.shape):
        cv2.circle(springs, (int(column), int(row)), _THREAD_PX, 1, cv2.FILLED)
    count, basins = cv2.connectedComponents(((walls == 0) | (springs > 0)).view(np.uint8), None, 4)
    along_frame = np.bincount(frame_of(basins).astype(int), minlength=count)
    along_frame[0] = 0
    wet = along_frame >= (1 if whole_frame else max(1, along_frame.max()))
    wet[basins[springs > 0]] = True
    return _trimmed(~np.asarray(wet.take(basins)))


def _trimmed(mask: Mask) -> Mask:
    return grow(grow(mask, -_THREAD_PX), _THREAD_PX)


def _adds_to(outer: Mask, inner: Mask) -> bool:
    """Return whether `outer` is more than the same outline drawn a little looser."""
    return overlap(_trimmed(outer & ~inner) | inner, inner) < STEADY


def _only_touches(outer: Mask, inner: Mask) -> bool:
    """Return whether all that `outer` adds meets `inner` at a neck, as a neighbour would."""
    extra = _trimmed(outer & ~inner)
    rim = extra & ~grow(extra, -1)
    return bool(np.count_nonzero(rim & grow(inner, _THREAD_PX)) < _NECK * np.count_nonzero(rim))


def _runs_out_of_frame(lab: Strength, found: Flooded, beyond: Mask) -> bool:
    """Tell cloth that the frame cuts, which the flood enters, from things beside a whole cloth."""
    extra = _trimmed(beyond & ~found.mask)
    if not frame_of(extra).any():
        return False
    around = grow(beyond, 3 * _THREAD_PX) & ~beyond
    colour, table = np.median(lab[extra], axis=0), np.median(lab[around], axis=0)
    from_table = np.linalg.norm(colour - table)
    if extra.sum() > found.mask.sum():
        table_spread = np.median(np.linalg.norm(lab[around] - table, axis=1))
        rows, columns = beyond.shape
        middle = beyond[rows // 3 : 2 * rows // 3, columns // 3 : 2 * columns // 3]
        return bool(from_table > 2 * table_spread and (middle.any() or not found.mask.any()))
    from_cloth = np.linalg.norm(colour - np.median(lab[found.mask], axis=0))
    return bool(from_cloth < from_table) and not _only_touches(beyond, found.mask)


def _without_margin_clutter(mask: Mask) -> Mask:
    """Drop strips that run along the frame and touch the cloth, such as a sheet's margin."""
    body = grow(grow(mask, -4 * _THREAD_PX), 4 * _THREAD_PX)
    count, parts, _, centres = cv2.connectedComponentsWithStats(
        _trimmed(mask & ~body).view(np.uint8)
    )
    off_centre = np.abs(centres / mask.shape[::-1] - 0.5).max(axis=1)
    for part in (parts == n for n in range(1, count) if off_centre[n] > MARGIN):
        if body.any() and _only_touches(body | part, body):
            mask = main_piece(_trimmed(mask & ~grow(part, 2)), Hints())
    return mask


def _snap(rgb: Rgb, rough: Mask) -> Mask:
    """Move an outline from the outer foot of the edge to its steepest line."""
    coarse = (~rough).astype(np.uint8) + 2 * grow(rough, -_THREAD_PX).astype(np.uint8)
    picture = cv2.GaussianBlur(fit(rgb, 2 * _LONG_SIDE_PX), (0, 0), 1)
    seeds = cv2.resize(coarse, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    # The watershed overwrites the outermost pixels, and gives the divide to neither side.
    labels = cv2.watershed(
        np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge"), np.pad(seeds, 1, "edge").astype(np.int32)
    )[1:-1, 1:-1]
    share = np.select([labels == 2, labels == -1], [1.0, 0.5]).astype(np.float32)
    return cv2.resize(cv2.GaussianBlur(share, (0, 0), 1.5), rgb.shape[1::-1]) > 0.5
