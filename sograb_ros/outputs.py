"""Write every output, so that no input and none of the user's work is ever replaced.

A file is ours if the digest of its content is on record in the user's state folder. So it stays
ours when it is moved, and stops being ours when it is edited.
"""

import hashlib
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from sograb_ros.errors import InputError


@dataclass(frozen=True)
class _Command:
    inputs: set[Any]  # the paths that it was given or has read
    overwrite: bool


_running: list[_Command] = []


@contextmanager
def guarding(inputs: Iterable[Path], overwrite: bool) -> Iterator[None]:
    """Run a command. Every file that it reads is an input too, such as one that a sheet lists."""
    _watch_reads()
    _running.append(_Command(set(inputs), overwrite))
    try:
        yield
    finally:
        _running.pop()


def check_output(path: Path, content: bytes | None = None) -> None:
    """Refuse a file that must not be replaced. To write the same `content` again loses nothing."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if not path.is_file():
        return
    inputs = [Path(os.fsdecode(each)) for each in list(_running[-1].inputs)] if _running else []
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
    with suppress(OSError):  # with a read-only home, a second writing needs --overwrite
        record = _record(content)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()
    draft = (path := path.resolve()).with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(content)
    draft.replace(path)


def write_outputs(files: Mapping[Path, bytes]) -> None:
    """Write several files, or none if one is refused."""
    for path, content in files.items():
        check_output(path, content)
    for path, content in files.items():
        write_output(path, content)


def may_replace(path: Path) -> bool:
    """Whether a file that is no input is missing, ours, or given up by the user."""
    return not path.is_file() or is_ours(path) or bool(_running and _running[-1].overwrite)


def is_ours(path: Path) -> bool:
    """Whether a file is empty, or holds just what we once wrote."""
    return not (content := _content(path)) or _record(content).exists()


def _record(content: bytes) -> Path:
    return user_state_path("sograb") / "written" / hashlib.sha256(content).hexdigest()


def _content(path: Path) -> bytes:
    """Read a file by its descriptor, which does not make it an input."""
    with open(os.open(path, os.O_RDONLY), "rb") as file:  # noqa: PTH123
        return file.read()


@cache
def _watch_reads() -> None:
    def heard(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and _running:
            path, mode, _ = details
            if mode == "r" and not isinstance(path, int):
                _running[-1].inputs.add(path)

    sys.addaudithook(heard)
