"""The loads on the object, with a normal prior whose variances are learnt (MacKay, 1992).

Each patch of surface has a load of its own, and these balance. So does a broad load: the pinch of
two flat fingers if their place is known, or else an even stress, as from a wide pad or a palm.
"""

from itertools import combinations_with_replacement

import numpy as np
from scipy import linalg, optimize

from sograb_ros.geometry import Array, dot
from sograb_ros.grasp.body.evidence import Evidence
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.model import BodyModel, rigid_motions
from sograb_ros.grasp.points import some

_FIRST_GUESS = 0.02  # of the size: the displacement that is expected before any point is matched
_PULLING = 0.5  # of a patch's variance, at each step; friction on a slope can look like a pull
_FRICTION = 0.3  # a load's part along the surface, over its part across
_TOUCH = 0.01  # of the size; no surface is known well enough to be pressed less deep
_CONTACTS = 240  # points at which the fingers may press
_LOCAL = 0.5  # how far a loaded point sinks past the modes, in its load over modulus and spacing
_CAUTION = 2.0  # times the learnt variance, for the uncertainties
_DETECTABLE = 1.0  # loads that the scans could show, which are allowed for though none did
_UNEVEN = 0.15  # of an even stress, which only stands for a load of unknown extent
_DRAWS = 16  # other fits that the scan allows; their spread is known to a fifth


class Loads:
    """Its unknowns are three for each patch, and then those of the broad load."""

    def __init__(self, model: BodyModel) -> None:
        self.expected = np.ones(model.patches.shape[0])  # relative variances, known beforehand
        out = model.patches @ model.normals
        self._out = out / np.linalg.norm(out, axis=1, keepdims=True)
        across = self._out[:, :, None] * self._out[:, None]
        self._frames = across + _FRICTION * (np.eye(3) - across)
        rigid = rigid_motions(model.surface.points / model.size).reshape(-1, 18)
        self._wrench, self._model = self._framed((model.patches @ rigid).reshape(-1, 6).T), model
        self._response = self._framed(model.response)
        softest = np.sqrt(3 * np.mean(model.surface_modes[..., 0] ** 2))
        spread = _FIRST_GUESS * model.size / softest / np.linalg.norm(self._response[0])
        self._learnt, self._count = np.full(len(out), spread**2), 3 * len(out)
        self._pinch_spread = spread * len(out) / 3  # so wide that the scans decide the pinch
        self.pinch = np.zeros_like(model.normals)
        axes = combinations_with_replacement(np.eye(3), 2)
        stresses = np.array([np.outer(a, b) + np.outer(b, a) for a, b in axes])  # these make up any
        self._stresses = stresses / np.linalg.norm(stresses, axis=(1, 2), keepdims=True)
        self._broad = (model.normals * model.areas[:, None]) @ self._stresses  # (6, n, 3) N
        self._broad_weights = np.array([model.weights_under(each) for each in self._broad])
        self._broad_learnt = _FIRST_GUESS

    def press(self, pinch: Array) -> None:
        """Take the (n, 3) shares of a pinch for the broad load."""
        self.pinch, self._broad, self._broad_learnt = pinch, pinch[None], self._pinch_spread
        self._broad_weights = self._model.weights_under(pinch)[None]

    def solve(self, evidence: Evidence, lessons: int) -> Array:
        """Return the modes' weights under the likeliest loads, and learn how large those may be."""
        self._target, self._shown = evidence.target, evidence.root @ self._response
        self._broad_shown = evidence.root @ self._broad_weights.T
        for _ in range(lessons):
            detectable, broadly = self._condition()
            own, broad = np.split(self._best, [self._count])
            pulling = dot(own.reshape(-1, 3), self._out) > 0
            overall = (own @ own + 1e-9) / (detectable + 1e-9)
            self._learnt *= overall * np.where(pulling, _PULLING, 1)
            if len(broad) > 1:
                overall = (broad @ broad + 1e-9) / (broadly + 1e-9)
                # One lesson goes with rough matches, which do not yet show what kind it is.
                may_be = lessons == 1 or _is_squeeze(np.tensordot(broad, self._stresses, 1))
                self._broad_learnt *= np.sqrt(overall) if may_be else _PULLING
        self._found = self._solutions(self._best[None])
        return np.asarray(self._found[0][0])

    def draws(self) -> tuple[Array, Array]:
        """Return the last solution, and then others that the scan allows: weights, and loads (N).

        Learning rules out loads that the scan merely fails to show, so these are drawn without it.
        """
        usual = self._learnt @ self.expected / self.expected.sum()
        self._learnt = _CAUTION * (self._learnt + usual) / 2
        detectable, broadly = self._condition()
        self._learnt *= max(_DETECTABLE / detectable, 1)
        if len(self._broad) > 1:
            self._broad_learnt *= np.sqrt(max(_DETECTABLE / broadly, _CAUTION))
        self._condition()
        random = np.random.default_rng(0)
        prior = random.standard_normal((_DRAWS, len(self._best)))
        prior[:, : self._count] = self._balanced(prior[:, : self._count])
        seen = prior @ self._effect.T + random.standard_normal((_DRAWS, len(self._target)))
        others = self._best + prior - seen @ self._precision @ self._effect
        if len(self._broad) > 1:
            others[:, self._count :] *= random.normal(1, _UNEVEN, (_DRAWS, 1))
        weights, loads = self._solutions(others)
        return np.vstack([self._found[0], weights]), np.vstack([self._found[1], loads])

    def _condition(self) -> list[float]:
        """Find the likeliest unknowns, over their spreads. Return how many of each kind show."""
        self._spreads = np.sqrt(self._learnt * self.expected).repeat(3)
        self._unbalanced = np.linalg.qr((self._wrench * self._spreads).T)[0]
        self._broad_spread = self._broad_learnt
        effects = (
            self._balanced(self._shown * self._spreads),
            self._broad_shown * self._broad_spread,
        )
        parts, self._effect = [each @ each.T for each in effects], np.hstack(effects)
        root = linalg.cholesky(sum(parts) + np.eye(len(self._target)), lower=True)
        whiten = linalg.lapack.dtrtri(root, lower=1)[0]
        self._precision = whiten.T @ whiten
        self._best = whiten @ self._target @ whiten @ self._effect
        return [float(np.vdot(self._precision, each)) for each in parts]

    def _solutions(self, unknowns: Array) -> tuple[Array, Array]:
        """Return the modes' weights, and the loads on the surface's points."""
        model, own = self._model, self._framed(unknowns[:, : self._count] * self._spreads)
        broad = unknowns[:, self._count :] * self._broad_spread
        loads = np.array([model.patches.T @ each.reshape(-1, 3) for each in own])
        weights = own @ model.response.T + broad @ self._broad_weights
        return weights, loads + np.tensordot(broad, self._broad, 1)

    def _balanced(self, rows: Array) -> Array:
        return np.asarray(rows - rows @ self._unbalanced @ self._unbalanced.T)

    def _framed(self, rows: Array) -> Array:
        by_patch = rows.reshape(len(rows), -1, 3).swapaxes(0, 1)
        return np.asarray((by_patch @ self._frames).swapaxes(0, 1).reshape(len(rows), -1))


def _is_squeeze(stress: Array) -> bool:
    """Whether it is nearer a squeeze (-2, 1, 1) than a shear (-1, 0, 1). Pressure hardly shows."""
    least, _, most = np.linalg.eigvalsh(stress) - np.trace(stress) / 3
    return bool(most < -0.75 * least)


def pinch_of(model: BodyModel, fingers: Fingers, points: Array, normals: Array) -> Array:
    """Return how two flat pads share 1 N each among the surface's `points`, squeezed as they are.

    That is the contact problem: each point is pushed back to its pad, and none is pulled.
    """
    axis, sides = fingers.pose[:3, 1], fingers.pads(points, normals)
    loads, rest = np.zeros_like(points), sides * (model.surface.points @ axis)
    if not (1 in sides and -1 in sides):
        return loads
    ends, now = (
        np.array([each[sides == side].max() for side in (1, -1)])
        for each in (rest, sides * (points @ axis))
    )
    closed = max(np.sum(ends - now), _TOUCH * model.size)
    overlaps = rest - np.where(sides > 0, *ends) + closed / 2
    near = np.flatnonzero((sides != 0) & (overlaps > -closed / 2))
    used = some(near, _CONTACTS)
    pushes = -np.outer(sides[used], axis)
    give = np.einsum("nj,njk->nk", pushes, model.surface_modes[used])
    width = model.spacing * np.sqrt(len(near) / len(used))
    compliance = give @ give.T + _LOCAL / width * np.eye(len(used))
    compliance += 100 * compliance.max() * np.outer(sides[used], sides[used])  # so they balance
    root = linalg.cholesky(compliance / compliance.max())
    sizes = optimize.nnls(root, linalg.solve_triangular(root, overlaps[used], "T"), maxiter=5000)[0]
    loads[used] = 2 * pushes * sizes[:, None] / (sizes.sum() + 1e-30)
    return loads
