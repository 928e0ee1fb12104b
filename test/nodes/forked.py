"""Nodes and commands as real processes, forked from one that has made the slow imports."""

import multiprocessing
import os
import sys
import tempfile

_SERVER = multiprocessing.get_context("forkserver")
_NODES = ("sim_grasp", "fusion", "scoring", "grasp_runner")
_SERVER.set_forkserver_preload(
    [
        *(f"sograb_ros.nodes.grasp.{name}_node" for name in _NODES),
        *(f"sograb_ros.{name}" for name in ("nodes.recorder_node", "cli.main", "cli.running")),
        "sograb_ros.arm.urdf",
    ]
)


class Forked:
    """Runs an executable, or `sograb`, with the words that it would be started with."""

    def __init__(self, program, *words):
        self.args, self._log = [program, *map(str, words)], tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        self._process = _SERVER.Process(
            target=_run, args=(self.args, {**os.environ}, self._log.name)
        )
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    def wait(self, timeout):
        """Return its exit status, or None if it still runs."""
        self._process.join(timeout)
        return self._process.exitcode

    def errors(self):
        self._log.seek(0)
        return self._log.read()


def fork_node(executable, **parameters):
    words = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    return Forked(executable, "--ros-args", *words)


def _run(words, environment, log):
    from sograb_ros.cli import main as command
    from sograb_ros.nodes.core import host

    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 2)
    sys.argv = words
    sys.exit(command.main(words[1:]) if words[0] == "sograb" else host.main())
