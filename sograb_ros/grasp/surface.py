"""A scan as small oriented patches, and the distance from points to it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.filters import cell_means, voxel_cells
from sograb_ros.grasp.neighbours import Tree
from sograb_ros.grasp.normals import fit_normals, orient_by_shape
from sograb_ros.grasp.scan import Scan

FAR_SIDE = -0.3  # a cosine below which two normals belong to opposite sides of a wall
_NEIGHBOURS = 14
_ROUGH = 0.3  # a neighbourhood's thickness over its width, above which noise hides the normal
_FEWEST_PATCHES = 1500  # noise is averaged away only while this many remain


@dataclass(frozen=True)
class Match:
    """How points lie against a surface. Each array has one entry per point."""

    patch: Array  # index of the nearest patch
    direction: Array  # unit vector along which the gap is taken, outwards
    gap: Array  # m, positive outside the surface
    agreement: Array  # cosine between the point's normal and the patch's
    over: Array  # whether the point lies over the surface, not past an edge of the scan
    crossed: Array  # whether a nearer patch was passed over, for facing the other way


@dataclass(frozen=True)
class Surface:
    """Voxel means of a scan. Averaging lowers the noise, and evens out the density."""

    points: Array  # (m, 3)
    normals: Array  # (m, 3), outwards
    radii: Array  # (m,) of each patch's neighbourhood
    distances: Array  # (m, k) to its neighbours
    inward: Array  # (m, 3) along the surface to the neighbourhood's centre, in radii
    neighbours: Array  # (m, k) indices, the patch itself first
    counts: Array  # (m,) points in each patch
    patch_of: Array  # (n,) the patch of each of the scan's points
    stray: Array  # (m,) which patches lie far from all others, as in an unfiltered scan
    size: float  # m, twice the RMS distance from the centre: a sphere's diameter
    oriented: bool  # whether cameras gave the outward side; otherwise it is inferred
    tree: Tree

    @classmethod
    def of(cls, scan: Scan, max_patches: int) -> Self:
        """Describe a scan by about `max_patches` patches, or fewer if it is small or noisy."""
        while True:
            patch_of, counts = _patches(scan.points, max_patches)
            points = cell_means(scan.points, patch_of, counts)
            tree = Tree(points)
            distances, neighbours = tree.nearest(points, _NEIGHBOURS)
            normals, centres, roughness = fit_normals(points, neighbours)
            max_patches = min(max_patches, len(points)) // 2
            if np.median(roughness) < _ROUGH or max_patches < _FEWEST_PATCHES:
                break

        if len(scan.cameras):
            views = np.empty(len(points), int)
            views[patch_of] = scan.views
            outward = dot(normals, scan.cameras[views, :3, 3] - points) >= 0
        else:
            outward = orient_by_shape(points, normals, neighbours)
        normals = np.where(outward[:, None], normals, -normals)
        radii = distances[:, -1]
        stray = radii > 10 * np.median(radii)
        neighbours = neighbours.astype(np.intp)
        # Two rings of neighbours tell an edge from uneven sampling better than one.
        centres = (points + centres).take(neighbours.T, axis=0).mean(axis=0) - points
        inward = centres - normals * dot(centres, normals)[:, None]
        return cls(
            points=points,
            normals=normals,
            radii=radii,
            distances=distances,
            inward=inward / radii[:, None],
            neighbours=neighbours,
            counts=counts,
            patch_of=patch_of,
            size=2 * float(np.sqrt(points[~stray].var(axis=0).sum())),
            stray=stray,
            oriented=bool(len(scan.cameras)),
            tree=tree,
        )

    def moved(self, pose: Array, chosen: slice | Array = slice(None)) -> tuple[Array, Array]:
        """Return the `chosen` patches' points and normals, moved by `pose`."""
        return transform_points(pose, self.points[chosen]), self.normals[chosen] @ pose[:3, :3].T

    def sample(self, count: int) -> Array:
        """Return the indices of up to `count` patches, always the same ones."""
        return np.sort(np.random.default_rng(0).permutation(len(self.points))[:count])

    def match(self, points: Array, normals: Array, through_walls: bool = False) -> Match:
        """Measure from oriented points to the surface, along its normal.

        A thin wall that has moved is nearest to its own far side. With `through_walls`, such
        points look further, for the side that faces as they do.
        """
        patch = self.tree.nearest(points)[1].astype(np.intp)
        crossed = np.zeros(len(points), bool)
        if through_walls:
            crossed = dot(normals, self.normals.take(patch, axis=0)) < FAR_SIDE
        if crossed.any():
            patch[crossed] = self._nearest_facing(points[crossed], normals[crossed])
        offsets = points - self.points.take(patch, axis=0)
        distances = np.sqrt(dot(offsets, offsets))
        direction, radii = self.normals.take(patch, axis=0), self.radii[patch]
        agreement = dot(normals, direction)

        height = dot(offsets, direction)
        aside = np.sqrt(np.maximum(distances**2 - height**2, 0))
        leaving = -dot(offsets, self.inward.take(patch, axis=0)) > 0.3 * aside
        past_edge = leaving & (aside > 0.4 * radii)
        over = ~past_edge & ~self.stray[patch] & (aside < radii + np.abs(height))

        # Between two points of one curved surface, the gap along their mean normal is zero.
        close = (distances < radii) & (agreement > 0.7)
        direction = direction + normals * close[:, None]
        direction /= np.sqrt(dot(direction, direction))[:, None]
        return Match(patch, direction, dot(offsets, direction), agreement, over, crossed)

    def facing_like(self, other: "Surface", pose: Array) -> Self:
        """Turn inferred normals inside out if they oppose those of `other`, where `pose` puts them.

        A nearly flat scan does not show which side is out, so two may be inferred differently.
        """
        if self.oriented and other.oriented:
            return self
        match = other.match(*self.moved(pose, self.sample(500)))
        opposed = match.over & (np.abs(match.gap) < 0.1 * other.size) & (match.agreement < -0.7)
        return replace(self, normals=-self.normals) if opposed.mean() > 0.5 else self

    def _nearest_facing(self, points: Array, normals: Array) -> Array:
        """Search by position and normal together, then walk downhill along that face."""
        weight = 0.1 * self.size
        tree = Tree(np.hstack([self.points, weight * self.normals]))
        patch = tree.nearest(np.hstack([points, weight * normals]))[1]
        for _ in range(3):
            ring = self.neighbours[patch]
            distances = np.linalg.norm(self.points[ring] - points[:, None], axis=2)
            distances[np.einsum("nkj,nj->nk", self.normals[ring], normals) < 0] = np.inf
            patch = ring[np.arange(len(ring)), distances.argmin(axis=1)]
        return patch


def dot(first: Array, second: Array) -> Array:
    """Return the dot product of each pair of rows."""
    return np.asarray(np.einsum("ij,ij->i", first, second))


def _patches(points: Array, wanted: int) -> tuple[Array, Array]:
    """Find a voxel size that gives about `wanted` cells. A small scan only loses repeats."""
    low, high = np.percentile(points[:: len(points) // 1000 + 1], [2, 98], axis=0)
    width = float(np.linalg.norm(high - low) or np.ptp(points))
    if len(points) <= wanted:
        return voxel_cells(points, width * 1e-4)
    size = 1.2 * width / np.sqrt(wanted)
    for _ in range(6):
        cells, counts = voxel_cells(points, size)
        if 0.7 * wanted < len(counts) < 1.2 * wanted:
            break
        size *= np.sqrt(len(counts) / (0.9 * wanted))  # cells cover an area
    return cells, counts
