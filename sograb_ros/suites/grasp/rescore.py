"""Score past grasps again under other settings, into a new run folder."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sograb_ros import caveats
from sograb_ros.caveats import GraspWarning
from sograb_ros.errors import InputError
from sograb_ros.grasp.deformation.picture import deformation_png
from sograb_ros.grasp.figures import BODY_COLUMNS, SCORED
from sograb_ros.grasp.measure import measure
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.runs.folder import EXPECTED, MANIFEST, RIG_WARNINGS, Row, Run, short_id
from sograb_ros.runs.job import digests_of, files_in
from sograb_ros.runs.writer import RunWriter
from sograb_ros.suites.grasp.control import RIGID_FILE, rigid_score
from sograb_ros.suites.grasp.maps import MAP_FILE, Map
from sograb_ros.suites.grasp.sheet import FilePair
from sograb_ros.suites.grasp.sources import Pair, Source
from sograb_ros.suites.grasp.workers import in_parallel

_NOT_SCORED = dict.fromkeys([*(f.name for f in SCORED), "below_detection", "alignment"])
_FITTED = {column.name for column in BODY_COLUMNS}


def start_rescore(source: Source, settings: GraspSettings, out: Path) -> RunWriter:
    """Make the new run folder, or go on with one that was begun on the same data and settings."""
    named = {"sheet": None if source.run else source.path, "empty": source.reading.empty}
    files = files_in(named | {"settings": settings.model_dump()})
    plain: Row = {"benchmark": "grasp", "simulated": False, "plan": None, "rig": None}
    manifest = source.run.manifest if source.run else plain
    own: Row = {
        "source": str(source.path.resolve()),
        "source_state": _state_of(source),
        "settings": settings.model_dump(mode="json"),
        "files": (manifest.get("files") or {}) | digests_of(files),
    }
    if (out / MANIFEST).exists():
        begun = Run.open(out).manifest
        if changed := [key for key in own if begun.get(key) != own[key]]:
            what = "settings" if changed == ["settings"] else "data or options"
            raise InputError(f"{out} holds results from other {what}; choose another folder")
        return RunWriter(out)
    writer = RunWriter(out, manifest | own | {EXPECTED: len(source.trials)})
    writer.keep_inputs(files)
    return writer


def rescore(
    source: Source, settings: GraspSettings, writer: RunWriter, jobs: int, track: Callable[..., Any]
) -> None:
    """Score and file each trial that has no score. One whose scans cannot be used gets none."""
    scored = {trial for trial, row in writer.rows.items() if row.get("score") is not None}
    tasks = [(row, pair, settings) for row, pair in source.trials if row["trial"] not in scored]
    for row, files in track(in_parallel(_score, tasks, jobs), len(tasks)):
        writer.commit(row, files)


def _state_of(source: Source) -> str:
    """Digest the rows, the options, and each file's size and time, which is quick for any size."""
    state = hashlib.sha256()
    for row, pair in source.trials:
        times = [(s.st_size, s.st_mtime_ns) for s in map(Path.stat, _inputs(pair).values())]
        state.update(repr((row, source.reading, times)).encode())
    return state.hexdigest()


def _inputs(pair: Pair | None) -> dict[str, Path]:
    """Return the files, beside any bag, from which a trial is scored."""
    own, empty = pair.files if isinstance(pair, FilePair) else {}, pair and pair.reading.empty
    return own | {"empty": own.get("empty", empty)} if empty else own


def _score(row: Row, pair: Pair | None, settings: GraspSettings) -> tuple[Row, dict[str, bytes]]:
    row = {key: value for key, value in row.items() if key not in _FITTED} | _NOT_SCORED
    ending: Row = {key: row.get(key) for key in ("outcome", "t_dropped", "t_cycle")}
    of_rig = caveats.of_row(row, RIG_WARNINGS)
    # With no scans to compare, what was said of the trial still holds.
    given: Row = {"before": None, "after": None, "warnings": caveats.of_row(row)}
    try:
        if pair:
            given = pair.arguments(settings)
            row |= {"sha256": sums} if (sums := digests_of(_inputs(pair))) else {}
            if "after" in sums:  # a sheet's grasp is the same one in any other sheet
                labels = [row[name] for name in ("object", "hardness", "gripper", "repeat")]
                row["trial_uid"] = short_id("t", [sums["before"], sums["after"], *labels])
        found = measure(**given, **ending, settings=settings, labels=row)
    except InputError as error:
        return row | caveats.columns([GraspWarning.NOT_SCORED(cause=error), *of_rig]), {}
    files = found.fit.files() if found.fit else {}
    if scans := found.scans:
        files["deformation.png"] = deformation_png(scans.after, scans.signed)
        files[MAP_FILE] = Map(scans.aligned, scans.signed).file()
        if row.get("repeat") == 1 and found.fit and (body := found.fit.surface):
            rigid = rigid_score(scans.before, scans.aligned, body, settings)
            files[RIGID_FILE] = str(rigid).encode()
    return row | found.columns() | caveats.columns([*found.warnings, *of_rig]), files
