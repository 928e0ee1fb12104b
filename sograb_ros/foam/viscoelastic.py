"""The Kelvin-Voigt and Hunt-Crossley models, fitted to one cycle or to several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from sograb_ros.foam import regression
from sograb_ros.foam.cycles import MIN_POINTS, Cycle
from sograb_ros.foam.log import Curve
from sograb_ros.foam.regression import Estimate, MissingError, estimate, weighted_fit
from sograb_ros.foam.settings import FitSettings
from sograb_ros.geometry import Array

DISTINCT_SPEEDS = 1.5  # the ratio from which two loadings can show damping
_SPARE_POINTS = 12  # a stroke with no more than these keeps its turns and pauses
_UNDER_WAY = 0.6  # of a stroke's mean speed; a sine is slower only near its turns
_LOOSE_CONTACT = 0.002  # of the depth; a contact less sure than this would bias the damping
_PULL_SIGMAS, _PULL_SHARE = 5, 0.01  # of the noise and of the peak; a lower force is a real pull
_LOADED = 0.05  # of the peak force; below it, noise rules the logarithm
_EXPONENTS = (0.2, 6)  # outside these, the power law is a step or a wall
_POOR_FIT = 0.8  # R² below which a model's constants do not describe the sample
_NO_DRAG = 0.005  # of the peak force; a damping force smaller than this is none


@dataclass(frozen=True)
class Points:
    """The samples that a model is fitted to."""

    depth: Array  # m
    force: Array  # N
    velocity: Array  # m/s
    weights: Array  # even in depth along each stroke
    no_damping: str | None  # why the samples cannot show damping


@dataclass(frozen=True)
class Model:
    """Hunt-Crossley's F = K·xⁿ + B·xⁿ·v, or with no n, Kelvin-Voigt's F = K·x + B·v. SI units."""

    stiffness: Estimate  # K
    damping: Estimate | None  # B
    exponent: Estimate | None  # n
    r_squared: float
    rmse: float  # N
    offset: float = 0.0  # N; Kelvin-Voigt's constant, where B or the contact is uncertain

    def force(self, depth: Array, velocity: Array | float) -> Array:
        """Return the model's force (N)."""
        drag = self.damping.value * velocity if self.damping else 0.0
        if self.exponent is None:
            return np.asarray(self.stiffness.value * depth + drag + self.offset)
        shape = np.maximum(depth, 0) ** self.exponent.value
        return np.asarray(shape * (self.stiffness.value + drag))


@dataclass(frozen=True)
class Models:
    """Both fits. `missing` has the reason for whatever is None."""

    kelvin_voigt: Model | None
    hunt_crossley: Model | None
    missing: dict[str, str]


def fit_models(cycles: Sequence[Cycle], settings: FitSettings) -> Models:
    """Fit both models to the cycles together, within the window of strain."""
    points, curve = _gather(cycles, settings), cycles[0].curve
    missing = {"damping": points.no_damping} if points.no_damping else {}
    linear, power = (
        regression.attempt(missing, fit.__name__, _sound_fit, fit, points, curve)
        for fit in (kelvin_voigt, hunt_crossley)
    )
    if any(model and not model.damping for model in (linear, power)):
        missing.setdefault("damping", "it is too small to tell from none")
    return Models(linear, power, missing)


def _gather(cycles: Sequence[Cycle], settings: FitSettings) -> Points:
    """Pool the strokes within the window, without the turns, where the velocity is uncertain."""
    reason = _why_no_damping(cycles, settings.in_steps)
    strokes = [(cycle.loading, 1) for cycle in cycles]
    if reason is None:
        strokes += [(cycle.unloading, -1) for cycle in cycles if cycle.unloading]
    columns = []
    for stroke, direction in strokes:
        rows = np.array([stroke.depth, stroke.force, stroke.velocity, stroke.weights])
        trim = 1 + len(stroke.rows) // 100 if len(stroke.rows) > _SPARE_POINTS else 0
        rows = rows[:, trim : len(stroke.rows) - trim][:, ::direction]
        # A pause would pile its samples onto one depth, and pull the fit to it.
        moving = np.abs(rows[2]) >= _UNDER_WAY * stroke.speed
        columns.append(rows[:, moving] if moving.sum() > _SPARE_POINTS else rows)
    rows = np.hstack(columns)
    low, high = np.multiply(settings.strain_window, cycles[0].curve.specimen.height)
    depth, force, velocity, weights = rows[:, (rows[0] >= (low or -np.inf)) & (rows[0] <= high)]
    return Points(depth, force, velocity, weights, reason)


def _sound_fit(fit: Callable[[Points, Curve], Model], points: Points, curve: Curve) -> Model:
    """Return `fit`'s model, unless its constants would mislead."""
    if len(points.depth) < MIN_POINTS:
        raise MissingError("too few samples under load")
    model = fit(points, curve)
    if model.damping and model.damping.value < 0:
        drag = model.force(points.depth, points.velocity) - model.force(points.depth, 0)
        if model.damping.high < 0 and np.abs(drag).max() > _NO_DRAG * points.force.max():
            raise MissingError("its damping comes out negative; the force may lag or drift")
        model = replace(model, damping=None)
    if model.r_squared < _POOR_FIT:
        raise MissingError(f"it fits poorly, with an R² under {_POOR_FIT}")
    return model


def kelvin_voigt(points: Points, curve: Curve) -> Model:
    """Fit a spring beside a damper."""
    columns = [points.depth] + ([] if points.no_damping else [points.velocity])
    # An offset absorbs B·v where that is unknown, and the error of a contact found in the force.
    if points.no_damping or curve.contact.travel_error > _LOOSE_CONTACT * points.depth.max():
        columns.append(np.ones_like(points.depth))
    design, force = np.column_stack(columns), points.force
    rows = points.depth >= min(2 * curve.contact.travel_error, np.median(points.depth))
    values = weighted_fit(design[rows], force[rows], points.weights[rows])
    # A jaw cannot pull: where the model would, the sample has let go and says nothing.
    pulls = force.min() <= -_PULL_SIGMAS * curve.noise - _PULL_SHARE * force.max()
    for _ in range(0 if pulls else 3):
        if (pressing := rows & (design @ values > 0)).sum() > max(len(force) / 2, 4):
            rows = pressing
            values = weighted_fit(design[rows], force[rows], points.weights[rows])
    if values[0] <= 0 or rows.sum() <= len(values):
        raise MissingError("no positive stiffness fits")
    design, force, weights = design[rows], force[rows], points.weights[rows]
    residuals = force - design @ values
    shifts = _shifts(curve, np.full_like(force, values[0]))
    variances = np.diag(regression.covariance(design, residuals, weights, curve.noise, shifts))
    stiffness, *rest = (
        estimate(*each, len(force) - len(values)) for each in zip(values, variances, strict=True)
    )
    damping = None if points.no_damping else rest.pop(0)
    offset = rest[0].value if rest else 0.0
    return Model(stiffness, damping, None, *_goodness(force, residuals, weights), offset)


def hunt_crossley(points: Points, curve: Curve) -> Model:
    """Fit the logarithmic form, which needs a small B·v/K, then refine the true one."""
    inside = points.depth > max(1e-6 * points.depth.max(), _clipped_depth(points, curve))
    # Scaled to their largest values, the parameters are near 1 and barely correlated.
    length, load = points.depth.max(), np.abs(points.force).max()
    pace = np.abs(points.velocity).max() or 1.0
    x, y = points.depth[inside] / length, points.force[inside] / load
    v, log_x = points.velocity[inside] / pace, np.log(x)
    weights = points.weights[inside]
    root = np.sqrt(weights)
    free = 2 if points.no_damping else 3
    if (y > _LOADED).sum() <= free + 1:
        raise MissingError("too few samples under load")

    def jacobian(p: Array) -> Array:
        shape = x ** p[1]
        return np.column_stack([shape, predict(p) * log_x, shape * v][:free])

    def predict(p: Array) -> Array:
        return np.asarray(x ** p[1] * (p[0] + (p[2] * v if free == 3 else 0)))

    start = _logarithmic_fit(np.column_stack([np.ones_like(x), log_x, v][:free]), y)
    with np.errstate(over="ignore", invalid="ignore"):
        fit = least_squares(
            lambda p: root * (predict(p) - y),
            start,
            lambda p: root[:, None] * jacobian(p),
            method="lm",
        )
    scale, n = fit.x[:2]
    if not (fit.success and scale > 0):
        raise MissingError("the curve is not a power law")
    if not _EXPONENTS[0] < n < _EXPONENTS[1]:
        raise MissingError("its exponent would lie outside {} to {}".format(*_EXPONENTS))
    residuals = y - predict(fit.x)

    shifts = [shift / load for shift in _shifts(curve, n * predict(fit.x) / x * load / length)]
    shifts[0] = np.minimum(shifts[0], predict(fit.x).max())  # the slope is unbounded at x = 0
    spread = regression.covariance(jacobian(fit.x), residuals, weights, curve.noise / load, shifts)
    freedom, unit = len(y) - free, load / length**n

    def in_si(index: int, factor: float) -> Estimate:
        gradient = np.zeros(free)
        gradient[[index, 1]] = 1, -fit.x[index] * np.log(length)
        variance = float(gradient @ spread @ gradient) * factor**2
        linear = estimate(fit.x[index] * factor, variance, freedom)
        if fit.x[index] ** 2 < 4**2 * spread[index, index]:  # within four standard errors of 0
            return linear
        # n enters as a power of the length, so the error is a ratio.
        ratio = np.exp(min((linear.high - linear.value) / abs(linear.value), 50))
        low, high = sorted([linear.value / ratio, linear.value * ratio])
        return Estimate(linear.value, float(low), float(high))

    return Model(
        in_si(0, float(unit)),
        None if points.no_damping else in_si(2, float(unit / pace)),
        estimate(n, spread[1, 1], freedom),
        *_goodness(y * load, residuals * load, weights),
    )


def _clipped_depth(points: Points, curve: Curve) -> float:
    """Return the depth up to which a signal that cannot go below zero reads too high."""
    at_floor = points.force == curve.force.min()
    if at_floor.sum() < 4:
        return 0.0
    return float(min(np.quantile(points.depth[at_floor], 0.9), np.quantile(points.depth, 0.3)))


def _logarithmic_fit(design: Array, y: Array) -> Array:
    """Solve ln F = ln K + n·ln x + (B/K)·v, weighted by F to undo the logarithm's stretch."""
    loaded = y > _LOADED
    fit = weighted_fit(design[loaded], np.log(y[loaded]), y[loaded] ** 2)
    scale = np.exp(np.clip(fit[0], -5, 5))
    return np.array([scale, np.clip(fit[1], *_EXPONENTS), *(scale * fit[2:])])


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


def _shifts(curve: Curve, slope: Array) -> list[Array]:
    """Return how the force would change with an error in the contact point, and in the tare."""
    return [slope * curve.contact.travel_error, np.full_like(slope, curve.contact.tare_error)]


def _goodness(force: Array, residuals: Array, weights: Array) -> tuple[float, float]:
    rmse = np.sqrt(np.average(residuals**2, weights=weights))
    return regression.r_squared(force, residuals, weights), float(rmse)
