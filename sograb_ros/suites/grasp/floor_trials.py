"""Find the control trials of a run or a sheet, and measure them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from sograb_ros.errors import InputError
from sograb_ros.grasp.hardness import softest_first
from sograb_ros.grasp.protocol.cycle import RESCANNED
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.runs.folder import RIG_WARNINGS
from sograb_ros.suites.grasp.floor import KINDS, Control, Kind, measure_control
from sograb_ros.suites.grasp.sources import BagPair, Pair, Source
from sograb_ros.suites.grasp.workers import in_parallel

_RIGID = 100  # Shore A


@dataclass(frozen=True)
class ControlTrial:
    """Two scans between which nothing deformed."""

    name: str
    kind: Kind
    pair: Pair
    warnings: tuple[str, ...] = ()  # of the rig, such as cameras that no longer agree


def find_controls(path: Path, source: Source) -> list[ControlTrial]:
    """Return a source's rescans, and its grasps of objects that are not labelled as soft."""
    plan = (source.run and source.run.manifest.get("plan")) or {}
    trials = []
    for row, pair in source.trials:
        name, label = row["trial"], str(row.get("control") or "").lower()
        doubts = tuple(row.get(RIG_WARNINGS, ()))
        if source.run and plan.get("motion", {}).get("rescan"):
            rescan = BagPair(source.run.trial_folder(name), source.reading, RESCANNED)
            trials.append(ControlTrial(f"the rescan of {name}", "untouched", rescan, doubts))
        if label and label not in KINDS:
            raise InputError(f"{path}: {name}: control is {label!r:.40}, not untouched or rigid")
        if pair and (label or softest_first(row.get("hardness") or _RIGID) >= (True, _RIGID)):
            trials.append(
                ControlTrial(name, "untouched" if label == "untouched" else "rigid", pair, doubts)
            )
    if not trials:
        raise InputError(
            f"{path} has no control trials: grasps of a rigid object (hardness {_RIGID}), or "
            "rescans; the plan grasp_controls makes both"
        )
    return trials


def measure_controls(
    trials: list[ControlTrial], settings: GraspSettings, jobs: int
) -> Iterator[Control]:
    """Yield each trial's readings, in order."""
    return in_parallel(_measure, ((trial, settings) for trial in trials), jobs)


def _measure(trial: ControlTrial, settings: GraspSettings) -> Control:
    try:
        control = measure_control(trial.kind, *trial.pair.load(settings.filter), settings)
    except InputError as error:
        raise InputError(f"control {trial.name}: {error}") from None
    return replace(control, name=trial.name, warnings=control.warnings + trial.warnings)
