"""The Kelvin-Voigt and Hunt-Crossley models, fitted to one cycle or to several."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sograb_ros.foam import regression
from sograb_ros.foam.cycles import MIN_POINTS, Cycle
from sograb_ros.foam.log import Curve
from sograb_ros.foam.regression import MissingError, fit_linear, fit_shape, noting
from sograb_ros.geometry import Array

DISTINCT_SPEEDS = 1.5  # the ratio from which two loadings can show damping
_EXPONENTS = (0.2, 6)  # outside these, the power law is a step or a wall
_POOR_FIT = 0.8  # R² below which a model's constants do not describe the sample


class _Law(NamedTuple):
    """A model's constants, and what their intervals need."""

    constants: dict[str, float]  # K, then any B and n; in SI units
    jacobian: Array  # of the force, with a column for each of those and then any others
    fitted: Array  # N
    slope: Array  # of the force against depth
    points: Array  # those that it was fitted to


def fit_models(cycles: Sequence[Cycle]) -> tuple[dict[str, Any], dict[str, Array]]:
    """Fit both models to the cycles together, each within its window of strain.

    Return their figures, whose `missing` has the reason for whatever is None, and their lines.
    """
    curve, reason = cycles[0].curve, _why_no_damping(cycles)
    points = np.hstack([_points(cycle, reason is None) for cycle in cycles])
    figures: dict[str, Any] = {"viscosity_kpa_s": None}
    missing, lines = {"damping": reason} if reason else {}, {}
    for name, fit in ("kelvin_voigt", _kelvin_voigt), ("hunt_crossley", _hunt_crossley):
        figures[name] = None
        with noting(missing, name):
            if np.count_nonzero(points[0] > 0) < MIN_POINTS:
                raise MissingError("too few samples under load")
            figures[name] = _figures(law := fit(points, curve), curve)
            lines[name] = np.array([law.points[0], law.fitted, law.points[3]])
            if figures[name]["B"] is None:
                missing.setdefault("damping", "it is too small to tell from none")
    if (power := figures["hunt_crossley"]) and power["B"] is not None:
        size = curve.specimen.height ** (power["n"] + 1) / curve.specimen.area
        figures["viscosity_kpa_s"] = power["B"] * size / 1e3  # B for stress and strain
    return figures | {"missing": missing}, lines


def _points(cycle: Cycle, damped: bool) -> Array:
    """Return depths, forces, velocities and weights, less the turns, whose velocity is unsure."""
    strokes = []
    for stroke in filter(None, [cycle.loading, cycle.unloading if damped else None]):
        rows = np.array([stroke.depth, stroke.force, stroke.velocity * damped, stroke.weights])
        trim = 1 + len(stroke.rows) // 100 if len(stroke.rows) > 2 * MIN_POINTS else 0
        strokes.append(rows[:, trim : len(stroke.rows) - trim])
    rows = np.hstack(strokes)
    return rows[:, cycle.in_window(rows[0])]


def _figures(law: _Law, curve: Curve) -> dict[str, Any]:
    """Return a model's JSON, unless its constants would mislead."""
    (depth, force, velocity, weights), is_power = law.points, "n" in law.constants
    residuals, contact = force - law.fitted, curve.contact
    explained = regression.r_squared(force, residuals, weights)
    if law.constants["K"] <= 0 or explained < _POOR_FIT:
        raise MissingError(f"it fits poorly, with an R² under {_POOR_FIT} or no stiffness")
    shifts = [law.slope * contact.travel_error, np.full_like(depth, contact.tare_error)]
    halves = regression.margins(law.jacobian, (residuals, weights), curve.noise, shifts)
    values: dict[str, Any] = {"K": None, "B": None} | law.constants
    intervals = dict.fromkeys(values)
    for (name, value), half in zip(law.constants.items(), halves, strict=False):
        intervals[name] = [value - half, value + half]
        # n enters as a power of the depth, so an error is a ratio, unless B may be 0.
        if is_power and (name == "K" or (name == "B" and half < value)):
            intervals[name] = (value * np.exp(np.multiply([-1, 1], min(half / value, 50)))).tolist()
    if (values["B"] or 0) < 0:
        # It counts if it is beyond its interval, and takes more than the sensor's error.
        drag = (values["B"] + halves[1]) * np.abs(velocity).max() / values["K"]
        if drag / (1 if is_power else depth.max()) * np.ptp(curve.force) < -curve.error:
            raise MissingError("its damping comes out negative; the force may lag or drift")
        values["B"] = intervals["B"] = None
    error = float(np.sqrt(np.average(residuals**2, weights=weights)))
    return values | {"intervals": intervals, "r_squared": explained, "rmse_n": error}


def _kelvin_voigt(points: Array, curve: Curve) -> _Law:
    """Fit F = K·x + B·v, a spring beside a damper."""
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
    constants = dict(zip("KB" if damped else "K", values.tolist(), strict=False))
    slope = np.full(rows.sum(), values[0])
    return _Law(constants, design[rows], design[rows] @ values, slope, points[:, rows])


def _hunt_crossley(points: Array, curve: Curve) -> _Law:
    """Fit F = K·xⁿ + B·xⁿ·v. For each exponent, the law is linear in K and B."""
    depth, force, velocity, weights = points = points[:, points[0] > 0]
    factors = np.column_stack([np.ones_like(depth), velocity][: 1 + velocity.any()])
    _, (n,), sizes = fit_shape(
        lambda n: depth[:, None] ** n * factors, (force, weights), (0.5, 1.0, 2.0, 4.0), _EXPONENTS
    )
    if n in _EXPONENTS:
        raise MissingError("its exponent would lie outside {} to {}".format(*_EXPONENTS))
    law = (design := depth[:, None] ** n * factors) @ sizes
    slope = n * law / np.maximum(depth, curve.contact.travel_error)  # it is unbounded at x = 0
    constants = dict(zip("KB", sizes.tolist(), strict=False)) | {"n": float(n)}
    return _Law(constants, np.column_stack([design, law * np.log(depth)]), law, slope, points)


def _why_no_damping(cycles: Sequence[Cycle]) -> str | None:
    if cycles[0].curve.in_steps:
        return "the jaws moved in steps, which hides it"
    speeds = [cycle.loading.speed for cycle in cycles]
    if not all(speeds):
        return "the log has no time in seconds, so no speed"
    unloads = any(cycle.unloading and cycle.unloading.speed for cycle in cycles)
    if not unloads and max(speeds) < DISTINCT_SPEEDS * min(speeds):
        return "from loading alone at one speed, damping cannot be told from stiffness"
    return None
