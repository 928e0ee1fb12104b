"""A scan as small oriented patches, and the distance from points to it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sograb_ros.geometry import Array, dot, look_at, transform_points
from sograb_ros.grasp.points import bounds_of, cell_means, voxel_cells
from sograb_ros.grasp.register.visibility import line_of_sight
from sograb_ros.grasp.scan import Scan
from sograb_ros.neighbours import Tree
from sograb_ros.normals import fit_normals, orient_by_shape, orient_by_sight, outwardness
from sograb_ros.threads import side_by_side

FAR_SIDE = -0.3  # a cosine below which two normals belong to opposite sides of a wall
ALIKE = 0.5  # the cosine above which two normals can be one patch's, before and after
PARALLEL = 0.9  # the same for a patch that has hardly turned: 25°
_NEIGHBOURS = 14  # two rings: a plane through them is steady, and still follows a corner
_STRAY = 10  # times the usual distance to those neighbours
_DETACHED = 3  # times that distance for the furthest of them; a scan's corner has twice as much
_OUTWARDS = 0.3  # `inward` along an offset, above which the offset leaves the scan
_RIM = 0.4  # of a neighbourhood's radius: about one patch
_SMOOTH = 0.7  # the cosine above which two near normals lie on one curved surface
_FACING = 0.1  # of the object's size: the distance that a unit change of normal is worth
_DISTANT = 10  # times that size, from which a camera usually looks
_VOTERS = 500  # patches that decide which side is out
_QUORUM = 0.1  # of them; fewer may be the two sides of a thin part


@dataclass(frozen=True)
class Match:
    """How points lie against a surface. Each array has one entry per point."""

    patch: Array  # index of the nearest patch
    direction: Array  # unit vector along which the gap is taken, outwards
    gap: Array  # m, positive outside the surface
    agreement: Array  # cosine between the point's normal and the patch's
    over: Array  # whether the point lies over the surface, not past an edge of the scan
    distance: Array  # m to the patch


@dataclass(frozen=True)
class Surface:
    """Voxel means of a scan. Averaging lowers the noise, and evens out the density."""

    scan: Scan
    points: Array  # (m, 3)
    normals: Array  # (m, 3), outwards
    radii: Array  # (m,) of each patch's neighbourhood
    distances: Array  # (m, k) to its neighbours
    inward: Array  # (m, 3) along the surface to the neighbourhood's centre, in radii
    neighbours: Array  # (m, k) indices, the patch itself first
    counts: Array  # (m,) points in each patch
    patch_of: Array  # (n,) the patch of each of the scan's points
    stray: Array  # (m,) which patches lie alone or in small groups, far from the others
    size: float  # m, twice the RMS distance from the centre: a sphere's diameter
    pitch: float  # m between neighbouring patches
    sight: Array | None  # towards the one camera that a plain file seems to come from
    confidence: float  # that the normals point outwards; infinite if cameras say so
    tree: Tree

    @classmethod
    def of(cls, scan: Scan, max_patches: int, known: Array | None = None) -> Self:
        """Describe a scan by about `max_patches` patches, or by its points if they are fewer.

        A mesh's points have `known` normals.
        """
        patch_of, counts = _patches(scan.points, max_patches)
        points = cell_means(scan.points, patch_of, counts)
        tree = Tree(points)
        distances, neighbours = tree.nearest(points, _NEIGHBOURS)
        neighbours, radii = neighbours.astype(np.intp), distances[:, -1]
        normals, centres, _ = fit_normals(points, neighbours)
        # A detached cluster borrows neighbours across a gap, and would stand for all of that gap.
        stray = (radii > _STRAY * np.median(radii)) | (radii > _DETACHED * radii[neighbours[:, -1]])
        pitch = float(np.median(radii) * np.sqrt(np.pi / neighbours.shape[1]))

        sight, confidence, views = None, np.inf, np.zeros(len(points), np.uint8)
        if known is not None:
            normals[patch_of], outward = known, np.ones(len(points), bool)
        elif len(scan.cameras):
            views[patch_of] = scan.views
            rays = scan.cameras[:, :3, 3].take(views, axis=0) - points
            rays /= np.sqrt(dot(rays, rays))[:, None]
            outward = orient_by_sight(normals, neighbours, rays, views)
        else:
            density = counts[neighbours].sum(axis=1) / radii**2
            sight = line_of_sight(points[~stray], normals[~stray], density[~stray], pitch)
            if sight is None:
                outward = orient_by_shape(points, normals, neighbours)
            else:
                outward = orient_by_sight(normals, neighbours, sight[None], views)
        normals = np.where(outward[:, None], normals, -normals)
        if known is None and not len(scan.cameras):
            confidence = outwardness(points[~stray], normals[~stray])
        # Two rings of neighbours tell an edge from uneven sampling better than one.
        centres = (points + centres).take(neighbours.T, axis=0).mean(axis=0) - points
        inward = centres - normals * dot(centres, normals)[:, None]
        surface = cls(
            scan=scan,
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
            pitch=pitch,
            sight=sight,
            confidence=confidence,
            tree=tree,
        )
        return surface.inside_out() if confidence < 0 else surface

    def inside_out(self) -> Self:
        """Return the surface as if it had been seen from behind."""
        sight = None if self.sight is None else -self.sight
        return replace(self, normals=-self.normals, sight=sight, confidence=-self.confidence)

    @cached_property
    def areas(self) -> Array:
        """Weights in proportion to each patch's area, so that the density has no say."""
        return np.asarray(np.minimum(self.radii, 2 * np.median(self.radii)) ** 2)

    @property
    def viewed(self) -> Scan:
        """The scan, with a distant camera on its line of sight if it names none."""
        if self.sight is None:
            return self.scan
        centre = self.points.mean(axis=0)
        camera = look_at(centre + _DISTANT * self.size * self.sight, centre)
        return replace(self.scan, cameras=camera[None], views=np.zeros(len(self.scan), np.uint8))

    def moved(self, pose: Array, chosen: slice | Array = slice(None)) -> tuple[Array, Array]:
        """Return the `chosen` patches' points and normals, moved by `pose`."""
        return transform_points(pose, self.points[chosen]), self.normals[chosen] @ pose[:3, :3].T

    def sample(self, count: int) -> Array:
        """Return the indices of up to `count` patches, always the same ones."""
        return np.sort(np.random.default_rng(0).permutation(len(self.points))[:count])

    def match(self, points: Array, normals: Array, facing: float = -np.inf) -> Match:
        """Measure from oriented points to the surface, along its normal.

        A thin wall that has moved is nearest to its own far side, and a deep dent to the face round
        the corner. Points that agree less than `facing` with their patch look further for one.
        """
        patch = self.tree.nearest(points)[1].astype(np.intp)
        crossed = dot(normals, self.normals.take(patch, axis=0)) < facing
        if crossed.any():
            patch[crossed] = self._nearest_facing(points[crossed], normals[crossed])
        offsets = points - self.points.take(patch, axis=0)
        distances = np.sqrt(dot(offsets, offsets))
        direction, radii = self.normals.take(patch, axis=0), self.radii[patch]
        agreement = dot(normals, direction)

        height = dot(offsets, direction)
        aside = np.sqrt(np.maximum(distances**2 - height**2, 0))
        leaving = -dot(offsets, self.inward.take(patch, axis=0)) > _OUTWARDS * aside
        past_edge = leaving & (aside > _RIM * radii)
        over = ~past_edge & ~self.stray[patch] & (aside < radii + np.abs(height))

        # Between two points of one curved surface, the gap along their mean normal is zero.
        close = (distances < radii) & (agreement > _SMOOTH)
        direction = direction + normals * close[:, None]
        direction /= np.sqrt(dot(direction, direction))[:, None]
        return Match(patch, direction, dot(offsets, direction), agreement, over, distances)

    @cached_property
    def _facing_tree(self) -> Tree:
        return Tree(np.hstack([self.points, _FACING * self.size * self.normals]))

    def _nearest_facing(self, points: Array, normals: Array) -> Array:
        """Search by position and normal together, then walk downhill along that face."""
        patch = self._facing_tree.nearest(np.hstack([points, _FACING * self.size * normals]))[1]
        for _ in range(3):
            ring = self.neighbours[patch]
            distances = np.linalg.norm(self.points[ring] - points[:, None], axis=2)
            distances[np.einsum("nkj,nj->nk", self.normals[ring], normals) < ALIKE] = np.inf
            patch = ring[np.arange(len(ring)), distances.argmin(axis=1)]
        return patch


def surfaces_of(before: Scan, after: Scan, patches: int, pose: Array) -> tuple[Surface, Surface]:
    """Describe two scans, the same side out. `pose` lays AFTER roughly onto BEFORE."""
    fixed, moving = side_by_side(Surface.of, (before, after), (patches, patches))
    return facing_alike(fixed, moving, pose)


def facing_alike(fixed: Surface, moving: Surface, pose: Array) -> tuple[Surface, Surface]:
    """Turn the less certain surface inside out if, where the two meet, they face opposite ways.

    A flat or hollow scan does not show which side is out, so two may be inferred differently.
    """
    if min(fixed.confidence, moving.confidence) == np.inf:
        return fixed, moving
    match = fixed.match(*moving.moved(pose, moving.sample(_VOTERS)))
    near = match.over & (np.abs(match.gap) < _FACING * fixed.size)
    votes = near * match.agreement**3 / (1 + np.square(match.gap / fixed.pitch))
    if votes.sum() >= 0 or np.mean(near & (match.agreement < -_SMOOTH)) < _QUORUM:
        return fixed, moving
    if fixed.confidence < moving.confidence:
        return fixed.inside_out(), moving
    return fixed, moving.inside_out()


def _patches(points: Array, wanted: int) -> tuple[Array, Array]:
    """Find a voxel size that gives about `wanted` cells. A small scan only loses repeats."""
    low, high = bounds_of(points)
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
