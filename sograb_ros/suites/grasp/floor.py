"""A rig's noise floor, from trials in which nothing deformed, and its bias on a known squeeze."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from sograb_ros import caveats
from sograb_ros.caveats import Caveat
from sograb_ros.errors import InputError, naming
from sograb_ros.grasp.body.result import BodyFit
from sograb_ros.grasp.dcd import nearest_neighbours
from sograb_ros.grasp.hardness import RIGID
from sograb_ros.grasp.measure import measure
from sograb_ros.grasp.protocol.cycle import RESCANNED
from sograb_ros.grasp.register.alignment import AlignmentError
from sograb_ros.grasp.settings import BodySettings, DcdSettings, GraspSettings, NoiseFloor
from sograb_ros.pages.methods import join
from sograb_ros.runs.folder import RIG_WARNINGS
from sograb_ros.settings import with_overrides
from sograb_ros.suites.grasp.reference import CLIP_MM, RING, RING_MM, reference_squeeze
from sograb_ros.suites.grasp.sheet import FilePair
from sograb_ros.suites.grasp.sources import BagPair, Pair, Source
from sograb_ros.suites.grasp.workers import in_parallel

Kind = Literal["untouched", "rigid", "reference"]
KINDS: tuple[Kind, ...] = ("untouched", "rigid", "reference")
_ENOUGH = 3  # controls of a kind, to see their scatter
_NOISE_COST = 0.1  # of a point's likeness, for a control's typical gap at the suggested alpha


@dataclass(frozen=True)
class Control:
    """What was read on an object scanned again `untouched`, a `rigid` one or the `reference`."""

    kind: Kind
    dcd: float
    mean_mm: float
    p95_mm: float
    gap_mm: float  # median distance from a point to the nearest in the other scan
    warnings: tuple[str, ...] = ()  # any one makes it doubtful
    name: str = "a control"
    fit: BodyFit | None = None  # only of the reference ring


@dataclass(frozen=True)
class Calibration:
    """A rig's floor, the alpha that suits it, and any reasons to doubt them."""

    floor: NoiseFloor
    suggested_alpha: float
    controls: tuple[Control, ...]  # those that it rests on
    warnings: tuple[str, ...]


def calibrate(
    controls: Sequence[Control], settings: DcdSettings, known_mm: float = RING_MM - CLIP_MM
) -> Calibration:
    """Work out the floor. Rigid grasps set the DCD's, since fingers hide as much in any trial.

    A doubtful control is left out: one bad alignment would raise the floor above real dents.
    """
    warnings = [f"{c.name} is left out: {'; '.join(c.warnings)}" for c in controls if c.warnings]
    controls = [control for control in controls if not control.warnings]
    if all(control.kind == "reference" for control in controls):
        doubted = f"every control is doubtful; {warnings[0]}" if warnings else ""
        raise InputError(doubted or "there are no control trials in which nothing deformed")
    groups = {kind: [control for control in controls if control.kind == kind] for kind in KINDS}
    clipped = [control.fit for control in groups.pop("reference") if control.fit]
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
    if clipped:
        still = [control.fit for control in groups["untouched"] if control.fit]
        reference, doubts = reference_squeeze(clipped, still, known_mm, floor.detection_mean_mm)
        floor, warnings = floor.model_copy(update={"reference": reference}), warnings + doubts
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
    """Two scans between which nothing deformed, or the reference ring before and in its clip."""

    name: str
    kind: Kind
    pair: Pair
    gripper: str = ""  # whose colour the scans leave out
    warnings: tuple[Caveat, ...] = ()  # of the rig, such as cameras that no longer agree
    ring: bool = False  # the object is the reference ring


def find_controls(source: Source) -> list[ControlTrial]:
    """Return a source's rescans, and its grasps of objects that are not labelled as soft."""
    path, plan = source.path, source.run.group("plan") if source.run else {}
    trials = []
    for row, pair in source.trials:
        name, label = row["trial"], str(row.get("control") or "").lower()
        gripper, doubts = row.get("gripper") or "", tuple(caveats.of_row(row, RIG_WARNINGS))
        if source.run and plan.get("motion", {}).get("rescan"):
            rescan = BagPair(source.run.trial_folder(name), source.reading, RESCANNED)
            trials.append(ControlTrial(f"the rescan of {name}", "untouched", rescan, "", doubts))
        if label and label not in KINDS:
            raise InputError(f"{path}: {name}: control is {label!r:.40}, not {join(KINDS, 'or')}")
        # A plan's object with no hardness may be fruit.
        if pair and (label or (row.get("hardness") or (None if plan else RIGID)) == RIGID):
            trials.append(ControlTrial(name, label or "rigid", pair, gripper, doubts))
    if not trials:
        raise InputError(
            f"{path} has no control trials: grasps of a rigid object (hardness {RIGID}), or "
            "rescans; the plan grasp_controls makes both"
        )
    return trials


def with_ring_controls(trials: list[ControlTrial]) -> list[ControlTrial]:
    """Mark the reference pairs, and make controls of their scans of the ring alone."""
    pairs = [t.pair for t in trials if t.kind == "reference" and isinstance(t.pair, FilePair)]
    alone = list({pair.files["before"]: pair for pair in pairs}.values())
    if len(alone) == 1:
        raise InputError("the reference needs two pairs or more, each with its own scan BEFORE")
    marked = [replace(trial, ring=trial.kind == "reference") for trial in trials]
    for one, other in pairwise(alone):
        files = {k: file for k, file in one.files.items() if k.startswith(("before", "empty"))}
        files |= {k.replace("before", "after"): f for k, f in other.files.items() if "before" in k}
        again = replace(one, files=files)
        marked.append(ControlTrial(str(files["after"]), "untouched", again, ring=True))
    return marked


def measure_controls(
    trials: list[ControlTrial], settings: GraspSettings, jobs: int, ring_mm: float
) -> Iterator[Control]:
    """Yield each trial's readings, in order."""
    settings = with_overrides(settings, {"floor": None, "body.fit": False})
    body = BodySettings(objects=(with_overrides(RING, {"width": ring_mm / 1000}),))
    of_ring = settings.model_copy(update={"body": body})
    return in_parallel(_measure, ((t, of_ring if t.ring else settings) for t in trials), jobs)


def _measure(trial: ControlTrial, settings: GraspSettings) -> Control:
    """Measure a control exactly as any trial."""
    unknown = Control(trial.kind, math.nan, math.nan, math.nan, math.nan, name=trial.name)
    labels = {"gripper": trial.gripper, "object": RING.name}
    with naming(f"control {trial.name}"):
        try:
            found = measure(**trial.pair.arguments(settings), settings=settings, labels=labels)
        except AlignmentError as error:
            return replace(unknown, warnings=(str(error),))
    mean, p95, scans = found.deformation_mm["mean"], found.deformation_mm["p95"], found.scans
    if mean is None or p95 is None or scans is None or found.dcd is None:
        return replace(unknown, warnings=("the two scans share no surface",))
    gaps = nearest_neighbours(scans.aligned, scans.before.points, settings.dcd)[0]
    doubts = [each for each in found.warnings if each.kind.doubtful]
    if found.fit and not found.fit.warp:
        doubts += found.fit.warnings
    figures = found.dcd, mean, p95, 1000 * float(np.median(gaps))
    return Control(trial.kind, *figures, (*doubts, *trial.warnings), trial.name, found.fit)
