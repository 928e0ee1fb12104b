"""What one camera's two scans say of how the object moved: by depth, by texture and by outline."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from sograb_ros.colour import to_lab
from sograb_ros.geometry import Array, dot, transform_points
from sograb_ros.grasp.body.model import BodyModel, turned
from sograb_ros.grasp.points import cell_means
from sograb_ros.grasp.register.sight import Sight
from sograb_ros.grasp.register.starts import shades_of
from sograb_ros.grasp.register.surface import ALIKE, Surface
from sograb_ros.grasp.scan import MIN_POINTS
from sograb_ros.neighbours import Tree

_HOLDERS = 4  # points of the model's surface that carry each patch
_FINGER = 0.02  # m along a ray, from the back of a finger to what it touches
_RING = 9  # patches that give a slope of colour
_FLAT = 0.8  # a cosine; neighbours that agree less lie round an edge, whose shading is no texture
_RIM = 0.2  # `Surface.inward`, from which a patch's colour is mixed with what lies behind it
_CONTRAST = 1.5  # CIELAB from one patch to the next; a camera's noise leaves less
_GLARE = 97  # lightness, at which a highlight has burnt out


class Rows(NamedTuple):
    """Each says how far (m) a patch of the first scan has still to move along a unit vector."""

    patch: Array
    direction: Array
    gap: Array
    weight: Array  # from 0 to 1


@dataclass(frozen=True)
class Texture:
    """A scan's colours, less the smooth part that light gives them."""

    shades: Array  # (n, 3) CIELAB
    slopes: Array  # (n, 3, 3) the change of each of those for a metre along x, y and z

    @classmethod
    def of(cls, surface: Surface) -> Self:
        """Describe a scan's patches. Glare, creases and a scan with no colour have no slopes."""
        colours, ring, normals = surface.scan.colours, surface.neighbours, surface.normals
        if colours is None:
            return cls(np.zeros((len(ring), 3)), np.zeros((len(ring), 3, 3)))
        lab = to_lab(cell_means(colours, surface.patch_of, surface.counts)).astype(float)
        shades = lab - lab[ring].mean(axis=1)[ring].mean(axis=1)
        steps = (surface.points[ring[:, :_RING]] - surface.points[:, None]).swapaxes(1, 2)
        across = surface.pitch**2 * (100 * normals[..., None] * normals[:, None] + np.eye(3) / 100)
        changes = steps @ (shades[ring[:, :_RING]] - shades[:, None])
        slopes = np.linalg.solve(steps @ steps.swapaxes(1, 2) + across, changes)
        usable = np.einsum("nkj,nj->nk", normals[ring], normals).min(axis=1) > _FLAT
        usable &= lab[ring, 0].max(axis=1) < _GLARE
        usable &= np.linalg.norm(surface.inward, axis=1) < _RIM
        return cls(shades, slopes * usable[:, None, None])


class Pair:
    """Two scans from one camera. The first one's patches ride on the model, in its frame."""

    def __init__(self, model: BodyModel, old: Surface, new: Surface, pose: Array) -> None:
        self.old, self.new, self.pitch = old, new, max(old.pitch, new.pitch)
        self.rest, self._normals = old.moved(pose)
        self.points, self.normals = self.rest, self._normals
        self.holds = holders(model, self.rest, self.normals)
        self._levers = self.rest - self.holds @ model.surface.points
        flat = self.holds.astype(np.float32) @ model.surface_modes.reshape(len(model.areas), -1)
        self.modes = flat.reshape(len(self.rest), 3, -1)

        looks = [model.size * shades_of(each) for each in (old, new)]
        self._looks = [each[:, : min(each.shape[1] for each in looks)] for each in looks]
        first, self._texture = Texture.of(old), Texture.of(new)
        # Each patch's steepest change of colour: its way, its size and its hue.
        ways, slopes, hues = np.linalg.svd(first.slopes)
        self._marks = first.shades, ways[..., 0] @ pose[:3, :3].T, slopes[:, 0], hues[:, 0]
        scan = new.scan
        self._sights = [
            Sight.of(scan.only(scan.views == view), scan.occluders[scan.occluder_views == view])
            for view in np.flatnonzero(np.bincount(scan.views) >= MIN_POINTS)
        ]

    def move(self, displacements: Array, stretches: Array) -> None:
        """Carry the patches along with the model's surface."""
        own = (self.holds @ stretches.reshape(-1, 9)).reshape(-1, 3, 3)
        swing = np.einsum("nij,nj->ni", own, self._levers) - self._levers
        self.points = self.rest + self.holds @ displacements + swing
        self.normals = turned(self._normals, own)

    def match(self, pose: Array, reach: float) -> tuple[Rows, Rows, Rows]:
        """Return the rows of depth, texture and outline, once `pose` has placed the second scan.

        With a `reach` (m), a patch goes so much further for one that faces and looks as it does.
        """
        points, normals = self.new.moved(pose)
        facing, look = self.pitch + reach, float(reach > 0)
        sites = np.hstack([self.points, facing * self.normals, look * self._looks[0]])
        queries = np.hstack([points, facing * normals, look * self._looks[1]])
        patch = Tree(sites).nearest(queries)[1].astype(np.intp)
        offsets, own = points - self.points[patch], self.normals[patch]
        agreement = dot(own, normals)
        direction = own + normals * (agreement > ALIKE)[:, None]
        direction /= np.sqrt(dot(direction, direction))[:, None]
        gaps = dot(offsets, direction)
        aside = offsets - direction * gaps[:, None]
        # What lies over no patch of the first scan is new, and says nothing.
        apart = np.sqrt(dot(aside, aside)) + 1e-12
        weights = np.exp(-((apart / facing) ** 4)) * agreement.clip(0) ** (1 if reach else 4)
        depth = Rows(patch, direction, gaps, weights * ~self.new.stray)
        if reach:
            patterned = np.full(len(gaps), float(self._looks[0].shape[1] > 0))
            return depth, Rows(patch, aside / apart[:, None], apart, patterned), self._shrunk(pose)
        return depth, self._slid(depth, offsets, pose), self._shrunk(pose)

    def covered(self, pose: Array) -> Array:
        """Return which patches lie close behind something else, which may be pressing them."""
        points = transform_points(np.linalg.inv(pose), self.points)
        depths = np.min([sight.cover(points) for sight in self._sights] or [0 * points[:, 0]], 0)
        return np.asarray((depths > self.pitch) & (depths < _FINGER))

    def _slid(self, depth: Rows, offsets: Array, pose: Array) -> Rows:
        """Follow each change of colour that both scans show."""
        shades, way, slope, hue = (each[depth.patch] for each in self._marks)
        other = np.einsum("ni,nij,nj->n", way @ pose[:3, :3], self._texture.slopes, hue)
        shared = np.minimum(slope, other) > np.maximum(_CONTRAST / self.pitch, slope / 2)
        past = 2 * dot(self._texture.shades - shades, hue) / (slope + np.abs(other) + 1e-9)
        return Rows(depth.patch, way, dot(offsets, way) - past, depth.weight * shared)

    def _shrunk(self, pose: Array) -> Rows:
        """Pull in each patch that stands beside the outline, where a camera saw further."""
        points, out = transform_points(np.linalg.inv(pose), self.points), np.zeros_like(self.points)
        for sight in self._sights:
            _, past, own = sight.emptiness(points, self.pitch)
            out[past] = own
        out = out @ pose[:3, :3].T
        gaps = np.sqrt(dot(out, out))
        weights = (gaps > 0) * ~self.old.stray
        return Rows(np.arange(len(out)), -out / (gaps[:, None] + 1e-12), gaps, weights)


def holders(model: BodyModel, points: Array, normals: Array) -> sparse.csr_matrix:
    """Return the matrix that takes values from the model's surface to oriented points near it."""
    sites = np.hstack([model.surface.points, 2 * model.spacing * model.normals])
    queries = np.hstack([points, 2 * model.spacing * normals])
    distances, nearest = Tree(sites).nearest(queries, _HOLDERS)
    shares = 1 / (distances**2 + (model.spacing / 3) ** 2)
    shares /= shares.sum(axis=1, keepdims=True)
    layout = nearest.ravel(), np.arange(0, nearest.size + 1, _HOLDERS)
    return sparse.csr_matrix((shares.ravel(), *layout), (len(points), len(sites)))
