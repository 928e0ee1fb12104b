"""What a replay plays: the trials of a run folder, of one trial's bag, or of another bag."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sograb_ros.errors import InputError
from sograb_ros.nodes.core.runner import wiring_of
from sograb_ros.nodes.topics import TRIAL
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.bags import Bag, Record, read_bag
from sograb_ros.runs.decode import FRAME_SUFFIX
from sograb_ros.runs.folder import MANIFEST, Run
from sograb_ros.settings import overrides_of, parse_settings
from sograb_ros.suites.benchmark import Benchmark
from sograb_ros.suites.registry import DEFAULT, benchmark_named


@dataclass(frozen=True)
class Recording:
    """Trials to play. Each is read only when its turn comes."""

    manifest: dict[str, Any]  # for the run folder of the replay
    cameras: tuple[str, ...]
    trials: Mapping[str, Callable[[], Iterable[Record]]]
    run: Run | None = None  # holds the operator's corrections

    @property
    def benchmark(self) -> Benchmark:
        """The benchmark that its trials belong to."""
        return benchmark_named(self.manifest["benchmark"])

    @property
    def rig(self) -> Rig:
        """The rig that recorded it, or the default one if that is not known."""
        return parse_settings(Rig, self.manifest["rig"], MANIFEST)


def open_recording(source: Path, overrides: Mapping[str, Any]) -> Recording:
    """Open `source`. The overrides under `bag` describe a bag that another program recorded."""
    described = overrides_of("bag", overrides)
    folder = source.resolve().parent if source.is_file() else source.resolve()
    if (source / MANIFEST).exists():
        run = Run.open(source)
        recording = _of_run(run, sorted([*run.trials(), *run.damaged()]))
    elif folder.parent.name == "trials" and (folder.parents[1] / MANIFEST).exists():
        recording = _of_run(Run.open(folder.parents[1]), [folder.name])
    elif (bag := Bag(source)).topics.get(TRIAL.name) == TRIAL.type_name:
        recording = _of_own_bag(source)
    elif importer := wiring_of(DEFAULT).importer:
        cameras, trials, settings = importer(bag, described)
        return Recording(_manifest(DEFAULT.name, False, settings), cameras, trials)
    if described:
        raise InputError(f"{source} names its own captures, so {next(iter(described))} is not used")
    return recording


def _of_run(run: Run, trials: list[str]) -> Recording:
    kind = benchmark_named(run.benchmark, run.path).plan
    job = run.job(kind)
    if not trials:
        raise InputError(f"{run.path} has no finished trial")
    readers = {trial: partial(read_bag, run.trial_folder(trial)) for trial in trials}
    cameras = job.plan.cameras(job.rig) if job else _cameras_in(run.trial_folder(trials[0]))
    return Recording(run.manifest | {"settings": run.settings(kind)}, cameras, readers, run)


def _of_own_bag(bag: Path) -> Recording:
    trials = [record.decode() for record in read_bag(bag, [TRIAL.name])]
    if len(trials) != 1:
        raise InputError(f"{bag} holds {len(trials)} trials; replay the run folder instead")
    (trial,) = trials
    benchmark_named(trial.benchmark, bag)
    manifest = _manifest(trial.benchmark, trial.simulated, json.loads(trial.settings_json))
    return Recording(manifest, _cameras_in(bag), {trial.tag.trial: partial(read_bag, bag)})


def _manifest(benchmark: str, simulated: bool, settings: Any) -> dict[str, Any]:
    known = {"benchmark": benchmark, "simulated": bool(simulated), "settings": settings}
    return known | {"plan": None, "rig": None}


def _cameras_in(bag: Path) -> tuple[str, ...]:
    topics = Bag(bag).topics
    return tuple(name.removesuffix(FRAME_SUFFIX) for name in topics if name.endswith(FRAME_SUFFIX))
