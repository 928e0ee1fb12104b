"""Lay the grasped scan onto the ungrasped one, and judge the result."""

from dataclasses import dataclass, replace

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.register import axes, icp
from sograb_ros.grasp.register.starts import Likeness
from sograb_ros.grasp.register.surface import ALIKE, Surface
from sograb_ros.grasp.settings import AlignmentSettings

_SAMPLES = 1000  # patches, which give an overlap to 2 %
_LOW_OVERLAP = 0.35  # below it, a pose rests on one side of the object
_MOST = 0.5  # of a scan
_BETTER = 0.9, 0.7  # of a misfit; sampling gains more, and so does turning a squeezed shape over
_FAR_LESS = 1 / 3  # of the gap; a squeezed shape may fit a little better when it is misplaced
_FAR_TURN = np.radians(20)  # more than an arm's error and a small slip
_WILD_TURN = np.radians(60)  # no slip between fingers explains more
# Shares of the object's size:
_REACH = 0.25  # further apart than this, two surfaces do not overlap
_TIGHT = 0.004  # a gap that noise or a slight squeeze explains
_LOOSE = 0.04  # a mean gap that only a wrong pose or a very large squeeze explains
_FAR_SHIFT = 0.25  # more than an arm's error and a small slip


class AlignmentError(InputError):
    """Two scans that cannot be laid onto each other, and so get no score."""


@dataclass(frozen=True)
class Alignment:
    """A pose of AFTER on BEFORE, and how far to trust it."""

    transform: Array  # 4x4
    method: str  # icp, axes or none
    overlap: float | None  # share of the smaller scan that lies over the other
    warnings: tuple[Caveat, ...] = ()


@dataclass(frozen=True)
class _Fit:
    pose: Array
    method: str
    overlap: float
    gap: float  # mean over the overlap, as a share of the object's size
    by_pattern: bool = False  # the object's colours chose it

    @property
    def snug(self) -> bool:
        return self.overlap > _MOST and self.gap < _TIGHT


def align(
    fixed: Surface, moving: Surface, initial: Array | None, settings: AlignmentSettings
) -> Alignment:
    """Align from `initial`, the estimate of AFTER onto BEFORE, or None if there is none."""
    start = np.eye(4) if initial is None else initial
    if settings.method == "axes":
        fit = _judge(fixed, moving, axes.axes_poses(fixed, moving, start)[0], "axes")
    else:
        fit = _judge(fixed, moving, icp.refine(fixed, moving, start), "icp")
    if settings.method == "auto":
        fit = _restart(fixed, moving, fit, initial, settings)
    if fit.overlap < settings.min_overlap:
        raise AlignmentError(
            f"the scans overlap by {fit.overlap:.0%} after {fit.method} alignment, and "
            f"{settings.min_overlap:.0%} is needed; check the initial pose, and that both show "
            "the same side of the object"
        )
    return Alignment(fit.pose, fit.method, fit.overlap, _warnings(fit, moving, initial))


def _restart(
    fixed: Surface, moving: Surface, fit: _Fit, initial: Array | None, settings: AlignmentSettings
) -> _Fit:
    """Search for a better start, near the estimate and then, with none, from any turn."""
    likeness, start = Likeness.of(fixed, moving), np.eye(4) if initial is None else initial
    for from_anywhere in (False, True)[: 1 + (initial is None)]:
        lost = fit.overlap < settings.min_overlap or fit.gap > _LOOSE
        if not (likeness.has_pattern or lost or (initial is None and not fit.snug)):
            break
        for pose in likeness.starts(start, from_anywhere):
            other = _judge(fixed, moving, icp.refine(fixed, moving, pose), "icp")
            to_beat = _BETTER[from_anywhere] * likeness.misfit(fit.pose)
            better = likeness.misfit(other.pose) < to_beat
            if not likeness.has_pattern:
                better = other.gap < _FAR_LESS * fit.gap or (better and not from_anywhere)
                better &= other.overlap > _MOST and other.gap < _LOOSE
            turn = 0 if initial is None else axes.turn_angle(other.pose @ np.linalg.inv(initial))
            if better and other.overlap > settings.min_overlap and turn < _WILD_TURN:
                fit = replace(other, by_pattern=likeness.has_pattern)
    return fit


def _judge(fixed: Surface, moving: Surface, pose: Array, method: str) -> _Fit:
    shares, gaps = [], list[float]()
    for target, source, move in [(fixed, moving, pose), (moving, fixed, np.linalg.inv(pose))]:
        match = target.match(*source.moved(move, source.sample(_SAMPLES)))
        gap = np.abs(match.gap) / fixed.size
        shared = match.over & (match.agreement > ALIKE) & (gap < _REACH)
        shares.append(shared.mean())
        gaps.extend(gap[shared])
    return _Fit(pose, method, float(max(shares)), float(np.mean(gaps or np.inf)))


def _warnings(fit: _Fit, moving: Surface, initial: Array | None) -> tuple[Caveat, ...]:
    reasons = []
    if fit.overlap < _LOW_OVERLAP:
        reasons.append(GraspWarning.LOW_OVERLAP(overlap=fit.overlap))
    if initial is not None:
        centre = moving.points.mean(axis=0)
        shift = np.linalg.norm(transform_points(fit.pose - initial, centre))
        turn = axes.turn_angle(fit.pose @ np.linalg.inv(initial))
        if turn > _FAR_TURN or shift > _FAR_SHIFT * moving.size:
            reasons.append(
                GraspWarning.FAR_FROM_ESTIMATE(degrees=np.degrees(turn), mm=1000 * shift)
            )
    elif (turn := axes.turn_angle(fit.pose)) > _WILD_TURN and not fit.by_pattern:
        reasons.append(GraspWarning.LARGE_TURN(degrees=np.degrees(turn)))
    return tuple(reasons)
