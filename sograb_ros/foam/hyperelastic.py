"""Hyperelastic models of a loading, in Abaqus's conventions. Compression is positive.

With stretches λ and I = Σ λ², the strain energy of a solid, whose volume is constant, is
Σ Cᵢ₀·(I − 3)ⁱ (neo-Hookean, Yeoh) or Σ 2μᵢ/αᵢ²·(Σ λ^αᵢ − 3) (Ogden). A foam's (hyperfoam, with a
Poisson's ratio of 0) is Σ 2μᵢ/αᵢ²·Σ (λ^αᵢ − 1 − αᵢ·ln λ).
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike
from scipy.special import exprel

from sograb_ros.foam.cycles import MIN_POINTS, Cycle
from sograb_ros.foam.moduli import RATIO_SIGMAS, smooth_stress
from sograb_ros.foam.regression import add_terms, fit_linear
from sograb_ros.geometry import Array

_ALPHAS = np.linspace(-25, 25, 26)  # at 25 a foam's cells buckle by 4 % strain
_GOOD_ENOUGH = 0.01  # of the stress: a model with more constants must be closer by this
_SKIPPED = 1 / 12  # of the range of strain, at its start, where the contact's error rules
_SOFTENING = 0.7  # of its shear modulus; a rubber keeps more at any strain


class Hyperelastic(NamedTuple):
    """A model that is stable, in Drucker's sense, up to the strain that it was fitted to."""

    model: str  # neo_hookean, yeoh, ogden or hyperfoam
    moduli: Array  # Pa, each Cᵢ₀ or μᵢ
    alphas: Array  # empty for a polynomial
    strains: Array  # those that it was fitted at
    error: float = 0.0  # root mean square, as a share of the stress

    @property
    def poisson(self) -> float:
        """Poisson's ratio, which is assumed."""
        return 0.0 if self.model == "hyperfoam" else 0.5

    @property
    def shear_modulus(self) -> float:
        """That at no strain (Pa)."""
        return float(self.moduli.sum() if len(self.alphas) else 2 * self.moduli[0])

    def stress(self, strain: ArrayLike) -> Array:
        """Return the engineering stress (Pa) of a sample that is free to bulge."""
        if len(self.alphas):
            return np.asarray(_ogden(strain, self.poisson, self.alphas) @ self.moduli)
        return np.asarray(_yeoh(strain, len(self.moduli)) @ self.moduli)

    def figures(self) -> dict[str, Any]:
        """Return it as the JSON has it. No stress is extrapolated."""
        name = "mu{}_kpa" if len(self.alphas) else "C{}0_kpa"
        parameters = {name.format(i): x / 1e3 for i, x in enumerate(self.moduli.tolist(), start=1)}
        parameters |= {f"alpha{i}": x for i, x in enumerate(self.alphas.tolist(), start=1)}
        top = self.strains[-1]
        strains = np.linspace(0, top, 41)
        return {
            "model": self.model,
            "parameters": parameters,
            "poisson": self.poisson,
            "initial_modulus_kpa": 2 * (1 + self.poisson) * self.shear_modulus / 1e3,
            "stress_kpa": {
                str(at): float(self.stress(at / 100)) / 1e3 if at <= round(100 * top) else None
                for at in (10, 20, 30)
            },
            "error": self.error,
            "curve": {"strain": strains.tolist(), "stress_kpa": list(self.stress(strains) / 1e3)},
        }


def fit_loading(cycle: Cycle, material: str) -> Hyperelastic | None:
    """Fit a cycle's loading in its window."""
    strain, _, noise = cycle.curve.scaled(cycle.depth, cycle.loading.force)
    strain = np.sort(strain[cycle.in_window(cycle.depth) & (strain > 0)])
    if len(strain) < MIN_POINTS:
        return None
    # Where strain counts from a preload, stress must too.
    preload = float(smooth_stress(cycle, 0))
    preload *= not cycle.from_air and cycle.depth.min() < cycle.depth.max() * _SKIPPED
    preload *= preload > cycle.curve.error / cycle.curve.specimen.area
    return fit_curve(strain, smooth_stress(cycle, strain) - preload, noise, material)


def fit_curve(strains: Array, stresses: Array, noise: float, material: str) -> Hyperelastic | None:
    """Return the simplest stable model that is nearly as close as the closest.

    Each error counts as a share of the stress there, and each doubling of the strain counts the
    same, so small strains weigh as much as large ones.
    """
    if stresses[-1] <= 0:
        return None
    strain = np.geomspace(max(strains[0], _SKIPPED * strains[-1]), strains[-1], 60)
    stress = np.interp(strain, strains, stresses)
    # A foam that has not recovered starts with no stress, of which any error is a large share.
    floor = max(stress[len(stress) // 6], RATIO_SIGMAS * noise, stress[-1] / 1e3)
    scale = np.maximum(stress, floor)
    is_foam = material == "foam" or (material == "auto" and _softens(strain, stress, scale))
    data, models = (stress, scale**-2.0), []
    for terms, name in () if is_foam else ((1, "neo_hookean"), (3, "yeoh")):
        if _is_stable(moduli := fit_linear(_yeoh(strain, terms), *data), strain[-1]):
            models.append(Hyperelastic(name, moduli, np.zeros(0), strain))
    # Any sum of Ogden's terms with positive μ is stable.
    name, poisson = ("hyperfoam", 0.0) if is_foam else ("ogden", 0.5)
    for _, alphas, mu in add_terms(partial(_ogden, strain, poisson), data, _ALPHAS, 3):
        models += [Hyperelastic(name, mu[mu > 0], alphas[mu > 0], strain)] * bool(mu.any())
    errors = (np.sqrt(np.mean(((each.stress(strain) - stress) / scale) ** 2)) for each in models)
    models = [each._replace(error=float(e)) for each, e in zip(models, errors, strict=True)]
    models.sort(key=lambda model: len(model.moduli) + len(model.alphas))
    least = min((model.error for model in models), default=0)
    return next((model for model in models if model.error <= least + _GOOD_ENOUGH), None)


def _softens(strain: Array, stress: Array, scale: Array) -> bool:
    """Tell a foam, whose cells buckle, by a shear modulus that falls as no rubber's does.

    A shallow squeeze leaves little room for that, so half of a straight line's fall is enough.
    """
    rubber = _yeoh(strain, 1)[:, 0]
    shear, straight = (each[stress >= scale] / rubber[stress >= scale] for each in (stress, strain))
    if not len(shear):
        return False
    limit = max(_SOFTENING, np.sqrt(straight[-1] / straight[0]))
    return bool((shear < limit * np.maximum.accumulate(shear)).any())


def _yeoh(strain: ArrayLike, terms: int) -> Array:
    """Return the stress of each term, for a Cᵢ₀ of 1."""
    stretch, order = 1 - np.asarray(strain)[..., None], np.arange(1, terms + 1)
    invariant = stretch**2 + 2 / stretch
    return np.asarray(2 * (stretch**-2 - stretch) * order * (invariant - 3) ** (order - 1))


def _ogden(strain: ArrayLike, poisson: float, alphas: Array) -> Array:
    """Return 2/α·(λ^(−να) − λ^α)/λ for each term, in a form that holds at α = 0."""
    stretch = 1 - np.asarray(strain)[..., None]
    spread = -(1 + poisson) * np.log(stretch)
    return np.asarray(2 * stretch ** (alphas - 1) * spread * exprel(alphas * spread))


def _is_stable(moduli: Array, top: float) -> bool:
    """Check Drucker's condition on a polynomial, in every state no more distorted than the test.

    The Hessian in logarithmic strains is W′·∇²I + W″·∇I·∇Iᵀ, so it is positive if W′ is, and so is
    W′ + W″·∇Iᵀ(∇²I)⁻¹∇I. At a constant volume that product is I − 9 / Σ λ⁻².
    """
    logs = np.linspace(2, -2, 81) * np.log(1 - top)
    squares = np.exp(2 * np.array([*np.meshgrid(logs, logs), -np.add.outer(logs, logs)]))
    invariant, energy = squares.sum(axis=0), Polynomial([0, *moduli])
    slope, bend = energy.deriv()(invariant - 3), energy.deriv(2)(invariant - 3)
    stiffness = np.minimum(slope, slope + bend * (invariant - 9 / (1 / squares).sum(axis=0)))
    return bool(stiffness[invariant <= (1 - top) ** 2 + 2 / (1 - top)].min() > 0)
