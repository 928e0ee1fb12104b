"""Grasps on the simulated rig with no ROS, with the truth kept beside what the sensors saw."""

import numpy as np

from sograb_ros.grasp.fusion import fuse
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.protocol.cycle import GRASPED, UNGRASPED, GraspCycle, GraspMotion, GraspPath
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.runs.rig import load_rig
from sograb_ros.sim.grasp_rig import GraspRig
from sograb_ros.sim.hand import FINGER_SPAN

SPLINE = ObjectSpec(name="O1", seed=1)
SMALL_FRAMES = {
    f"cameras.camera_{side}.{key}": pixels
    for side in ("left", "right")
    for key, pixels in (("width", 153), ("height", 128))
}


class SimulatedTrials:
    """Plays the scanner and the operator."""

    def __init__(self, overrides=SMALL_FRAMES, spec=SPLINE):
        self.rig = load_rig("sim", overrides)
        self.spec = spec
        self.sim = GraspRig(self.rig, [spec])
        self.sim.on_step = self._watch
        self.scans, self.vertices, self.steps = {}, {}, {}
        self.highest = 0.0  # m, of the object's underside
        self.between_fingers_until = None  # s, when the object last reached the fingertips

    def run(self, hardness=100, gripper="FR", seed=0, **motion):
        """Run the protocol's five steps."""
        rig, sim, motion = self.rig, self.sim, GraspMotion(**motion)
        self._stage(hardness, gripper, seed)
        path = GraspPath.plan(rig.grasp, motion, rig.arm.home)
        cycle = GraspCycle(sim.arm, sim.gripper, self, self, path, motion, rig.gripper.max_width)
        self.grips = cycle.grips
        return cycle.run()

    def squeeze(self, hardness, gripper, force, seed=0, regrip=False, **motion):
        """Go only as far as the grasped capture. Return the kinematic estimate."""
        arm, path = (
            self.sim.arm,
            GraspPath.plan(self.rig.grasp, GraspMotion(**motion), self.rig.arm.home),
        )
        arm.jump_home()
        self._stage(hardness, gripper, seed)
        self.capture(UNGRASPED)
        arm.move(path.approach)
        low = arm.move(path.descend).pose
        self.sim.gripper.close(force, 0.1, self.spec.width + 0.005)
        high = arm.move(path.lift).pose
        if regrip:
            self.sim.gripper.close(force, 0.1, self.spec.width + 0.005)
        self.capture(GRASPED)
        return low @ np.linalg.inv(high)

    def capture(self, phase):
        views = [self.sim.capture(camera) for camera in self.sim.cameras]
        like = None if phase == UNGRASPED else self.scans.get(UNGRASPED)
        self.scans[phase] = fuse(views, self.rig.grasp.workspace, FilterSettings(), like)
        self.vertices[phase] = self.sim.world.vertices

    def scan(self, phase):
        return self.scans[phase]

    def step(self, name):
        self.steps[name] = self.sim.world.time

    def _stage(self, hardness, gripper, seed):
        self.sim.stage("fit_gripper", {"gripper": gripper})
        details = {"object": self.spec.name, "hardness": hardness, "seed": seed}
        self.sim.stage("place_object", details)

    def _watch(self):
        world = self.sim.world
        heights = world.vertices[:, 2]
        self.highest = max(self.highest, heights.min())
        if heights.max() > world.hand[2, 3] - FINGER_SPAN[1]:
            self.between_fingers_until = world.time
