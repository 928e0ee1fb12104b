"""A cloth's twin: the MuJoCo sheet that drapes as the cloth did."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.cloth.masks import polygon_mask
from sograb_ros.cloth.properties import plate_area
from sograb_ros.sim.cloth.fabric import RADIUS, TABLE, VERTICES_ALONG, Fabric, Material

TOLERANCE = 0.05  # of the stiffness, between a twin and its cloth
_MESHES = (VERTICES_ALONG, 27, 41)  # vertices along; only a fine mesh can hang close to the plate
_TRIES = 7  # halvings of the range of bending lengths, on one mesh
_PIXELS = 600  # across the picture of a drape
ON_TOP = f'pos="0 0 {RADIUS}"'


@dataclass(frozen=True)
class Twin:
    """A material, and the drape test in which it was fitted. Lengths are in metres."""

    material: Material
    size: tuple[float, float]
    plate: float
    along: int  # vertices on the long edge, whose spacing the fit holds for

    def drape_scene(self) -> str:
        """Return the MJCF of the drape test."""
        under = f'type="cylinder" size="{self.plate / 2:.6g} 0.005" pos="0 0 -0.005"'
        return self.material.scene(self.size, self.along, under, ON_TOP)

    def table_scene(self, size: tuple[float, float]) -> str:
        """Return the MJCF of a cloth of this size on a table, with the mesh's spacing kept."""
        along = 1 + round((self.along - 1) * size[1] / self.size[1])
        return self.material.scene(size, along, TABLE, ON_TOP)

    def drape(self) -> float:
        """Return the stiffness that the simulated drape has, seen from far above."""
        fabric = Fabric(self.drape_scene())
        middle = np.array([len(fabric.vertices) // 2])
        fabric.pin(middle, fabric.vertices[middle])  # as a finger keeps it from sliding off
        fabric.settle(longest=3)
        pixel = self.size[1] / _PIXELS * 1.5
        shadow = np.zeros((_PIXELS, _PIXELS), bool)
        for triangle in fabric.vertices[fabric.triangles, :2] / pixel + _PIXELS / 2:
            shadow |= polygon_mask(triangle, shadow.shape)
        covered = plate_area(self.plate)
        return float((shadow.sum() * pixel**2 - covered) / (np.prod(self.size) - covered))


def fit_twin(
    guess: Material, size: tuple[float, float], plate: float, stiffness: float
) -> tuple[Twin, float]:
    """Search for the bending that gives this stiffness. Return the twin, and its own stiffness."""
    tried: dict[Twin, float] = {}
    for along in _MESHES:
        factor, step, sides = 1.0, 1.4, set()
        for _ in range(_TRIES):
            twin = Twin(guess.stiffened(factor), size, plate, along)
            tried[twin] = drape = twin.drape()
            if abs(drape - stiffness) < TOLERANCE / 3:
                break
            sides.add(drape > stiffness)
            step **= 1 / len(sides)  # it halves once the answer lies between two tries
            factor *= step if drape < stiffness else 1 / step
        best = min(tried, key=lambda twin: abs(tried[twin] - stiffness))
        if abs(tried[best] - stiffness) < TOLERANCE * 0.8:
            break
    return best, tried[best]
