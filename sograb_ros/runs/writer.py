"""Write a run folder so that a crash at any moment loses no finished trial."""

import json
import os
import platform
import shutil
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from filelock import FileLock, Timeout

from sograb_ros import __version__
from sograb_ros.errors import InputError
from sograb_ros.outputs import write_output
from sograb_ros.runs import folder as layout
from sograb_ros.runs.folder import FORMAT, MANIFEST, RESULT, Row, Run, sealed
from sograb_ros.runs.job import Job, check_room
from sograb_ros.runs.plan import Plan
from sograb_ros.tables import csv_bytes

_LARGEST_INPUT = 20_000_000  # bytes that are copied; of a larger file, only the digest is kept
_LIBRARIES = {"numpy", "scipy", "open3d-cpu", "mujoco", "opencv-python-headless", "torch", "zivid"}


def describe(job: Job) -> dict[str, Any]:
    """Return the manifest of a run of `job`."""
    return {
        "id": job.fingerprint() if job.simulated else uuid4().hex,  # a simulation repeats itself
        "benchmark": job.plan.benchmark,
        "simulated": job.simulated,
        "plan": job.plan.model_dump(mode="json"),
        "rig": job.rig.model_dump(mode="json"),
        "settings": job.plan.processing(job.rig).model_dump(mode="json"),
        "files": job.digests(),
    }


def check_resumable(path: Path, job: Job) -> None:
    """Refuse a folder that holds anything but a run of this same job, or has too little room."""
    finished = []
    if (path / MANIFEST).exists():
        run = Run.open(path)
        if run.benchmark != job.plan.benchmark:
            raise InputError(f"{path} holds a {run.benchmark} run; choose another folder")
        recorded, finished = run.job(type(job.plan)), run.trials()
        if recorded is None or "source" in run.manifest:
            raise InputError(f"{path} holds results derived from other data; choose another folder")
        _check_same(run, recorded, job)
    else:
        _check_unused(path)
    check_room(path, job, trials=len(job.plan.trials()) - len(finished))


class RunWriter(AbstractContextManager["RunWriter"]):
    """The one writer of a run folder. Use it as a context manager, or close it."""

    def __init__(self, path: Path, manifest: Mapping[str, Any] | None = None) -> None:
        """Start a run in an unused folder, or with no manifest, add to the run that is there."""
        if manifest is None:
            Run.open(path)
        else:
            _check_unused(path)
        path.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(path / ".lock", thread_local=False)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"{path}: another process is writing to this run") from None
        if manifest is not None:
            stamp = {"format": FORMAT, "created": _now(), "software": _software()}
            _write_json(path / MANIFEST, {"format": FORMAT, **manifest, **stamp})
        self.run = Run.open(path)
        for name in (".incoming", "trials"):
            (path / name).mkdir(exist_ok=True)
        for folder in list(path.glob(".incoming/*")):  # left by a crash
            if (folder / RESULT).exists():
                self._file(folder)
            else:
                shutil.rmtree(folder)
        self.rows = {row["trial"]: row for row in self.run.results()}

    @classmethod
    def for_job(cls, path: Path, job: Job) -> Self:
        """Start a run of `job`, or resume the one in `path`."""
        check_resumable(path, job)
        writer = cls(path, None if (path / MANIFEST).exists() else describe(job))
        writer.keep_inputs(job.files())
        return writer

    def keep_inputs(self, files: Mapping[str, Path]) -> None:
        """Copy the files whose digests the manifest holds, each under its digest and its name."""
        digests = self.run.group("files")
        for key, file in files.items():
            if key in digests and file.is_file() and file.stat().st_size <= _LARGEST_INPUT:
                (copy := self.run.input_copy(file, digests[key])).parent.mkdir(exist_ok=True)
                shutil.copyfile(file, copy)

    def incoming(self, trial: str) -> Path:
        """Return the folder, not yet made, in which a trial's bag is written."""
        return self.run.path / ".incoming" / self.run.trial_folder(trial).name

    def commit(self, row: Row, files: Mapping[str, bytes] | None = None) -> None:
        """File a trial in one step: `row`, `files`, and whatever its incoming folder holds."""
        (folder := self.incoming(row["trial"])).mkdir(exist_ok=True)
        for name, content in (files or {}).items():
            if name == layout.FIT:
                content = json.dumps(sealed(json.loads(content)), indent=2).encode()
            (folder / name).write_bytes(content)
        _sync(*folder.iterdir())
        _write_json(folder / RESULT, sealed(row))  # last, since it marks the folder as whole
        self._file(folder)
        self._changed(row["trial"])

    def set_aside(self, trial: str, cause: str) -> None:
        """Keep what a failed attempt recorded under `faults`, with its cause."""
        with suppress(OSError):  # it may have recorded nothing, or filled the disk
            kept = self._move_aside(self.incoming(trial), "faults")
            (kept / "fault.txt").write_text(f"{cause}\n", encoding="utf-8")

    def correct(self, kind: type[Plan], trial: str, outcome: str, t_dropped: float) -> None:
        """Record a corrected outcome beside the original result."""
        job = self.run.job(kind)
        if trial not in self.rows:
            raise InputError(f"{self.run.path} has no finished trial {trial!r:.80}")
        if job is None:
            raise InputError("these results come from files, so correct the outcome at its source")
        values = job.plan.corrected(self.rows[trial], outcome, t_dropped)
        corrections = [*self.run.corrections(trial), {"time": _now(), "values": values}]
        file = self.run.trial_folder(trial) / layout.CORRECTIONS
        _write_json(file, list(map(sealed, corrections)))
        self._changed(trial)

    def write_table(self) -> None:
        """Derive `results.csv`. Nested values stay in each trial's `result.json`."""
        rows = (
            {k: v for k, v in row.items() if not isinstance(v, dict | list)}
            for row in self.run.standalone(row for _, row in sorted(self.rows.items()))
        )
        table = self.run.path / "results.csv"
        write_output(table, csv_bytes(rows, ["trial"]), self.run.shelf_for(table))

    def close(self) -> None:
        """Bring `results.csv` up to date, and let another writer in."""
        try:
            self.write_table()
        finally:
            self._lock.release()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _changed(self, trial: str) -> None:
        self.rows[trial] = self.run.result(trial)
        self.run = replace(self.run)  # which lists its trials anew

    def _file(self, folder: Path) -> None:
        target = self.run.trial_folder(folder.name)
        if target.exists():
            self._move_aside(target, layout.SUPERSEDED)
        folder.rename(target)
        _sync(target.parent)

    def _move_aside(self, folder: Path, shelf: str) -> Path:
        (self.run.path / shelf).mkdir(exist_ok=True)
        return folder.rename(self.run.path / shelf / f"{folder.name}.{time.time_ns()}")


def _check_unused(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, not a folder")
    for home in path.resolve().parents:
        if (home / MANIFEST).is_file() and (home / "trials").is_dir():
            raise InputError(f"{path} is inside the run {home}; choose another folder")
    if any(not entry.name.startswith(".") for entry in path.glob("*")):
        raise InputError(f"{path} is not empty; choose another folder")


def _check_same(run: Run, recorded: Job, job: Job) -> None:
    """Compare a file by its contents, or by its path if the run is too old to know them."""
    kept = run.group("files")
    digests = {key: digest for key, digest in job.digests().items() if key in kept}
    old, new = recorded.identity() | kept, job.identity() | digests
    for key in old | new:
        if old.get(key) == new.get(key):
            continue
        if key in kept and (file := job.files().get(key)):
            raise InputError(
                f"{file} ({key}) is not what the run in {run.path} began with; restore it from "
                f"{run.path / layout.INPUTS}, or choose another folder"
            )
        raise InputError(f"{run.path} holds a run with another {key}; choose another folder")


def _write_json(file: Path, content: Any) -> None:
    draft = file.with_name(f".{file.name}")
    draft.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")
    _sync(draft)
    draft.replace(file)
    _sync(file.parent)


def _sync(*paths: Path) -> None:
    """Put files and folders on the disk, so that a power cut cannot undo them."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _software() -> dict[str, str]:
    versions = {"sograb_ros": __version__, "python": platform.python_version()}
    installed = ((name, metadata.distributions(name=name)) for name in sorted(_LIBRARIES))
    return versions | {name: found.version for name, copies in installed for found in copies}
