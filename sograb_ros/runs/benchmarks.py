"""Load a plan of any benchmark together with its rig."""

import hashlib
import json
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sograb_ros.errors import InputError
from sograb_ros.paths import find_config
from sograb_ros.runs.plan import Plan
from sograb_ros.runs.rig import Rig, load_rig
from sograb_ros.settings import parse_settings, read_yaml

BENCHMARKS = ("grasp", "cloth", "foam")
_FREE_TO_CHANGE = {"attended", "timeouts", "recording"}  # they alter no result


def plan_class(benchmark: str) -> type[Plan]:
    """Return the class of a benchmark's plans. Only that benchmark's code is imported."""
    name = f"sograb_ros.runs.{benchmark}_plan:{benchmark.title()}Plan"
    kind: type[Plan] = pkgutil.resolve_name(name)
    return kind


def parse_plan(data: Any, source: str | Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    """Fill the plan class of the benchmark that `data` names, by default grasp."""
    if not isinstance(data, Mapping):
        raise InputError(f"{source}: a plan is a list of `key: value` lines")
    typed = {str(key).strip().lower(): value for key, value in data.items()}
    name = str(typed.get("benchmark", "grasp")).strip().lower()
    if name not in BENCHMARKS:
        raise InputError(
            f"{source}: benchmark is {name!r:.60}; choose from {', '.join(BENCHMARKS)}"
        )
    return parse_settings(plan_class(name), data, source, overrides)


def load_plan(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    """Read a plan from its file, or a shipped one by name."""
    path = find_config("plans", name)
    return parse_plan(read_yaml(path, Plan.model_fields), path, overrides)


def overrides_of(group: str, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return the overrides under `group`, such as `rig`, without that prefix."""
    prefix = f"{group}."
    return {k.removeprefix(prefix): v for k, v in overrides.items() if k.startswith(prefix)}


@dataclass(frozen=True)
class Job:
    """A plan on a rig."""

    plan: Plan
    rig: Rig

    @classmethod
    def load(cls, plan: str | Path, rig: str | Path, overrides: Mapping[str, Any]) -> Self:
        """Read both, with overrides such as `plan.repeats`, and check that they fit."""
        for key in overrides:
            if not key.startswith(("plan.", "rig.")):
                raise InputError(f"the setting {key!r} must begin with `plan.` or `rig.`")
        job = cls(
            load_plan(plan, overrides_of("plan", overrides)),
            load_rig(rig, overrides_of("rig", overrides)),
        )
        job.plan.devices(job.rig)
        job.plan.check(job.rig)
        return job

    @property
    def simulated(self) -> bool:
        """Whether no hardware takes part."""
        return self.plan.simulated(self.rig)

    def identity(self) -> dict[str, Any]:
        """Return all that must stay the same for two trials to belong to one run."""
        return {
            "plan": self.plan.model_dump(mode="json"),
            "rig": self.rig.model_dump(mode="json", exclude=_FREE_TO_CHANGE),
        }

    def fingerprint(self) -> str:
        """Return a digest of the identity."""
        return hashlib.sha256(json.dumps(self.identity(), sort_keys=True).encode()).hexdigest()
