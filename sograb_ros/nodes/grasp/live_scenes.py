"""Take captures with a rig's cameras alone. Nothing moves."""

from collections.abc import Callable
from typing import Any

from sograb_ros.geometry import View
from sograb_ros.grasp.hardness import RIGID
from sograb_ros.nodes.core import network
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.host import Host, node_class
from sograb_ros.nodes.core.remote import RemoteCameras
from sograb_ros.runs.job import Job
from sograb_ros.suites.grasp.plan import GraspPlan


class _Onlooker(Commander):
    default_name = "preview"
    moves_devices = False

    def setup(self) -> None:
        super().setup()
        self._cameras = RemoteCameras(self, self.rig.grasp.cameras)

    def views(self) -> list[View]:
        return [self._cameras.view(frame) for frame in self._cameras.capture()]


def live_scenes(
    job: Job, parameters: dict[str, object], with_empty: bool, ask: Callable[[str], object]
) -> dict[str, Any]:
    """Capture the station, for `measure`. `parameters` name the rig; `ask` waits for a person."""
    cameras, box = job.rig.grasp.cameras, job.rig.grasp.workspace
    if job.simulated:
        return _simulated(job, with_empty)
    executables = {name: e for name, e in job.plan.devices(job.rig).items() if name in cameras}
    network.attach()
    with Host() as host:
        for name, executable in executables.items():
            host.add(node_class(executable), name, parameters)
        onlooker, empty = host.add(_Onlooker, parameters=parameters), None
        onlooker.await_ready(list(executables), job.rig.timeouts.startup)
        if with_empty:
            ask("Take the object away")
            empty = onlooker.views()
            ask("Place the object")
        return {"before": onlooker.views(), "box": box, "empty": empty}


def _simulated(job: Job, with_empty: bool) -> dict[str, Any]:
    from sograb_ros.sim.grasp_rig import GraspRig  # MuJoCo loads slowly

    assert isinstance(job.plan, GraspPlan)
    spec, box = job.plan.objects[0], job.rig.grasp.workspace
    sim = GraspRig(job.rig, [spec])
    empty = list(map(sim.capture, sim.cameras)) if with_empty else None
    sim.place_object(spec.name, (*job.plan.hardnesses, RIGID)[0], job.plan.seed)
    return {"before": list(map(sim.capture, sim.cameras)), "box": box, "empty": empty}
