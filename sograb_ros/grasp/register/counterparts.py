"""Which patches of one scan have their counterpart in the other.

A patch that touches the other scan has one. A wider gap may be the distance to some other part
of the object, so it needs one of two proofs. Either its region grows out of surface that the scans
share, since a rigid surface cannot fork; or a camera saw through one of its two ends.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_matrix, csgraph

from sograb_ros.geometry import Array, dot, transform_points
from sograb_ros.grasp.register.surface import ALIKE, FAR_SIDE, PARALLEL, Match, Surface
from sograb_ros.grasp.register.visibility import clearance, clearance_along
from sograb_ros.neighbours import Tree

RING = 7  # patches: one and those around it
_STAYED = 2.0  # pitches; from this gap on, a counterpart that touches has not made the move
_STEP = 1.5  # pitches by which two neighbours' moves may differ: a slope of about 55°
_NO_ROOM = 3.0  # pitches; a narrower gap has no room for another wall and a slot beside it
_PROVED = 0.25  # of a region's patches; the others lie at its rim, or behind something
_ROOTED = 0.7  # patches along a region's root, over the square root of its patches
_SMALLEST = 28  # patches: two neighbourhoods, since one poor normal spoils a whole one
_CLEAR = 0.08  # of the object's size; the rim of a moved wall is nearer than this
_WIDE = 0.04  # of that size: cells that close the holes in a real scan
_SURE = 0.3  # `Surface.confidence` that the frame's hint alone cannot give


@dataclass(frozen=True)
class Side:
    """One scan, as it lies against the other."""

    surface: Surface
    pose: Array  # into the other's frame
    match: Match
    touching: Array  # for each patch

    @classmethod
    def of(cls, surface: Surface, other: Surface, pose: Array) -> Self:
        """Match every patch, once `pose` has taken it into the frame of `other`."""
        match = other.match(*surface.moved(pose), FAR_SIDE)
        pitch = max(surface.pitch, other.pitch)
        touching = match.over & (np.abs(match.gap) < pitch) & (match.agreement > ALIKE)
        return cls(surface, pose, match, touching)


def sides(old: Surface, new: Surface, transform: Array) -> tuple[Side, Side]:
    """Lay each surface against the other. `transform` takes the new one onto the old."""
    return Side.of(old, new, np.linalg.inv(transform)), Side.of(new, old, transform)


def matched(own: Side, other: Side) -> Array:
    """Return which patches touch the other scan, or lie apart because the surface moved."""
    match, back = own.match, other.match
    gap = np.abs(match.gap)
    apart = match.over & ~own.touching & (match.agreement > FAR_SIDE)
    # If this scan also holds the counterpart, where it was, then the patch is another part.
    stayed = other.touching[match.patch] & (gap > _STAYED * other.surface.pitch)
    plausible = apart & ~stayed & (match.agreement > ALIKE)
    mutual = plausible & back.over[match.patch] & (match.agreement > PARALLEL)

    seen_through = _seen_through(own, other, apart & ~stayed)
    if seen_through is None:
        proved = mutual
    else:
        proved = seen_through | mutual & (gap < _NO_ROOM * other.surface.pitch)
    proved = proved & ~own.surface.edge_on & ~other.surface.edge_on[match.patch]
    candidate = plausible | proved

    starts, ends = _continuous_links(own, other, candidate)
    inner = candidate[ends]
    links = (np.ones(inner.sum(), bool), (starts[inner], ends[inner]))
    region = csgraph.connected_components(coo_matrix(links, (len(gap),) * 2), directed=False)[1]
    sizes = np.bincount(region)
    roots = np.bincount(region[np.unique(starts[own.touching[ends]])], minlength=len(sizes))
    real = (roots >= _ROOTED * np.sqrt(sizes)) | (np.bincount(region, proved) >= _PROVED * sizes)
    return np.asarray(own.touching | candidate & (real & (sizes >= _SMALLEST))[region])


def _continuous_links(own: Side, other: Side, chosen: Array) -> tuple[Array, Array]:
    """Link chosen patches to those neighbours that have moved as they have."""
    surface, match = own.surface, own.match
    starts = np.repeat(np.flatnonzero(chosen), RING - 1)
    ends = surface.neighbours[chosen, 1:RING].ravel()
    pitch = max(surface.pitch, other.surface.pitch)
    shifts = match.direction * match.gap[:, None]
    change = shifts[starts] - shifts[ends]
    smooth = dot(surface.normals[starts], surface.normals[ends]) > ALIKE
    smooth &= dot(change, change) < (_STEP * pitch) ** 2
    return starts[smooth], ends[smooth]


def _seen_through(own: Side, other: Side, chosen: Array) -> Array | None:
    """Return where a chosen patch, or its counterpart, was empty in the other scan.

    Return None if nothing is known of either scan's cameras.
    """
    here = transform_points(own.pose, own.surface.points[chosen])
    there = transform_points(other.pose, other.surface.points[own.match.patch[chosen]])
    found = [_emptiness(other, here), _emptiness(own, there)]
    if not (known := [each for each in found if each is not None]):
        return None
    result = np.zeros(len(chosen), bool)
    result[chosen] = np.any(known, axis=0).all(axis=0)
    return result


def _emptiness(side: Side, places: Array) -> Array | None:
    """Return (2, n): whether places were seen empty, and whether that is so from the other end.

    An inferred line of sight may point either way, so a proof must hold for both.
    """
    surface, pitch = side.surface, side.surface.pitch
    if len(surface.scan.cameras):
        return np.tile(clearance(surface.scan, places, pitch) > pitch, (2, 1))
    if surface.sight is None:
        return None
    ends = (surface.sight, -surface.sight)
    return np.array([clearance_along(surface.points, end, places, pitch) > pitch for end in ends])


def unexplained(own: Side, other: Side, found: Array) -> Array:
    """Return which patches have no counterpart, and stand where the other scan saw nothing.

    They are no part of the same object: they are a finger, say, or another object's.
    """
    surface, match = other.surface, own.match
    clear = ~found & ~own.surface.stray & (match.distance > _CLEAR * surface.size)
    places, cell = transform_points(own.pose, own.surface.points[clear]), _WIDE * surface.size
    if len(surface.scan.cameras):
        beyond = clearance(surface.scan, places, cell)
    elif surface.sight is not None:
        ends = (surface.sight, -surface.sight)[: 1 if surface.confidence > _SURE else 2]
        beyond = np.min([clearance_along(surface.points, end, places, cell) for end in ends], 0)
    else:
        beyond = np.full(len(places), np.nan)
    # Where no ray came back, the scan may have been cropped, and that leaves nothing outside it.
    outside = match.gap[clear] > match.distance[clear] / 2
    if len(aside := surface.scan.occluders) and len(places):  # or cut from its table just there
        outside &= Tree(aside.astype(float)).nearest(places)[0] > match.distance[clear]
    clear[clear] = np.where(np.isnan(beyond), outside, beyond > 0)
    return np.asarray(clear)
