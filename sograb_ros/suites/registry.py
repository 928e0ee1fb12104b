"""The list of benchmarks, and loading a plan of any of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sograb_ros.errors import InputError
from sograb_ros.paths import find_config
from sograb_ros.runs.job import Job
from sograb_ros.runs.plan import Plan
from sograb_ros.runs.rig import load_rig
from sograb_ros.settings import overrides_of, parse_settings, read_yaml
from sograb_ros.suites.benchmark import Benchmark
from sograb_ros.suites.cloth.benchmark import CLOTH
from sograb_ros.suites.foam.benchmark import FOAM
from sograb_ros.suites.grasp.benchmark import GRASP

BENCHMARKS = {benchmark.name: benchmark for benchmark in (GRASP, CLOTH, FOAM)}
DEFAULT = GRASP  # of a plan, a table, a bag or a correction that names none


def benchmark_named(name: str, source: str | Path = "the run") -> Benchmark:
    """Return a benchmark, or refuse the `source` that names an unknown one."""
    if name not in BENCHMARKS:
        choices = ", ".join(BENCHMARKS)
        raise InputError(f"{source}: benchmark is {name!r:.60}; choose from {choices}")
    return BENCHMARKS[name]


def load_plan(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    """Read a plan from its file, or a shipped one by name."""
    path = find_config("plans", name)
    data = read_yaml(path)
    if not isinstance(data, Mapping):
        raise InputError(f"{path}: a plan is a list of `key: value` lines")
    typed = {str(key).strip().lower(): value for key, value in data.items()}
    benchmark = benchmark_named(str(typed.get("benchmark", DEFAULT.name)).strip().lower(), path)
    return parse_settings(benchmark.plan, data, path, overrides)


def load_job(plan: str | Path, rig: str | Path, overrides: Mapping[str, Any]) -> Job:
    """Read a plan and a rig, with overrides such as `plan.repeats`, and check that they fit."""
    for key in overrides:
        if not key.startswith(("plan.", "rig.")):
            raise InputError(f"the setting {key!r} must begin with `plan.` or `rig.`")
    job = Job(
        load_plan(plan, overrides_of("plan", overrides)),
        load_rig(rig, overrides_of("rig", overrides)),
    )
    job.plan.devices(job.rig)
    job.plan.check(job.rig)
    return job
