"""Past grasps, from a run folder or a sheet, whose scans can be made again."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.protocol.cycle import GRASPED, UNGRASPED
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.score import Outcome
from sograb_ros.grasp.settings import FilterSettings, GraspSettings
from sograb_ros.grasp.views.captures import Scenes
from sograb_ros.grasp.views.files import Reading
from sograb_ros.grasp.views.pair import FilePair
from sograb_ros.runs.folder import MANIFEST, Row, Run
from sograb_ros.settings import parse_settings
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.recorded import EMPTY_TOPIC, read_grasp
from sograb_ros.suites.grasp.sheet import read_grasp_sheet


@dataclass(frozen=True)
class BagPair:
    """The ungrasped capture in a trial's bag, and a later one."""

    folder: Path
    reading: Reading  # its box and its empty scene replace the recorded ones
    phase: str = GRASPED
    gripper: str = ""  # whose colour the scans leave out

    def scenes(self, settings: FilterSettings) -> Scenes:
        """Return the captures as recorded. A trial with no grasp has only the first."""
        grasp, empty = read_grasp(self.folder), self.reading.empty_points()
        if empty is None and settings.empty_scene and (empty := grasp.empty) is None:
            raise InputError(f"filter.empty_scene needs /{EMPTY_TOPIC}, which its bag lacks")
        captures = [grasp.views[phase] for phase in (UNGRASPED, self.phase) if phase in grasp.views]
        workspace = self.reading.box or grasp.workspace
        if self.phase != GRASPED:
            return Scenes(captures, workspace, empty, np.eye(4))
        return Scenes(captures, workspace, empty, grasp.estimate, grasp.warnings)

    def load(self, settings: FilterSettings) -> tuple[Scan, Scan, Array | None]:
        """Return both fused scans and the kinematic estimate."""
        scenes = self.scenes(settings)
        if len(scenes.captures) < 2:
            raise InputError(f"the bag has no {self.phase} capture")
        before, after = scenes.objects(settings.for_gripper(self.gripper))
        return before, after, scenes.estimate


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
        pair = BagPair(run.trial_folder(row["trial"]), reading, gripper=row.get("gripper") or "")
        trials.append((row, pair if held else None))
    settings = parse_settings(GraspSettings, run.settings(GraspPlan), str(path / MANIFEST))
    return Source(trials, settings, run, reading)
