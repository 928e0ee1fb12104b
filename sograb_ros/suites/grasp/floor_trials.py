"""Find the control trials of a run or a sheet, and measure them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sograb_ros import caveats
from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.errors import InputError
from sograb_ros.grasp.dcd import nearest_neighbours
from sograb_ros.grasp.hardness import RIGID, softest_first
from sograb_ros.grasp.measure import measure
from sograb_ros.grasp.protocol.cycle import RESCANNED
from sograb_ros.grasp.register.alignment import AlignmentError
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.runs.folder import RIG_WARNINGS
from sograb_ros.settings import with_overrides
from sograb_ros.suites.grasp.floor import KINDS, Control, Kind
from sograb_ros.suites.grasp.sources import BagPair, Pair, Source
from sograb_ros.suites.grasp.workers import in_parallel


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
