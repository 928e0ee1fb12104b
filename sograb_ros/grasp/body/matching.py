"""Match a scan's points to the model's surface, and sum what they say at each point of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.scan import Scan
from sograb_ros.neighbours import Tree
from sograb_ros.normals import fit_normals

_MOST_POINTS = 14_000  # a few for each point of the surface that is in view
_FLATS = 2500  # points at which a plane is fitted...
_AROUND = 16  # ...to this many of them: about 3 mm each way, so 1 mm of noise turns it by 10°
_CANDIDATES = (
    4  # of the nearest points of the surface; at an edge the nearest may be round the corner
)
_TURNED_AWAY = -0.1  # a cosine; a face at a lesser slant still bounds what the camera saw
_BLUR = 12  # neighbours over which gaps are averaged: about 2 mm each way
_SIGMAS_PER_MEDIAN = 1.4826  # of the absolute value of a normal variable
_CAUCHY = 2.385  # standard deviations at which a gap weighs half; 95 % efficient on normal noise


@dataclass(frozen=True)
class Cloud:
    """Points of a scan, with the way that the surface faces at each."""

    points: Array
    normals: Array
    viewpoints: (
        Array | None
    )  # where the camera that saw each one stood; without, a normal may point in

    @classmethod
    def of(cls, scan: Scan) -> Self:
        """Take a scan's points in a fixed random order, so that any first few are a sample."""
        kept = np.random.default_rng(0).permutation(len(scan))[:_MOST_POINTS]
        points = scan.points[kept].astype(float)
        viewpoints = scan.cameras[scan.views[kept], :3, 3] if len(scan.cameras) else None
        # Two cameras may see the two sides of a thin wall, so their points are kept apart.
        sites = points if viewpoints is None else np.hstack([points, viewpoints])
        tree = Tree(sites[:_FLATS])
        normals = fit_normals(points, tree.nearest(sites[:_FLATS], _AROUND)[1])[0]
        normals = normals[tree.nearest(sites)[1]]
        out = points - points.mean(axis=0) if viewpoints is None else viewpoints - points
        normals *= np.where(np.einsum("nj,nj->n", normals, out) < 0, -1, 1)[:, None]
        return cls(points, normals, viewpoints)

    def placed(self, pose: Array, count: int | None = None) -> "Cloud":
        """Return the first `count` points, moved by a 4x4 pose."""
        viewpoints = (
            None if self.viewpoints is None else transform_points(pose, self.viewpoints[:count])
        )
        points = transform_points(pose, self.points[:count])
        return Cloud(points, self.normals[:count] @ pose[:3, :3].T, viewpoints)


@dataclass(frozen=True)
class Matches:
    """How a cloud lies on the surface."""

    gaps: Array  # m from the surface to each of the cloud's points, positive outside
    misses: Array  # m, the same but unsigned, and counting the way past an edge
    noise: float  # m, the robust standard deviation of those
    counts: Array  # for each point of the surface: the points on it, with outliers weighing less...
    means: Array  # ...and their mean gap (m)


def match(
    cloud: Cloud,
    surface: Array,
    normals: Array,
    spacing: float,
    reach: float = 0.0,
    rims: bool = True,
) -> Matches:
    """Match each point to the nearest small disc of the surface that its camera could have seen.

    A thin wall that has moved lies nearest to its own far side. With a `reach` (m), a point goes
    up to about twice that much further for a disc that faces as it does. With `rims`, a point that
    overhangs its own face pushes the next face out.
    """
    sites, queries = surface, cloud.points
    if reach and cloud.viewpoints is not None:
        sites = np.hstack([surface, reach * normals])
        queries = np.hstack([queries, reach * cloud.normals])
    near = Tree(sites).nearest(queries, 1 if reach else _CANDIDATES)[1]
    near = near.reshape(len(queries), -1).astype(np.intp)
    offsets, facing = cloud.points[:, None] - surface[near], normals[near]
    gaps = np.einsum("nkj,nkj->nk", offsets, facing)
    aside = np.sqrt(np.maximum(np.einsum("nkj,nkj->nk", offsets, offsets) - gaps**2, 0))
    misses = np.hypot(gaps, np.maximum(aside - spacing, 0))
    alike = np.einsum("nj,nkj->nk", cloud.normals, facing) ** 2
    # Of discs that fit equally well, the nearest, and the one that lies as the scan does.
    cost = misses**2 + (0.1 * aside) ** 2 + (1 - alike) * (0.3 * spacing) ** 2
    if cloud.viewpoints is not None:
        rays = cloud.viewpoints - cloud.points
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        hidden = np.einsum("nj,nkj->nk", rays, facing) < _TURNED_AWAY
        cost += hidden
        misses = np.where(hidden, np.hypot(misses, spacing), misses)
    best = np.arange(len(near)), cost.argmin(axis=1)
    near, gaps, misses = near[best], gaps[best], misses[best]
    noise = max(_SIGMAS_PER_MEDIAN * float(np.median(np.abs(gaps))), 1e-3 * spacing)
    weights = 1 / (1 + (misses / max(_CAUCHY * noise, reach, 0.1 * spacing)) ** 2)
    # A point on a face's rim is near the next face wherever that is, and would only pin it.
    weights *= np.where(rims & (gaps > 2 * noise), 1, np.minimum(2 * alike[best], 1) ** 2)
    counts = np.bincount(near, weights, len(surface))
    means = np.bincount(near, weights * gaps, len(surface)) / np.maximum(counts, 1e-12)
    return Matches(gaps, misses, noise, counts, means)


def in_view(matches: Matches, surface: Array, normals: Array, spacing: float) -> Array:
    """Return which points of the surface were seen, even if a coarse scan skipped some."""
    hit = matches.counts > 0.5
    if hit.sum() < 2:
        return hit
    sites = np.hstack([surface, 2 * spacing * normals])
    tree = Tree(sites[hit])
    apart = float(np.percentile(tree.nearest(sites[hit], 2)[0][:, 1], 90))
    return np.asarray(hit | (tree.nearest(sites)[0] < 0.9 * apart))


def coherent_gaps(
    found: Matches, gaps: Array, surface: Array, normals: Array, spacing: float
) -> tuple[Array, Array, float]:
    """Return the part of the surface's `gaps` that is shape and not noise, by Wiener's filter.

    Then come its variance at each point, and its RMS (m) over all.
    """
    sites = np.hstack([surface, 2 * spacing * normals])
    around = Tree(sites).nearest(sites, _BLUR)[1].astype(np.intp)
    alike = np.einsum("nj,nkj->nk", normals, normals[around]).clip(0) ** 4
    counts = np.maximum((alike * found.counts[around]).sum(axis=1), 1e-9)
    local = (alike * (found.counts * gaps)[around]).sum(axis=1) / counts
    scatter = found.noise**2 / counts
    bumps = max(float(np.average(local**2 - scatter, weights=found.counts)), 1e-14)
    trust = bumps / (bumps + scatter)
    return trust * local, bumps * (1 - trust), bumps**0.5


def undo(step: Array) -> Array:
    """Return the 4x4 pose that moves a cloud as a small shift and turn of the surface would."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_rotvec(-step[3:6]).as_matrix()
    pose[:3, 3] = -pose[:3, :3] @ step[:3]
    return pose
