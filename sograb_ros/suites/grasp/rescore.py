"""Score past grasps again under other settings, into a new run folder."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from sograb_ros.errors import InputError
from sograb_ros.grasp.body.result import COLUMNS
from sograb_ros.grasp.body.subject import fit_trial
from sograb_ros.grasp.compare import MEASURES, compare
from sograb_ros.grasp.deformation.picture import deformation_png
from sograb_ros.grasp.score import grasp_score, parse_outcome
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.runs.folder import EXPECTED, MANIFEST, RIG_WARNINGS, Row, Run
from sograb_ros.runs.job import digests_of, files_in
from sograb_ros.runs.writer import RunWriter
from sograb_ros.suites.grasp.maps import MAP_FILE, Map
from sograb_ros.suites.grasp.recorded import noise_as_sent
from sograb_ros.suites.grasp.sources import Pair, Source
from sograb_ros.suites.grasp.workers import in_parallel

_NOT_SCORED = dict.fromkeys(["score", *MEASURES, "alignment", "overlap", "noise_mm"])


def start_rescore(origin: Path, source: Source, settings: GraspSettings, out: Path) -> RunWriter:
    """Make the new run folder, or go on with one that was begun on the same data and settings."""
    if source.run and out.resolve().is_relative_to(source.run.path.resolve()):
        raise InputError(f"{out} is inside the original run; choose another folder")
    named = {"sheet": None if source.run else origin, "empty": source.reading.empty}
    files = files_in(named | {"settings": settings.model_dump()})
    plain: Row = {"benchmark": "grasp", "simulated": False, "plan": None, "rig": None}
    manifest = source.run.manifest if source.run else plain
    own: Row = {
        "source": str(origin.resolve()),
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
    source: Source, settings: GraspSettings, writer: RunWriter, jobs: int, done: Callable[[], None]
) -> None:
    """Score and file each trial that has no score. One whose scans cannot be used gets none."""
    tasks = []
    for row, pair in source.trials:
        if writer.rows.get(row["trial"], {}).get("score") is None:
            tasks.append((row, pair, settings))
        else:
            done()
    for row, files in in_parallel(_score, tasks, jobs):
        writer.commit(row, files)
        done()


def _files_of(pair: Pair) -> dict[str, Path]:
    return files_in(vars(pair) | {"empty": pair.reading.empty})


def _state_of(source: Source) -> str:
    """Digest the rows, the options, and each file's size and time, which is quick for any size."""
    state = hashlib.sha256()
    for row, pair in source.trials:
        found = [file.stat() for file in _files_of(pair).values() if file.is_file()] if pair else []
        times = [(each.st_size, each.st_mtime_ns) for each in found]
        state.update(repr((row, source.reading, times)).encode())
    return state.hexdigest()


def _score(row: Row, pair: Pair | None, settings: GraspSettings) -> tuple[Row, dict[str, bytes]]:
    row = {key: value for key, value in row.items() if key not in COLUMNS}
    row, files, warnings = row | _NOT_SCORED, dict[str, bytes](), list[str]()
    try:
        if pair is not None:
            before, after, initial = pair.load(settings.filter)
            if digests := digests_of(_files_of(pair)):
                row["sha256"] = digests
            found = compare(before, after, initial, settings)
            row |= found.columns() | {"noise_mm": noise_as_sent(found.noise_mm)}
            warnings += found.warnings
            picture = deformation_png(after.only(found.kept), found.signed[found.kept])
            aligned = Map(after.moved_points(found.transform)[found.kept], found.signed[found.kept])
            files |= {"deformation.png": picture, MAP_FILE: aligned.file()}
            if body := fit_trial(settings.body, row, before, after, found):
                row, files = row | body.columns(), files | body.files()
                warnings += body.warnings
        outcome = parse_outcome(str(row.get("outcome")))
        row["score"] = grasp_score(outcome, row["dcd"], row.get("t_dropped"), row.get("t_cycle"))
    except InputError as error:
        warnings.append(f"not scored: {error}")
    if pair is None and not warnings:  # nothing was compared, so what was said of it still holds
        return row | {"warnings": row.get("warnings") or ""}, files
    return row | {"warnings": "; ".join([*warnings, *row.get(RIG_WARNINGS, ())])}, files
