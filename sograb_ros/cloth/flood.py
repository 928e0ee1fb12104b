"""Find a cloth with OpenCV alone, by flooding the table from the photo's frame.

A table and its shadows change gently, and a cloth ends at a sharp edge. The flood crosses every
edge weaker than some level. Each level is tried, from the photo's noise upward, and the outline
is the first that stays put while the level doubles.
"""

from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import cv2
import numpy as np

from sograb_ros.cloth import edges, masks
from sograb_ros.cloth.edges import STEPS_PER_DOUBLING, Field
from sograb_ros.cloth.masks import THREAD_PX, Hints, filled, frame_of, grow, overlap, trimmed
from sograb_ros.cloth.photo import Mask, Rgb, fit
from sograb_ros.colour import to_lab

STEADY = 0.95  # overlap of two outlines that count as the same
_SETTLED = 0.985  # overlap at which a JPEG's ripples have worn off an outline
_ROUGHLY_STEADY, _UNSTEADY = 0.9, 0.5  # overlaps: worth a look as a rival; no outline at all
_OTHER_THING, _PRINT = 0.7, 0.3  # overlaps under which an outline is another one; a print on it
_WHOLE_PHOTO = 0.9  # of its area; a flood that leaves so much dry has not started
_GRAIN_PX = 11  # a median filter this wide wipes out a table's grain and the joints between tiles
_SAME_COLOUR = 3.0  # CIELAB units, about the least difference that the eye sees
_TABLE_LIKE = 0.3  # of an outline; if so much has the table's colours, it may follow the grain
_NECK = 0.12  # of the way round a part; a fold joins its cloth along much more


@dataclass(frozen=True)
class Flooded:
    """What the flood left dry. The mask is empty if it left nothing."""

    mask: Mask
    steadiness: float  # overlap with the outline at twice the level
    rival: Mask | None = None  # another outline that fits too
    crowded: bool = False  # something else of a like size stayed dry


def flood(rgb: Rgb, hints: Hints) -> Flooded:
    """Return the cloth's mask, at the size of `rgb`. It reaches the frame if the cloth does."""
    small = fit(rgb, edges.LONG_SIDE_PX)
    lab, blur = to_lab(small), 1
    best = _attempt(lab, hints, blur)
    if best.steadiness < STEADY or _mostly_table(lab, best.mask):
        smooth = np.asarray(cv2.medianBlur(small, _GRAIN_PX), np.uint8)
        second = _attempt(to_lab(smooth), hints, 2)
        if best.steadiness < min(STEADY, second.steadiness):
            best, blur = second, 2
        elif second.steadiness >= STEADY and overlap(second.mask, best.mask) < _OTHER_THING:
            best, blur = replace(second, rival=best.mask), 2
    depth = 3 + 3 * blur  # the flood stops at the outer foot of an edge
    mask = edges.snap(rgb, _without_margin_clutter(best.mask), depth)
    rival = None if best.rival is None else edges.snap(rgb, best.rival, depth)
    return replace(best, mask=mask, rival=rival)


def _attempt(lab: Field, hints: Hints, blur: int) -> Flooded:
    """Flood at every level. Cloth that the frame cuts stays dry only in a flood from elsewhere."""
    strength = edges.edge_strength(lab, blur)
    walls = [edges.walls_above(strength, level, blur) for level in edges.flood_levels(strength)]
    if not walls:
        return Flooded(np.zeros(strength.shape, bool), 0)
    enclosed, beyond = zip(*(edges.left_dry(wall, hints) for wall in walls), strict=True)
    whole = [filled(masks.main_piece(dry, hints)) for dry in enclosed]
    found = _first_steady(list(enclosed), whole, walls, hints)
    outlines = [
        outline if np.array_equal(dry, inner) else filled(masks.main_piece(dry, hints))
        for dry, inner, outline in zip(beyond, enclosed, whole, strict=True)
    ]
    for mask, steadiness in reversed(list(zip(outlines, _steadiness(outlines), strict=False))):
        if steadiness >= STEADY and _runs_out_of_frame(lab, found.mask, mask):
            return Flooded(mask, steadiness)
    return found


def _steadiness(outlines: list[Mask]) -> list[float]:
    pairs = zip(outlines, outlines[STEPS_PER_DOUBLING:], strict=False)
    most = _WHOLE_PHOTO * outlines[0].size
    return [overlap(low, high) if np.count_nonzero(low) < most else 0.0 for low, high in pairs]


def _first_steady(
    dry: list[Mask], outlines: list[Mask], walls: list[Mask], hints: Hints
) -> Flooded:
    steadiness = _steadiness(outlines)
    if max(steadiness, default=0) < _UNSTEADY:  # at best, an outline that holds for two levels
        held = (low for low, high in pairwise(outlines) if overlap(low, high) > STEADY)
        brief = map(_without_margin_clutter, held)
        return Flooded(next((m for m in brief if not frame_of(m).any()), outlines[0] & False), 0)
    first = int(np.argmax(np.minimum(steadiness, STEADY)))
    # A JPEG's ripples cling to a strong edge and wear away slowly, so go on until they have.
    run = list(takewhile(lambda value: value >= STEADY, steadiness[first:]))
    first += int(np.argmax(np.minimum(run, _SETTLED))) if run else 0
    rival = None
    for index in range(first + 1, len(steadiness)):
        outer, inner = outlines[first + 1], outlines[index + 1]
        if steadiness[index] > _ROUGHLY_STEADY and _PRINT < overlap(inner, outer) < STEADY:
            if _only_touches(outer, inner):
                first = index
            elif steadiness[index] >= STEADY and _adds_to(outer, inner):
                rival = inner
                break
    mask, doubled = outlines[first + 1], first + STEPS_PER_DOUBLING
    if rival is None:
        rival = _with_lost_folds(mask, walls[doubled])
    other = masks.main_piece(dry[doubled] & ~mask, Hints())
    crowded = not hints.cloth and other.sum() > mask.sum() / 2 and not frame_of(other).any()
    return Flooded(mask, steadiness[first], rival, bool(crowded))


def _with_lost_folds(mask: Mask, walls: Mask) -> Mask | None:
    """Return a wider outline, if the flood slipped into a fold through a gap in its edge."""
    _, lines = cv2.connectedComponents((walls | mask).view(np.uint8))
    attached = np.isin(lines, np.unique(lines[mask]))
    if frame_of(attached).any():
        return None
    pockets = filled(grow(grow(attached, THREAD_PX), -THREAD_PX)) & ~grow(attached, 2)
    return trimmed(filled(grow(attached | pockets, 2))) if _adds_to(pockets, mask) else None


def _runs_out_of_frame(lab: Field, found: Mask, beyond: Mask) -> bool:
    """Tell cloth that the frame cuts from things that lie between a whole cloth and the frame."""
    extra = beyond & ~found
    if not frame_of(extra).any():
        return False
    around = _around(beyond)
    colour, table = np.median(lab[extra], axis=0), np.median(lab[around], axis=0)
    from_table = np.linalg.norm(colour - table)
    if extra.sum() > found.sum():
        table_spread = np.median(np.linalg.norm(lab[around] - table, axis=1))
        rows, columns = beyond.shape
        middle = beyond[rows // 3 : 2 * rows // 3, columns // 3 : 2 * columns // 3]
        distinct = from_table > max(2 * table_spread, _SAME_COLOUR)
        return bool(distinct and (middle.any() or not found.any()))
    # In a print, the flood gets no further than the first line of the pattern.
    close_by = frame_of(beyond & grow(found, 2 * THREAD_PX)).sum() > frame_of(beyond).sum() / 2
    broadly = frame_of(trimmed(extra)).any() and not _only_touches(beyond, found)
    from_cloth = np.linalg.norm(colour - np.median(lab[found], axis=0))
    return bool((close_by or broadly) and from_cloth < from_table)


def _without_margin_clutter(mask: Mask) -> Mask:
    """Drop strips that run along the frame and touch the cloth, such as a sheet's margin."""
    body = trimmed(mask, 4 * THREAD_PX)
    count, parts, _, centres = cv2.connectedComponentsWithStats(
        trimmed(mask & ~body).view(np.uint8)
    )
    off_centre = np.abs(centres / mask.shape[::-1] - 0.5).max(axis=1)
    for part in (
        parts == number for number in range(1, count) if off_centre[number] > masks.MARGIN
    ):
        if body.any() and _only_touches(body | part, body):
            mask = masks.main_piece(trimmed(mask & ~grow(part, 2)), Hints())
    return mask


def _mostly_table(lab: Field, mask: Mask) -> bool:
    shades = np.quantile(lab[_around(mask)], np.linspace(0.1, 0.9, 5), axis=0)
    difference = np.linalg.norm(lab[mask][::7, None] - shades, axis=2).min(axis=1)
    return bool(np.quantile(difference, _TABLE_LIKE) < _SAME_COLOUR)


def _around(mask: Mask) -> Mask:
    return grow(mask, 3 * THREAD_PX) & ~mask


def _adds_to(outer: Mask, inner: Mask) -> bool:
    """Return whether `outer` is more than the same outline drawn a little looser."""
    return overlap(trimmed(outer & ~inner) | inner, inner) < STEADY


def _only_touches(outer: Mask, inner: Mask) -> bool:
    """Return whether all that `outer` adds meets `inner` at a neck, as a neighbour would."""
    extra = trimmed(outer & ~inner)
    rim = extra & ~grow(extra, -1)
    return bool(np.count_nonzero(rim & grow(inner, THREAD_PX)) < _NECK * np.count_nonzero(rim))
