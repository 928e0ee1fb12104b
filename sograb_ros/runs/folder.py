"""Read a run folder."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from sograb_ros.errors import InputError, naming
from sograb_ros.rig.settings import Rig
from sograb_ros.runs import migrations
from sograb_ros.runs.bags import messages_in
from sograb_ros.runs.job import Job, file_digest, flatten
from sograb_ros.runs.plan import Plan
from sograb_ros.settings import parse_settings

FORMAT = 2  # 1 stored warnings as joined text
MANIFEST, RESULT, CORRECTIONS = "run.json", "result.json", "corrections.json"
FIT, FILM = "fit.json", "film.gif"
RIG_WARNINGS = migrations.RIG_WARNINGS
INPUTS, SUPERSEDED = "inputs", "superseded"
CHECKSUM = "checksum"  # of the rest of a result, a fit or a correction; format 1 has none
_DERIVED = ("results.csv", "report.html", FILM)
EXPECTED = "expected_trials"  # in the manifest of a run that is derived from other data
_MANIFEST_TYPES: dict[str, Any] = {"simulated": bool, "settings": dict, EXPECTED: int | None}
_MANIFEST_TYPES |= dict.fromkeys(["plan", "rig", "files", "software"], dict | None)
_CORRECTED = {"outcome", "score"}
HARMLESS = {"attended", "timeouts", "recording"}  # parts of a rig that alter no result
# Settings that only repeat the plan or the rig.
REPEATED = {"filter.station", "filter.gripper_colours"} | {
    f"body.{name}" for name in ("objects", "tcp", "lift", "centred_band", "not_parallel")
}
_DIGITS = 10  # hexadecimal; no two of a lab's rigs or runs will share so many

Row = dict[str, Any]
PlanT = TypeVar("PlanT", bound=Plan)


@dataclass(frozen=True)
class Run:
    """A recorded run. Reading one never changes it, and its list of trials is read only once."""

    path: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """Open the folder that holds `run.json`."""
        file = Path(path, MANIFEST)
        if not file.is_file():
            raise InputError(f"{path}: not a run folder, since it has no {MANIFEST}")
        manifest = _read_json(file, dict)
        version = manifest.get("format")
        if isinstance(version, int) and version > FORMAT:
            raise InputError(f"{file}: format {version} is newer than {FORMAT}; upgrade sograb_ros")
        if version not in range(1, FORMAT + 1) or not isinstance(manifest.get("benchmark"), str):
            raise InputError(f"{file}: it names no known format and benchmark")
        manifest = {"plan": None, "rig": None} | manifest
        for key, kind in _MANIFEST_TYPES.items():
            if not isinstance(manifest.get(key), kind):
                raise InputError(f"{file}: damaged: its {key} is missing or of the wrong kind")
        if manifest["plan"] and not manifest["rig"]:
            raise InputError(f"{file}: damaged: it has a plan but no rig")
        return cls(Path(path), manifest)

    @property
    def benchmark(self) -> str:
        """`grasp`, `cloth` or `foam`."""
        return str(self.manifest["benchmark"])

    @property
    def simulated(self) -> bool:
        """Whether no hardware took part."""
        return bool(self.manifest.get("simulated"))

    def group(self, name: str) -> dict[str, Any]:
        """Return the manifest's `plan`, `rig`, `settings`, `files` or `software`, or nothing."""
        return self.manifest.get(name) or {}

    def origin(self) -> Row:
        """Return what a table of its results must say to stand alone. `rig_id` digests the rig."""
        rig, settings, files = map(self.group, ("rig", "settings", "files"))
        deciding = {key: value for key, value in rig.items() if key not in HARMLESS}
        deciding |= {key: digest for key, digest in files.items() if key.startswith("rig.")}
        own = {k: v for k, v in flatten(settings) if ".".join(k.split(".")[:2]) not in REPEATED}
        distance = settings.get("dcd", {})
        return {
            "simulated": self.simulated,
            "benchmark": self.benchmark,
            **{key: distance[key] for key in ("metric", "alpha") if key in distance},
            "rig": rig.get("name"),
            "rig_id": short_id("r", deciding) if rig else None,
            "settings_id": short_id("s", [own, self.group("plan").get("motion")]),
            "version": self.group("software").get("sograb_ros"),
        }

    def standalone(self, rows: Iterable[Row]) -> list[Row]:
        """Return results with their origin, each with a `trial_uid` that rescoring keeps."""
        born = self.manifest.get("id") or self.manifest.get("source") or str(self.path.resolve())
        run, origin = short_id("t", born), self.origin()
        return [
            row | origin | {"trial_uid": row.get("trial_uid") or f"{run}/{row['trial']}"}
            for row in rows
        ]

    def job(self, kind: type[Plan]) -> Job | None:
        """Return the plan, read as `kind`, and the rig. Results from plain files have none."""
        if not self.manifest.get("plan"):
            return None
        source = str(self.path / MANIFEST)
        plan = parse_settings(kind, self.manifest["plan"], source)
        return Job(plan, parse_settings(Rig, self.manifest["rig"], source))

    def settings(self, kind: type[Plan]) -> dict[str, Any]:
        """Return the settings of its processing. A file that has since changed becomes its copy."""
        text, job = json.dumps(migrations.manifest(self.manifest, kind)["settings"]), self.job(kind)
        for key, file in job.files().items() if job else ():
            named, digest = json.dumps(str(file)), self.group("files").get(key)
            if digest and named in text and digest != file_digest(file):
                if not (copy := self.input_copy(file, digest).absolute()).is_file():
                    raise InputError(f"{file} is no longer what the run in {self.path} used")
                text = text.replace(named, json.dumps(str(copy)))
        return dict(json.loads(text))

    def shelf_for(self, file: Path) -> Path | None:
        """Return where a user's changes to a derived file are kept, if it is one of this run's."""
        is_derived = file.name in _DERIVED and file.parent.resolve() == self.path.resolve()
        return self.path / SUPERSEDED if is_derived else None

    def input_copy(self, file: Path, digest: str) -> Path:
        """Return where the run keeps its copy of an input file."""
        return self.path / INPUTS / f"{digest[:12]}_{file.name}"

    def planned(self, kind: type[Plan]) -> int | None:
        """Return how many trials the run has when it is whole, if that is known."""
        with suppress(InputError):  # settings that this release does not know do not stop a report
            plan, rows = self.setup(kind)[0], self.results()
            return len(rows if plan.settled(rows) else plan.trials())
        return self.manifest.get(EXPECTED)

    def setup(self, kind: type[PlanT]) -> tuple[PlanT, Rig]:
        """Like `job`, for a run that must have one."""
        if (job := self.job(kind)) is None:
            raise InputError(f"{self.path} holds results from files, which have no plan")
        return cast(PlanT, job.plan), job.rig

    def trials(self) -> list[str]:
        """Return the ids of the finished trials that can be read, as the plan lists them."""
        return list(self._contents[0])

    def damaged(self) -> dict[str, str]:
        """Return what is wrong with each trial that cannot be read. A resume runs those again."""
        return self._contents[1]

    def trial_folder(self, trial: str) -> Path:
        """Return a trial's folder, which is also its bag."""
        if trial in ("", "..") or Path(trial).name != trial:
            raise InputError(f"{trial!r:.80} is not the id of a trial")
        return self.path / "trials" / trial

    def corrections(self, trial: str) -> list[Row]:
        """Return the operator's corrections of a trial, oldest first."""
        file = self.trial_folder(trial) / CORRECTIONS
        corrections: list[Row] = _read_json(file, list) if file.exists() else []
        for correction in corrections:
            values = correction.get("values") if isinstance(correction, dict) else None
            if not (isinstance(values, dict) and values.keys() >= _CORRECTED):
                raise InputError(f"{file}: damaged: a correction lacks its outcome or score")
        return [_checked(correction, file) for correction in corrections]

    def result(self, trial: str) -> Row:
        """Return a trial's labels and results, with its latest correction applied."""
        row = self._stored(trial)[0]
        if corrections := self.corrections(trial):
            row |= {"original_outcome": row.get("outcome"), **corrections[-1]["values"]}
        return row

    def fit(self, trial: str) -> Row | None:
        """Return the fit of a foam trial, or None if it gave no figures."""
        return self._stored(trial)[1]

    def results(self) -> list[Row]:
        """Return the result of every finished trial that can be read."""
        return list(self._contents[0].values())

    def _stored(self, trial: str) -> tuple[Row, Row | None]:
        """Return a trial's result and any fit, both brought up to date."""
        folder = self.trial_folder(trial)
        row = migrations.row(_checked(_read_json(folder / RESULT, dict), folder / RESULT))
        if row.get("trial") != trial:
            raise InputError(f"{folder / RESULT}: damaged: it is not the result of this trial")
        fit = _checked(_read_json(file, dict), file) if (file := folder / FIT).exists() else None
        if not migrations.has_biased_moduli(row):
            return row, fit
        with suppress(InputError, IndexError):
            return migrations.refitted(row, fit or {}, messages_in(folder, "foam/result")[0][0])
        return migrations.refitted(row, fit or {}, None)

    @cached_property
    def _contents(self) -> tuple[dict[str, Row], dict[str, str]]:
        rows, faults = {}, {}
        for trial in sorted(file.name for file in self.path.glob("trials/[!.]*") if file.is_dir()):
            try:
                rows[trial] = self.result(trial)
            except InputError as error:
                faults[trial] = str(error)
        return rows, faults


def short_id(letter: str, values: object) -> str:
    """Return a digest of JSON values. The `letter` keeps it text in a spreadsheet."""
    text = json.dumps(values, sort_keys=True)
    return letter + hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]


def sealed(content: Row) -> Row:
    """Return a result, a fit or a correction with its checksum."""
    canonical = json.dumps(json.loads(json.dumps(content)), sort_keys=True)
    return content | {CHECKSUM: hashlib.sha256(canonical.encode()).hexdigest()}


def _checked(stored: Row, file: Path) -> Row:
    content = {key: value for key, value in stored.items() if key != CHECKSUM}
    if CHECKSUM in stored and sealed(content) != stored:
        raise InputError(f"{file}: damaged: it has changed since it was written")
    return content


def _read_json(file: Path, kind: type) -> Any:
    with naming(file), naming("damaged", catching=(ValueError, RecursionError)):
        content = json.loads(file.read_bytes(), parse_constant=lambda _: None)
    if not isinstance(content, kind):
        raise InputError(f"{file}: damaged: it is not what sograb_ros wrote")
    return content
