"""An arm's body as spheres, which are quick to test against the room and against each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sograb_ros.geometry import Array

TCP = -1  # the TCP's index among a chain's frames
SPACING = 0.025  # m between the spheres that fill a capsule: under half a link's radius
FINGER_ROOT = -0.03  # m past the TCP, where the fingers leave the hand
_FINGER_LINES = (-0.05, -0.025, 0, 0.025, 0.05)  # m; they span the open fingers' backs


@dataclass(frozen=True)
class Spheres:
    """Spheres that move with a chain's frames. One with no radius is a point."""

    parts: Array  # (spheres,) names
    links: Array  # (spheres,) indices into the frames
    offsets: Array  # (spheres, 3), m in each link's frame
    radii: Array  # (spheres,) m

    @classmethod
    def on(cls, part: str, link: int, offsets: Array, radii: Array | float = 0.0) -> Self:
        """Return the spheres of one part."""
        count = len(offsets)
        return cls(np.full(count, part), np.full(count, link), offsets, np.zeros(count) + radii)

    @classmethod
    def capsule(cls, part: str, link: int, start: ArrayLike, end: ArrayLike, radius: float) -> Self:
        """Return the row of spheres that fills all within `radius` of a line."""
        count = ceil(np.linalg.norm(np.subtract(end, start)) / SPACING) + 1
        return cls.on(part, link, np.linspace(np.asarray(start), np.asarray(end), count), radius)

    @classmethod
    def joined(cls, groups: Iterable[Self]) -> Self:
        """Return several groups as one."""
        columns = zip(*(vars(group).values() for group in groups), strict=True)
        return cls(*map(np.concatenate, columns))

    def centres(self, frames: Array) -> Array:
        """Return the centres, (samples, spheres, 3), for frames (samples, links, 4, 4)."""
        centres = np.empty((len(frames), len(self.radii), 3))
        for link in np.unique(self.links):
            pose, own = frames[:, link, :3], self.links == link
            centres[:, own] = self.offsets[own] @ pose[..., :3].swapaxes(1, 2) + pose[:, None, :, 3]
        return centres

    def gaps(self, centres: Array, near: Array, far: Array) -> Array:
        """Return the gap (m) from each sphere of the mask `near` to the closest of `far`."""
        a, b = centres[:, near], centres[:, far]
        squared = (a**2).sum(-1)[:, :, None] + (b**2).sum(-1)[:, None] - 2 * a @ b.swapaxes(1, 2)
        reach = (np.sqrt(squared.clip(min=0)) - self.radii[far]).min(axis=2)
        return np.asarray(reach - self.radii[near])


def fingers_and_tool(fingertip: float, tool_offset: float) -> Spheres:
    """Return wide-open fingers and a tool, which end so far (m) past the TCP.

    They are lines, since they work right at the table.
    """
    ends = [((0, y, FINGER_ROOT), (0, y, fingertip)) for y in _FINGER_LINES]
    fingers = (Spheres.capsule("fingers", TCP, root, tip, 0) for root, tip in ends)
    tool = Spheres.capsule("tool", TCP, (0, 0, 0), (0, 0, tool_offset), 0)
    return Spheres.joined([*fingers, tool])
