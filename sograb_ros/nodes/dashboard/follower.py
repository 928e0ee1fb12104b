"""The base of the dashboard and the console: follow a run, and send it commands."""

import json
from collections.abc import Callable

from sograb_ros.drivers.clock import attentive_time
from sograb_ros.msg import RunResults, RunStatus
from sograb_ros.nodes.base import ERROR, WARN, SograbNode
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.core.node_list import RUNNER
from sograb_ros.nodes.dashboard import status_text
from sograb_ros.nodes.topics import RESULTS, STATUS
from sograb_ros.runs.folder import Row
from sograb_ros.srv import Command


class Follower(SograbNode):
    """Knows the run's status, its results and its nodes' health."""

    def setup(self) -> None:
        """Listen to the runner and the recorder."""
        self.status: RunStatus | None = None
        self.rows: dict[str, Row] = {}  # by trial
        self._reports = self.follow_health()
        self._commands = Service(self, Command, "runner/command")
        self.subscribe(STATUS, self._on_status)
        self.subscribe(RESULTS, self._on_results)

    @property
    def connected(self) -> bool:
        """Whether a runner has been heard, and takes commands."""
        return self.status is not None and self._commands.ready()

    @property
    def over(self) -> bool:
        """Whether the run has ended."""
        return self.status is not None and self.status.state in status_text.OVER

    def send(self, request: Command.Request, answered: Callable[[str], None]) -> None:
        """Give the runner a command. `answered` gets its refusal, or "" if it was taken."""
        if not self._commands.ready():
            answered("the runner cannot be reached")
            return
        future = self._commands.send(request)
        future.add_done_callback(lambda done: answered(done.result().error))

    def fault(self) -> str:
        """Say what stops the run, if anything. A dead runner cannot say so itself."""
        silence, report = self.rig.timeouts.silence, self._reports.get(RUNNER)
        if report and not self.over and attentive_time() - report[0] > silence:
            return f"Fault: the runner has been silent for over {silence:g} s"
        return f"Fault: {self.status.fault}" if self.status and self.status.fault else ""

    def cautions(self) -> list[str]:
        """Return what the other nodes now complain of."""
        oldest = attentive_time() - self.rig.timeouts.silence
        return [
            f"{name}: {report.message}"
            for name, (heard, report) in dict(self._reports).items()
            if name != RUNNER and heard > oldest and report.level in (WARN, ERROR)
        ]

    def _on_status(self, status: RunStatus) -> None:
        self.status = status

    def _on_results(self, results: RunResults) -> None:
        self.rows = {row["trial"]: row for row in json.loads(results.rows_json)}
