"""Weigh what the cameras saw against their own errors, which are learnt from the same scans.

A camera's error is scatter, and a smooth field that does not average out. No elastic body makes
the field's short ripples, so they show how high it is.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from sograb_ros.geometry import SIGMAS_PER_MEDIAN, Array
from sograb_ros.grasp.body.matching import Pair, Rows
from sograb_ros.grasp.body.model import BodyModel
from sograb_ros.grasp.points import cell_means, voxel_cells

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
        self.amounts = np.zeros(self._bumps.shape[1] + 3 * self._swells.shape[1] + 3)
        # Standard deviations (m): of the shift, of the ripples, and the least of those.
        self._shift = 1e-6 + _ASKEW * moved + _ASIDE * size * turn
        self.height, self.least = 0.002 * size, 0.0

    def design(self, rows: Rows, of_depth: bool) -> Array:
        """Return what each of its unknowns adds to the gaps."""
        aside = self._swells[rows.patch, None] * (rows.direction * (not of_depth))[..., None]
        parts = self._bumps[rows.patch] * of_depth, aside.reshape(len(aside), -1), rows.direction
        return np.hstack(parts, dtype=np.float32)

    def variances(self) -> Array:
        """Return those of its unknowns."""
        return np.square(np.repeat([self.height, self._shift], [len(self.amounts) - 3, 3]))

    def learn(self, known: Array) -> None:
        """Take the ripples' height from their amounts, given how well (0 to 1) each is known."""
        squares = np.square(self.amounts[: self._ripples]).sum()
        self.height = max(np.sqrt(squares / max(known[: self._ripples].sum(), 1)), self.least, 1e-6)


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
        self.found = [pair.match(pose, reach) for pair, _ in cameras]
        self._errors, count = [errors for _, errors in cameras], len(weights)
        ends = count + 6 + np.cumsum([0, *(len(each.amounts) for each in self._errors)])
        normal, slope = np.zeros((ends[-1],) * 2), np.zeros(ends[-1])
        for (pair, errors), found, start in zip(cameras, self.found, ends, strict=False):
            used = np.r_[: count + 6, start : start + len(errors.amounts)]
            for design, gaps in _equations(pair, errors, found, model.size, reach):
                normal[np.ix_(used, used)] += design.T @ design
                slope[used] += design.T @ (gaps + design[:, :count] @ weights)

        # A step of a thirtieth of the size, or of a radian, costs as much as one point's noise.
        damping = 1e3 * np.repeat([model.size**-2, 1], 3)
        prior = np.concatenate([damping, *(1 / each.variances() for each in self._errors)])
        doubt = np.linalg.inv(normal[count:, count:] + np.diag(prior))
        self._splits, self._known = ends[:-1] - count, 1 - prior * doubt.diagonal()
        link = normal[count:, :count]
        self._rest, self._rest_per_weight = doubt @ slope[count:], doubt @ link
        own = normal[:count, :count] - link.T @ self._rest_per_weight
        self.root = linalg.cholesky(own + 1e-10 * own.trace() * np.eye(count))
        self.target = linalg.solve_triangular(self.root, slope[:count] - link.T @ self._rest, "T")

    def add(self, row: Array, value: float, deviation: float) -> None:
        """Take in one more measurement, that `row @ w` is `value`."""
        self.root = np.vstack([self.root, row / deviation])
        self.target = np.append(self.target, value / deviation)

    def step(self, weights: Array, learn: bool) -> Array:
        """Settle the cameras' errors, and return the 4x4 that moves the second scan to suit."""
        step, *amounts = np.split(self._rest - self._rest_per_weight @ weights, self._splits)
        for errors, own, start in zip(self._errors, amounts, self._splits, strict=True):
            errors.amounts = own
            if learn:
                errors.learn(self._known[start:])
        pose = np.eye(4)
        pose[:3, :3] = Rotation.from_rotvec(-step[3:]).as_matrix()
        pose[:3, 3] = -pose[:3, :3] @ step[:3]
        return pose


def _equations(
    pair: Pair, errors: Errors, found: Sequence[Rows], size: float, reach: float
) -> Iterator[tuple[Array, Array]]:
    """Yield rows over the modes, the pose and the errors, with their gaps, over their noise."""
    moved = np.sqrt(3 * np.mean((pair.points - pair.rest) ** 2))
    least = np.hypot(_FLOOR * size, _MODEL_ERROR * moved)
    for every, kind, rough in zip(found, ("depth", "texture", "outline"), _ROUGH, strict=True):
        if len((rows := Rows(*(each[every.weight > 0.02] for each in every))).gap) < _FEWEST:
            continue
        camera = errors.design(rows, kind == "depth")
        left = rows.gap - camera @ errors.amounts
        scatter = SIGMAS_PER_MEDIAN * float(np.median(np.abs(left)))
        scatter = {"texture": max(scatter, pair.pitch / 5), "outline": pair.pitch}.get(
            kind, scatter
        )
        width = max(_CAUCHY * np.hypot(scatter, least), 2 * reach, 2 * moved * (kind == "outline"))
        shares = rows.weight / (1 + (left / width) ** 2)
        sharing = _OUTLINE if kind == "outline" else _sharing(pair, rows.patch, left * shares)
        if kind == "depth":
            errors.least = _SMOOTH * scatter * np.sqrt(1 - 1 / sharing)
        scale = np.sqrt(shares / (rough * reach**2 or sharing * scatter**2 + (2 * least) ** 2))
        along = rows.direction.astype(np.float32)
        modes = (along[:, None] @ pair.modes[rows.patch])[:, 0]
        design = np.hstack([modes, along, np.cross(pair.points[rows.patch], along), camera])
        yield design * scale[:, None], rows.gap * scale


def _sharing(pair: Pair, patch: Array, gaps: Array) -> float:
    """Return how many rows share one error, from how alike those of neighbours are."""
    around = np.bincount(patch, gaps, len(pair.rest))[pair.old.neighbours].sum(axis=1)
    return max(float(gaps @ around[patch] / (gaps @ gaps + 1e-30)), 1)
