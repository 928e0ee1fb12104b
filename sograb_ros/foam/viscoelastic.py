"""The Kelvin-Voigt and Hunt-Crossley models, fitted to one cycle or to several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sograb_ros.foam import regression
from sograb_ros.foam.cycles import MIN_POINTS, Cycle
from sograb_ros.foam.log import Curve
from sograb_ros.foam.regression import Estimate, MissingError, fit_linear, fit_shape
from sograb_ros.geometry import Array

DISTINCT_SPEEDS = 1.5  # the ratio from which two loadings can show damping
_EXPONENTS = (0.2, 6)  # outside these, the power law is a step or a wall
_POOR_FIT = 0.8  # R² below which a model's constants do not describe the sample


@dataclass(frozen=True)
class Model:
    """Hunt-Crossley's F = K·xⁿ + B·xⁿ·v, or with no n, Kelvin-Voigt's F = K·x + B·v. SI units."""

    stiffness: Estimate  # K
    damping: Estimate | None  # B
    exponent: Estimate | None  # n
    points: Array  # the depths that it was fitted at, the force logged, its own, and the weights

    @property
    def r_squared(self) -> float:
        """The share of the force's variance that it explains."""
        _, force, fitted, weights = self.points
        return regression.r_squared(force, force - fitted, weights)

    def figures(self) -> dict[str, Any]:
        """Return it as the JSON has it."""
        _, force, fitted, weights = self.points
        values = {"K": self.stiffness, "B": self.damping}
        values |= {"n": self.exponent} if self.exponent else {}
        return {
            **{name: each and each.value for name, each in values.items()},
            "intervals": {name: each and [each.low, each.high] for name, each in values.items()},
            "r_squared": self.r_squared,
            "rmse_n": float(np.sqrt(np.average((force - fitted) ** 2, weights=weights))),
        }


@dataclass(frozen=True)
class Models:
    """Both fits, and their figures, whose `missing` has the reason for whatever is None."""

    kelvin_voigt: Model | None
    hunt_crossley: Model | None
    figures: dict[str, Any]


def fit_models(cycles: Sequence[Cycle], in_steps: bool) -> Models:
    """Fit both models to the cycles together, each within its window of strain."""
    curve, reason = cycles[0].curve, _why_no_damping(cycles, in_steps)
    points = np.hstack([_points(cycle, reason is None) for cycle in cycles])
    missing = {"damping": reason} if reason else {}
    linear, power = (
        regression.attempt(missing, fit.__name__, _sound_fit, fit, points, curve)
        for fit in (kelvin_voigt, hunt_crossley)
    )
    if any(model and not model.damping for model in (linear, power)):
        missing.setdefault("damping", "it is too small to tell from none")
    viscosity = None
    if power and power.damping and power.exponent:  # B for stress and strain is free of the size
        length = curve.specimen.height ** (power.exponent.value + 1)
        viscosity = power.damping.value * length / curve.specimen.area / 1e3
    figures = {
        "kelvin_voigt": linear and linear.figures(),
        "hunt_crossley": power and power.figures(),
        "viscosity_kpa_s": viscosity,
        "missing": missing,
    }
    return Models(linear, power, figures)


def _points(cycle: Cycle, damped: bool) -> Array:
    """Return depths, forces, velocities and weights, less the turns, whose velocity is unsure."""
    strokes = []
    for stroke in filter(None, [cycle.loading, cycle.unloading if damped else None]):
        rows = np.array([stroke.depth, stroke.force, stroke.velocity * damped, stroke.weights])
        trim = 1 + len(stroke.rows) // 100 if len(stroke.rows) > 2 * MIN_POINTS else 0
        strokes.append(rows[:, trim : len(stroke.rows) - trim])
    rows = np.hstack(strokes)
    return rows[:, cycle.in_window(rows[0])]


def _sound_fit(fit: Callable[[Array, Curve], Model], points: Array, curve: Curve) -> Model:
    """Return `fit`'s model, unless its constants would mislead."""
    if np.count_nonzero(points[0] > 0) < MIN_POINTS:
        raise MissingError("too few samples under load")
    model = fit(points, curve)
    if model.stiffness.value <= 0 or model.r_squared < _POOR_FIT:
        raise MissingError(f"it fits poorly, with an R² under {_POOR_FIT} or no stiffness")
    if model.damping and model.damping.value < 0:
        # It counts if it is beyond its interval, and takes more than the sensor's error.
        length = 1.0 if model.exponent else points[0].max()
        drag = model.damping.high * np.abs(points[2]).max() / (model.stiffness.value * length)
        if drag * np.ptp(curve.force) < -curve.error:
            raise MissingError("its damping comes out negative; the force may lag or drift")
        return replace(model, damping=None)
    return model


def kelvin_voigt(points: Array, curve: Curve) -> Model:
    """Fit a spring beside a damper."""
    depth, force, velocity, weights = points
    damped, unsure = velocity.any(), curve.contact.travel_error
    # An offset absorbs B·v where that is unknown, and the error of a contact found in the force.
    columns = [depth, velocity, np.ones_like(depth)]
    design = np.column_stack(columns)[:, [True, damped, not damped or unsure > 0]]
    rows = depth >= min(2 * unsure, np.median(depth))
    values = fit_linear(design[rows], force[rows], weights[rows])
    # A jaw cannot pull: where the model would, the sample has let go and says nothing.
    for _ in range(3):
        if (pressing := rows & (design @ values > 0)).sum() > max(len(force) / 2, 4):
            rows = pressing
            values = fit_linear(design[rows], force[rows], weights[rows])
    design, slope = design[rows], np.full(rows.sum(), values[0])
    found, fitted = _estimates(values, design, design @ values, slope, points[:, rows], curve)
    return Model(found[0], found[1] if damped else None, None, fitted)


def hunt_crossley(points: Array, curve: Curve) -> Model:
    """Search for the exponent. For each, the law is linear in K and B."""
    points = points[:, points[0] > 0]
    depth, force, velocity, weights = points
    factors = np.column_stack([np.ones_like(depth), velocity][: 1 + velocity.any()])
    _, (n,), sizes = fit_shape(
        lambda n: depth[:, None] ** n * factors, (force, weights), (0.5, 1.0, 2.0, 4.0), _EXPONENTS
    )
    if n in _EXPONENTS:
        raise MissingError("its exponent would lie outside {} to {}".format(*_EXPONENTS))
    design = depth[:, None] ** n * factors
    law = design @ sizes
    jacobian = np.column_stack([design, law * np.log(depth)])
    slope = n * law / np.maximum(depth, curve.contact.travel_error)  # it is unbounded at x = 0
    (*found, exponent), fitted = _estimates([*sizes, n], jacobian, law, slope, points, curve)
    for index, (value, _, high) in enumerate(found):
        # n enters as a power of the depth, so an error is a ratio, unless B may be 0.
        if value > 0 and (high < 2 * value or not index):
            ratio = float(np.exp(min(high / value - 1, 50)))
            found[index] = Estimate(value, value / ratio, value * ratio)
    return Model(found[0], found[1] if velocity.any() else None, exponent, fitted)


def _estimates(
    values: Any, jacobian: Array, fitted: Array, slope: Array, points: Array, curve: Curve
) -> tuple[list[Estimate], Array]:
    """Return intervals that allow for the contact's and the tare's errors, and `Model.points`."""
    depth, force, _, weights = points
    shifts = [slope * curve.contact.travel_error, np.full_like(slope, curve.contact.tare_error)]
    found = regression.estimates(values, jacobian, (force - fitted, weights), curve.noise, shifts)
    return found, np.array([depth, force, fitted, weights])


def _why_no_damping(cycles: Sequence[Cycle], stepped: bool) -> str | None:
    if stepped:
        return "the jaws moved in steps, which hides it"
    speeds = [cycle.loading.speed for cycle in cycles]
    if not all(speeds):
        return "the log has no time in seconds, so no speed"
    unloads = any(cycle.unloading and cycle.unloading.speed for cycle in cycles)
    if not unloads and max(speeds) < DISTINCT_SPEEDS * min(speeds):
        return "from loading alone at one speed, damping cannot be told from stiffness"
    return None
