"""Fit the loads that bend the ungrasped object into the grasped scan.

Each patch of surface may carry a load, and the loads balance. A load is expected where no camera
sees, since something may be touching the object there, and it is expected to push. How large the
loads may be is learnt from the scan (MacKay's evidence method), so noise is not taken for them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from sograb_ros.geometry import Array
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.matching import Cloud, Matches, coherent_gaps, in_view, match, undo
from sograb_ros.grasp.body.model import BodyModel, rigid_motions
from sograb_ros.grasp.body.reference import Reference, precisions

# Each step: how far a match may reach, as a share of the size, and the scan's points that it uses.
_ROUGH_STEPS = ((0.1, 1500), (0.05, 1500), (0.025, 1500), (0.012, 1500))
_FINE_STEPS = ((0.0, 5000), (0.0, 5000), (0.0, None))
_FIRST_GUESS = 0.05  # of the size: the displacement that is expected before any point is matched
# Variances of a load, over that of one which pushes on hidden surface between the fingers.
_IN_VIEW = 0.03  # not 0: a patch is wider than a thin finger, and scans made all round hide nothing
_AWAY = 0.01  # from the fingers, where only the object's weight acts
_PULLING = 0.5  # at each step; friction on a slope can look like a pull
_FRICTION = 0.5  # a load's part along the surface, over its part across
_MODEL_ERROR = 0.05  # of the RMS displacement: finer detail than this is not the model's to explain
# A real scanner's errors are smooth, and do not average out. The ungrasped scan's local gaps show
# how large they are, up to a quarter of its noise; larger gaps are the print's own.
_SHARED = 12.0  # the root of how many points of the surface share one such error
_CAUTION = 2.0  # times the learnt variance, for the uncertainties
_DRAWS = 16  # other fits that the scan allows; their spread is known to a fifth


@dataclass(frozen=True)
class Squeeze:
    """The grasped object, in the model's frame and for a modulus of 1 Pa."""

    pose: Array  # 4x4, moves the grasped scan onto the model
    loads: Array  # (1 + draws, patches, 3) N: the best fit, then others that the scan allows
    weights: Array  # (1 + draws, modes): the same, as the model's modes
    field: Array  # (splines, 3) m, the best fit's displacement
    points: Array  # (n, 3) m, its surface
    seen: Array  # (n,) which of those points the grasped scan shows
    touched: Array  # (patches,) the share of each that the fingers can reach; ones if unknown
    matches: Matches  # of the scan to that surface
    misfit: float  # m RMS, of the gaps between them that are not noise


def fit_squeeze(
    model: BodyModel, reference: Reference, cloud: Cloud, pose: Array, fingers: Fingers | None
) -> Squeeze:
    """Start from `pose`, which lays the cloud roughly on the model, and match and solve in turn."""
    loads, weights = _Loads(model), np.zeros(len(model.response))
    points, normals, touched = reference.points, model.normals, np.ones(model.patches.shape[0])
    for step, (share, count) in enumerate(_ROUGH_STEPS + _FINE_STEPS):
        reach = share * model.size
        found = match(cloud.placed(pose, count), points, normals, model.spacing, reach)
        if step in (0, len(_ROUGH_STEPS)):
            if fingers:
                touched = model.patches @ fingers.moved(pose).can_touch(points, normals)
            hidden = _IN_VIEW ** (model.patches @ in_view(found, points, normals, model.spacing))
            loads.expected = hidden * np.maximum(touched, _AWAY)
        evidence = _Evidence(model, reference, found, points, normals, weights, reach)
        for _ in range(1 if reach else 2):
            weights = loads.solve(evidence, learn=step > 0)
        pose = undo(evidence.rigid_step(weights)) @ pose
        field = model.field(weights)
        points, normals = (
            reference.points + model.surface.values @ field,
            model.turned_normals(field),
        )
    # A rim bounds the surface from one side only, so it lends the fit no certainty.
    found = match(cloud.placed(pose), points, normals, model.spacing, rims=False)
    evidence = _Evidence(model, reference, found, points, normals, weights)
    seen, drawn = in_view(found, points, normals, model.spacing), loads.draws(evidence)
    misfit = coherent_gaps(found, found.means, points, normals, model.spacing)[2]
    weights = drawn.reshape(len(drawn), -1) @ model.response.T
    return Squeeze(pose, drawn, weights, field, points, seen, touched, found, misfit)


class _Evidence:
    """What the matches say of the modes' weights w, whatever the pose: `root @ w ≈ target`."""

    def __init__(
        self,
        model: BodyModel,
        reference: Reference,
        found: Matches,
        points: Array,
        normals: Array,
        weights: Array,
        reach: float = 0.0,
    ) -> None:
        moved = 3 * np.mean((points - reference.points) ** 2)
        # The reference's errors are shared by neighbours, so they count several times over.
        doubt = 4 * reference.variances + (0.1 * reach) ** 2 + _MODEL_ERROR**2 * moved
        doubt += (_SHARED * min(reference.bumps, reference.matches.noise / 4)) ** 2
        used = np.flatnonzero(found.counts)
        scale = np.sqrt(precisions(found, model, doubt)[used])
        along = normals[used] * scale[:, None]
        rows = (along.astype(np.float32)[:, None] @ model.surface_modes[used])[:, 0].astype(float)
        rigid = np.einsum("nj,njk->nk", along, rigid_motions(points[used]))
        gaps = found.means[used] * scale + rows @ weights
        # A step of a thirtieth of the size, or of a radian, costs as much as one point's noise.
        damping = 1e3 * np.diag(np.repeat([model.size**-2, 1], 3))
        to_pose = np.linalg.solve(rigid.T @ rigid + damping, rigid.T)
        self._step, self._step_per_weight = to_pose @ gaps, to_pose @ rows
        normal = rows.T @ rows - (rows.T @ rigid) @ self._step_per_weight
        normal[np.diag_indices_from(normal)] += 1e-12 * normal.trace()
        self.root = linalg.cholesky(normal)
        self.target = linalg.solve_triangular(self.root, rows.T @ (gaps - rigid @ self._step), "T")

    def rigid_step(self, weights: Array) -> Array:
        """Return the surface's shift and turn that go best with these weights."""
        return np.asarray(self._step - self._step_per_weight @ weights)


class _Loads:
    """The loads on the patches, with a normal prior whose variances are learnt."""

    def __init__(self, model: BodyModel) -> None:
        self.expected = np.ones(model.patches.shape[0])  # relative variances, known beforehand
        out = model.patches @ model.normals
        self._out = out / np.linalg.norm(out, axis=1, keepdims=True)
        across = self._out[:, :, None] * self._out[:, None]
        self._frames = across + _FRICTION * (np.eye(3) - across)
        rigid = rigid_motions(model.surface.points / model.size).reshape(-1, 18)
        self._wrench = self._framed((model.patches @ rigid).reshape(-1, 6).T)
        self._response = self._framed(model.response)
        softest = np.sqrt(3 * np.mean(model.surface_modes[..., 0] ** 2))
        spread = _FIRST_GUESS * model.size / softest / np.linalg.norm(self._response[0])
        self._learnt = np.full(len(out), spread**2)

    def solve(self, evidence: _Evidence, learn: bool) -> Array:
        """Return the modes' weights under the likeliest balanced loads."""
        self._spreads = np.sqrt(self._learnt * self.expected).repeat(3)
        self._unbalanced = np.linalg.qr((self._wrench * self._spreads).T)[0]
        effect = self._balanced(evidence.root @ (self._response * self._spreads))
        root = linalg.cholesky(effect @ effect.T + np.eye(len(effect)), lower=True)
        self._whiten = linalg.lapack.dtrtri(root, lower=1)[0]
        self._gain = self._whiten @ effect
        self._best = (self._whiten @ evidence.target) @ self._gain  # in units of the spreads
        if learn:
            overall = (self._best @ self._best + 1e-12) / (np.sum(self._gain**2) + 1e-12)
            pulling = (self._best.reshape(-1, 3) * self._out).sum(axis=1) > 0
            self._learnt = self._learnt * overall * np.where(pulling, _PULLING, 1)
        return np.asarray(self._response @ (self._best * self._spreads))

    def draws(self, evidence: _Evidence) -> Array:
        """Return the last solution, and then others that the scan allows, as (n, patches, 3) N.

        Learning rules out loads that the scan merely fails to show, so these are drawn without it.
        """
        best = self._best * self._spreads
        usual = self._learnt @ self.expected / self.expected.sum()
        self._learnt = _CAUTION * (self._learnt + usual) / 2
        self.solve(evidence, learn=False)
        random = np.random.default_rng(0)
        prior = self._balanced(random.standard_normal((_DRAWS, len(self._best))))
        noise = random.standard_normal((_DRAWS, len(self._whiten))) @ self._whiten.T
        others = self._best + prior - (prior @ self._gain.T + noise) @ self._gain
        loads = np.vstack([best, others * self._spreads]).reshape(1 + _DRAWS, -1, 3)
        return np.asarray(np.einsum("pij,npj->npi", self._frames, loads))

    def _balanced(self, rows: Array) -> Array:
        return np.asarray(rows - rows @ self._unbalanced @ self._unbalanced.T)

    def _framed(self, rows: Array) -> Array:
        by_patch = rows.reshape(len(rows), -1, 3).swapaxes(0, 1)
        return np.asarray((by_patch @ self._frames).swapaxes(0, 1).reshape(len(rows), -1))
