"""Take captures with a rig's cameras alone. Nothing moves."""

from collections.abc import Callable

from sograb_ros.geometry import View
from sograb_ros.grasp.views.captures import Scenes, empty_scene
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
) -> Scenes:
    """Capture the station. `parameters` name the rig to its nodes; `ask` waits for the operator."""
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
            empty = empty_scene(onlooker.views(), box)
            ask("Place the object")
        return Scenes([onlooker.views()], box, empty)


def _simulated(job: Job, with_empty: bool) -> Scenes:
    from sograb_ros.sim.grasp_rig import GraspRig  # MuJoCo loads slowly

    assert isinstance(job.plan, GraspPlan)
    spec, box = job.plan.objects[0], job.rig.grasp.workspace
    sim = GraspRig(job.rig, [spec])
    empty = empty_scene(list(map(sim.capture, sim.cameras)), box) if with_empty else None
    sim.place_object(spec.name, job.plan.hardnesses[0], job.plan.seed)
    return Scenes([list(map(sim.capture, sim.cameras))], box, empty)
