"""The figures of a fitted squeeze, each with the half-width of its 95 % interval."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from sograb_ros.geometry import Array, rigid_part, transform_points
from sograb_ros.grasp.body.cells import VOXELS_ACROSS
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.model import BodyModel
from sograb_ros.grasp.body.reference import Reference
from sograb_ros.grasp.body.squeeze import Squeeze
from sograb_ros.grasp.points import some

# What the model itself gets wrong, as shares of each figure: always; for each unit of RMS strain,
# since rubber stiffens; for the energy's share in fine modes, since a dent may be finer still; and
# for the share of a guessed shape that was not seen. `benchmarks/body_accuracy.py` counts how often
# the intervals hold.
_MODEL_ERRORS = {
    "mean_mm": (0.04, 0.5, 0.0, 0.25),
    "max_mm": (0.25, 2.0, 3.5, 0.5),
    "strain_rms": (0.15, 1.0, 2.0, 1.0),
    "energy_mj": (0.25, 2.0, 4.0, 2.0),
    "stress_p99_kpa": (0.3, 2.0, 2.0, 2.0),
    "force_n": (0.15, 1.0, 0.0, 2.0),
    "squeeze_mm": (0.08, 0.5, 1.5, 0.25),
}
_SHAPE_ERROR = 0.025  # of the movement that was seen; it grows as the rest is inferred from that
_CHANCE = 3.0  # standard deviations, up to which a real camera's errors pass for a deformation
_MISSED = 1.5  # times the height of its ripples
# A foam gives way under a finger and bulges nowhere. Such a dent may narrow it by this much of its
# size, for each share of the first scan that is covered.
_UNDER_COVER = 0.5
_DENTED = {"mean_mm": 0.1, "max_mm": 0.5, "squeeze_mm": 1.0}  # each figure's share of that...
_SUNK = {"max_mm": 0.5, "squeeze_mm": 1.0}  # ...and of a dent that is too narrow for the modes
_ENDS = 500  # points of the surface, between which a squeeze is sought
_FINE = 64  # modes from this one on are about as narrow as a finger
_USUAL_BLUR = 0.1  # of the stiffness; this much is in the errors above
_SIGMAS = 2.12  # Student's t for 95 %, from 16 draws


@dataclass(frozen=True)
class Estimate:
    """A value, and the half-width of its 95 % interval."""

    value: float
    margin: float


def estimates(
    reference: Reference, squeeze: Squeeze, fingers: Fingers | None
) -> dict[str, Estimate]:
    """Return the figures by name. Energy, stress and force are those for a modulus of 1 Pa."""
    model, rest = reference.model, reference.model.surface.points
    changes = (squeeze.weights - squeeze.weights[0]).astype(np.float32)
    shifts = changes @ model.surface_modes.reshape(-1, changes.shape[1]).T
    surfaces = squeeze.points + shifts.reshape(len(changes), -1, 3)
    moves = np.linalg.norm([_moves(model, surface) for surface in surfaces], axis=2)
    strains = model.interior.strains(model.linear_field(squeeze.weights))
    draws = {
        "mean_mm": 1000 * np.average(moves, axis=1, weights=model.areas),
        "max_mm": 1000 * moves.max(axis=1),
        "strain_rms": np.sqrt(np.mean(strain_sizes(strains) ** 2, axis=0)),
        "energy_mj": 1000 * (squeeze.weights**2).sum(axis=1) / 2,
        "stress_p99_kpa": np.percentile(von_mises(strains, model.poisson), 99, axis=0) / 1000,
    }
    # A guessed shape has no true points but those of its scan.
    ends = np.arange(len(rest)) if reference.scale else squeeze.scanned
    ends = np.union1d(some(ends, _ENDS), ends[np.argsort(moves[0, ends])[-_ENDS // 5 :]])
    shorter = pdist(rest[ends]) - np.array([pdist(surface[ends]) for surface in surfaces])
    draws["squeeze_mm"] = 1000 * shorter.max(axis=1).clip(0)
    if fingers:
        draws["force_n"] = _grip(model, squeeze, fingers.moved(squeeze.pose))

    fine = np.sum(squeeze.weights[0, _FINE:] ** 2) / (np.sum(squeeze.weights[0] ** 2) + 1e-30)
    # Voxels blur a wall, which adds 2 (voxel / wall)² to its stiffness in bending.
    wall = 2 * model.piece_volumes.sum() / model.areas.sum()
    blurred = max(2 * (model.cell / VOXELS_ACROSS / wall) ** 2 - _USUAL_BLUR, 0)
    inferred = _SHAPE_ERROR * _leverage(model, squeeze)
    unseen_shape = ~(squeeze.seen | reference.shown)
    guessed = (reference.scale is None) * np.average(unseen_shape, weights=model.areas)
    chance = _CHANCE / max(squeeze.signal, _CHANCE)
    # A camera that blurs the surface so much may also have missed as much of its movement.
    missed = _MISSED * squeeze.swell * 1000 / max(draws["mean_mm"][0], 1000 * squeeze.swell)
    dent = min(_UNDER_COVER * model.size * squeeze.covered, squeeze.room)
    most_force = 1 + _MODEL_ERRORS["force_n"][-1] * guessed  # times the fitted one
    tips = min(_indentation(model, squeeze, most_force), squeeze.room)

    def estimate(name: str, best: float, *others: float) -> Estimate:
        scans = _SIGMAS * np.sqrt(np.mean((np.array(others) - best) ** 2))
        always, per_strain, per_fine, per_guess = _MODEL_ERRORS[name]
        own = math.hypot(always, inferred) + per_strain * draws["strain_rms"][0]
        own += blurred * (name in ("energy_mj", "force_n"))
        shares = math.hypot(own, per_fine * fine, per_guess * guessed, chance, missed)
        unseen = 1000 * math.hypot(dent * _DENTED.get(name, 0), tips * _SUNK.get(name, 0))
        return Estimate(float(best), math.hypot(scans, best * shares, unseen))

    return {name: estimate(name, *values) for name, values in draws.items()}


def strain_sizes(strains: Array) -> Array:
    """Return the root of the sum of the three principal strains' squares."""
    return np.asarray(np.sqrt(np.einsum("nij...,nij...->n...", strains, strains)))


def von_mises(strains: Array, poisson: float) -> Array:
    """Return von Mises stress for a modulus of 1 Pa."""
    shear = strain_sizes(strains) ** 2 - np.einsum("nii...->n...", strains) ** 2 / 3
    return np.asarray(np.sqrt(1.5 * shear.clip(0)) / (1 + poisson))


def _indentation(model: BodyModel, squeeze: Squeeze, times: float) -> float:
    """Return how far (m) two pads sink into a round solid past what the modes show, by Hertz."""
    force = (1 - model.poisson**2) * np.linalg.norm(squeeze.loads[0], axis=1).sum() / 2  # over E*
    contact = max(np.cbrt(0.75 * force * model.size / 2), np.sqrt(squeeze.pad / np.pi), 1e-12)
    finest = 2 * np.sqrt(model.areas.sum() / len(model.response))
    deepest = 16 / 27 * finest**2 / model.size  # under any force, since the contact widens with it
    return float(np.clip(1.5 * times * force * (1 / contact - 1 / finest), 0, deepest))


def _leverage(model: BodyModel, squeeze: Squeeze) -> float:
    """Return the surface's RMS movement over that of its seen part along the normals."""
    moved = _moves(model, squeeze.points)
    seen = np.mean(np.einsum("nj,nj->n", moved, model.normals)[squeeze.seen] ** 2)
    return math.sqrt(3 * np.mean(moved**2) / (seen + 1e-30))


def _grip(model: BodyModel, squeeze: Squeeze, fingers: Fingers) -> Array:
    """Return each draw's force, corrected by virtual work for the levers that a bend changes."""
    linear = model.linear_field(squeeze.weights[0])
    # The finite rotations' part of the displacement is of second order, so it grows twice as fast.
    rates = model.surface.values @ np.hstack([linear, 2 * squeeze.field - linear])
    works = np.sum(rates.reshape(-1, 2, 3) * squeeze.loads[0][:, None], (0, 2))
    return np.asarray(fingers.grip(squeeze.points, squeeze.loads) * works[0] / (works[1] or 1))


def _moves(model: BodyModel, points: Array) -> Array:
    """Return how the surface has moved to `points`, less its best rigid motion."""
    rest = model.surface.points
    return np.asarray(transform_points(rigid_part(rest, points, model.areas), points) - rest)
