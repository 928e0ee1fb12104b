"""Follow a run, put its state into words, and send it commands: for dashboard and console."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sograb_ros.msg import RunResults, RunStatus
from sograb_ros.nodes.base import ERROR, WARN, SograbNode
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.core.node_list import RUNNER
from sograb_ros.nodes.topics import RESULTS, STATUS
from sograb_ros.runs.folder import Row
from sograb_ros.srv import Command
from sograb_ros.suites.registry import benchmark_named

OVER = ("finished", "aborted", "failed")

_STATES = {"waiting": "waiting for start", "prompt": "waiting for you"}
_UNITS = {"_mm": "mm", "_mm_s": "mm/s", "_cm2": "cm2", "_kpa": "kPa", "_kpa_s": "kPa s"}


class Follower(SograbNode):
    """Knows the run's status, its results and its nodes' health."""

    def setup(self) -> None:
        """Listen to the runner and the recorder."""
        self.status: RunStatus | None = None
        self.rows: dict[str, Row] = {}  # by trial
        self._heard = self.follow_health()
        self._standing: tuple[object, str] = (None, "")  # with the rows that it was found from
        self._commands = Service(self, Command, "runner/command")
        self.subscribe(STATUS, partial(setattr, self, "status"))
        self.subscribe(RESULTS, self._on_results)

    @property
    def connected(self) -> bool:
        """Whether a runner has been heard, and takes commands."""
        return self.status is not None and self._commands.ready()

    @property
    def over(self) -> bool:
        """Whether the run has ended."""
        return self.status is not None and self.status.state in OVER

    def send(self, request: Command.Request, answered: Callable[[str], None]) -> None:
        """Give the runner a command. `answered` gets its refusal, or "" if it was taken."""
        if not self._commands.ready():
            answered("the runner cannot be reached")
            return
        future = self._commands.send(request)
        future.add_done_callback(lambda done: answered(done.result().error))

    def account(self) -> dict[str, str]:
        """Return what is known of the run, in sentences by subject. Any of them may be empty."""
        status, rows, silence = self.status, self.rows, self.rig.timeouts.silence
        alive, said = self._heard(silence), defaultdict(str)
        unwell = (r for name, r in alive.items() if name != RUNNER and r.level in (WARN, ERROR))
        said["cautions"] = "; ".join(f"Warning: {r.node}: {r.message}" for r in unwell)
        if status:
            said |= {"headline": headline(status), "trial": trial_in_hand(status)}
            said |= {"progress": progress(status), "prompt": status.prompt}
            said["fault"] = status.fault and f"Fault: {status.fault}"
            if row := rows.get(status.last_trial):
                names = benchmark_named(status.benchmark).plan.columns
                figures, was = pairs({n: row.get(n) for n in names}), row.get("original_outcome")
                said["result"] = f"Last: {figures}" + f" (corrected from {was})" * bool(was)
        if RUNNER in self._heard(math.inf) and RUNNER not in alive and not self.over:
            said["fault"] = f"Fault: the runner has been silent for over {silence:g} s"
        return said

    def standing(self) -> str:
        """Give the benchmark's finding so far. It is slow, so it is kept until the rows change."""
        if self.status and (rows := self.rows) and self._standing[0] is not rows:
            self._standing = rows, benchmark_named(self.status.benchmark).standing([*rows.values()])
        return self._standing[1]

    def _on_results(self, results: RunResults) -> None:
        self.rows = {row["trial"]: row for row in json.loads(results.rows_json)}


def headline(status: RunStatus) -> str:
    """Say what runs, and in which state."""
    state = _STATES.get(status.state, status.state)
    if status.state == "running" and "resume" in status.commands:
        state = "pausing"
    elif status.state in ("running", "paused") and status.step:
        state = status.step if status.state == "running" else f"paused before {status.step}"
    elif status.state == "starting" and status.step:
        state = f"starting, {status.step}"
    return f"{status.benchmark.title()}{' (simulated)' * status.simulated}: {state}"


def trial_in_hand(status: RunStatus) -> str:
    """Say which trial is in hand, or "" if none is."""
    if not status.trial or status.state in OVER:
        return ""
    return f"Trial {status.number} of {status.total}: {pairs(json.loads(status.labels_json))}"


def progress(status: RunStatus) -> str:
    """Say how much is done, and how long the rest should take."""
    done = f"{status.done} of {status.total} done"
    if math.isnan(status.time_left) or status.state in OVER:
        return done
    hours, minutes = divmod(math.ceil(status.time_left / 60), 60)
    return f"{done}, about {f'{hours} h ' * bool(hours)}{minutes} min left"


def pairs(values: Mapping[str, Any]) -> str:
    """Turn `speed_mm_s` and 50 into `speed 50 mm/s`, and so on for each."""
    return ", ".join(_pair(name, value) for name, value in values.items() if value is not None)


def _pair(name: str, value: Any) -> str:
    suffix = next(filter(name.endswith, _UNITS), "")
    shown = f"{float(f'{value:.3g}'):g}" if isinstance(value, float) else value
    return f"{name.removesuffix(suffix).replace('_', ' ')} {shown} {_UNITS.get(suffix, '')}".strip()
