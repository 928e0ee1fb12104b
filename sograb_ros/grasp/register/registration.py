"""Register two scans of one object: measure each one's noise, and align them, once."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from sograb_ros.geometry import Array
from sograb_ros.grasp.find import colours
from sograb_ros.grasp.find.clusters import Pieces
from sograb_ros.grasp.find.ordering import in_order
from sograb_ros.grasp.register.alignment import Alignment, AlignmentError, align
from sograb_ros.grasp.register.noise import Smoothed, smoothed
from sograb_ros.grasp.register.surface import Surface, surfaces_of
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.settings import GraspSettings

_FEW = 0.01  # of a scan; so few odd shades are its own glints and marks
_MOST = 0.7  # of a scan; so many mean that the light has changed
_CLEAR = 0.05  # of the object's size; a shadow on a swelling stands out less than this
_STANDING = 0.2  # of a piece; the rest of a finger may be sunk into where the object was
_MIN_POINTS = 20  # fewer describe no surface
_PATCHES = 5000  # about 1 mm apart on a 55 mm object; more do not change the pose


@dataclass(frozen=True)
class Registration:
    """Two scans, sorted by place, and how one lies on the other."""

    before: Scan
    after: Scan
    order: Array | None  # the index that each point of AFTER had, if any has moved
    kept: Array  # which of them are the object's, and no finger's
    old: Smoothed
    new: Smoothed  # of the kept points
    surfaces: tuple[Surface, Surface] | None  # as they were aligned; None for a few points
    alignment: Alignment


def register(
    before: Scan, after: Scan, estimate: Array | None, settings: GraspSettings
) -> Registration:
    """Align from the `estimate` of AFTER onto BEFORE, or None if there is none.

    Points in a shade that BEFORE lacks take no part. Those that then lie on the object are shadows.
    """
    aligns, measurable = settings.alignment.method != "none", all(map(_is_surface, (before, after)))
    if not measurable and (aligns or not (len(before) and len(after))):
        raise AlignmentError(
            f"the scans have {len(before)} and {len(after)} points, and alignment needs "
            f"{_MIN_POINTS} different ones in each (repeats do not count)"
        )
    before, (after, order) = in_order(before)[0], in_order(after)
    with ThreadPoolExecutor(1) as thread:
        smoothing = thread.submit(smoothed, before)
        odd = _odd_shades(before, after) & (settings.filter.find_object and not after.masked)
        new = smoothed(after)
    old, kept = smoothing.result(), ~odd
    start = np.eye(4) if estimate is None else np.asarray(estimate, float)
    surfaces, alignment = None, Alignment(start, "none", None)
    if measurable:
        surfaces = surfaces_of(old.scan, new.scan.only(kept), _PATCHES, start)
        if aligns:
            alignment = align(*surfaces, None if estimate is None else start, settings.alignment)
        if odd.any():
            kept[odd] = ~_standing_clear(surfaces[0], after.moved_points(alignment.transform)[odd])
    new = replace(new, scan=new.scan.only(kept))
    return Registration(before, after, order, kept, old, new, surfaces, alignment)


def _is_surface(scan: Scan) -> bool:
    sample = scan.points[:: len(scan) // 1000 + 1]
    return len(np.unique(sample.round(6), axis=0)) >= _MIN_POINTS


def _odd_shades(before: Scan, after: Scan) -> Array:
    """Return which points of AFTER have a shade that BEFORE lacks, if they could be fingers."""
    none = np.zeros(len(after), bool)
    if before.colours is None or after.colours is None:
        return none
    odd = ~colours.like(after.colours, before.colours, colours.SAME_LIGHT)
    return odd if _FEW < odd.mean() < _MOST and (~odd).sum() >= MIN_POINTS else none


def _standing_clear(surface: Surface, points: Array) -> Array:
    """Return which aligned points belong to a piece that stands out from the object."""
    pieces = Pieces.of(points)
    match = surface.match(points.astype(float), np.zeros(points.shape))
    piece = pieces.piece[pieces.cell_of]
    clear = (match.distance > _CLEAR * surface.size) & (match.gap > 0)
    standing = np.bincount(piece, clear) > _STANDING * np.bincount(piece)
    return np.asarray(standing[piece] & ~(match.over & (np.abs(match.gap) < surface.pitch / 2)))
