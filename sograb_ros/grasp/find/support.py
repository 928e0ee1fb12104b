"""Find what things stand on: the table, and any other plane that is scenery."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.geometry import Array
from sograb_ros.grasp.find.colours import Palette, bins_of
from sograb_ros.grasp.find.frame import Frame
from sograb_ros.grasp.find.things import things_in
from sograb_ros.grasp.points import some
from sograb_ros.grasp.scan import MIN_POINTS
from sograb_ros.planes import Plane, band_of, planes_in

FURNITURE = 0.13  # m; no gripper holds a thing with a flat face that covers such a radius
_LOOKED_AT = 30_000  # points of a frame; an object that fills a 300th of it still has a hundred
_SAMPLE = 4000  # points to which a table is bent
_FLATTEST = 0.0005  # m; a table's grain, joints and dust stand as high as this
_AT_A_SIDE = 0.01  # of a plane's points; a table that fills the frame has 6 % at each side
_UNDERSIDE = 0.02  # of what stands on a plane; as much behind it means that it has a thickness
_LEFTOVER = 3.0  # bands
_LEAST = 0.08  # of the points; a plane with fewer is a slice through several things


@dataclass(frozen=True)
class Support:
    """A plane that is bent to follow its own points."""

    plane: Plane
    bend: Array  # coefficients of its height over the plane
    bounds: Array  # (2, 2) of its points along the plane; the bend is not followed past them

    @classmethod
    def fit(cls, plane: Plane, points: Array) -> Self | None:
        """Bend a plane to those of some points that lie on it, if there are enough."""
        sample = points.take(some(np.arange(len(points)), _SAMPLE), axis=0)
        local = plane.axes @ (sample - plane.centre).T
        terms, band, misses = _terms(*local[:2] / plane.radius), plane.band, np.abs(local[2])
        for _ in range(5):  # its own points spread as it comes to follow them
            if (own := misses <= band).sum() < MIN_POINTS:
                return None
            used = terms * own
            bend = np.linalg.lstsq(used @ terms.T, used @ local[2], rcond=1e-6)[0]
            misses = np.abs(local[2] - bend @ terms)
            band = max(band_of(misses[misses <= band]), _FLATTEST)
        local = local.compress(own, axis=1)
        bounds = np.array([local[:2].min(axis=1), local[:2].max(axis=1)])
        held = local.T @ plane.axes + plane.centre
        in_metres = bend / _terms(*np.full((2, 1), plane.radius))[:, 0]
        return cls(replace(plane, band=band, own=held), in_metres, bounds)

    def flat(self) -> Plane:
        """Return the plane that is nearest to its own points."""
        centre = (own := self.plane.own).mean(axis=0)
        return replace(self.plane, centre=centre, axes=np.linalg.eigh(np.cov(own.T))[1].T[::-1])

    @property
    def band(self) -> float:
        """The distance (m) on either side that holds its own points."""
        return self.plane.band

    def heights(self, points: Array) -> Array:
        """Return signed distances (m) from it."""
        offsets = points.T - self.plane.centre.astype(points.dtype)[:, None]
        local = self.plane.axes.astype(np.float32) @ offsets.astype(np.float32, copy=False)
        along = local[:2].clip(*self.bounds.astype(np.float32)[..., None])
        return np.asarray(local[2] - self.bend.astype(np.float32) @ _terms(*along))


def _terms(x: Array, y: Array) -> Array:
    """Return the terms of a cubic, which follows a bowed table and a camera's own distortion."""
    xx, yy = x * x, y * y
    return np.array([np.ones_like(x), x, y, xx, x * y, yy, xx * x, xx * y, x * yy, yy * y])


@dataclass(frozen=True)
class Layout:
    """What stands where in one frame, as far as a sample of it shows."""

    frame: Frame
    supports: list[Support]
    loose: Array  # indices of the sample's usable points that are on no support
    warnings: list[Caveat]

    @classmethod
    def of(cls, frame: Frame, widest: float = FURNITURE, region: Array | None = None) -> Self:
        """Lay out the points of a `region`, or all. A plane past the `widest` (m) is scenery."""
        indices = np.arange(len(frame.scan)) if region is None else np.flatnonzero(region)
        sample, warnings = some(indices, _LOOKED_AT), list[Caveat]()
        supports = _supports_in(frame, sample, widest, warnings)
        loose = sample[frame.usable[sample]]
        for support in supports:
            heights = support.heights(frame.scan.points.take(loose, axis=0))
            loose = loose[np.abs(heights) > support.band]
        return cls(frame, supports, loose, warnings)


def _supports_in(
    frame: Frame, sample: Array, widest: float, warnings: list[Caveat]
) -> list[Support]:
    """Return the planes among the `sample` of a frame's points that are no part of the object.

    Such a plane is larger than a thing of the `widest` radius (m), leads out of view on two sides,
    or surrounds a thing that stands on it.
    """
    points, found = frame.scan.points.take(sample, axis=0), list[Support]()
    free = np.ones(len(points), bool)
    for plane in planes_in(points) if len(points) >= MIN_POINTS else ():
        # What a table leaves over, where it is noisier or creased, is no second one.
        leftover = any(np.median(np.abs(s.heights(plane.own))) < _LEFTOVER * s.band for s in found)
        if leftover or not (support := Support.fit(plane, points.compress(free, axis=0))):
            continue
        if any(support.band > _LEFTOVER * each.band for each in found):
            continue  # a slab through several things
        heights = support.heights(points)
        own = free & (np.abs(heights) <= support.band)
        at_sides = frame.sides.take(sample[own], axis=1).sum(axis=1)
        leads_out = np.sum(at_sides > _AT_A_SIDE * own.sum()) > 1
        if own.mean() > _LEAST and (
            support.plane.covers(widest)
            or leads_out
            or (not found and _bears_a_thing(support, frame, sample, heights, warnings))
        ):
            found.append(support)
            free &= ~own
    return found


def _bears_a_thing(
    support: Support, frame: Frame, sample: Array, heights: Array, warnings: list[Caveat]
) -> bool:
    """Whether a small plane is a stand. It may also be a flange, and then it stays."""
    scan, clear = frame.scan, np.abs(heights) > support.band
    if clear.sum() < MIN_POINTS or not support.plane.lies_under(scan.points[sample[clear]]):
        return False
    thing = np.flatnonzero(clear)[things_in(scan.points[sample[clear]])[0]]
    up, points = np.median(heights[thing]), scan.points[sample[thing]]
    rests = np.abs(heights[thing]).min() < support.band + np.ptp(points, axis=0).max() / 2
    from_behind = any(support.plane.heights(scan.cameras[:, :3, 3]) * up < 0)
    if from_behind or not (rests and support.plane.surrounds(points)):
        return False
    if np.sum(clear & (heights * up < 0)) < _UNDERSIDE * len(thing):
        return True
    if scan.colours is not None:
        own, other = (scan.colours[sample[each]] for each in (thing, ~clear))
        if np.median(Palette.of(own).against(Palette.of(other), bins_of(other))) < -0.5:
            return True
    warnings.append(GraspWarning.FLAT_BASE())
    return False
