"""Start a benchmark: what `sograb run` and the launch files both do first."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any, Self, cast

import yaml

from sograb_ros.arm.safety import check_moves
from sograb_ros.nodes.core import network
from sograb_ros.nodes.core.host import Host, node_class
from sograb_ros.nodes.core.node_list import DASHBOARD, Entry, nodes_for
from sograb_ros.nodes.core.runner import Runner
from sograb_ros.paths import CONFIG, find_config
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.job import Job
from sograb_ros.settings import parse_assignments
from sograb_ros.suites.registry import benchmark_named, load_job

_BESIDE_A_PICTURE = 1.3  # times further back that the view stands, since the picture narrows it


def rviz_arguments(rig: Rig, benchmark: str, namespace: str = "") -> list[str]:
    """Return the arguments with which RViz 2 opens the dashboard."""
    own = "dashboard|runner" if rig.arm.is_real else "dashboard|runner|robot_description"
    config = _rviz_config(benchmark_named(benchmark).shows_pictures, namespace, own)
    return ["-d", config.name, "-f", rig.arm.base_frame]


@cache
def _rviz_config(with_picture: bool, namespace: str, own_topics: str) -> IO[str]:
    """Return a configuration file that lasts as long as the process."""
    text = (CONFIG / "dashboard.rviz").read_text("utf-8")
    config = yaml.safe_load(re.sub(f": (?=/({own_topics}))", f": {namespace}", text))
    view = config["Visualization Manager"]
    for shown in view["Displays"]:
        if with_picture and shown["Class"].endswith("/Image"):
            shown.update(Enabled=True, Value=True)
            view["Views"]["Current"]["Distance"] *= _BESIDE_A_PICTURE
    file = NamedTemporaryFile("w", encoding="utf-8", prefix="sograb-", suffix=".rviz")  # noqa: SIM115
    yaml.safe_dump(config, file)
    file.flush()
    return file


@dataclass(frozen=True)
class Session:
    """A checked job, and the parameters of its nodes."""

    job: Job
    entries: list[Entry]
    values: dict[str, Any]

    @classmethod
    def prepare(
        cls,
        plan: str | Path,
        rig: str | Path,
        out: Path,
        assignments: Sequence[str] = (),
        dry_run: bool = False,
        dashboard: bool = False,
    ) -> Self:
        """Refuse a bad plan, rig or path before any node starts."""
        job = load_job(plan, rig, parse_assignments(list(assignments)))
        check_moves(job.plan.moves(job.rig), job.rig.arm)
        entries = nodes_for(job, dry_run)
        if dashboard:
            entries.insert(-1, DASHBOARD)
        values = {
            "rig": str(find_config("rigs", rig)),
            "plan": str(find_config("plans", plan)),
            "set": list(assignments),
            "out": str(out.expanduser().resolve()),
            "dry_run": dry_run,
        }
        return cls(job, entries, values)

    def parameters(self, entry: Entry) -> dict[str, Any]:
        """Return one node's parameters. ROS cannot tell the type of an empty list."""
        names = ("rig", "plan", "set", *entry.options)
        return {name: self.values[name] for name in names if self.values[name] != []}

    def join_network(self) -> None:
        """Keep a simulated rig on loopback, and a real one on the lab's own DDS settings."""
        if self.job.simulated:
            network.isolate()
        else:
            network.attach()

    def operating_hint(self, namespace: str = "") -> str:
        """Say how to reach this run from another terminal."""
        domain = os.environ.get("ROS_DOMAIN_ID") or "0"
        where = f" --namespace {namespace}" if namespace else ""
        return f"Control this run with: ROS_DOMAIN_ID={domain} sograb operate{where}"

    def start(self, host: Host) -> Runner:
        """Start every node in this process, and return the runner."""
        kinds = [node_class(entry.executable) for entry in self.entries]
        for kind, entry in zip(kinds, self.entries, strict=True):
            node = host.add(kind, entry.name, self.parameters(entry))
        return cast(Runner, node)
