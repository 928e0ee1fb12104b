"""How far the surface moved, along its normal, where both captures saw it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix, csgraph

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import DeformationSettings
from sograb_ros.grasp.surface import FAR_SIDE, Match, Surface, dot
from sograb_ros.grasp.visibility import seen_empty

_SMOOTHING = 0.02  # of the object's size: the standard deviation of the averaging window
_FRINGE = 7  # patches: one and the ring around it
_ISLAND = 0.01  # of the patches
_AT_EDGE = 0.4  # `Surface.inward` is about 0.6 on a straight edge of a scan, and 0 inside


@dataclass(frozen=True)
class Deformation:
    """The distance from each point of AFTER to the surface of BEFORE."""

    signed: Array  # (n,) float32, m; positive where it bulged, NaN where BEFORE did not see
    coverage: float  # the share of each scan's surface that the other saw, whichever is less


def measure_deformation(
    before: Scan, after: Scan, transform: Array, settings: DeformationSettings
) -> Deformation:
    """Measure AFTER against BEFORE, given the pose that aligns it."""
    old = Surface.of(before, settings.max_patches)
    new = Surface.of(after, settings.max_patches).facing_like(old, transform)
    inverse = np.linalg.inv(transform)
    forward = old.match(*new.moved(transform), through_walls=True)
    backward = new.match(*old.moved(inverse), through_walls=True)
    seen = _seen(after, new, forward, before, old, backward, transform)
    seen_back = _seen(before, old, backward, after, new, forward, inverse)
    coverage = float(min(seen.mean(), seen_back.mean()))

    # The fringe of the shared surface was seen at a grazing angle, where scanners are worst.
    seen = seen[new.neighbours[:, :_FRINGE]].min(axis=1)
    # A wall moves as a whole. A lone patch that seems to have crossed one has a wrong normal.
    lone = forward.crossed & (forward.crossed[new.neighbours].mean(axis=1) < 0.4)
    smoothed = _smoothed(new, forward.gap, seen & forward.over & ~lone)
    signed = np.where(seen, smoothed, np.nan).astype(np.float32)
    return Deformation(signed[new.patch_of], coverage)


def _smoothed(surface: Surface, gaps: Array, usable: Array) -> Array:
    """Average the usable gaps, rather than the points: that lowers noise and keeps corners."""
    ring = surface.neighbours
    width = np.maximum(_SMOOTHING * surface.size, 0.5 * surface.radii)[:, None]
    weights = (surface.counts * usable)[ring] * np.exp(-0.5 * (surface.distances / width) ** 2)
    weights *= np.einsum("nkj,nj->nk", surface.normals.take(ring, axis=0), surface.normals) > 0
    total = weights.sum(axis=1)
    return np.asarray(dot(weights, gaps[ring]) / np.where(total > 0, total, np.nan))


def _seen(
    scan: Scan,
    own: Surface,
    match: Match,
    other_scan: Scan,
    other: Surface,
    back: Match,
    pose: Array,
) -> Array:
    """Return which of a scan's patches have their counterpart in the other scan.

    No gap is refused for its size. A wide one is refused when it looks like the distance to a
    different part of the object, unless a camera saw that the surface has moved.
    """
    gap, radii = np.abs(match.gap), other.radii[match.patch]
    touching = (gap < 0.5 * radii) & (np.abs(match.agreement) > 0.5)

    at_edge = (dot(other.inward, other.inward) > _AT_EDGE**2)[match.patch]
    round_corner = at_edge & (match.agreement < 0.8)
    returned = (back.over & (back.agreement > 0.5))[match.patch]
    far_side = match.agreement < FAR_SIDE
    one_sided = match.crossed & ~returned  # each scan saw its own side of a wall
    # If this scan also holds the counterpart, where it was, then the patch is another layer.
    stayed = back.over[match.patch] & (np.abs(back.gap[match.patch]) < 0.2 * gap)
    other_layer = stayed & ((match.agreement > 0.5) | at_edge)
    plausible = match.over & (touching | ~(round_corner | far_side | one_sided | other_layer))

    doubted = match.over & (match.crossed | ~plausible) & ~(at_edge | far_side)
    cell = 0.5 * float(np.median(radii))
    here = transform_points(pose, own.points[doubted])
    there = transform_points(np.linalg.inv(pose), other.points[match.patch[doubted]])
    proved = np.zeros(len(gap), bool)
    proved[doubted] = seen_empty(other_scan, here, cell) | seen_empty(scan, there, cell)

    # Deformation is continuous, so the neighbours outvote a lone verdict either way.
    votes = (plausible | proved)[own.neighbours].mean(axis=1)
    seen = (votes > np.where(match.over, 0.5, 0.7)) & ~own.stray
    return _without_islands(own, seen, firm=proved | ~match.crossed)


def _without_islands(surface: Surface, seen: Array, firm: Array) -> Array:
    """Drop pieces that are tiny, or hardly `firm`: they matched something by chance."""
    starts, ranks = np.nonzero(seen[:, None] & seen[surface.neighbours])
    links = (np.ones(len(starts), bool), (starts, surface.neighbours[starts, ranks]))
    _, piece = csgraph.connected_components(coo_matrix(links, (len(seen),) * 2), directed=False)
    sizes = np.bincount(piece)
    kept = (sizes >= _ISLAND * seen.sum()) & (np.bincount(piece, firm) > 0.2 * sizes)
    return np.asarray(seen & kept[piece])
