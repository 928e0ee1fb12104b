"""A plan together with its rig, and the room that its run needs."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path
from typing import Any

from sograb_ros.errors import RigError
from sograb_ros.rig.settings import Rig
from sograb_ros.rig.unused import unused_keys
from sograb_ros.runs.plan import Plan

_TRIAL_MB = 10.0  # a bag with the workspace's part of each frame stays under this
_POINT_BYTES = 16
_REAL_FRAME_POINTS = 2448 * 2048  # Zivid's largest
_CAPTURES = 2  # a trial


@dataclass(frozen=True)
class Job:
    """A plan on a rig."""

    plan: Plan
    rig: Rig

    @property
    def simulated(self) -> bool:
        """Whether no hardware takes part."""
        return self.plan.simulated(self.rig)

    def identity(self) -> dict[str, Any]:
        """Return, by dotted key, all the settings that must stay the same within one run."""
        plan = self.plan.model_dump()
        used = self.plan.cameras(self.rig), plan.get("squeezers", ())
        unused = unused_keys(self.rig, self.plan.benchmark, self.simulated, *used)
        plan.get("motion", {}).pop("slow_margin", None)  # a fault may advise raising it
        return {
            key: value
            for key, value in flatten({"plan": plan, "rig": self.rig.model_dump()}, orders=True)
            if not any(fnmatchcase(f"{key}.", f"rig.{pattern}.*") for pattern in unused)
        }

    def files(self) -> dict[str, Path]:
        """Return the files that those settings name, such as calibrations and meshes."""
        return files_in(self.identity())

    def digests(self) -> dict[str, str]:
        """Return the SHA-256 of each of those files that is on this machine."""
        return digests_of(self.files())

    def fingerprint(self) -> str:
        """Return a digest of the settings and of the files' contents."""
        text = json.dumps(self.identity() | self.digests(), sort_keys=True, default=str)
        return hashlib.sha256(text.encode()).hexdigest()


def files_in(settings: Mapping[str, Any]) -> dict[str, Path]:
    """Return, by dotted key, the paths among nested values."""
    return {key: value for key, value in flatten(settings) if isinstance(value, Path)}


def digests_of(files: Mapping[str, Path]) -> dict[str, str]:
    """Return the SHA-256 of each file that is on this machine."""
    return {key: digest for key, file in files.items() if (digest := file_digest(file))}


def file_digest(file: Path) -> str | None:
    """Return the SHA-256 of a file, or None if there is no such file."""
    if not file.is_file():
        return None
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def flatten(value: Any, key: str = "", orders: bool = False) -> Iterator[tuple[str, Any]]:
    """Yield nested values by dotted key. With `orders`, a list of groups also gives its names."""
    if isinstance(value, tuple | list) and value and all(isinstance(v, dict) for v in value):
        names = [str(item.get("name", number)) for number, item in enumerate(value, 1)]
        if orders:  # which number the trials
            yield key, names
        value = dict(zip(names if len(set(names)) == len(names) else count(1), value, strict=False))
    if isinstance(value, dict):
        for name, child in value.items():
            yield from flatten(child, f"{key}.{name}" if key else str(name), orders)
    else:
        yield key, value


def check_room(folder: Path, job: Job, trials: int) -> None:
    """Raise `RigError` unless `trials` more trials fit in `folder`, which need not exist yet."""
    existing = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    free_mb = shutil.disk_usage(existing).free / 1e6
    whole = job.plan.cameras(job.rig) if job.rig.recording.full_frames else ()
    cameras = map(job.rig.cameras.__getitem__, whole)
    points = sum(c.width * c.height if job.simulated else _REAL_FRAME_POINTS for c in cameras)
    trial_mb = _TRIAL_MB + _CAPTURES * points * _POINT_BYTES / 1e6
    needed_mb = trials * trial_mb + job.rig.recording.reserve_mb
    if trials and free_mb < needed_mb:
        raise RigError(
            f"the disk of {folder} has {free_mb:,.0f} MB free, "
            f"and {trials} trial(s) may need {needed_mb:,.0f} MB"
        )
