"""The simulated rig of the cloth benchmark."""

from sograb_ros.errors import InputError
from sograb_ros.nodes.sim.base import SimulatedRigNode
from sograb_ros.runs.cloth_plan import ClothPlan
from sograb_ros.sim.cloth.rig import ClothRig


class SimulatedClothNode(SimulatedRigNode):
    """Serves a MuJoCo world that can hold any cloth of the plan."""

    def build(self) -> ClothRig:
        """Return the rig, with an empty table."""
        plan = self.job.plan
        if not isinstance(plan, ClothPlan):
            raise InputError(f"this simulates cloth plans, not {plan.benchmark} plans")
        return ClothRig(self.rig, plan.cloths)


NODE = SimulatedClothNode
