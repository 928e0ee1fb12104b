"""What `sograb demo` says before its run, and the film and the finding with which it ends."""

import sys
from itertools import takewhile
from pathlib import Path

from sograb_ros.paths import find_config
from sograb_ros.report.write import FILM, Report
from sograb_ros.runs.folder import Run
from sograb_ros.suites.filming import write_film


def introduce(plan: str) -> None:
    """Say what is about to happen, in the words of the comment that heads the plan."""
    lines = find_config("plans", plan).read_text("utf-8").splitlines()
    for line in takewhile(lambda line: line.startswith("#"), lines):
        _say(line.lstrip("# "))
    _say("Starting the simulated rig's ROS 2 nodes...")


def conclude(out: Path) -> None:
    """Put a film at the top of the finished run's report, and state its finding."""
    _say("Filming, and putting the film in the report...")
    write_film(Run.open(out), [], out / FILM)
    report = Report.of([out])
    report.write(out / "report.html")
    print(f"Film: {out / FILM}\n\nSimulated finding: {report.finding or 'see the report.'}")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
