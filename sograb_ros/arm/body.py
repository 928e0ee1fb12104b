"""An arm's body as spheres, which are quick to test against the room and against each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, pairwise
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sograb_ros.arm.chain import Chain, JointLimits
from sograb_ros.geometry import Array

TCP = -1  # the TCP's index among a chain's frames
SPACING = 0.025  # m between the spheres that fill a capsule: under half a link's radius
FINGER_ROOT = -0.03  # m past the TCP, where the fingers leave the hand
SPAN = 0.1  # m across the backs of a Franka's open fingers; no hand counts as narrower
_POSTURES = 200  # drawn at random, to see which parts the arm's build keeps close
_CLOSE = 0.02  # m
_ALWAYS = 0.9  # share of those postures
# Parts so few joints apart work close together, as a wrist does by a forearm, and a tracking error
# hardly moves them against each other. They keep no clearance but that of their spheres' bulge.
_FEW_JOINTS = 3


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

    def named(self, ending: str) -> Self:
        """Return those of the parts whose name ends so, whatever its prefix."""
        own = np.char.endswith(self.parts, ending)
        return type(self)(*(column[own] for column in vars(self).values()))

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


def fingers_and_tool(fingertip: float, tool_offset: float, span: float = SPAN) -> Spheres:
    """Return wide-open fingers and a tool, which end so far (m) past the TCP.

    They are lines, since they work right at the table.
    """
    across = np.linspace(-span / 2, span / 2, ceil(round(span / SPACING, 6)) + 1)
    ends = [((0, y, FINGER_ROOT), (0, y, fingertip)) for y in across]
    fingers = (Spheres.capsule("fingers", TCP, root, tip, 0) for root, tip in ends)
    tool = Spheres.capsule("tool", TCP, (0, 0, 0), (0, 0, tool_offset), 0)
    return Spheres.joined([*fingers, tool])


def covering(part: str, link: int, vertices: Array, edges: Array) -> Spheres:
    """Cut a mesh into slices across its length, and return a sphere round each."""
    axes = np.linalg.eigh(np.cov(vertices.T))[1]  # the longest is last
    points = vertices @ axes
    along, (a, b) = points[:, 2], points[edges].swapaxes(0, 1)

    def section(at: float) -> Array:
        cut = (a[:, 2] - at) * (b[:, 2] - at) < 0
        return np.asarray(a[cut] + (b - a)[cut] * (at - a[cut, 2:]) / (b - a)[cut, 2:])

    centres, radii = [], []
    cuts = np.linspace(along.min(), along.max(), ceil(np.ptp(along) / SPACING) + 1)
    for low, high in pairwise(cuts):
        piece = np.vstack([section(low), points[(low <= along) & (along <= high)], section(high)])
        if len(piece):
            centres.append((piece.min(axis=0) + piece.max(axis=0)) / 2)
            radii.append(np.linalg.norm(piece - centres[-1], axis=1).max())
    return Spheres.on(part, link, np.array(centres) @ axes.T, np.array(radii))


def parts_that_can_meet(
    chain: Chain, limits: JointLimits, body: Spheres
) -> dict[str, dict[str, float]]:
    """Pair the parts that are two or more joints apart, and not close in nearly every posture."""
    body = Spheres.joined([body, fingers_and_tool(0, 0)])
    postures = np.random.default_rng(0).uniform(limits.low, limits.high, (_POSTURES, len(chain)))
    centres = body.centres(chain.frames(postures))
    order: Array = np.where(body.links < 0, len(chain), body.links)
    link_of = dict(sorted(zip(body.parts.tolist(), order, strict=True), key=lambda pair: pair[1]))
    found: dict[str, dict[str, float]] = {}
    for first, later in combinations(link_of, 2):
        if (apart := link_of[later] - link_of[first]) > 1:
            gaps = body.gaps(centres, body.parts == later, body.parts == first).min(axis=1)
            if np.mean(gaps < _CLOSE) < _ALWAYS:
                found.setdefault(first, {})[later] = float(apart > _FEW_JOINTS)
    return found
