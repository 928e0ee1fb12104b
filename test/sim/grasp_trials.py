"""One grasp through the real protocol on the simulated rig, with no ROS."""

from sograb_ros.grasp.fusion import fuse
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.protocol import GraspCycle, GraspMotion, GraspPath
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.runs.rig import load_rig
from sograb_ros.sim.grasp_rig import GraspRig

SPLINE = ObjectSpec(name="O1", seed=1)
SMALL_FRAMES = {
    f"cameras.camera_{side}.{key}": pixels
    for side in ("left", "right")
    for key, pixels in (("width", 153), ("height", 128))
}


class SimulatedTrials:
    """Plays scanner and operator, and keeps the truth at each capture."""

    def __init__(self, overrides=SMALL_FRAMES, spec=SPLINE):
        self.rig = load_rig("sim", overrides)
        self.spec = spec
        self.sim = GraspRig(self.rig, [spec])
        self.scans, self.vertices, self.steps = {}, {}, {}

    def run(self, hardness=100, gripper="FR", seed=0, **motion):
        rig, sim, motion = self.rig, self.sim, GraspMotion(**motion)
        sim.stage("fit_gripper", {"gripper": gripper})
        sim.stage("place_object", {"object": self.spec.name, "hardness": hardness, "seed": seed})
        path = GraspPath.plan(rig.grasp, motion, rig.arm.home)
        cycle = GraspCycle(sim.arm, sim.gripper, self, self, path, motion, rig.gripper.max_width)
        return cycle.run(self.spec.width)

    def capture(self, phase):
        views = [self.sim.capture(camera) for camera in self.sim.cameras]
        self.scans[phase] = fuse(views, self.rig.grasp.workspace, FilterSettings())
        self.vertices[phase] = self.sim.world.vertices

    def scan(self, phase):
        return self.scans[phase]

    def step(self, name):
        self.steps[name] = self.sim.world.time
