"""Find the planes in a cloud, such as the table, in any frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sograb_ros.geometry import SIGMAS_PER_MEDIAN, Array

_SAMPLE = 1200  # points; they place a plane to a thirtieth of its noise
_TRIPLES = 300  # find a plane that holds a quarter of the points 99 times in 100
_LEAST_SHARE = 0.12  # of the points, on a plane that is worth a look
_DEVIATIONS = 3.5  # in a band, which then holds all but 1 in 2,000 of a plane's points
_BAND = _DEVIATIONS * SIGMAS_PER_MEDIAN  # over their median distance
_THINNEST = 1e-4  # m, for a plane with no noise
_THICKEST = 0.15  # of its radius; a thicker band is a slice through something round
_SETTLED = 0.03  # of the band; a refit that changes it by less is the last
_MOST_PLANES = 3  # a wall or the floor may be larger than the table
_CELLS, _LARGER = 4, 1.5  # to a radius; times a disc, since cells at a rim count whole
_SIDES = np.exp(2j * np.pi * np.arange(8) / 8)
_OPEN_SIDES = 2  # of those eight, for the object's shadow or the table's edge


@dataclass(frozen=True)
class Plane:
    """A flat part of a scene."""

    centre: Array
    axes: Array  # rows: two along the plane, then its normal
    band: float  # m either side, which holds its own points
    own: Array  # a sample of those

    def heights(self, points: Array) -> Array:
        """Return signed distances (m) from the plane."""
        centre, normal = self.centre.astype(points.dtype), self.axes[2].astype(points.dtype)
        x, y, z = ((points[:, axis] - centre[axis]) * normal[axis] for axis in range(3))
        return np.asarray(x + y + z)

    @property
    def noise(self) -> float:
        """The standard deviation (m) of its points."""
        return self.band / _DEVIATIONS

    @cached_property
    def radius(self) -> float:
        """The distance (m) from its centre that half of its points lie beyond."""
        return float(np.median(np.linalg.norm(self.own - self.centre, axis=1)))

    def covers(self, radius: float) -> bool:
        """Whether its points fill more area than a thing of that radius (m) can show."""
        cells = np.unique(np.round(self._flat(self.own) / radius * _CELLS))
        return bool(len(cells) > _LARGER * np.pi * _CELLS**2)

    def is_like(self, other: "Plane", cameras: Sequence[Array], degrees: float) -> bool:
        """Whether two planes are so nearly parallel, with both cameras on one side of each."""
        places = np.array(cameras)[:, :3, 3]
        above = all(plane.heights(places).prod() > 0 for plane in (self, other))
        return bool(above and abs(self.axes[2] @ other.axes[2]) > np.cos(np.radians(degrees)))

    def lies_under(self, points: Array) -> bool:
        """Whether points lie closer together than its own, as a thing that it surrounds does."""
        flat = self._flat(points)
        middle = complex(np.median(flat.real), np.median(flat.imag))
        inner, outer = (np.median(np.abs(each - middle)) for each in (flat, self._flat(self.own)))
        return bool(inner < outer)

    def spans(self, point: Array) -> bool:
        """Whether a point lies over it, with some of its own points in most directions."""
        sides = ((self._flat(self.own) - self._flat(point))[:, None] * _SIDES).real
        return bool(np.sum(sides.max(axis=0) < 0) < _OPEN_SIDES)

    def surrounds(self, thing: Array) -> bool:
        """Whether most of it lies beyond a thing's reach, and it shows on nearly every side."""
        footprint, own = self._flat(thing), self._flat(self.own)
        middle = footprint.mean()
        footprint, own = footprint - middle, own - middle
        inner, outer = (
            np.percentile((flat[:, None] * _SIDES).real, 99, axis=0) for flat in (footprint, own)
        )
        beyond = np.median(np.abs(own)) > np.percentile(np.abs(footprint), 95)
        return bool(beyond and np.sum(outer <= inner) <= _OPEN_SIDES)

    def _flat(self, points: Array) -> Array:
        return np.asarray((points - self.centre) @ self.axes[:2].T @ [1, 1j])


def band_of(distances: Array) -> float:
    """Return the distance (m) that holds a plane's points, from those of most of them."""
    middle = np.sort(distances)[[(len(distances) - 1) // 2, len(distances) // 2]]
    return max(_BAND * float(middle.sum()) / 2, _THINNEST)  # `median` takes four times as long


def planes_in(points: Array) -> Iterator[Plane]:
    """Yield the largest planes. No tolerance is given: each plane's own scatter sets its band."""
    random = np.random.default_rng(0)
    sample = points[random.integers(len(points), size=_MOST_PLANES * _SAMPLE)].astype(float)
    for _ in range(_MOST_PLANES):
        if len(sample) < _LEAST_SHARE * _SAMPLE or not (
            plane := _flattest(sample[:_SAMPLE], random)
        ):
            return
        yield plane
        sample = sample[np.abs(plane.heights(sample)) > plane.band]


def _flattest(sample: Array, random: np.random.Generator) -> Plane | None:
    """Take the plane through three points that has the thinnest slab of others, and refit it."""
    first, second, third = sample[random.integers(len(sample), size=(3, _TRIPLES))]
    normals = np.cross(second - first, third - first)
    lengths = np.linalg.norm(normals, axis=1)
    if not lengths.any():
        return None
    normals, first = normals[lengths > 0] / lengths[lengths > 0, None], first[lengths > 0]
    few, rank = (sample - sample[0])[::4], int(_LEAST_SHARE * len(sample) / 4)
    slabs = normals.astype(np.float32) @ few.T.astype(np.float32)
    slabs = np.abs(slabs - ((first - sample[0]) * normals).sum(1, np.float32)[:, None])
    widths = np.partition(slabs, rank, axis=1)[:, rank]
    best = widths.argmin()
    heights, band = (
        np.abs((sample - first[best]) @ normals[best]),
        max(float(widths[best]), _THINNEST),
    )
    for _ in range(8):  # the band widens until it holds the noise
        own = sample.compress(heights <= band, axis=0)
        centre = own.mean(axis=0)
        axes = np.linalg.eigh((own - centre).T @ (own - centre))[1].T[::-1]
        heights = np.abs((sample - centre) @ axes[2])
        last, band = band, band_of(heights[heights <= band])
        if abs(band - last) < _SETTLED * band:
            break
    plane = Plane(centre, axes, band, own)
    return plane if band < _THICKEST * plane.radius else None
