"""Find roughly where a cloth lies, as the piece that it bites out of a plain table.

A table is a wide stretch with no edge in it, and it is convex. Whatever is missing from such a
stretch's convex hull lies on it, even if it also touches the table's edge or a robot. Lengths are
pixels of a photo shrunk to `LONG_SIDE_PX`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from sograb_ros.cloth import edges, masks
from sograb_ros.cloth.masks import Hints, filled, grow, hull, main_piece, overlap, trimmed, under
from sograb_ros.cloth.photo import Mask, Rgb
from sograb_ros.colour import to_lab

LONG_SIDE_PX = 360
_GRAIN_PX = 11  # a median filter this wide wipes out a table's grain and most of a print
_LINE_PX = 4  # half the width of a drawn line: 2 cm tape in a view of 1 m
_PATTERN = 0.45  # of a patch; so much ink is lace or a print, more than two lines that cross
_INK = 25  # of 255, by which a line differs from what is beside it
_CONVEX = 0.85  # of its hull is a table with its bite; a cloth with a print has less
_SMALLEST_TABLE = 0.05  # of the photo's area
_STEADY = 0.85  # overlap of a bite with that at the next level; a shadow's shrinks faster
_ENCLOSED = 0.55  # of a bite's rim lies on its table; the gap between two sleeves has about half
_SPLIT = 0.1  # of a bite's area, on each side of its rim; a shadow is less
_CLEAR = 0.97  # of its rim; the bite then touches nothing else
_EDGE_FOOT_PX = 3  # an edge's blur keeps the table this far from the cloth


@dataclass(frozen=True)
class Bite:
    """Something that lies on a plain stretch of the photo."""

    mask: Mask
    table: Mask
    enclosure: float  # the share of its rim that lies on the table

    @property
    def clear(self) -> bool:
        """Whether the table goes all round it."""
        return self.enclosure >= _CLEAR


def walls_by_level(small: Rgb) -> list[Mask]:
    """Return the edges that are stronger than each level, without grain and drawn lines."""
    wiped = cv2.inpaint(small, _drawn_lines(small).view(np.uint8), 2, cv2.INPAINT_TELEA)
    smooth = np.asarray(cv2.medianBlur(wiped, _GRAIN_PX), np.uint8)
    strength = edges.edge_strength(to_lab(smooth), 1)
    levels = edges.flood_levels(strength)[:: edges.STEPS_PER_DOUBLING - 1]
    return [edges.walls_above(strength, level, 1) for level in levels] or [strength < 0]


def find_bites(walls: list[Mask], hints: Hints) -> list[Bite]:
    """Return each bite that stays put as weak edges are crossed, from the plainest table up."""
    found: list[Bite] = []
    for low, high in pairwise(list(_bites(level, hints)) for level in walls):
        steady = [bite for bite in high if _among(bite, low) and not _among(bite, found)]
        found += [bite for bite in steady if not _splits_a_table(bite, found + steady)]
    return found


def patch_under_points(walls: list[Mask], hints: Hints) -> Mask:
    """Return what a flood from the points on the cloth covers, just before it spills out."""
    patch = np.zeros_like(walls[0])
    for level in walls:
        seeds = masks.discs(hints.cloth, level.shape, _EDGE_FOOT_PX)
        wider = filled(masks.touching(~level | seeds, seeds))
        if masks.frame_of(wider).any() or under(wider, hints.table).any():
            return patch if patch.mean() > masks.SMALLEST_CLOTH else wider
        patch = wider
    return patch


def _drawn_lines(small: Rgb) -> Mask:
    """Return what is narrow, straight and unlike both its sides, with its blurred edges."""
    window = 6 * _LINE_PX + 1  # also the shortest line
    ink = cv2.absdiff(small, cv2.medianBlur(small, window)).max(axis=2) > _INK
    thin = ink & ~grow(trimmed(ink, _LINE_PX), 1)
    alone = cv2.blur(thin.astype(np.float32), (window, window)) < _PATTERN
    found = cv2.HoughLinesP((thin & alone).view(np.uint8), 1, np.pi / 180, window, None, window, 2)
    straight = np.zeros(ink.shape, np.uint8)
    for start, end in [] if found is None else found.reshape(-1, 2, 2).tolist():
        cv2.line(straight, start, end, (1,), 2 * _LINE_PX)
    return grow(thin & (straight > 0), 2)


def _among(bite: Bite, others: list[Bite]) -> bool:
    return any(overlap(bite.mask, other.mask) > _STEADY for other in others)


def _splits_a_table(bite: Bite, others: list[Bite]) -> bool:
    """Return whether the bite's open side crosses a table, as that of the floor round it would."""
    for table in (other.table & ~bite.table for other in others):
        inside = np.count_nonzero(table & bite.mask)
        if min(inside, table.sum() - inside) > _SPLIT * bite.mask.sum():
            return True
    return False


def _bites(walls: Mask, hints: Hints) -> Iterator[Bite]:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(
        (~walls).view(np.uint8), connectivity=4
    )
    for label in range(1, count):
        if stats[label, cv2.CC_STAT_AREA] < _SMALLEST_TABLE * walls.size:
            continue
        table = labels == label
        if under(table, hints.cloth).any():
            continue
        whole = hull(table)
        missing = trimmed(whole & ~table)
        mask = filled(main_piece(missing, hints))
        convex = (missing & ~mask).sum() < (1 - _CONVEX) * whole.sum()
        if convex and mask.any() and under(mask, hints.cloth).all():
            rim = np.pad(mask, 1) & ~grow(np.pad(mask, 1), -1)
            enclosure = float(grow(table, _EDGE_FOOT_PX)[rim[1:-1, 1:-1]].mean())
            if enclosure >= _ENCLOSED:
                yield Bite(grow(mask, 1 - _EDGE_FOOT_PX), table, enclosure)
