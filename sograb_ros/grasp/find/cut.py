"""Cut a surface in two, along its creases and its changes of colour."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csgraph, csr_matrix

from sograb_ros.colour import to_lab
from sograb_ros.geometry import Array, dot
from sograb_ros.grasp.points import cell_means
from sograb_ros.grasp.register.surface import Surface
from sograb_ros.grasp.scan import Scan
from sograb_ros.neighbours import Tree

_PATCHES = 3000  # about 1.5 mm apart on a 55 mm object between fingers
_LINKS = 8  # from each patch to its neighbours
_CREASE = np.radians(20)  # between two normals; noise alone folds a surface by less
_CONTRAST = 12.0  # CIELAB, between two patches of one paint
_SHADE = np.array([0.5, 1, 1])  # light changes the lightness of one paint, and not its hue
_BLIND = 0.35  # of a link, which no change of colour weakens, since paint and shadows have edges
_WEAKEST = 0.03  # of a link, which even a crease keeps
_UNITS = 1000  # of a whole link, since flows are integers


@dataclass(frozen=True)
class Graph:
    """Patches of a surface, with links that are weak where two things may meet."""

    surface: Surface
    ends: Array  # (2, m) patches
    strengths: Array  # (m,) from 0 to 1, by their shape and their colour

    @classmethod
    def of(cls, scan: Scan) -> Self:
        """Link the patches of one camera's points."""
        surface = Surface.of(scan, _PATCHES)
        points, normals = surface.points, surface.normals
        ring = surface.neighbours[:, 1 : _LINKS + 1]
        first, second = np.repeat(np.arange(len(points)), ring.shape[1]), ring.ravel()
        steps = points[second] - points[first]
        lengths = np.sqrt(dot(steps, steps))
        # One thing is mostly convex, and two that touch make a hollow.
        fold = dot(normals[first] - normals[second], steps) / lengths
        gap = lengths / surface.pitch - 2
        strengths = np.exp(-np.square([fold.clip(0) / _CREASE, gap.clip(0)]).sum(axis=0))
        if scan.colours is not None:
            lab = _SHADE * to_lab(cell_means(scan.colours, surface.patch_of, surface.counts))
            change = lab[first] - lab[second]
            alike = np.exp(-dot(change, change) / _CONTRAST**2)
            strengths *= _BLIND + (1 - _BLIND) * alike
        return cls(surface, np.array([first, second]), np.maximum(strengths, _WEAKEST))

    def means(self, values: Array) -> Array:
        """Average one value for each point over each patch."""
        return np.asarray(np.bincount(self.surface.patch_of, values) / self.surface.counts)

    def cut(self, evidence: Array, width: float) -> Array:
        """Return the patches on the object's side of the cheapest cut (Boykov and Jolly, 2001).

        `evidence` speaks for (1) or against (-1) each patch. It takes a strip of the `width` (m)
        with full evidence to outweigh a cut through smooth surface.
        """
        count = len(evidence)
        source, sink, patches = count, count + 1, np.arange(count)
        pulls = evidence.clip(-1e3, 1e3) * _LINKS * self.surface.pitch / width
        starts = np.r_[*self.ends, np.where(pulls > 0, source, patches)]
        ends = np.r_[*self.ends[::-1], np.where(pulls > 0, patches, sink)]
        sizes = (_UNITS * np.r_[self.strengths, self.strengths, np.abs(pulls)]).astype(np.int32)
        room = csr_matrix((sizes, (starts, ends)), (count + 2,) * 2)
        left = room - csgraph.maximum_flow(room, source, sink).flow
        reached = csgraph.breadth_first_order(left > 0, source, return_predecessors=False)
        return np.isin(patches, reached)

    def distances(self, seed: int) -> Array:
        """Return how much lies between a patch and each other; a weak link counts for more."""
        points = self.surface.points
        costs = csr_matrix((1 / self.strengths, tuple(self.ends)), (len(points),) * 2)
        found = csgraph.dijkstra(costs, False, seed)
        linked = np.isfinite(found)
        return np.asarray(found[linked][Tree(points[linked]).nearest(points)[1]])

    def pieces(self, chosen: Array) -> Array:
        """Number the groups of `chosen` patches that are linked. Each other patch is its own."""
        starts, ends = self.ends[:, chosen[self.ends].all(axis=0)]
        links = csr_matrix((np.ones(len(starts), bool), (starts, ends)), (len(chosen),) * 2)
        return np.asarray(csgraph.connected_components(links, directed=False)[1])

    def beside(self, chosen: Array) -> Array:
        """Return the patches that lie next to any of the `chosen`."""
        near = self.surface.distances[:, :_LINKS] < 2 * self.surface.pitch
        return np.asarray((chosen[self.surface.neighbours[:, :_LINKS]] & near).any(axis=1))
