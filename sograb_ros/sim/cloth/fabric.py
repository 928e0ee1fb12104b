"""A rectangle of cloth in MuJoCo, made from the properties that a lab measures."""

from dataclasses import dataclass, replace
from typing import Self

import mujoco
import numpy as np

from sograb_ros.cloth.moves import expected_size
from sograb_ros.cloth.properties import PULL_KG
from sograb_ros.cloth.sets import Cloth
from sograb_ros.errors import RigError
from sograb_ros.geometry import Array

VERTICES_ALONG = 15  # enough to hang and fold; the cost grows with its square
_AT_REST = 0.003  # m/s, at which a camera sees no blur
_STEPS_TO_FALL = 25  # cloth that was just let go is still slow, though not at rest
_AIR = 0.98  # share of its velocity that settling cloth keeps in a step
TIMESTEP = 0.004  # s
RADIUS = 0.001  # m, half of the distance between two layers
GRAVITY = 9.81  # m/s²
TABLE = 'type="plane" size="3 3 0.1"'
TYPICAL = {"stiffness": 0.35, "elasticity": 0.1, "friction": 0.5}  # a cotton weave
_DENSITY = 0.15  # kg/m², of that weave
_SHEAR = 40  # times weight × bending length² / width; what bends easily also shears easily
_LEAST_ELASTICITY = 0.01  # a ruler shows no less, and the solver slows
# The simulated drape of a 17 x 23 cm cloth, against its bending length over its short edge.
_DRAPES = (0.07, 0.12, 0.24, 0.35, 0.5, 0.69, 0.86, 0.97)
_BENDING_LENGTHS = (0.02, 0.05, 0.08, 0.12, 0.16, 0.22, 0.3, 0.4)


@dataclass(frozen=True)
class Material:
    """A woven sheet, whose threads run along its edges."""

    density: float  # kg/m²
    stretch: float  # N/m along a thread: Young's modulus times thickness
    shear: float  # N/m
    bending: float  # N m
    friction: float

    @classmethod
    def of(cls, cloth: Cloth, draped: float | None = None) -> Self:
        """Work it out, with a typical value for whatever was not measured.

        `draped` is the short edge in the drape test, if the cloth was folded for it.
        """
        known, (short, long) = TYPICAL | cloth.model_dump(exclude_none=True), expected_size(cloth)
        density = cloth.weight_g / 1000 / (short * long) if cloth.weight_g else _DENSITY
        # MuJoCo's stress is linear in Green's strain, so force per width is E t λ (λ² − 1) / 2.
        ratio = 1 + max(known["elasticity"], _LEAST_ELASTICITY)
        stretch = PULL_KG * GRAVITY / short / (ratio * (ratio**2 - 1) / 2)
        # Peirce's bending length is the cube root of the bending stiffness over the weight.
        short = draped or short
        length = short * float(np.interp(known["stiffness"], _DRAPES, _BENDING_LENGTHS))
        weight = density * GRAVITY
        shear = _SHEAR * weight * length**2 / short
        return cls(density, stretch, shear, weight * length**3, known["friction"])

    def stiffened(self, factor: float) -> Self:
        """Return the material with so many times the bending length."""
        return replace(self, shear=self.shear * factor**2, bending=self.bending * factor**3)

    @property
    def elasticity(self) -> dict[str, float]:
        """The attributes of MuJoCo's `elasticity`. The thickness only sets the bending."""
        thickness = (12 * self.bending / self.stretch) ** 0.5
        moduli = {"young": self.stretch / thickness, "shear": self.shear / thickness}
        return moduli | {"poisson": 0, "thickness": thickness}  # threads stretch independently

    def scene(self, size: tuple[float, float], along: int, under: str, pose: str) -> str:
        """Return the MJCF of a flat rectangle, `along` vertices long in x, on the geom `under`."""
        short, long = size
        across = max(3, 2 * round((along - 1) * short / long / 2) + 1)  # odd, for the edge's middle
        elasticity = " ".join(f'{key}="{value:.6g}"' for key, value in self.elasticity.items())
        return f"""<mujoco>
  <compiler angle="radian"/>
  <option timestep="{TIMESTEP}" integrator="discrete" solver="CG" tolerance="1e-6"/>
  <worldbody>
    <geom {under} friction="{self.friction:.6g}"/>
    <flexcomp name="cloth" type="grid" dim="2" count="{along} {across} 1" radius="{RADIUS}"
        spacing="{long / (along - 1):.6g} {short / (across - 1):.6g} 0.01"
        mass="{self.density * short * long:.6g}" {pose}>
      <contact selfcollide="auto" friction="{self.friction:.6g}"/>
      <elasticity {elasticity} elastic2d="both"/>
    </flexcomp>
  </worldbody>
</mujoco>
"""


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
