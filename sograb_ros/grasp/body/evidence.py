"""Weigh what the cameras saw against their own errors, which are learnt from the same scans.

A camera's error is scatter, and a smooth field that does not average out. No elastic body makes
the field's short ripples, so they show how high it is.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from sograb_ros.geometry import SIGMAS_PER_MEDIAN, Array, dot
from sograb_ros.grasp.body.matching import Pair, Rows
from sograb_ros.grasp.body.model import BodyModel
from sograb_ros.grasp.points import cell_means, voxel_cells
from sograb_ros.threads import side_by_side

_CAUCHY = 2.0  # standard deviations at which a gap weighs half
_FLOOR = 0.0005  # of the size: the error of taking the surface for flat patches
_MODEL_ERROR = 0.03  # of the RMS displacement: finer detail is not the model's to explain
_FEWEST = 5  # rows, which give their own scatter
# The field's waves on real cameras: each width, over the object's size, and its relative height.
_WAVES = {0.13: 1.0, 0.3: 1.3, 0.7: 1.7}
_LEFT_OVER = 0.2  # of a wave, on an object that has stayed where it was
# What is left of a camera's calibration error: a turn (rad), and a shift over the object's size.
_ASKEW, _ASIDE = 0.003, 0.02
_AT_THE_RIM = 8  # how much the ripples grow with `Surface.inward`, as cameras blur an outline
_SMOOTH = 0.6  # of the scatter that neighbours share, the least height of the ripples
_OUTLINE = 6  # patches beside an outline that share one error
_ROUGH = 1.0, 3.0, 0.3  # variances of a far match's depth, texture and outline, in its reach²


class Errors:
    """One camera's smooth error, as bumps over the first scan, and its shift against the others."""

    def __init__(self, pair: Pair, size: float, moved: float, turn: float) -> None:
        """Expect those of an object that has `moved` (m) and made a `turn` (rad) since."""
        bumps = list[Array]()
        for width, height in _WAVES.items():
            centres = cell_means(pair.rest, *voxel_cells(pair.rest, width * size))
            each = np.exp(-cdist(pair.rest, centres, "sqeuclidean") / (0.8 * width * size) ** 2)
            if bumps:  # a wave that the object has not crossed is met twice, and cancels
                height *= np.clip((moved / size + turn) / width, _LEFT_OVER, 1)
            bumps.append(height * each / np.sqrt(np.square(each).sum(axis=1).mean()))
        rim = 1 + _AT_THE_RIM * np.linalg.norm(pair.old.inward, axis=1)[pair.old.neighbours].mean(1)
        bumps[0] *= rim[:, None] / np.median(rim)
        self._bumps, self._ripples = np.hstack(bumps).astype(np.float32), bumps[0].shape[1]
        self._swells = self._bumps[:, self._ripples :]  # these move the picture sideways too
        # The bumps' amounts across the surface and along it, and the shift (m).
        self.amounts = [np.zeros(self._bumps.shape[1]), np.zeros(3 * self._swells.shape[1])]
        self.shift = np.zeros(3)
        # Standard deviations (m): of the shift, of the ripples, and the least of those.
        self.aside = 1e-6 + _ASKEW * moved + _ASIDE * size * turn
        self.height, self.least = 0.002 * size, 0.0

    def design(self, rows: Rows, sideways: bool) -> Array:
        """Return what each of its bumps adds to the gaps."""
        if not sideways:
            return self._bumps.take(rows.patch, axis=0)
        each = self._swells[rows.patch, None] * rows.direction[..., None]
        return np.asarray(each.reshape(len(each), -1))

    def learn(self, known: Array) -> None:
        """Take the ripples' height from their amounts, given how well (0 to 1) each is known."""
        squares = np.square(self.amounts[0][: self._ripples]).sum()
        self.height = max(np.sqrt(squares / max(known[: self._ripples].sum(), 1)), self.least, 1e-6)


class _Marginal:
    """Normal equations less their first unknowns, which have a normal prior of zero mean.

    The last column is the right-hand side.
    """

    def __init__(self, normal: Array, precisions: Array) -> None:
        count, self._precisions = len(precisions), precisions
        self.doubt = np.linalg.inv(normal[:count, :count] + np.diag(precisions))
        self.gain = self.doubt @ normal[:count, count:]
        self.normal = normal[count:, count:] - normal[count:, :count] @ self.gain

    def solved(self, *others: Array) -> Array:
        """Return the first unknowns, given the others."""
        return np.asarray(self.gain[:, -1] - self.gain[:, :-1] @ np.concatenate(others))

    def known(self, doubt: Array) -> Array:
        """Return how well (0 to 1) each is known, given the covariance of the next few."""
        gain = self.gain[:, : len(doubt)]
        return np.asarray(1 - self._precisions * (self.doubt.diagonal() + dot(gain @ doubt, gain)))


class Evidence:
    """What the scans say of the modes' weights w, whatever the pose: `root @ w ≈ target`."""

    def __init__(
        self,
        model: BodyModel,
        cameras: Sequence[tuple[Pair, Errors]],
        pose: Array,
        weights: Array,
        reach: float,
    ) -> None:
        def weighed(camera: tuple[Pair, Errors]) -> tuple[Sequence[Rows], list[_Marginal]]:
            found = camera[0].match(pose, reach)
            return found, list(_marginals(*camera, found, weights, model.size, reach))

        self.found, self._fields = zip(*side_by_side(weighed, cameras), strict=True)
        self._errors, count = [errors for _, errors in cameras], len(weights)
        # The unknowns: each camera's shift, a step of the pose, and the modes' weights.
        first = 3 * len(cameras)
        self._own = [np.r_[start : start + 3, first : first + 6] for start in range(0, first, 3)]
        normal = np.zeros((first + 6 + count + 1,) * 2)
        for own, fields in zip(self._own, self._fields, strict=True):
            used = np.r_[own, first + 6 : len(normal)]
            normal[np.ix_(used, used)] += sum(each.normal for each in fields)
        # A step of a thirtieth of the size, or of a radian, costs as much as one point's noise.
        precisions = [*(each.aside**-2 for each in self._errors), 1e3 * model.size**-2, 1e3]
        self._rigid = _Marginal(normal, np.repeat(precisions, 3))
        left, slope = np.split(self._rigid.normal[:count], [count], axis=1)
        self.root = linalg.cholesky(left + 1e-10 * left.trace() * np.eye(count))
        self.target = linalg.solve_triangular(self.root, slope[:, 0], "T")

    def add(self, row: Array, value: float, deviation: float) -> None:
        """Take in one more measurement, that `row @ w` is `value`."""
        self.root = np.vstack([self.root, row / deviation])
        self.target = np.append(self.target, value / deviation)

    def step(self, weights: Array, learn: bool) -> Array:
        """Settle the cameras' errors, and return the 4x4 that moves the second scan to suit."""
        rigid = self._rigid.solved(weights)
        for errors, fields, own in zip(self._errors, self._fields, self._own, strict=True):
            errors.shift = rigid[own[:3]]
            errors.amounts = [each.solved(rigid[own], weights) for each in fields]
            if learn:
                errors.learn(fields[0].known(self._rigid.doubt[np.ix_(own, own)]))
        pose = np.eye(4)
        pose[:3, :3] = Rotation.from_rotvec(-rigid[-3:]).as_matrix()
        pose[:3, 3] = -pose[:3, :3] @ rigid[-6:-3]
        return pose


def _marginals(
    pair: Pair, errors: Errors, found: Sequence[Rows], weights: Array, size: float, reach: float
) -> Iterator[_Marginal]:
    """Yield the equations across the surface, and then along it, less the camera's bumps.

    Their unknowns are its shift, a step of the pose, and the modes' weights.
    """
    moved = np.sqrt(3 * np.mean((pair.points - pair.rest) ** 2))
    least = np.hypot(_FLOOR * size, _MODEL_ERROR * moved)
    normals = [np.zeros((len(each) + 9 + len(weights) + 1,) * 2) for each in errors.amounts]
    for every, kind, rough in zip(found, ("depth", "texture", "outline"), _ROUGH, strict=True):
        if len((rows := Rows(*(each[every.weight > 0.02] for each in every))).gap) < _FEWEST:
            continue
        camera = errors.design(rows, sideways := kind != "depth")
        left = rows.gap - camera @ errors.amounts[sideways] - rows.direction @ errors.shift
        scatter = SIGMAS_PER_MEDIAN * float(np.median(np.abs(left)))
        if sideways:
            scatter = pair.pitch if kind == "outline" else max(scatter, pair.pitch / 5)
        width = max(_CAUCHY * np.hypot(scatter, least), 2 * reach, 2 * moved * (kind == "outline"))
        shares = rows.weight / (1 + (left / width) ** 2)
        sharing = _OUTLINE if kind == "outline" else _sharing(pair, rows.patch, left * shares)
        if not sideways:
            errors.least = _SMOOTH * scatter * np.sqrt(1 - 1 / sharing)
        along, levers = rows.direction, np.cross(pair.points[rows.patch], rows.direction)
        modes = (along[:, None].astype(np.float32) @ pair.modes.take(rows.patch, axis=0))[:, 0]
        design = np.column_stack([camera, along, along, levers, modes, rows.gap + modes @ weights])
        variance = rough * reach**2 or sharing * scatter**2 + (2 * least) ** 2
        design *= np.sqrt(shares / variance)[:, None]
        normals[sideways] += design.T @ design
    for normal, amounts in zip(normals, errors.amounts, strict=True):
        yield _Marginal(normal, np.full(len(amounts), errors.height**-2))


def _sharing(pair: Pair, patch: Array, gaps: Array) -> float:
    """Return how many rows share one error, from how alike those of neighbours are."""
    around = np.bincount(patch, gaps, len(pair.rest))[pair.old.neighbours].sum(axis=1)
    return max(float(gaps @ around[patch] / (gaps @ gaps + 1e-30)), 1)
