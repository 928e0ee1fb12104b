"""Which patches of one scan have their counterpart in the other.

A patch that touches the other scan has one. A wider gap may be the distance to some other part of
the object, so it counts only if its two ends face alike and neither touches anything. Each must
also lie over the other's scan, or else a camera must have seen through the place of the other.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.register.surface import ALIKE, FAR_SIDE, Match, Surface
from sograb_ros.grasp.register.visibility import clearance
from sograb_ros.neighbours import Tree

_STAYED = 2.0  # pitches; from this gap on, a counterpart that touches has not made the move
_CLEAR = 0.08  # of the object's size; the rim of a moved wall is nearer than this
_WIDE = 0.04  # of that size: cells that close the holes in a real scan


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


def matched(own: Side, other: Side) -> Array:
    """Return which patches touch the other scan, or lie apart because the surface moved."""
    match = own.match
    stayed = other.touching[match.patch] & (np.abs(match.gap) > _STAYED * other.surface.pitch)
    apart = match.over & ~own.touching & ~stayed & (match.agreement > ALIKE)
    lone = np.flatnonzero(apart & ~other.match.over[match.patch])
    there = transform_points(other.pose, other.surface.points[match.patch[lone]])
    apart[lone] = clearance(own.surface.viewed, there, 2 * own.surface.pitch) > own.surface.pitch
    return np.asarray(own.touching | apart)


def unexplained(own: Side, other: Side, found: Array) -> Array:
    """Return which patches have no counterpart, and stand where the other scan saw nothing.

    They are no part of the same object: they are a finger, say, or another object's.
    """
    surface, match = other.surface, own.match
    clear = ~found & ~own.surface.stray & (match.distance > _CLEAR * surface.size)
    places = transform_points(own.pose, own.surface.points[clear])
    beyond = clearance(surface.viewed, places, _WIDE * surface.size)
    # Where no ray came back, the scan may have been cropped, and that leaves nothing outside it.
    outside = match.gap[clear] > match.distance[clear] / 2
    if len(aside := surface.scan.occluders) and len(places):  # or cut from its table just there
        outside &= Tree(aside.astype(float)).nearest(places)[0] > match.distance[clear]
    clear[clear] = np.where(np.isnan(beyond), outside, beyond > 0)
    return np.asarray(clear)
