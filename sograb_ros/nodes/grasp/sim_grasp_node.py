"""The simulated rig of the grasp benchmark."""

from sograb_ros.nodes.core.simulated_rig import SimulatedRigNode
from sograb_ros.sim.grasp_rig import GraspRig
from sograb_ros.suites.grasp.plan import GraspPlan


class SimulatedGraspNode(SimulatedRigNode):
    """Serves a MuJoCo world that can hold any object of the plan."""

    def build(self) -> GraspRig:
        """Return the rig, with the plan's objects ready to be placed."""
        return GraspRig(self.rig, self.plan_as(GraspPlan).objects)


NODE = SimulatedGraspNode
