"""A rig's noise floor, from trials in which nothing deformed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from sograb_ros import caveats
from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.errors import InputError
from sograb_ros.grasp.dcd import nearest_neighbours
from sograb_ros.grasp.hardness import RIGID, softest_first
from sograb_ros.grasp.measure import measure
from sograb_ros.grasp.protocol.cycle import RESCANNED
from sograb_ros.grasp.register.alignment import AlignmentError
from sograb_ros.grasp.settings import DcdSettings, GraspSettings, NoiseFloor
from sograb_ros.runs.folder import RIG_WARNINGS
from sograb_ros.settings import with_overrides
from sograb_ros.suites.grasp.sources import BagPair, Pair, Source
from sograb_ros.suites.grasp.workers import in_parallel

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


@dataclass(frozen=True)
class ControlTrial:
    """Two scans between which nothing deformed."""

    name: str
    kind: Kind
    pair: Pair
    gripper: str = ""  # whose colour the scans leave out
    warnings: tuple[Caveat, ...] = ()  # of the rig, such as cameras that no longer agree


def find_controls(path: Path, source: Source) -> list[ControlTrial]:
    """Return a source's rescans, and its grasps of objects that are not labelled as soft."""
    plan = (source.run and source.run.manifest.get("plan")) or {}
    trials = []
    for row, pair in source.trials:
        name, label = row["trial"], str(row.get("control") or "").lower()
        gripper, doubts = row.get("gripper") or "", tuple(caveats.of_row(row, RIG_WARNINGS))
        if source.run and plan.get("motion", {}).get("rescan"):
            rescan = BagPair(source.run.trial_folder(name), source.reading, RESCANNED)
            trials.append(ControlTrial(f"the rescan of {name}", "untouched", rescan, "", doubts))
        if label and label not in KINDS:
            raise InputError(f"{path}: {name}: control is {label!r:.40}, not untouched or rigid")
        if pair and (label or softest_first(row.get("hardness") or RIGID) >= (True, RIGID)):
            trials.append(
                ControlTrial(
                    name, "untouched" if label == "untouched" else "rigid", pair, gripper, doubts
                )
            )
    if not trials:
        raise InputError(
            f"{path} has no control trials: grasps of a rigid object (hardness {RIGID}), or "
            "rescans; the plan grasp_controls makes both"
        )
    return trials


def measure_controls(
    trials: list[ControlTrial], settings: GraspSettings, jobs: int
) -> Iterator[Control]:
    """Yield each trial's readings, in order."""
    settings = with_overrides(settings, {"floor": None, "body.fit": False})
    return in_parallel(_measure, ((trial, settings) for trial in trials), jobs)


def _measure(trial: ControlTrial, settings: GraspSettings) -> Control:
    """Measure a control exactly as any trial."""
    unknown = Control(trial.kind, math.nan, math.nan, math.nan, math.nan, name=trial.name)
    try:
        given = trial.pair.arguments(settings)
        found = measure(**given, settings=settings, labels={"gripper": trial.gripper})
    except AlignmentError as error:
        return replace(unknown, warnings=(str(error),))
    except InputError as error:
        raise InputError(f"control {trial.name}: {error}") from None
    mean, p95, scans = found.deformation_mm["mean"], found.deformation_mm["p95"], found.scans
    if mean is None or p95 is None or scans is None or found.dcd is None:
        return replace(unknown, warnings=("the two scans share no surface",))
    gaps = nearest_neighbours(scans.aligned, scans.before.points, settings.dcd)[0]
    # A control's reading is all noise, which is what it is there to measure.
    doubts = [each for each in found.warnings if each.kind != GraspWarning.NOISY]
    figures = found.dcd, mean, p95, 1000 * float(np.median(gaps))
    return Control(trial.kind, *figures, (*doubts, *trial.warnings), trial.name)
