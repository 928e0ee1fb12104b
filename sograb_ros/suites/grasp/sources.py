"""Past grasps, from a run folder or a sheet, whose scans can be made again."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sograb_ros.errors import InputError
from sograb_ros.grasp.protocol.cycle import GRASPED
from sograb_ros.grasp.score import Outcome
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.grasp.views.files import Reading
from sograb_ros.runs.folder import MANIFEST, Row, Run
from sograb_ros.settings import parse_settings
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.recorded import read_grasp
from sograb_ros.suites.grasp.sheet import FilePair, read_grasp_sheet


@dataclass(frozen=True)
class BagPair:
    """The ungrasped capture in a trial's bag, and a later one."""

    folder: Path
    reading: Reading  # its box and its empty scene replace the recorded ones
    phase: str = GRASPED

    def arguments(self, settings: GraspSettings) -> dict[str, Any]:
        """Return what `measure` takes. A trial with no grasp has no `after`."""
        return read_grasp(self.folder).arguments(self.reading, settings, self.phase)


Pair = FilePair | BagPair


@dataclass(frozen=True)
class Source:
    """Grasps and how they were scored. An unsuccessful one has no pair of scans."""

    path: Path
    trials: Sequence[tuple[Row, Pair | None]]
    settings: GraspSettings
    run: Run | None  # None for a sheet
    reading: Reading


def open_source(path: Path, reading: Reading, controls: bool = False) -> Source:
    """Open a run folder or a sheet."""
    if reading.empty and not reading.empty.is_file():
        raise InputError(f"{reading.empty}: no such file")
    path = (path.parent if path.name == MANIFEST else path).absolute()  # workers start elsewhere
    if not path.is_dir():
        rows = read_grasp_sheet(path, reading, controls)
        return Source(path, rows, GraspSettings(), None, reading)

    run = Run.open(path)
    if run.benchmark != "grasp":
        raise InputError(f"{path}: a {run.benchmark} run; use `sograb replay` to process it again")
    if not run.trials():
        raise InputError(f"{path}: the run has no finished trials")
    if "source" in run.manifest and not any(path.glob("trials/*/*.mcap")):
        raise InputError(f"{path} holds no scans; use its source, {run.manifest['source']}")
    trials = []
    for row in run.results():
        held = row.get("outcome") != Outcome.UNSUCCESSFUL
        trials.append((row, BagPair(run.trial_folder(row["trial"]), reading) if held else None))
    settings = parse_settings(GraspSettings, run.settings(GraspPlan), str(path / MANIFEST))
    return Source(path, trials, settings, run, reading)
