"""The simulated rig of the cloth benchmark, which also plays its operator."""

from collections.abc import Iterable, Mapping

from sograb_ros.cloth.sets import Cloth
from sograb_ros.devices import Label
from sograb_ros.errors import InputError
from sograb_ros.rig.settings import Rig
from sograb_ros.sim.cloth.world import ClothWorld
from sograb_ros.sim.rig import SimulatedRig

_BACKGROUND_SEED = 2**32 - 1  # the empty table's picture serves several trials


class ClothRig(SimulatedRig):
    """An empty table, until `stage` lays a cloth on it."""

    table = (186, 172, 150)
    world: ClothWorld

    def __init__(self, rig: Rig, cloths: Iterable[Cloth]) -> None:
        self._station = rig.cloth
        self._cloths = {cloth.name: cloth for cloth in cloths}
        hand = rig.arm.robot.chain.forward(rig.arm.home)
        empty = ClothWorld(rig.cloth, hand, rig.gripper.max_width)
        super().__init__(rig, [rig.cloth.camera], empty)

    def stage(self, task: str, details: Mapping[str, Label]) -> None:
        """Carry out a task. `flatten_cloth` takes a cloth, a seed and whether the tool is on."""
        if task in ("begin_trial", "clear_table"):
            self._clear(_BACKGROUND_SEED)
        elif task == "flatten_cloth":
            name, seed = str(details["cloth"]), int(details["seed"])
            if name not in self._cloths:
                raise InputError(f"the simulator's plan has no cloth {name!r}")
            self._clear(seed)
            self.world.flatten(self._cloths[name], seed)
            self.world.tool_fitted = bool(details["tool"])
        elif task == "put_corner":
            self.world.put_corner()
        elif task == "place_weight":
            self.world.place_weight()

    def _clear(self, seed: int) -> None:
        hand = self.arm.pose()
        self.restart(ClothWorld(self._station, hand, self.world.width), seed)
