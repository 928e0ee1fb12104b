"""A table with a cloth, a hand, a finger tool and a weight, and a stand-in for the operator."""

import numpy as np
from PIL import ImageColor
from scipy.spatial.transform import Rotation

from sograb_ros.cloth.sets import Cloth
from sograb_ros.cloth.station import ClothStation
from sograb_ros.geometry import Array, top_down, transform_points
from sograb_ros.sim.cloth.fabric import TIMESTEP, Fabric
from sograb_ros.sim.hand import hand_surfaces
from sograb_ros.sim.world import Colour, Surface, box_surface

_PLAIN: Colour = (52, 101, 164)  # for a cloth whose colour has no CSS name
_STEEL: Colour = (110, 114, 120)
_PLASTIC: Colour = (235, 120, 30)
_LAYING_ERROR = (0.004, 0.004, 0.03)  # standard deviations: m, m, rad
_HANDING_SPEED = 0.08  # m/s, at which the operator brings the corner to the fingers
_PRESSING = 0.002  # m above the pressing height, below which the tool holds the cloth
_TOOL_FRICTION = 2.0  # N, above which the cloth slips from under the tool
_WEIGHT = (0.03, 0.03)  # m, the bar's depth and height
_FEWEST_HANDING_STEPS = 50  # so that a corner already in place still turns up gently
_TOOL_REACH = 0.75  # of the spacing of vertices, so that the tool always holds one
_NONE = np.zeros(0, int)


class ClothWorld:
    """Physics runs only while the arm holds the cloth, and to settle it before it is seen.

    The fingers and the tool hold vertices by constraints. Only the tool can slip.
    """

    timestep = TIMESTEP
    force = 0.0  # N on the fingers

    def __init__(self, station: ClothStation, hand: Array, width: float) -> None:
        self.time = 0.0
        self.width = width  # m between the fingers
        self.tool_fitted = False
        self.fabric: Fabric | None = None
        self._station = station
        self._hand = hand
        self._colour = _PLAIN
        self._weight: list[Surface] = []
        self._pressing = False
        self._held = _NONE
        self._in_hand = np.zeros((0, 3))  # the held vertices, in the TCP's frame

    def flatten(self, cloth: Cloth, seed: int) -> None:
        """Lay a cloth on the station's centre, a little askew."""
        *shift, yaw = np.random.default_rng(seed).normal(0, _LAYING_ERROR)
        self.fabric = Fabric.on_table(cloth, np.add(self._station.centre, shift), yaw)
        name = (cloth.colour or "").lower().replace(" ", "")
        red, green, blue = ImageColor.getrgb(name)[:3] if name in ImageColor.colormap else _PLAIN
        self._colour = (red, green, blue)

    def place_weight(self) -> None:
        """Fix the short edge furthest from the arm under a bar."""
        if self.fabric is None:
            return
        vertices, (depth, height) = self.fabric.vertices, _WEIGHT
        left, right = vertices[self.fabric.grid[-1, [0, -1]]]
        pose = top_down((left + right) / 2 + [0, 0, height / 2], -np.arctan2(*(right - left)[:2]))
        pose[:3, 3] -= pose[:3, 0] * depth / 6
        half = np.array([depth, np.linalg.norm(right - left) + 0.02, height]) / 2
        self._weight = [box_surface(pose, half, _STEEL)]
        local = transform_points(np.linalg.inv(pose), vertices)
        under = np.flatnonzero(np.abs(local[:, 0]) <= half[0])
        self.fabric.pin(under, vertices[under])

    def put_corner(self) -> None:
        """Turn the nearest corner up into the plane between the fingers."""
        if self.fabric is None:
            return
        vertices, grid, tcp = self.fabric.vertices, self.fabric.grid, self._hand[:3, 3]
        patches = [grid[::i, ::j][[0, 0, 1], [0, 1, 0]] for i in (1, -1) for j in (1, -1)]
        patch = min(patches, key=lambda patch: float(np.linalg.norm(vertices[patch[0]] - tcp)))
        corner, one, other = vertices[patch]
        hinge = (other - one) / np.linalg.norm(other - one)
        hinge *= np.copysign(1, hinge @ self._hand[:3, 0])
        middle = one + hinge * ((corner - one) @ hinge)
        inward = (middle - corner) / np.linalg.norm(middle - corner)
        lying = np.column_stack([hinge, np.cross(inward, hinge), inward])
        turn = Rotation.from_matrix(self._hand[:3, :3] @ lying.T).as_rotvec()
        steps = round(float(np.linalg.norm(tcp - middle)) / _HANDING_SPEED / TIMESTEP)
        for share in np.linspace(0, 1, max(steps, _FEWEST_HANDING_STEPS)):
            turned = Rotation.from_rotvec(share * turn).apply(vertices[patch] - middle)
            points = middle + share * (tcp - middle) + turned
            self.fabric.pin(patch, points)
            self.fabric.step()
        self._take(patch, points)

    def closing_room(self, force: float) -> float:
        """Return no limit: as on a real hand, cloth is too thin to be felt."""
        return np.inf

    def move_fingers(self, duration: float, width: float) -> None:
        """Move the fingers. Opening them lets a pinched corner go."""
        self.time += duration
        if width > self.width and not self.tool_fitted:
            self._let_go()
        self.width = width

    def advance(self, duration: float, hand: Array) -> None:
        """Let `duration` pass while the hand's TCP goes to `hand`."""
        self.time += duration
        start, self._hand = self._hand, hand
        if self.fabric is None:
            return
        if self.tool_fitted:
            self._press(self.fabric)
        if len(self._held):
            first, last = (transform_points(pose, self._in_hand) for pose in (start, hand))
            steps = max(1, round(duration / TIMESTEP))
            for step in range(1, steps + 1):
                self.fabric.pin(self._held, first + (last - first) * step / steps)
                self.fabric.step()

    def surfaces(self, settled: bool = True) -> list[Surface]:
        """Return the weight, the hand, the tool and the cloth, which first settles if asked to."""
        surfaces = [*self._weight, *hand_surfaces(self._hand, np.full((2, 1), self.width / 2))]
        if self.tool_fitted:
            length, side = self._station.tool_offset, self._station.tool_radius * 0.7
            pose = self._hand.copy()
            pose[:3, 3] += pose[:3, 2] * length / 2
            surfaces.append(box_surface(pose, (side, side, length / 2), _PLASTIC))
        if self.fabric is not None:
            if settled:
                self.fabric.settle()
            surfaces.append(Surface(self.fabric.vertices, self.fabric.triangles, self._colour))
        return surfaces

    def _press(self, fabric: Fabric) -> None:
        tip = transform_points(self._hand, np.array([0, 0, self._station.tool_offset]))
        height = tip[2] - self._station.press_height
        was_pressing, self._pressing = self._pressing, height <= _PRESSING
        if not self._pressing or (len(self._held) and fabric.pull_on(self._held) > _TOOL_FRICTION):
            self._let_go()
        elif not was_pressing:
            vertices = fabric.vertices
            distance = np.linalg.norm((vertices - tip)[:, :2], axis=1)
            spacing = np.linalg.norm(vertices[fabric.grid[1, 0]] - vertices[fabric.grid[0, 0]])
            under = np.flatnonzero(distance < _TOOL_REACH * spacing)
            # The tip still has `height` to descend, and must not take the cloth into the table.
            self._take(under, vertices[under] + [0, 0, height])

    def _take(self, vertices: Array, points: Array) -> None:
        self._held, self._in_hand = vertices, transform_points(np.linalg.inv(self._hand), points)

    def _let_go(self) -> None:
        if self.fabric is not None and len(self._held):
            self.fabric.unpin(self._held)
        self._held = _NONE
