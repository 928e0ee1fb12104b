"""A film of grasps, from the descent to the grasped capture."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import trimesh
from matplotlib import colormaps
from scipy.spatial.transform import Rotation

from sograb_ros.drivers.closing import WIDTH_ERROR
from sograb_ros.geometry import Array, rigid_part, transform_points
from sograb_ros.grasp.fusion import fuse
from sograb_ros.grasp.hardness import hardness_name
from sograb_ros.grasp.protocol.cycle import GRASPED, UNGRASPED, GraspCycle
from sograb_ros.grasp.scan import Scan
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.folder import Run
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.sim.film import Film, Shot, Take
from sograb_ros.sim.grasp_rig import GraspRig
from sograb_ros.sim.world import Surface
from sograb_ros.suites.grasp.plan import GraspPlan

_FRAMES = {"descend": 5, "close": 16, "lift": 7, "regrip": 2}
_IN_VIEW = 0.07  # m above the grasp, from which the descent is shown
_EYE = np.array([0.42, 0.05, 0.1])  # m from the object, in the hand's x and y, and upwards
_SPAN = 3.2  # times the object's width
_RAMP = [*map(tuple, colormaps["YlOrRd"](np.linspace(0.15, 1, 16), bytes=True)[:, :3].tolist())]
_LEAST_SCALE = 0.0005  # m that gets the darkest colour, so that a rigid object stays pale


def film(run: Run, trials: Sequence[PlannedTrial]) -> Film:
    """Play the trials again. The objects are coloured, on one scale, by how far they deform."""
    plan, rig = run.setup(GraspPlan)
    station = rig.grasp
    replays = [_Replay(plan, rig, trial) for trial in trials]
    scale = max(_LEAST_SCALE, *(replay.moved.max() for replay in replays))
    size = max(replay.size for replay in replays)
    target = np.add(station.origin, [0, 0, (plan.motion.lift + size) / 2 + size / 5])
    eye = target + Rotation.from_euler("z", station.yaw_deg + 180, degrees=True).apply(_EYE)
    takes = [replay.coloured(scale) for replay in replays]
    legend = f"Displacement, 0 to {1000 * scale:.1f} mm"
    frames, span = {"cut": sum(_FRAMES.values())}, _SPAN * max(size, plan.motion.lift)
    return Film(takes, frames, eye, target, span, legend, _RAMP)


class _Captured(Exception):  # noqa: N818
    """The rest of the trial changes no figure."""


class _Replay:
    """Runs one trial's own protocol, as its scanner and its operator."""

    def __init__(self, plan: GraspPlan, rig: Rig, trial: PlannedTrial) -> None:
        labels, motion = trial.labels, plan.motion_of(trial.labels)
        spec = plan.object_named(str(labels["object"]))
        self._sim = sim = GraspRig(rig, [spec])
        self._rig, self._filter, self._phase = rig, plan.settings.filter, "descend"
        self._top = rig.grasp.origin[2] + motion.grasp_height + _IN_VIEW
        self._scans: dict[str, Scan] = {}
        hardness = labels.get("hardness")
        shore = f", Shore {hardness_name(hardness)}" if hardness else ""
        self._take = Take(f"{labels['gripper']} on {spec.name}{shore}")
        sim.fit_gripper(str(labels["gripper"]))
        sim.place_object(spec.name, hardness, trial.seed)
        self._rest = sim.world.surfaces()[-1]
        self._hand, self.size = sim.world.hand, np.ptp(self._rest.vertices, axis=0).max()
        sim.on_step = self._keep
        devices = sim.arm, sim.gripper, self, self
        widths = rig.gripper.max_width, rig.gripper.shut_width + WIDTH_ERROR
        with suppress(_Captured):
            GraspCycle(*devices, plan.path(rig, spec), motion, *widths).run()
        self._shots = self._take.cut(_FRAMES)
        self.moved = np.array([self._moved(shot.surfaces[-1].vertices) for shot in self._shots])

    def step(self, name: str) -> None:
        """Follow the protocol's steps."""
        if name.startswith("lift"):
            self._phase = "lift"

    def request(self, *_: object) -> None:
        """Do nothing: the object is already in place."""

    def capture(self, phase: str) -> None:
        """Scan, since the protocol closes by what it saw."""
        if phase == GRASPED:
            raise _Captured
        if phase == UNGRASPED:
            views = [self._sim.capture(camera) for camera in self._sim.cameras]
            self._scans[phase] = fuse(views, self._rig.grasp.workspace, self._filter)

    def scan(self, phase: str) -> Scan:
        """Return that scan."""
        return self._scans[phase]

    def coloured(self, scale: float) -> Take:
        """Return the take, with the object in a surface for each band of displacement."""
        rest = trimesh.Trimesh(self._rest.vertices, self._rest.triangles, process=False)
        take = Take(self._take.title)
        for shot, moved in zip(self._shots, self.moved[:, rest.faces].mean(axis=2), strict=True):
            _, *parts, body = shot.surfaces  # the palm would hide much of the fingers and the body
            bands = np.minimum(moved / scale * len(_RAMP), len(_RAMP) - 1).astype(int)
            for band in set(bands):
                parts.append(Surface(body.vertices, body.triangles[bands == band], _RAMP[band]))
            mean = 1000 * np.average(moved, weights=rest.area_faces)
            take.add("cut", Shot(parts, f"{shot.caption}, mean displacement {mean:.2f} mm"))
        return take

    def _keep(self) -> None:
        world = self._sim.world
        if self._phase == "descend" and world.width < self._rig.gripper.max_width:
            self._phase = "close"
        if self._phase == "lift" and np.array_equal(world.hand, self._hand):
            self._phase = "regrip"
        self._hand = world.hand
        if self._phase != "descend" or world.hand[2, 3] < self._top:
            self._take.add(self._phase, Shot(world.surfaces(), f"{world.force:.1f} N"))

    def _moved(self, vertices: Array) -> Array:
        """Return each vertex's displacement (m), with the best rigid motion removed."""
        rest = self._rest.vertices
        back = rigid_part(rest, vertices, np.ones(len(rest)))
        return np.asarray(np.linalg.norm(transform_points(back, vertices) - rest, axis=1))
