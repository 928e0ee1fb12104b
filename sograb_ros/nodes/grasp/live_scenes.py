"""Take captures with a rig's cameras alone. Nothing moves."""

from collections.abc import Callable
from typing import Any

from sograb_ros.grasp.hardness import RIGID
from sograb_ros.nodes.core import network
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.host import Host, node_class
from sograb_ros.nodes.core.remote import RemoteCameras
from sograb_ros.runs.job import Job
from sograb_ros.suites.grasp.plan import GraspPlan


class _Onlooker(Commander):
    default_name, moves_devices = "preview", False


def live_scenes(
    job: Job, parameters: dict[str, object], with_empty: bool, ask: Callable[[str], object]
) -> dict[str, Any]:
    """Capture the station, for `measure`. `parameters` name the rig; `ask` waits for a person."""
    names, box = job.rig.grasp.cameras, job.rig.grasp.workspace
    if job.simulated:
        from sograb_ros.sim.grasp_rig import GraspRig  # MuJoCo loads slowly

        assert isinstance(job.plan, GraspPlan)
        sim = GraspRig(job.rig, job.plan.objects[:1])
        empty = list(map(sim.capture, names)) if with_empty else None
        sim.place_object(job.plan.objects[0].name, (*job.plan.hardnesses, RIGID)[0], job.plan.seed)
        return {"before": list(map(sim.capture, names)), "box": box, "empty": empty}
    executables = {name: e for name, e in job.plan.devices(job.rig).items() if name in names}
    network.attach()
    with Host() as host:
        for name, executable in executables.items():
            host.add(node_class(executable), name, parameters)
        onlooker, empty = host.add(_Onlooker, parameters=parameters), None
        cameras = RemoteCameras(onlooker, names)
        onlooker.await_ready(list(executables), job.rig.timeouts.startup)
        if with_empty:
            ask("Take the object away")
            empty = cameras.views()
            ask("Place the object")
        return {"before": cameras.views(), "box": box, "empty": empty}
