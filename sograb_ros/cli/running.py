"""Show a run in the terminal: a progress bar while it lasts, and a table at its end."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from rich.markup import escape

from sograb_ros.cli.output import progress_bar
from sograb_ros.cli.results import print_results
from sograb_ros.errors import SograbError
from sograb_ros.nodes.core.host import Host, interrupt_once
from sograb_ros.nodes.core.runner import RESUME_HINT, Runner
from sograb_ros.nodes.dashboard.console import Console
from sograb_ros.nodes.dashboard.follower import headline
from sograb_ros.nodes.session import Session, rviz_arguments
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.folder import MANIFEST, Run


def run_session(session: Session, out: Path, rviz: bool) -> None:
    """Run to the end, and show whatever was recorded, even after a fault."""
    session.join_network()
    with rviz_window(session.job.rig, session.job.plan.benchmark) if rviz else nullcontext():
        _run_and_print(session, out)


def _run_and_print(session: Session, out: Path) -> None:
    runner = None
    try:
        with interrupt_once(), Host() as host:
            runner = session.start(host)
            if session.job.plan.service:
                print(f"{session.operating_hint()}\nServing; Ctrl-C ends the run.", file=sys.stderr)
                with suppress(KeyboardInterrupt):
                    host.run()
            elif runner.attended and sys.stdin.isatty():
                host.add(Console)  # with no progress bar, which would wipe what is being typed
                host.run()
            else:
                if runner.attended:
                    print(session.operating_hint(), file=sys.stderr)
                _follow(host, runner)
    finally:
        if runner and not runner.option("dry_run") and (out / MANIFEST).exists():
            print_results(run := Run.open(out))
            if session.job.plan.settled(run.results()):
                print("Stopped early, since every pair is told apart.", file=sys.stderr)
    if runner.control.state == "aborted" and not session.job.plan.service:
        print(f"Aborted; {RESUME_HINT}.", file=sys.stderr)


@contextmanager
def rviz_window(rig: Rig, benchmark: str) -> Iterator[None]:
    """Keep RViz 2 open on the dashboard, and after a run's end until its user closes it."""
    if not (program := shutil.which("rviz2")):
        raise SograbError("--rviz needs rviz2, which comes with a ROS 2 install")
    with subprocess.Popen([program, *rviz_arguments(rig, benchmark)]) as window:
        try:
            yield
            if window.poll() is None:
                print("Close RViz, or press Ctrl-C, to leave.", file=sys.stderr)
            with suppress(KeyboardInterrupt):
                window.wait()
        finally:
            window.terminate()


def _follow(host: Host, runner: Runner) -> None:
    with progress_bar() as progress:
        task = progress.add_task("starting", total=len(runner.loop.trials))
        announced = ""
        while True:
            over = host.wait(0.2)
            status = runner.status()
            doing = f"{status.trial}: {status.step}" if status.state == "running" else status.state
            doing = headline(status) if status.state == "starting" else doing
            progress.update(task, completed=status.done, description=escape(doing))
            if status.trial != announced and not progress.console.is_terminal:  # a log has no bar
                progress.console.print(f"Trial {status.number} of {status.total}: {status.trial}")
                announced = status.trial
            if over:
                return
