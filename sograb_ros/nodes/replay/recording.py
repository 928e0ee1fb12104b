"""What a replay plays, which nodes it runs, and on which settings."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self, cast

from sograb_ros.errors import InputError
from sograb_ros.nodes.core.host import node_class
from sograb_ros.nodes.core.node_list import DASHBOARD
from sograb_ros.nodes.core.processor import Processor
from sograb_ros.nodes.core.runner import wiring_of
from sograb_ros.nodes.topics import TRIAL
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.bags import Bag, Record, read_bag
from sograb_ros.runs.decode import FRAME_SUFFIX
from sograb_ros.runs.folder import MANIFEST, Run
from sograb_ros.settings import Settings, overrides_of, parse_settings
from sograb_ros.suites.benchmark import Benchmark
from sograb_ros.suites.registry import DEFAULT, benchmark_named

_ALWAYS = "recorder"  # the player does its job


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


@dataclass(frozen=True)
class Replay:
    """A recording, and what to run against it."""

    recording: Recording
    processors: dict[str, type[Processor[Settings]]]  # those that run, by node name
    dashboard: bool
    settings: Settings

    @classmethod
    def prepare(
        cls, source: Path, nodes: Sequence[str], overrides: Mapping[str, Any], dashboard: bool
    ) -> Self:
        """Choose `nodes`, and those after them, whose recorded output would else be stale."""
        for key in overrides:
            if not key.startswith(("settings.", "bag.")):
                raise InputError(f"the setting {key!r} must begin with `settings.` or `bag.`")
        recording = open_recording(source, overrides)
        executables = recording.benchmark.processors
        kinds = {n: cast(type[Processor[Settings]], node_class(e)) for n, e in executables.items()}
        names = list(kinds)
        for name in nodes:
            if name not in (choices := [*names, _ALWAYS, DASHBOARD.name]):
                listed = ", ".join(choices)
                raise InputError(f"{name!r} cannot run on this bag; choose from {listed}")
        first = min((names.index(name) for name in nodes if name in names), default=len(names))
        if not nodes or overrides_of("bag", overrides):
            first = 0
        changes = overrides_of("settings", overrides)
        for key in changes:
            group = key.partition(".")[0].strip().lower()
            owner = next((name for name in names if group in kinds[name].own_settings), names[-1])
            if owner in names[:first]:
                raise InputError(f"settings.{key} would change nothing without the node {owner}")
        recorded = recording.manifest["settings"]
        settings = parse_settings(kinds[names[-1]].settings_class, recorded, "settings", changes)
        running = {name: kinds[name] for name in names[first:]}
        return cls(recording, running, dashboard or DASHBOARD.name in nodes, settings)

    def node_parameters(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """Return the executable and parameters of each node but the player, by name."""
        manifest = self.recording.manifest
        executables = self.recording.benchmark.processors
        rig = [f"rig.{key}={json.dumps(value)}" for key, value in (manifest["rig"] or {}).items()]
        shared: dict[str, Any] = {"set": rig} if rig else {}
        nodes = {DASHBOARD.name: (DASHBOARD.executable, shared)} if self.dashboard else {}
        for name, kind in self.processors.items():
            listens = "cameras" in kind.options and self.recording.cameras
            cameras = {"cameras": list(self.recording.cameras)} if listens else {}
            nodes[name] = (executables[name], shared | cameras)
        return nodes
