"""The simulated rig of the cloth benchmark."""

from sograb_ros.nodes.core.simulated_rig import SimulatedRigNode
from sograb_ros.sim.cloth_rig import ClothRig
from sograb_ros.suites.cloth.plan import ClothPlan


class SimulatedClothNode(SimulatedRigNode):
    """Serves a MuJoCo world that can hold any cloth of the plan."""

    def build(self) -> ClothRig:
        """Return the rig, with an empty table."""
        return ClothRig(self.rig, self.plan_as(ClothPlan).cloths)


NODE = SimulatedClothNode
