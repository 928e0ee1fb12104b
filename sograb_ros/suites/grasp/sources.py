"""Past grasps, from a run folder or a sheet, whose scans can be made again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.grasp.protocol.cycle import GRASPED, SQUEEZED, UNGRASPED
from sograb_ros.grasp.score import Outcome
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.grasp.views.files import Reading, read_scene
from sograb_ros.runs.folder import MANIFEST, Row, Run
from sograb_ros.settings import parse_settings
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.recorded import EMPTY_TOPIC, check_pixel, read_grasp
from sograb_ros.suites.grasp.sheet import FilePair, read_grasp_sheet


@dataclass(frozen=True)
class BagPair:
    """The ungrasped capture in a trial's bag, and a later one."""

    folder: Path
    reading: Reading  # its box and its empty scene replace the recorded ones
    phase: str = GRASPED

    def arguments(self, settings: GraspSettings) -> dict[str, Any]:
        """Return what `measure` takes. A trial with no grasp has no `after`."""
        grasp, reading = read_grasp(self.folder), self.reading
        check_pixel(settings.filter, grasp.workspace)
        empty = None
        if reading.empty is not None:
            empty = read_scene(reading.empty, reading)
        elif settings.filter.empty_scene and (empty := grasp.empty) is None:
            raise InputError(f"filter.empty_scene needs /{EMPTY_TOPIC}, which its bag lacks")
        grasped = self.phase == GRASPED
        return {
            "before": grasp.views[UNGRASPED],
            "after": grasp.views.get(self.phase),
            "squeezed": grasp.views.get(SQUEEZED) if grasped else None,
            "box": reading.box or grasp.workspace,
            "empty": empty,
            "init": grasp.estimate if grasped else np.eye(4),
            "set": grasp.openings if grasped else {},
            "warnings": grasp.warnings if grasped else (),
        }

    def files(self) -> dict[str, Any]:
        """Return the files that it needs beside its bag."""
        return {"empty": self.reading.empty}


Pair = FilePair | BagPair


@dataclass(frozen=True)
class Source:
    """Grasps and how they were scored. An unsuccessful one has no pair of scans."""

    trials: list[tuple[Row, Pair | None]]
    settings: GraspSettings
    run: Run | None  # None for a sheet
    reading: Reading


def open_source(path: Path, reading: Reading, controls: bool = False) -> Source:
    """Open a run folder or a sheet."""
    if reading.empty and not reading.empty.is_file():
        raise InputError(f"{reading.empty}: no such file")
    path = path.absolute()  # for workers that start in another folder
    if path.name == MANIFEST:
        path = path.parent
    if not path.is_dir():
        rows = read_grasp_sheet(path, reading, controls)
        return Source([(row.values, row.pair) for row in rows], GraspSettings(), None, reading)

    run = Run.open(path)
    if run.benchmark != "grasp":
        raise InputError(f"{path}: a {run.benchmark} run; use `sograb replay` to process it again")
    if not run.trials():
        raise InputError(f"{path}: the run has no finished trials")
    if "source" in run.manifest and not any(path.glob("trials/*/*.mcap")):
        raise InputError(f"{path} holds no scans; use its source, {run.manifest['source']}")
    trials: list[tuple[Row, Pair | None]] = []
    for row in run.results():
        held = row.get("outcome") != Outcome.UNSUCCESSFUL
        pair = BagPair(run.trial_folder(row["trial"]), reading)
        trials.append((row, pair if held else None))
    settings = parse_settings(GraspSettings, run.settings(GraspPlan), str(path / MANIFEST))
    return Source(trials, settings, run, reading)
