"""The figures of a fitted squeeze, each with the half-width of its 95 % interval."""

import math
from dataclasses import dataclass

import numpy as np

from sograb_ros.geometry import Array, rigid_part, transform_points
from sograb_ros.grasp.body.cells import VOXELS_ACROSS
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.model import BodyModel
from sograb_ros.grasp.body.reference import Reference
from sograb_ros.grasp.body.squeeze import Squeeze

# What the model itself gets wrong, as shares of each figure: always; for each unit of RMS strain,
# since rubber stiffens; and for the energy's share in fine modes, since a dent may be finer still.
# `benchmarks/body_accuracy.py` counts how often the intervals hold.
_MODEL_ERRORS = {
    "mean_mm": (0.03, 0.5, 0.0),
    "max_mm": (0.25, 2.0, 3.5),
    "strain_rms": (0.15, 1.0, 2.0),
    "energy_mj": (0.25, 2.0, 4.0),
    "stress_p99_kpa": (0.3, 2.0, 2.0),
    "force_n": (0.15, 0.5, 0.0),
}
_SHAPE_ERROR = 0.025  # of the movement that was seen; it grows as the rest is inferred from that
_FINE = 64  # modes from this one on are about as narrow as a finger
_USUAL_BLUR = 0.1  # of the stiffness; this much is in the errors above
_SIGMAS = 2.12  # Student's t for 95 %, from 16 draws


@dataclass(frozen=True)
class Estimate:
    """A value, and the half-width of its 95 % interval."""

    value: float
    margin: float


def estimates(
    model: BodyModel, reference: Reference, squeeze: Squeeze, fingers: Fingers | None
) -> dict[str, Estimate]:
    """Return the figures by name. Energy, stress and force are those for a modulus of 1 Pa."""
    changes = (squeeze.weights - squeeze.weights[0]).astype(np.float32)
    shifts = changes @ model.surface_modes.reshape(-1, changes.shape[1]).T
    surfaces = squeeze.points + shifts.reshape(len(changes), -1, 3)
    moves = np.array([_distances(reference.points, surface, model.areas) for surface in surfaces])
    strains = model.interior.strains(model.linear_field(squeeze.weights))
    draws = {
        "mean_mm": 1000 * np.average(moves, axis=1, weights=model.areas),
        "max_mm": 1000 * moves.max(axis=1),
        "strain_rms": np.sqrt(np.mean(strain_sizes(strains) ** 2, axis=0)),
        "energy_mj": 1000 * (squeeze.weights**2).sum(axis=1) / 2,
        "stress_p99_kpa": np.percentile(von_mises(strains, model.poisson), 99, axis=0) / 1000,
    }
    if fingers:
        draws["force_n"] = _grip(model, squeeze, fingers.moved(squeeze.pose))

    # Whatever left gaps that no load explains has probably left as much that loads do explain.
    unexplained = 1000 * squeeze.misfit / max(draws["mean_mm"][0], 1e-9)

    fine = np.sum(squeeze.weights[0, _FINE:] ** 2) / (np.sum(squeeze.weights[0] ** 2) + 1e-30)
    # Voxels blur a wall, which adds 2 (voxel / wall)² to its stiffness in bending.
    wall = 2 * model.piece_volumes.sum() / model.areas.sum()
    blurred = max(2 * (model.cell / VOXELS_ACROSS / wall) ** 2 - _USUAL_BLUR, 0)
    inferred = _SHAPE_ERROR * _leverage(model, reference, squeeze)

    def estimate(name: str, best: float, *others: float) -> Estimate:
        scans = _SIGMAS * np.sqrt(np.mean((np.array(others) - best) ** 2))
        always, per_strain, per_fine = _MODEL_ERRORS[name]
        own = best * (math.hypot(always, inferred) + per_strain * draws["strain_rms"][0])
        own += best * blurred * (name in ("energy_mj", "force_n"))
        power = 2 if name == "energy_mj" else 1
        return Estimate(
            float(best), math.hypot(scans, own, best * power * unexplained, best * per_fine * fine)
        )

    return {name: estimate(name, *values) for name, values in draws.items()}


def strain_sizes(strains: Array) -> Array:
    """Return the root of the sum of the three principal strains' squares."""
    return np.asarray(np.sqrt(np.einsum("nij...,nij...->n...", strains, strains)))


def von_mises(strains: Array, poisson: float) -> Array:
    """Return von Mises stress for a modulus of 1 Pa."""
    shear = strain_sizes(strains) ** 2 - np.einsum("nii...->n...", strains) ** 2 / 3
    return np.asarray(np.sqrt(1.5 * shear.clip(0)) / (1 + poisson))


def _leverage(model: BodyModel, reference: Reference, squeeze: Squeeze) -> float:
    """Return the surface's RMS movement over that of its seen part along the normals."""
    back = rigid_part(reference.points, squeeze.points, model.areas)
    moved = transform_points(back, squeeze.points) - reference.points
    across = np.einsum("nj,nj->n", moved, model.normals)
    seen = np.average(across**2, weights=squeeze.matches.counts.clip(0, 1))
    return math.sqrt(3 * np.mean(moved**2) / (seen + 1e-30))


def _grip(model: BodyModel, squeeze: Squeeze, fingers: Fingers) -> Array:
    """Return each draw's force, corrected by virtual work for the levers that a bend changes."""
    linear = model.linear_field(squeeze.weights[0])
    # The finite rotations' part of the displacement is of second order, so it grows twice as fast.
    rates = model.surface.values @ np.hstack([linear, 2 * squeeze.field - linear])
    works = np.sum((model.patches @ rates).reshape(-1, 2, 3) * squeeze.loads[0][:, None], (0, 2))
    return np.asarray(
        fingers.grip(model.patches @ squeeze.points, squeeze.loads) * works[0] / works[1]
    )


def _distances(start: Array, end: Array, areas: Array) -> Array:
    moved = transform_points(rigid_part(start, end, areas), end) - start
    return np.asarray(np.linalg.norm(moved, axis=1))
