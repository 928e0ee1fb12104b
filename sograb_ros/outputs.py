"""Write every output, so that no input and none of the user's work is ever replaced.

A file is ours if the digest of its content is on record in the user's state folder. So it stays
ours when it is moved, and stops being ours when it is edited. The record holds only the latest
digest for each path, and only the latest paths.
"""

import hashlib
import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from sograb_ros.errors import InputError

_REMEMBERED = 100_000  # writings, whose record takes under 30 MB
_TABLE = """PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS written (path BLOB UNIQUE, digest BLOB);
CREATE INDEX IF NOT EXISTS digests ON written (digest);"""

_running: list[tuple[set[Any], bool]] = []  # a command's inputs, and whether it may overwrite


@contextmanager
def guarding(inputs: Iterable[Path], overwrite: bool) -> Iterator[None]:
    """Run a command. Every file that it reads is an input too, such as one that a sheet lists."""
    _watch_reads()
    _running.append((set(inputs), overwrite))
    try:
        yield
    finally:
        _running.pop()


def check_output(path: Path, content: bytes | None = None) -> None:
    """Refuse a file that must not be replaced. To write the same `content` again loses nothing."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if file := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"{file} is a file, not a folder")
    if not path.is_file():
        return
    inputs = [Path(os.fsdecode(each)) for read, _ in _running[-1:] for each in list(read)]
    if any(each.is_file() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is an input; choose another name")
    if not (may_replace(path) or _content(path) == content):
        raise InputError(
            f"{path} exists, and sograb did not write it or it has been changed since; "
            "choose another name, or give --overwrite"
        )


def write_output(path: Path, content: bytes, shelf: Path | None = None) -> None:
    """Write a file in one step. With a `shelf`, one that is not ours is moved there first."""
    if shelf is None:
        check_output(path, content)
    elif path.is_file() and not is_ours(path) and _content(path) != content:
        shelf.mkdir(exist_ok=True)
        path.rename(shelf / f"{path.stem}.{time.time_ns()}{path.suffix}")
    _replace(path.resolve(), content)


def write_outputs(files: Mapping[Path, bytes]) -> None:
    """Write several files, or none if one is refused."""
    for path, content in files.items():
        check_output(path, content)
    for path, content in files.items():
        _replace(path.resolve(), content)


@contextmanager
def drafting(*paths: Path) -> Iterator[None]:
    """Guard files that the block itself writes and reads. If it fails, they are as they were."""
    for path in paths:
        check_output(path)
        path.parent.mkdir(parents=True, exist_ok=True)
    earlier = {path: _content(path) for path in paths if path.exists()}
    try:
        yield
    except BaseException:
        for path in paths:
            path.write_bytes(earlier[path]) if path in earlier else path.unlink(missing_ok=True)
        raise


def may_replace(path: Path) -> bool:
    """Whether a file that is no input is missing, ours, or given up by the user."""
    return not path.is_file() or is_ours(path) or bool(_running and _running[-1][1])


def is_ours(path: Path) -> bool:
    """Whether a file is empty, or holds just what we once wrote."""
    digest = hashlib.sha256(content := _content(path)).digest()
    return not content or bool(_on_record("SELECT 1 FROM written WHERE digest = ?", digest))


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_name(f".{path.name}.partial")).write_bytes(content)
    draft.replace(path)
    _on_record("REPLACE INTO written VALUES (?, ?)", bytes(path), hashlib.sha256(content).digest())
    _on_record(
        "DELETE FROM written WHERE rowid <= (SELECT max(rowid) FROM written) - ?", _REMEMBERED
    )


def _on_record(statement: str, *values: object) -> list[Any]:
    with suppress(OSError, sqlite3.Error):  # with a read-only home, no file is ours
        file = user_state_path("sograb", ensure_exists=True) / "written.sqlite3"
        with closing(sqlite3.connect(file, isolation_level=None)) as record:
            return record.executescript(_TABLE).execute(statement, values).fetchall()
    return []


def _content(path: Path) -> bytes:
    """Read a file by its descriptor, which does not make it an input."""
    with open(os.open(path, os.O_RDONLY), "rb") as file:  # noqa: PTH123
        return file.read()


@cache
def _watch_reads() -> None:
    def heard(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and _running and details[1] == "r" and not isinstance(details[0], int):
            _running[-1][0].add(details[0])

    sys.addaudithook(heard)
