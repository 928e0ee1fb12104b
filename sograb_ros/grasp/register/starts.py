"""Find about where one scan lies on another, by their shapes and their colours together."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.spatial.transform import Rotation

from sograb_ros.colour import to_lab
from sograb_ros.geometry import Array, rigid_part
from sograb_ros.grasp.points import cell_means
from sograb_ros.grasp.register.axes import axes_poses
from sograb_ros.grasp.register.surface import Surface
from sograb_ros.neighbours import Tree

# Each round: poses kept, patches of the scan, and steps. 150 starts lie about 30° apart.
_ROUNDS = ((150, 50, 4), (16, 150, 8), (6, 400, 10))
_AXES = 8  # of the 24 ways to pair the principal axes; the rest turn a long one onto a short one
# What counts as far as the object's size:
_COLOUR = np.array([500, 250, 250])  # CIELAB; lightness counts for less, since shadows move
_NORMAL = 12.0  # of change in a unit normal
_PLAIN = 0.012  # of that size; colours that vary less are one paint's noise and shading
_UNMATCHED = 0.16  # of that size; a patch that is further off was not seen twice
_SLACK = 0.5  # of a match's distance; in nine dimensions the very nearest takes long to find
_AS_GOOD = 1.15  # times the least misfit; only a finer fit tells such poses apart
_TURN = 0.05  # of the misfit, for each radian; of two like poses the nearer is the likelier


@dataclass(frozen=True)
class Likeness:
    """Two scans as points in place, normal and colour, where like parts lie close."""

    fixed: Surface
    moving: Surface
    tree: Tree  # of the fixed scan
    shades: Array  # m, of the moving one; there are none unless both have a pattern

    @classmethod
    def of(cls, fixed: Surface, moving: Surface) -> Self:
        """Describe two scans."""
        own, other = (fixed.size * shades_of(each) for each in (fixed, moving))
        used = min(own.shape[1], other.shape[1])
        normals = fixed.normals * fixed.size / _NORMAL
        tree = Tree(np.hstack([fixed.points, normals, own[:, :used]]))
        return cls(fixed, moving, tree, other[:, :used])

    @property
    def has_pattern(self) -> bool:
        """Whether colour says anything."""
        return bool(self.shades.size)

    def misfit(self, pose: Array) -> float:
        """Return the mean distance (m) between like parts, under a pose."""
        return float(self._matched(pose[None], self.moving.sample(1000))[0].mean())

    def starts(self, start: Array, from_anywhere: bool) -> Array:
        """Return the best few unlike poses, from near `start` or from any turn."""
        fixed, moving = self.fixed, self.moving
        poses = np.tile(start, (_ROUNDS[0][0] if from_anywhere else 2, 1, 1))
        poses[2:, :3, :3] = Rotation.random(len(poses), random_state=0).as_matrix()[2:]
        to, middle = fixed.points.mean(axis=0), moving.points.mean(axis=0)
        poses[1:, :3, 3] = to - poses[1:, :3, :3] @ middle
        if from_anywhere:  # which is exact for two whole scans
            poses[-_AXES:] = axes_poses(fixed, moving, start)[:_AXES]
        for kept, count, steps in _ROUNDS:
            poses, chosen = poses[:kept], moving.sample(count)
            for _ in range(steps):
                distances, nearest = self._matched(poses, chosen, _SLACK)
                weights = 1 / (1 + np.square(distances / np.median(distances, axis=1)[:, None]))
                poses = rigid_part(fixed.points[nearest], moving.points[chosen], weights)
            turns = Rotation.from_matrix(poses[:, :3, :3] @ start[:3, :3].T).magnitude()
            misfits = distances.mean(axis=1) * (1 + _TURN * turns)
            poses = poses[order := np.argsort(misfits)]
            places = poses[:, :3, :3] @ moving.points[chosen[:20]].T + poses[:, :3, 3:]
            apart = squareform(pdist(places.reshape(len(poses), -1))) / np.sqrt(20)
            unlike = ~np.tril(apart < _UNMATCHED * fixed.size / 2, -1).any(axis=1)
            poses, misfits = poses[unlike], misfits[order][unlike]
        return np.asarray(poses[misfits < _AS_GOOD * misfits[0]])

    def _matched(self, poses: Array, chosen: Array, slack: float = 0.0) -> tuple[Array, Array]:
        moving, size, turns = self.moving, self.fixed.size, poses[:, :3, :3].swapaxes(1, 2)
        points = moving.points[chosen] @ turns + poses[:, None, :3, 3]
        shades = np.tile(self.shades[chosen], (len(poses), 1, 1))
        queries = np.dstack([points, moving.normals[chosen] @ turns * size / _NORMAL, shades])
        distances, nearest = self.tree.nearest(np.concatenate(queries), slack=slack)
        distances = np.minimum(distances, _UNMATCHED * size) + 1e-9
        return distances.reshape(len(poses), -1), nearest.reshape(len(poses), -1)


def shades_of(surface: Surface) -> Array:
    """Return each patch's colour less the usual one, which a change of light leaves much alike."""
    if (colours := surface.scan.colours) is not None:
        lab = to_lab(cell_means(colours, surface.patch_of, surface.counts)) / _COLOUR
        if np.linalg.norm((lab := lab - np.median(lab, axis=0)).std(axis=0)) > _PLAIN:
            return np.asarray(lab)
    return np.empty((len(surface.points), 0))
