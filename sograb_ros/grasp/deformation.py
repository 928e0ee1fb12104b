"""How far the surface moved, along its normal, where both captures saw it."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import DeformationSettings
from sograb_ros.grasp.surface import Match, Surface, dot
from sograb_ros.grasp.visibility import seen_empty

_SMOOTHING = 7  # patches averaged: one and the ring around it
_AT_EDGE = 0.25  # `Surface.inward` is about 0.4 on a straight edge of a scan, and 0 inside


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
    forward, backward = old.match(*new.moved(transform)), new.match(*old.moved(inverse))
    seen = _seen(after, new, forward, before, old, backward, transform)
    seen_back = _seen(before, old, backward, after, new, forward, inverse)

    # Averaging the gaps, rather than the points, lowers the noise without rounding corners.
    ring = new.neighbours[:, :_SMOOTHING].astype(np.intp)
    weights = (new.counts * seen)[ring] * (new.normals[ring] @ new.normals[..., None] > 0)[..., 0]
    smoothed = dot(weights, forward.gap[ring]) / np.maximum(weights.sum(axis=1), 1)
    signed = np.where(seen, smoothed, np.nan).astype(np.float32)
    return Deformation(signed[new.patch_of], float(min(seen.mean(), seen_back.mean())))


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
    far_side = match.agreement < -0.3
    # If this scan also holds the counterpart, where it was, then the patch is another layer.
    stayed = back.over[match.patch] & (np.abs(back.gap[match.patch]) < 0.2 * gap)
    other_layer = stayed & ((match.agreement > 0.5) | at_edge)
    seen = match.over & (touching | ~(round_corner | far_side | other_layer))

    doubted = np.flatnonzero(match.over & ~seen & ~at_edge)
    cell = 0.5 * float(np.median(radii))
    here, there = own.points[doubted], other.points[match.patch[doubted]]
    bulged = seen_empty(other_scan, transform_points(pose, here), cell, cell)
    dented = seen_empty(scan, transform_points(np.linalg.inv(pose), there), cell, cell)
    seen[doubted] = bulged | dented

    # A few wide gaps in the midst of unseen surface have slipped past the tests above.
    return np.asarray(seen & (touching | (seen[own.neighbours].mean(axis=1) > 0.5)))
