"""A rig's noise floor, from trials in which nothing deformed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.grasp.settings import DcdSettings, NoiseFloor

Kind = Literal["untouched", "rigid"]
KINDS: tuple[Kind, ...] = ("untouched", "rigid")
_ENOUGH = 3  # controls of a kind, to see their scatter
_NOISE_COST = 0.1  # of a point's likeness, for a control's typical gap at the suggested alpha


@dataclass(frozen=True)
class Control:
    """What was read on an object scanned again `untouched`, or on a `rigid` one grasped."""

    kind: Kind
    dcd: float
    mean_mm: float
    p95_mm: float
    gap_mm: float  # median distance from a point to the nearest in the other scan
    warnings: tuple[str, ...] = ()  # any one makes it doubtful
    name: str = "a control"


@dataclass(frozen=True)
class Calibration:
    """A rig's floor, the alpha that suits it, and any reasons to doubt them."""

    floor: NoiseFloor
    suggested_alpha: float
    controls: tuple[Control, ...]  # those that it rests on
    warnings: tuple[str, ...]


def calibrate(controls: Sequence[Control], settings: DcdSettings) -> Calibration:
    """Work out the floor. Rigid grasps set the DCD's, since fingers hide as much in any trial.

    A doubtful control is left out: one bad alignment would raise the floor above real dents.
    """
    if not controls:
        raise InputError("there are no control trials")
    warnings = [f"{c.name} is left out: {'; '.join(c.warnings)}" for c in controls if c.warnings]
    if not (controls := [control for control in controls if not control.warnings]):
        raise InputError(f"every control is doubtful; {warnings[0]}")
    groups = {kind: [control for control in controls if control.kind == kind] for kind in KINDS}
    like_trials = groups["rigid"] or groups["untouched"]
    gap_mm = float(np.median([control.gap_mm for control in like_trials]))
    if gap_mm < 1e-4:
        raise InputError("the controls' two scans are the same points; scan the object twice")
    present = [group for group in groups.values() if group]
    floor = NoiseFloor(
        dcd=round(float(np.mean([control.dcd for control in like_trials])), 4),
        metric=settings.metric,
        alpha=settings.alpha,
        detection_mean_mm=max(_limit([control.mean_mm for control in group]) for group in present),
        detection_p95_mm=max(_limit([control.p95_mm for control in group]) for group in present),
    )
    alpha = -math.log(1 - _NOISE_COST) / gap_mm ** (1 if settings.metric == "paper" else 2)

    if not groups["rigid"]:
        warnings.append("no rigid object was grasped, so the floor leaves out what fingers hide")
    if len(like_trials) < _ENOUGH:
        warnings.append(f"fewer than {_ENOUGH} {like_trials[0].kind} controls show little scatter")
    return Calibration(floor, float(f"{alpha:.2g}"), tuple(controls), tuple(warnings))


def _limit(readings: list[float]) -> float:
    """Return three standard deviations above the mean, and at least half as much again."""
    mean = float(np.mean(readings))
    deviation = float(np.std(readings, ddof=1)) if len(readings) > 1 else 0.0
    return round(max(mean + 3 * deviation, 1.5 * mean, *readings), 4)
