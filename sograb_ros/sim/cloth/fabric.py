"""A rectangle of cloth in MuJoCo."""

from typing import Self

import mujoco
import numpy as np

from sograb_ros.cloth.moves import expected_size
from sograb_ros.cloth.sets import Cloth
from sograb_ros.errors import RigError
from sograb_ros.geometry import Array
from sograb_ros.sim.cloth.material import RADIUS, TABLE, TIMESTEP, Material

VERTICES_ALONG = 15  # enough to hang and fold; the cost grows with its square
_AT_REST = 0.003  # m/s, at which a camera sees no blur
_STEPS_TO_FALL = 25  # cloth that was just let go is still slow, though not at rest
_AIR = 0.98  # share of its velocity that settling cloth keeps in a step


class Fabric:
    """A cloth that starts flat, with its long side along x. Any vertex can be pinned to a point."""

    def __init__(self, scene: str) -> None:
        spec = mujoco.MjSpec.from_string(scene)
        for body in spec.worldbody.bodies:
            pin = spec.add_equality(name1=body.name, objtype=mujoco.mjtObj.mjOBJ_BODY, active=False)
            pin.solref, pin.solimp[:3] = (2 * TIMESTEP, 1), (0.999, 0.9999, 0.001)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._model.eq_data[:, :3] = 0
        mujoco.mj_forward(self._model, self._data)
        self.triangles = self._model.flex_elem.reshape(-1, 3).copy()
        self._moving = True

    @classmethod
    def on_table(cls, cloth: Cloth, centre: Array, yaw: float) -> Self:
        """Lay a cloth at `centre`, turned by `yaw`."""
        # The grid is turned over, so that its triangles' diagonals lie along a diagonal crease.
        pose = f'pos="{centre[0]} {centre[1]} {RADIUS}" euler="{np.pi} 0 {-yaw}"'
        return cls(Material.of(cloth).scene(expected_size(cloth), VERTICES_ALONG, TABLE, pose))

    @property
    def grid(self) -> Array:
        """The vertices of a cloth on the table, in rows across its long side."""
        return np.arange(self._model.nflexvert).reshape(VERTICES_ALONG, -1)[:, ::-1]

    @property
    def vertices(self) -> Array:
        """Positions in the base frame, (n, 3)."""
        return np.array(self._data.flexvert_xpos)

    def pin(self, vertices: Array, points: Array) -> None:
        """Hold `vertices` at `points` from now on."""
        self._data.eq_active[vertices] = True
        self._model.eq_data[vertices, 3:6] = points
        self._moving = True

    def unpin(self, vertices: Array) -> None:
        """Let `vertices` go."""
        self._data.eq_active[vertices] = False
        self._moving = True

    def pull_on(self, vertices: Array) -> float:
        """Return the force (N) along the table with which the cloth pulls on pinned `vertices`."""
        data = self._data
        forces = data.efc_force[: data.ne][np.isin(data.efc_id[: data.ne], vertices)]
        return float(np.linalg.norm(forces.reshape(-1, 3).sum(axis=0)[:2]))

    def step(self) -> None:
        """Let one timestep pass."""
        mujoco.mj_step(self._model, self._data)
        if self._data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:
            raise RigError("the simulated cloth became unstable; make it less extreme")

    def settle(self, longest: float = 2.0) -> None:
        """Let the cloth come to rest, as air would bring it, for at most `longest` seconds."""
        if not self._moving:
            return
        for step in range(round(longest / TIMESTEP)):
            self.step()
            self._data.qvel *= _AIR
            if step > _STEPS_TO_FALL and np.abs(self._data.qvel).max() < _AT_REST:
                break
        self._moving = False
