"""The moduli, stresses and energies of one cycle."""

from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid

from sograb_ros.foam.cycles import MIN_POINTS, Cycle
from sograb_ros.foam.regression import MissingError, fit_linear, margins, r_squared
from sograb_ros.foam.signals import even_curve, even_weights
from sograb_ros.geometry import Array

LOCAL_PERCENTS = (0, 5, 40, 70)  # of strain
TRADE_PERCENTS = (25, 40, 50, 65)  # at which the foam trade quotes the stress
_HALF_WINDOWS = (0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.07, 0.10)  # strain
_RELEASED = 0.03  # of the peak force; what is left below it holds under 1 % of the work
_RETURNED = 0.1  # of the stroke; an unloading that ends this near the start is whole
_ROUNDING = 0.002  # a test to 70 % may stop this much short of it
_PAST_THE_PEAK = 0.98  # of the greatest efficiency, to which it must have fallen again
RATIO_SIGMAS = 10  # of the noise; a ratio to a smaller force means nothing


class Line(NamedTuple):
    """A straight line through stress against strain."""

    modulus: float  # kPa
    interval: list[float]  # of that
    intercept: float  # kPa
    r_squared: float
    window: list[float]  # the strains that it was fitted between


def linear_modulus(cycle: Cycle) -> Line:
    """Fit one line to the loading in its window."""
    strain, stress, noise = cycle.curve.scaled(cycle.depth, cycle.loading.force)
    (low, high), rows = cycle.window, cycle.in_window(cycle.depth)
    if len(np.unique(strain[rows])) < 2:
        raise MissingError(f"the loading to {strain.max():.1%} has too few samples in the window")
    ends = max(low, 0 if cycle.from_air else strain.min()), min(high, strain.max())
    return fit_line(strain[rows], stress[rows], noise, ends)


def local_modulus(cycle: Cycle, at: float) -> Line:
    """Fit a line around the strain `at`, in the window where its slope has the least error.

    That error falls with width while noise rules, and rises once the curve bends.
    """
    _require_strain(cycle, at)
    strain, stress, noise = cycle.curve.scaled(cycle.loading.depth, cycle.loading.force)
    is_whole = strain >= cycle.curve.contact.toe / cycle.curve.specimen.height - _ROUNDING
    away = np.where(is_whole & (strain <= cycle.steady_strain), np.abs(strain - at), np.inf)
    windows = [away <= half for half in _HALF_WINDOWS if half <= max(at, 0.05)]
    windows = [rows for rows in windows if rows.sum() >= MIN_POINTS and np.ptp(strain[rows]) > 0]
    if not windows:
        raise MissingError(f"too few samples near {at:.0%} strain")

    def variance(rows: Array) -> float:
        x, y = strain[rows] - strain[rows].mean(), stress[rows] - stress[rows].mean()
        # Without the floor, one flat tread of a quantised force would look like a perfect fit.
        return float(max((y @ y - (x @ y) ** 2 / (x @ x)) / (len(x) - 2), noise**2) / (x @ x))

    best = min(windows, key=variance)
    return fit_line(strain[best], stress[best], noise)


def stress(cycle: Cycle, at: float) -> float:
    """Return the smoothed loading stress (kPa) at the strain `at`."""
    _require_strain(cycle, at)
    return float(smooth_stress(cycle, at)) / 1e3


def smooth_stress(cycle: Cycle, strains: Array | float) -> Array:
    """Return that stress (Pa) at any strains, with the nearest value beyond the loading's ends."""
    strain, stress, _ = cycle.curve.scaled(cycle.loading.depth, cycle.loading.smooth_force)
    order = strain.argsort()
    return np.asarray(np.interp(strains, strain[order], stress[order]))


def energy_return(cycle: Cycle) -> float:
    """Return the unloading work over the loading work."""
    curve, loading, unloading = cycle.curve, cycle.loading, cycle.unloading
    if unloading is None:
        raise MissingError("there is no unloading curve")
    released = unloading.smooth_force[-1] < _RELEASED * loading.smooth_force.max()
    if unloading.depth[-1] > loading.depth[0] + _RETURNED * np.ptp(loading.depth) and not released:
        raise MissingError("the unloading stops before the sample is released")
    # The whole path counts, since a sample that creeps during a dwell takes work too.
    rows = slice(loading.rows[0], unloading.rows[-1] + 1)
    work = cumulative_trapezoid(curve.force[rows], curve.depth[rows], initial=0)
    if not work[-1] <= (put_in := work[curve.depth[rows].argmax()]) > 0:
        raise MissingError("the force is below zero over most of a stroke")
    return float(1 - work[-1] / put_in)


def support_factor(cycle: Cycle) -> float:
    """Return the stress at 65 % strain over that at 25 %."""
    deep, shallow = (stress(cycle, at) for at in (0.65, 0.25))
    if 1e3 * shallow * cycle.curve.specimen.area <= cycle.curve.noise:
        raise MissingError("the force at 25 % strain is within the noise")
    return deep / shallow


def densification_strain(cycle: Cycle) -> float:
    """Return the strain at which the efficiency, ∫σ dε / σ, is greatest.

    Up to there a foam absorbs energy with little more stress. Past it, its cells have closed.
    """
    depth, force = even_curve(cycle.loading.depth, cycle.loading.smooth_force)
    clear = force > RATIO_SIGMAS * cycle.curve.noise
    efficiency = cumulative_trapezoid(force, depth, initial=0)[clear] / force[clear]
    if not clear.any() or efficiency[-1] >= _PAST_THE_PEAK * efficiency.max():
        raise MissingError("the squeeze did not reach that strain")
    onset = float(depth[clear][efficiency.argmax()])
    if efficiency.max() < onset / 2:  # a straight line gives this, and a plateau more
        raise MissingError("the loading has no plateau")
    _require_strain(cycle, cycle.peak_strain)
    return onset / cycle.curve.specimen.height


def _require_strain(cycle: Cycle, at: float) -> None:
    strain = cycle.loading.depth / cycle.curve.specimen.height
    spacing = float(np.ptp(strain)) / (len(strain) - 1)
    at_least = at - min(spacing, 0.005) - _ROUNDING
    if cycle.peak_strain < at_least:
        raise MissingError("the squeeze did not reach that strain")
    if cycle.steady_strain < at_least:
        raise MissingError("the sample had relaxed before that strain")
    if strain.min() - min(2 * spacing, 0.03) - 0.01 > at:
        raise MissingError(f"the samples begin at {strain.min():.1%} strain")


def fit_line(
    strain: Array, stress: Array, noise: float, ends: tuple[float, float] | None = None
) -> Line:
    """Fit a line in which each part of the range of strain, up to `ends`, counts the same."""
    design, weights = np.column_stack([strain, np.ones_like(strain)]), even_weights(strain, ends)
    residuals = stress - design @ (values := fit_linear(design, stress, weights))
    (slope, intercept), half = values.tolist(), margins(design, (residuals, weights), noise)[0]
    interval, fit = (
        [(slope - half) / 1e3, (slope + half) / 1e3],
        r_squared(stress, residuals, weights),
    )
    window = [float(end) for end in ends or (max(strain.min(), 0), strain.max())]
    return Line(slope / 1e3, interval, intercept / 1e3, fit, window)
