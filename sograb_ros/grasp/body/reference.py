"""The object as it stood before the grasp: its mesh, corrected to the ungrasped scan."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.geometry import Array
from sograb_ros.grasp.body.matching import Cloud, Matches, coherent_gaps, in_view, match, undo
from sograb_ros.grasp.body.model import BodyModel, rigid_motions

_SAG_MODES = 24  # the softest, which are those that weight can give
_EXPECTED = 0.01  # of the size: the usual error of a print's scale or thickness, or its sag
# Each step: the points of the scan that it uses, and whether rims count. Noisy ones bend a limb.
_STEPS = ((1500, True), (1500, True), (3000, False), (3000, False), (None, False))
_FLOOR = 0.0005  # of the size: the error of taking the surface for flat discs
_POSE, _SCALE, _SAG = slice(6), 6, slice(8, None)  # places among the unknowns; 7 is the thickness


@dataclass(frozen=True)
class Reference:
    """The surface that the grasp is measured from, and how it departs from the mesh."""

    pose: Array  # 4x4, moves the ungrasped scan onto the model
    points: Array  # (n, 3) m
    seen: Array  # (n,) which of them the ungrasped scan shows
    scale: float  # of the print over the mesh
    warp: float  # m RMS by which the seen surface departs from the scaled mesh
    bumps: float  # m RMS, the part of that which is local
    matches: Matches  # of the scan to the surface
    variances: Array  # (n,) m², of each point's place along its normal


def fit_reference(model: BodyModel, cloud: Cloud, pose: Array) -> Reference:
    """From the cloud's rough `pose`, fit scale, thickness and sag, then what differs locally."""
    surface, normals, size = model.surface.points, model.normals, model.size
    soft = model.surface_modes[..., :_SAG_MODES]
    sag = soft / np.sqrt(3 * np.mean(soft[..., 0] ** 2))
    departures = np.concatenate([2 * surface[..., None] / size, normals[..., None], sag], axis=2)
    motions = np.concatenate([rigid_motions(surface), _EXPECTED * size * departures], axis=2)
    rows = np.einsum("nj,njk->nk", normals, motions)
    prior = np.r_[np.full(3, size**-2), np.ones(rows.shape[1] - 3)]  # inverse variances
    amounts, points = np.zeros(rows.shape[1]), surface
    for count, rims in _STEPS:
        found = match(cloud.placed(pose, count), points, normals, model.spacing, rims=rims)
        weighted = rows.T * precisions(found, model, 0.0)
        covariance = np.linalg.inv(weighted @ rows + np.diag(prior))
        step = covariance @ (weighted @ found.means - prior * amounts)
        amounts += step
        pose, amounts[_POSE] = undo(step) @ pose, 0
        points = surface + motions @ amounts
        # As much sag is expected as the scan shows, or its noise would bend the hidden parts.
        known = np.sum(1 - prior[_SAG] * covariance.diagonal()[_SAG])
        prior[_SAG] = np.clip(known / (amounts[_SAG] @ amounts[_SAG] + 1e-12), 1, 1e6)

    left = found.means - rows @ step
    local, variances, bumps = coherent_gaps(found, left, surface, normals, model.spacing)
    points = points + local[:, None] * normals
    seen = in_view(found, points, normals, model.spacing)
    # Scale and thickness can stand in for each other, so the size is judged by scale alone.
    similar, off = rows[seen, : _SCALE + 1], np.einsum("nj,nj->n", points - surface, normals)[seen]
    best = np.linalg.solve(
        similar.T @ similar + _FLOOR**2 * size**2 * np.diag(prior[: _SCALE + 1]), similar.T @ off
    )
    return Reference(
        pose=pose,
        points=points,
        seen=seen,
        scale=float(1 + 2 * _EXPECTED * best[_SCALE]),
        warp=float(np.linalg.norm(off - similar @ best) / np.sqrt(max(len(off), 1))),
        bumps=bumps,
        matches=found,
        variances=variances,
    )


def precisions(found: Matches, model: BodyModel, variances: Array | float) -> Array:
    """Return the weight (1/m²) of the mean gap at each point of the surface."""
    floor = (_FLOOR * model.size) ** 2 + variances
    return np.asarray(found.counts / (found.noise**2 + found.counts * floor))
