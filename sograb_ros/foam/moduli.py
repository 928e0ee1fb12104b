"""The moduli, stresses and energies of one cycle."""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid, trapezoid

from sograb_ros.foam import regression
from sograb_ros.foam.cycles import MIN_POINTS, Cycle
from sograb_ros.foam.regression import Estimate, MissingError, r_squared
from sograb_ros.foam.signals import even_curve, even_weights
from sograb_ros.geometry import Array

LOCAL_PERCENTS = (0, 5, 40, 70)  # of strain
TRADE_PERCENTS = (25, 40, 50, 65)  # at which the foam trade quotes the stress
_HALF_WINDOWS = (0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.07, 0.10)  # strain
_ROUNDING = 0.002  # a test to 70 % may stop this much short of it
_RELEASED = 0.03  # of the peak force; what is left below it holds under 1 % of the work
_RETURNED = 0.1  # of the stroke; an unloading that ends this near the start is whole
_CLEAR_SIGMAS = 10  # of the noise; a ratio to a smaller force means nothing
_PLATEAU = 0.5  # mean stress over the last; a straight line gives this, and a plateau more
_PAST_THE_PEAK = 0.98  # of the greatest efficiency, to which it must have fallen again


@dataclass(frozen=True)
class Line:
    """A straight line through stress against strain."""

    modulus: Estimate  # Pa
    intercept: float  # Pa
    r_squared: float
    window: list[float]  # the strains that it was fitted between


def linear_modulus(cycle: Cycle, window: tuple[float, float]) -> Line:
    """Fit one line to the loading between the strains of `window`."""
    strain, stress, noise = cycle.curve.scaled(cycle.depth, cycle.loading.force)
    ends = max(window[0], 0 if cycle.from_air else strain.min()), min(window[1], strain.max())
    rows = (strain >= ends[0]) & (strain <= ends[1])
    if len(np.unique(strain[rows])) < 2:
        raise MissingError(f"the loading to {strain.max():.1%} has too few samples in the window")
    return fit_line(strain[rows], stress[rows], noise, ends)


def local_modulus(cycle: Cycle, at: float) -> Line:
    """Fit a line around the strain `at`, in the window where its slope has the least error.

    That error falls with width while noise rules, and rises once the curve bends.
    """
    _require_strain(cycle, at)
    strain, stress, noise = cycle.curve.scaled(cycle.loading.depth, cycle.loading.force)
    windows = [np.abs(strain - at) <= half for half in _HALF_WINDOWS if half <= max(at, 0.05)]
    windows = [rows for rows in windows if rows.sum() >= MIN_POINTS and np.ptp(strain[rows]) > 0]
    if not windows:
        raise MissingError(f"too few samples near {at:.0%} strain")
    best = min(windows, key=lambda rows: _slope_variance(strain[rows], stress[rows], noise))
    return fit_line(strain[best], stress[best], noise)


def stress(cycle: Cycle, at: float) -> float:
    """Return the smoothed loading stress (Pa) at the strain `at`."""
    _require_strain(cycle, at)
    return float(smooth_stress(cycle, at))


def smooth_stress(cycle: Cycle, strains: Array | float) -> Array:
    """Return that stress at any strains, with the nearest value beyond the loading's ends."""
    strain, stress, _ = cycle.curve.scaled(cycle.loading.depth, cycle.loading.smooth_force)
    order = strain.argsort()
    return np.asarray(np.interp(strains, strain[order], stress[order]))


def energy_return(cycle: Cycle) -> float:
    """Return the unloading work over the loading work."""
    curve, loading, unloading = cycle.curve, cycle.loading, cycle.unloading
    if unloading is None:
        raise MissingError("there is no unloading curve")
    start, span = loading.depth[0], np.ptp(loading.depth)
    released = unloading.smooth_force[-1] < _RELEASED * loading.smooth_force.max()
    if unloading.depth[-1] > start + _RETURNED * span and not released:
        raise MissingError("the unloading stops before the sample is released")
    # The whole path counts, since a sample that creeps during a dwell takes work too.
    rows = slice(loading.rows[0], unloading.rows[-1] + 1)
    depth, force = curve.depth[rows], curve.force[rows]
    turn = int(depth.argmax())
    if (put_in := float(trapezoid(force[: turn + 1], depth[: turn + 1]))) <= 0:
        raise MissingError("the loading did no work")
    if (given_back := -float(trapezoid(force[turn:], depth[turn:]))) < 0:
        raise MissingError("the unloading force is below zero")
    return given_back / put_in


def support_factor(cycle: Cycle) -> float:
    """Return the stress at 65 % strain over that at 25 %."""
    deep, shallow = (stress(cycle, at) for at in (0.65, 0.25))
    if shallow * cycle.curve.specimen.area <= cycle.curve.noise:
        raise MissingError("the force at 25 % strain is within the noise")
    return deep / shallow


def absorbed_energy(cycle: Cycle) -> float:
    """Return the loading's work for each unit of the sample's volume (J/m³)."""
    strain, stress, _ = cycle.curve.scaled(cycle.depth, cycle.loading.force)
    return float(trapezoid(stress, strain))


def densification_strain(cycle: Cycle) -> float:
    """Return the strain at which the efficiency, ∫σ dε / σ, is greatest.

    Up to there a foam absorbs energy with little more stress. Past it, its cells have closed.
    """
    depth, force = even_curve(cycle.loading.depth, cycle.loading.smooth_force)
    clear = force > max(_CLEAR_SIGMAS * cycle.curve.noise, 0)
    efficiency = cumulative_trapezoid(force, depth, initial=0)[clear] / force[clear]
    if not clear.any() or efficiency[-1] >= _PAST_THE_PEAK * efficiency.max():
        raise MissingError("the squeeze did not reach that strain")
    onset = float(depth[clear][efficiency.argmax()])
    is_stepped = any(step.hold[1] < cycle.loading.rows[-1] for step in cycle.steps)
    if efficiency.max() < _PLATEAU * onset or is_stepped:
        raise MissingError("the loading has no plateau")
    return onset / cycle.curve.specimen.height


def _require_strain(cycle: Cycle, at: float) -> None:
    strain = cycle.loading.depth / cycle.curve.specimen.height
    spacing = float(np.ptp(strain)) / (len(strain) - 1)
    if cycle.peak_strain + min(spacing, 0.005) + _ROUNDING < at:
        raise MissingError("the squeeze did not reach that strain")
    if strain.min() - min(2 * spacing, 0.03) - 0.01 > at:
        raise MissingError(f"the samples begin at {strain.min():.1%} strain")


def _slope_variance(x: Array, y: Array, noise: float) -> float:
    x, y = x - x.mean(), y - y.mean()
    unexplained = y @ y - (x @ y) ** 2 / (x @ x)
    # Without the floor, one flat tread of a quantised force would look like a perfect fit.
    return float(max(unexplained / (len(x) - 2), noise**2) / (x @ x))


def fit_line(
    strain: Array, stress: Array, noise: float, ends: tuple[float, float] | None = None
) -> Line:
    """Fit a line in which each part of the range of strain, up to `ends`, counts the same."""
    design, weights = np.column_stack([strain, np.ones_like(strain)]), even_weights(strain, ends)
    slope, intercept = regression.weighted_fit(design, stress, weights)
    residuals = stress - slope * strain - intercept
    variance = regression.covariance(design, residuals, weights, noise, [])[0, 0]
    modulus = regression.estimate(slope, variance, len(strain) - 2)
    window = [float(end) for end in ends or (max(strain.min(), 0), strain.max())]
    return Line(modulus, intercept, r_squared(stress, residuals, weights), window)
