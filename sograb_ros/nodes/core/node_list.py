"""Which nodes a benchmark runs on a rig. The launch files and `sograb run` both read this."""

from dataclasses import dataclass
from typing import Literal

from sograb_ros.runs.job import Job
from sograb_ros.suites.registry import benchmark_named


@dataclass(frozen=True)
class Entry:
    """One node to start."""

    name: str
    executable: str
    side: Literal["robot", "vision"]  # its machine, when there are two
    options: tuple[str, ...] = ()  # the parameters that it takes besides rig, plan and set


RUNNER = "runner"
DASHBOARD = Entry("dashboard", "dashboard", "vision")
_CAMERA_WATCH = Entry("camera_watch", "camera_watch", "vision")


def nodes_for(job: Job, dry_run: bool = False) -> list[Entry]:
    """Return the nodes in the order to start them. A dry run starts no device."""
    benchmark, cameras = benchmark_named(job.plan.benchmark), job.plan.cameras(job.rig)
    # The runner reads the frames' headers, so it sits with the cameras. Then a cut cable also
    # cuts its heartbeat, which stops the arm.
    runner = Entry(RUNNER, job.plan.service or benchmark.runner, "vision", ("dry_run",))
    if dry_run:
        return [runner]
    if job.rig.arm.franka.fake_hardware:  # nothing else of the rig has a fake
        return [Entry("arm", job.rig.arm.driver, "robot"), runner]
    return [
        Entry("recorder", "recorder", "vision", ("out",)),
        *(Entry(name, executable, "vision") for name, executable in benchmark.processors.items()),
        *(
            Entry(name, executable, "vision" if name in cameras else "robot")
            for name, executable in job.plan.devices(job.rig).items()
        ),
        *([_CAMERA_WATCH] if cameras and not job.simulated else []),
        runner,
    ]
