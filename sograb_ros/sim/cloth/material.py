"""MuJoCo's parameters for a cloth, from the properties that a lab measures."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sograb_ros.cloth.moves import expected_size
from sograb_ros.cloth.properties import PULL_KG
from sograb_ros.cloth.sets import Cloth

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
