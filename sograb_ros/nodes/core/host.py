"""Run nodes in this process: one as an executable, or a whole benchmark's."""

import faulthandler
import importlib
import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from rclpy.context import Context
from rclpy.executors import ShutdownException, SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import InputError, SograbError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core import network

NodeT = TypeVar("NodeT", bound=SograbNode)

QUIET = ("--ros-args", "--log-level", "warn")
LAUNCHER = "SOGRAB_LAUNCHER"  # names the process that an executable must not outlive
_signals: list[int] = []


def executables() -> dict[str, str]:
    """Return the module of each executable. The file `<name>_node.py` makes the one `<name>`."""
    root = Path(__file__).parents[2]
    files = (file.relative_to(root.parent).with_suffix("") for file in root.rglob("*_node.py"))
    return {file.name.removesuffix("_node"): ".".join(file.parts) for file in sorted(files)}


def node_class(executable: str) -> type[SograbNode]:
    """Return the class that an executable's module binds to `NODE`."""
    try:
        kind: type[SograbNode] = importlib.import_module(executables()[executable]).NODE
    except ModuleNotFoundError as error:
        raise SograbError(f"{executable} needs {error.name}, which is not installed") from None
    return kind


class Host(ExitStack):
    """A ROS context whose nodes each spin on a thread. They close in reverse order."""

    def __init__(self, arguments: Sequence[str] = QUIET) -> None:
        super().__init__()
        self.context = Context()
        self.nodes: list[SograbNode] = []
        # rclpy's own handlers would cut communication before the arm has been told to stop.
        no_handlers = SignalHandlerOptions.NO
        rclpy.init(args=list(arguments), context=self.context, signal_handler_options=no_handlers)
        self.callback(self.context.try_shutdown)

    def add(self, kind: type[NodeT], name: str = "", parameters: Mapping[str, Any] = {}) -> NodeT:
        """Make a node and start it."""
        node = kind(self.context, name, parameters)
        executor = SingleThreadedExecutor(context=self.context)
        executor.add_node(node)
        stop = threading.Event()
        thread = threading.Thread(target=_spin, args=(node, executor, stop), daemon=True)
        thread.start()
        end = partial(executor.create_task, stop.set)  # a mere wake would not end its wait
        for step in (node.destroy_node, executor.shutdown, thread.join, end):
            self.callback(step)
        self.callback(node.close)
        self.nodes.append(node)
        node.start()
        return node

    def wait(self, seconds: float) -> bool:
        """Return whether a node finished within `seconds`, or raise what it failed with."""
        return self.run(timeout=seconds)

    def run(self, until: Callable[[], object] = lambda: False, timeout: float = math.inf) -> bool:
        """Like `wait`, but end too once `until` comes true."""

        def over() -> bool:
            if _signals:  # Ctrl-C must reach a moving arm quickly
                raise KeyboardInterrupt
            finished = [node for node in self.nodes if node.finished.is_set()]
            for failure in filter(None, (node.failure for node in finished)):
                raise failure
            return bool(finished)

        return Clock().wait(lambda: until() or over(), timeout)


def _spin(node: SograbNode, executor: SingleThreadedExecutor, stop: threading.Event) -> None:
    with suppress(ShutdownException):
        while not stop.is_set():
            try:
                executor.spin_once()
            except Exception as error:  # keep spinning: `close` may need to cancel a motion
                node.finish(SograbError(f"{node.get_name()} failed: {node.explain(error)}"))


@contextmanager
def interrupt_once() -> Iterator[None]:
    """Make Ctrl-C, SIGTERM or a closed terminal a KeyboardInterrupt from `Host.wait` alone.

    Raised at a random place, it could be swallowed by a library or cut the closing short.
    """
    previous = {
        number: signal.signal(number, lambda received, _: _signals.append(received))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN  # nohup
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        _signals.clear()


def main() -> int:
    """Run the node that this program is named for, until it finishes or is interrupted."""
    name, parent, launcher = Path(sys.argv[0]).name, os.getppid(), os.environ.get(LAUNCHER)

    def orphaned() -> bool:
        return bool(launcher) and (os.getppid() != parent or not Path(f"/proc/{launcher}").exists())

    try:
        if orphaned():  # its DDS profile has gone too, so it would listen on every interface
            raise SograbError("its launcher has ended")
        if name.startswith("sim_"):
            network.stay_on_loopback()
        with interrupt_once(), Host(sys.argv) as host:
            kind = node_class(name)
            try:
                host.add(kind)
                host.run(orphaned)
            finally:
                # Work that never ends, or DDS after a peer's death, must not block a restart.
                # This also prints where each thread stood.
                faulthandler.dump_traceback_later(kind.closing_time, exit=True)
    except (SograbError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        pass
    return 0
