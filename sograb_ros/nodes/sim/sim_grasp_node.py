"""The simulated rig of the grasp benchmark."""

from sograb_ros.errors import InputError
from sograb_ros.nodes.sim.base import SimulatedRigNode
from sograb_ros.runs.grasp_plan import GraspPlan
from sograb_ros.sim.grasp_rig import GraspRig


class SimulatedGraspNode(SimulatedRigNode):
    """Serves a MuJoCo world that can hold any object of the plan."""

    def build(self) -> GraspRig:
        """Return the rig, with the plan's objects ready to be placed."""
        plan = self.job.plan
        if not isinstance(plan, GraspPlan):
            raise InputError(f"this simulates grasp plans, not {plan.benchmark} plans")
        return GraspRig(self.rig, plan.objects)


NODE = SimulatedGraspNode
