"""Lay the grasped scan onto the ungrasped one, and judge the result."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp import axes, icp
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import AlignmentSettings
from sograb_ros.grasp.surface import Surface

_PATCHES = 5000
_SAMPLES = 1000
_LOW_OVERLAP = 0.35
_FAR_TURN = np.radians(20)
# Shares of the object's size:
_REACH = 0.25  # further apart than this, two surfaces do not overlap
_TIGHT = 0.005  # a mean gap that noise or a slight squeeze explains
_LOOSE = 0.05  # a mean gap that only a wrong pose or a very large squeeze explains
_FAR_SHIFT = 0.25


class AlignmentError(InputError):
    """Two scans that cannot be laid onto each other, and so get no score."""


@dataclass(frozen=True)
class Alignment:
    """A pose of AFTER on BEFORE, and how far to trust it."""

    transform: Array  # 4x4
    method: str  # icp, axes or none
    overlap: float | None  # share of the smaller scan that lies over the other
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Fit:
    pose: Array
    method: str
    overlap: float
    gap: float  # mean over the overlap, as a share of the object's size


def align(
    before: Scan, after: Scan, initial: Array | None, settings: AlignmentSettings
) -> Alignment:
    """Align from `initial`, the estimate of AFTER onto BEFORE, or None if there is none."""
    start = np.eye(4) if initial is None else np.asarray(initial, float)
    if settings.method == "none":
        return Alignment(start, "none", None)
    fixed = Surface.of(before, _PATCHES)
    moving = Surface.of(after, _PATCHES).facing_like(fixed, start)
    if settings.method == "axes":
        fit = _judge(fixed, moving, axes.axes_poses(fixed, moving, start)[0], "axes")
    else:
        fit = _judge(fixed, moving, icp.refine(fixed, moving, start), "icp")
    if settings.method == "auto":
        fit = _improve(fixed, moving, fit, initial, settings)
    if fit.overlap < settings.min_overlap:
        raise AlignmentError(
            f"the scans overlap by {fit.overlap:.0%} after {fit.method} alignment, and "
            f"{settings.min_overlap:.0%} is needed; check the initial pose, and that both show "
            "the same side of the object"
        )
    return Alignment(fit.pose, fit.method, fit.overlap, _doubts(fit, moving, initial))


def _improve(
    fixed: Surface, moving: Surface, fit: _Fit, initial: Array | None, settings: AlignmentSettings
) -> _Fit:
    """Keep ICP's fit if it is tight; else try other starts, and then the principal axes."""
    lost = fit.overlap < settings.min_overlap
    if fit.gap < _TIGHT and not lost:
        return fit
    start = np.eye(4) if initial is None else initial
    by_axes = axes.axes_poses(fixed, moving, start)

    if initial is None:  # nothing says that the object stayed where it was
        centred = np.eye(4)
        centred[:3, 3] = fixed.points.mean(axis=0) - moving.points.mean(axis=0)
        other = _judge(fixed, moving, icp.refine(fixed, moving, centred), "icp")
        if other.overlap > max(1.5 * fit.overlap, 0.7) and other.gap < 2 * _LOOSE:
            fit = other
    for pose in by_axes[:8]:
        if fit.gap < _TIGHT and fit.overlap >= settings.min_overlap:
            return fit
        other = _judge(fixed, moving, icp.refine(fixed, moving, pose, samples=300), "icp")
        # A squeezed shape may fit a little better when turned. Only a far better fit counts.
        if other.overlap > 0.5 and other.gap < min(_TIGHT, fit.gap / 4):
            fit = _judge(fixed, moving, icp.refine(fixed, moving, other.pose), "icp")

    other = _judge(fixed, moving, by_axes[0], "axes")
    as_good = other.gap <= 1.05 * fit.gap and other.overlap >= 0.9 * fit.overlap
    if as_good and fit.overlap >= settings.min_overlap and _symmetric(fixed, moving, other.pose):
        return other
    return fit


def _symmetric(fixed: Surface, moving: Surface, pose: Array) -> bool:
    frame = axes.principal_axes(moving)  # the squeeze sets these even if the object was round
    frames = [pose[:3, :3] @ frame, axes.principal_axes(fixed)]
    return axes.is_symmetric(moving, frame) and any(axes.is_symmetric(fixed, f) for f in frames)


def _judge(fixed: Surface, moving: Surface, pose: Array, method: str) -> _Fit:
    shares, gaps = [], []
    for target, source, move in [(fixed, moving, pose), (moving, fixed, np.linalg.inv(pose))]:
        match = target.match(*source.moved(move, source.sample(_SAMPLES)))
        gap = np.abs(match.gap) / fixed.size
        shared = match.over & (match.agreement > 0.5) & (gap < _REACH)
        shares.append(shared.mean())
        gaps.append(gap[shared])
    pooled = np.concatenate(gaps)
    return _Fit(pose, method, float(max(shares)), float(pooled.mean()) if len(pooled) else np.inf)


def _doubts(fit: _Fit, moving: Surface, initial: Array | None) -> tuple[str, ...]:
    reasons = []
    if fit.overlap < _LOW_OVERLAP:
        reasons.append(f"the scans overlap by only {fit.overlap:.0%}")
    if fit.gap > _LOOSE:
        reasons.append(f"the surfaces stay {fit.gap:.0%} of the object's size apart")
    if initial is not None:
        centre = moving.points.mean(axis=0)
        shift = np.linalg.norm(transform_points(fit.pose - initial, centre))
        turn = axes.turn_angle(fit.pose @ np.linalg.inv(initial))
        if turn > _FAR_TURN or shift > _FAR_SHIFT * moving.size:
            reasons.append(
                f"it ended {np.degrees(turn):.0f} degrees and {shift * 1000:.0f} mm "
                "from the initial pose"
            )
    return tuple(f"doubtful alignment: {reason}" for reason in reasons)
