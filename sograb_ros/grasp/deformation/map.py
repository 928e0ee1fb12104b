"""How far the surface moved where both captures saw it, and reasons to doubt that."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.geometry import Array, dot, rigid_part, transform_points
from sograb_ros.grasp.register import icp
from sograb_ros.grasp.register.axes import turn_angle
from sograb_ros.grasp.register.counterparts import Side, matched, unexplained
from sograb_ros.grasp.register.noise import Smoothed
from sograb_ros.grasp.register.surface import ALIKE, Surface, facing_alike, surfaces_of
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.settings import DeformationSettings
from sograb_ros.neighbours import Tree

_TWISTED = np.radians(15)  # mean turn of the surface; a ring pinched by a fifth turns less
_FOREIGN = 0.025  # of AFTER; a finger is more, and the ragged rim of a deep dent is less
_VANISHED = 0.1  # of BEFORE; the fingers hide less of what a squeeze has moved
_RESHAPED = 0.04  # mean gap over the size: a third of a solid's width, squeezed evenly
_TOO_NOISY = 0.015  # of that size; to average such noise also rounds off walls and edges
_WHOLE = 0.8  # coverage, which shows that the surface has survived it
_NOISE_SHARE = 0.4  # of the mean; noise adds in squares, so this much adds a tenth
_NOISE_FLOOR = 5e-5  # m; a floor this low is below any deformation that is worth reporting
_SAME_PLACE = 0.01  # m, and of a direction, for a camera that has stayed
_AGREED = 0.125  # of the mean; a guessed shape gives the body's motion no better
_CLEAN = 0.0015  # of the size; a camera whose steady error is higher has false dents at its edges
_RING = 7  # patches: one and those around it
_FEWEST = 500  # patches for a view
_SMOOTHING = 0.02  # of the object's size: the standard deviation of the averaging window


@dataclass(frozen=True)
class Deformation:
    """The distance from each point of AFTER to the surface of BEFORE."""

    signed: Array  # (n,) float32, m; positive where it bulged, NaN where BEFORE did not see
    coverage: float  # the share of each scan's surface that the other saw, whichever is less
    size: float = 0.0  # m, of the object
    turn: float = 0.0  # rad, the mean angle between a patch and its counterpart
    foreign: float = 0.0  # the share of AFTER that is no part of BEFORE
    vanished: float = 0.0  # the share of BEFORE that is no part of AFTER
    fitted: bool = False  # the whole-body fit explains it, and has a margin for the noise


class Warp(NamedTuple):
    """What the whole-body fit makes of each point of BEFORE."""

    shifts: Array  # (n, 3) m that lay it on the aligned AFTER
    outwards: Array  # (n,) m by which it moved along its normal, less the body's rigid motion
    frame: Array  # 4x4, removes that rigid motion from the aligned AFTER
    swell: float  # m, the height of the cameras' steady error


def measure_deformation(
    before: Scan, after: Scan, transform: Array, settings: DeformationSettings
) -> Deformation:
    """Measure AFTER against BEFORE, given the pose that aligns it."""
    pairs = by_camera(before, after, transform)
    signed, parts = np.full(len(after), np.nan, np.float32), []
    for old, new, share in pairs:
        parts.append(_between(old, new, transform, max(int(share * settings.max_patches), _FEWEST)))
        signed[slice(None) if new is after else after.views == new.views[0]] = parts[-1].signed
    figures = np.average([astuple(part)[1:-1] for part in parts], 0, [share for *_, share in pairs])
    return Deformation(signed, *figures.tolist())


def measure_by_fit(
    surfaces: Sequence[Surface], transform: Array, settings: DeformationSettings, warp: Warp
) -> Deformation:
    """Measure clean scans directly, and give the fit's movement for others.

    ICP takes a part of an even squeeze for a shift, so the direct distances lean to the body's own
    motion as that differs. The alignment stands if the scans mostly coincide, as round a dent.
    """
    first, new = surfaces
    before, after = first.scan, new.scan
    bent = replace(before, points=(before.points + warp.shifts).astype(before.points.dtype))
    old, new = facing_alike(Surface.of(bent, len(first.points)), new, transform)
    aligned, transform = transform, icp.refine(old, new, transform, mode="rigid")
    if warp.swell < _CLEAN * old.size:
        own = warp.frame @ transform
        left, as_aligned, as_fitted = (
            np.abs(surface.match(*new.moved(pose), ALIKE).gap)
            for surface, pose in ((old, transform), (first, aligned), (first, own))
        )
        change = as_fitted.mean() - as_aligned.mean()
        trust = change**2 / (change**2 + (_AGREED * as_aligned.mean()) ** 2 + 1e-30)
        trust *= np.median(as_aligned) >= 2 * np.median(left)  # which is mostly noise
        between = transform_points(aligned + trust * (own - aligned), new.points)
        pose = rigid_part(between, new.points, new.areas)
        return replace(measure_deformation(before, after, pose, settings), fitted=True)
    found = measure_deformation(bent, after, transform, settings)
    fitted = warp.outwards[Tree(bent.points).nearest(after.moved_points(transform))[1]]
    signed = np.where(np.isfinite(found.signed), fitted, np.nan).astype(np.float32)
    return replace(found, signed=signed, fitted=True)


def by_camera(before: Scan, after: Scan, transform: Array) -> list[tuple[Scan, Scan, float]]:
    """Pair the scans that are to be compared, and give each pair's share of the points.

    Two cameras never agree exactly, so each is compared with itself unless the object has turned.
    """
    counts = [np.bincount(scan.views, minlength=len(scan.cameras)) for scan in (before, after)]
    stayed = len(before.cameras) == len(after.cameras) > 1
    stayed = stayed and np.allclose(before.cameras, after.cameras, atol=_SAME_PLACE)
    views = np.flatnonzero(np.min(counts, axis=0) >= MIN_POINTS) if stayed else np.empty(0, int)
    if not len(views) or turn_angle(transform) > _TWISTED:
        return [(before, after, 1.0)]
    shares = counts[1] / counts[1][views].sum()
    return [
        (before.only(before.views == v), after.only(after.views == v), shares[v]) for v in views
    ]


def _between(before: Scan, after: Scan, transform: Array, patches: int) -> Deformation:
    old, new = surfaces_of(before, after, patches, transform)
    first, second = Side.of(old, new, np.linalg.inv(transform)), Side.of(new, old, transform)
    found, found_back = matched(second, first), matched(first, second)
    seen, seen_back = _filled(new, found), _filled(old, found_back)
    coverage = float(min(seen.mean(), seen_back.mean()))

    # The fringe of the shared surface was seen at a grazing angle, where scanners are worst.
    seen = seen[new.neighbours[:, :_RING]].min(axis=1)
    signed = np.where(seen, _smoothed(new, second.match.gap, seen & found), np.nan)
    turns = np.arccos(second.match.agreement[found].clip(-1, 1))
    return Deformation(
        signed=signed.astype(np.float32)[new.patch_of],
        coverage=coverage,
        size=old.size,
        turn=float(turns.sum() / max(len(turns), 1)),
        foreign=float(unexplained(second, first, found).mean()),
        vanished=float(unexplained(first, second, found_back).mean()),
    )


def _filled(surface: Surface, matched: Array) -> Array:
    """Let neighbours outvote a lone verdict, which comes of one poor normal."""
    return np.asarray((matched[surface.neighbours].mean(axis=1) > 0.5) & ~surface.stray)


def _smoothed(surface: Surface, gaps: Array, usable: Array) -> Array:
    """Average the usable gaps, rather than the points: that lowers noise and keeps corners."""
    ring = surface.neighbours
    width = np.maximum(_SMOOTHING * surface.size, 0.5 * surface.radii)[:, None]
    weights = (surface.counts * usable)[ring] * np.exp(-0.5 * (surface.distances / width) ** 2)
    weights *= np.einsum("nkj,nj->nk", surface.normals.take(ring, axis=0), surface.normals) > 0
    total = weights.sum(axis=1)
    return np.asarray(dot(weights, gaps[ring]) / np.where(total > 0, total, np.nan))


def map_warnings(
    found: Deformation, old: Smoothed, new: Smoothed, settings: DeformationSettings
) -> Iterator[Caveat]:
    """Say if the scans share little, differ as no grasp makes them, or are mostly noise."""
    if found.coverage < settings.min_coverage:
        yield GraspWarning.LOW_COVERAGE(coverage=found.coverage)
    if not len(gaps := found.signed[np.isfinite(found.signed)].astype(float)):
        return
    mean, largest = np.abs(gaps).mean(), np.abs(gaps).max()
    if found.foreign > _FOREIGN:
        yield GraspWarning.FOREIGN_SURFACE(share=found.foreign)
    elif found.vanished > _VANISHED:
        yield GraspWarning.VANISHED_SURFACE(share=found.vanished)
    if found.fitted:
        return
    if (mean if found.turn > _TWISTED else abs(gaps.mean())) > _RESHAPED * found.size:
        yield GraspWarning.SURFACES_APART(share=mean / found.size)
    elif largest > found.size / 2:
        yield GraspWarning.LARGE_GAP(mm=1000 * largest)
    noise, floor = max(old.noise, new.noise), np.hypot(old.left, new.left)
    broken = noise > _TOO_NOISY * found.size and found.coverage < _WHOLE
    if broken or floor > max(_NOISE_SHARE * mean, _NOISE_FLOOR):
        yield GraspWarning.NOISY(mm=1000 * noise)
