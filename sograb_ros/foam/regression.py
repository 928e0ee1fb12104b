"""Least squares: fitted values with 95 % intervals, and the reason where there is none."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares, nnls
from scipy.special import stdtrit

from sograb_ros.geometry import Array

T = TypeVar("T")
Design = Callable[[Array], Array]  # from a law's exponents or times, to a column for each term


class MissingError(Exception):
    """The data cannot give a quantity. The message says why."""


class Estimate(NamedTuple):
    """A value and its 95 % interval."""

    value: float
    low: float
    high: float


class Fit(NamedTuple):
    """A sum of terms, fitted."""

    misfit: float  # the weighted sum of squared residuals
    shape: Array  # what the design was given
    sizes: Array  # the factor of each of its columns


def attempt(missing: dict[str, str], name: str, fit: Callable[..., T], *data: Any) -> T | None:
    """Return `fit` of the `data`, or else None, with the reason in `missing` under `name`."""
    try:
        return fit(*data)
    except MissingError as reason:
        missing[name] = str(reason)
        return None


def fit_linear(design: Array, observed: Array, weights: Array, positive: bool = False) -> Array:
    """Return the factor of each column, by weighted least squares."""
    root = np.sqrt(weights)
    units = np.abs(design * root[:, None]).max(axis=0) + 1e-300
    system = design * root[:, None] / units, observed * root
    solved = nnls(*system, maxiter=1000) if positive else np.linalg.lstsq(*system, rcond=None)
    return np.asarray(solved[0] / units)


def fit_shape(
    design: Design,
    data: tuple[Array, Array],
    starts: Iterable[ArrayLike],
    bounds: tuple[Any, Any],
    positive: bool = False,
) -> Fit:
    """Fit observations with weights, by variable projection from the best of `starts`."""
    observed, weights = data
    unit = np.sqrt(np.mean(weights * observed**2)) or 1.0  # the solver's tolerances are absolute

    def residuals(shape: Array) -> Array:
        columns = design(np.clip(shape, *bounds))
        fitted = columns @ fit_linear(columns, observed, weights, positive)
        return np.asarray((fitted - observed) * np.sqrt(weights) / unit)

    start = min(map(np.atleast_1d, starts), key=lambda each: float(np.sum(residuals(each) ** 2)))
    found = least_squares(residuals, start, method="lm", max_nfev=30 * len(start))
    shape, misfit = np.clip(found.x, *bounds), float(np.sum((found.fun * unit) ** 2))
    return Fit(misfit, shape, fit_linear(design(shape), observed, weights, positive))


def add_terms(design: Design, data: tuple[Array, Array], tried: Array, most: int) -> Iterator[Fit]:
    """Yield fits with one positive term, then two, and so on. Each new one starts among `tried`."""
    shape = np.zeros(0)
    for _ in range(most):
        starts = (np.append(shape, new) for new in tried[1:-1])
        yield (fit := fit_shape(design, data, starts, (tried[0], tried[-1]), positive=True))
        shape = fit.shape


def estimates(
    values: ArrayLike,
    jacobian: Array,
    data: tuple[Array, Array],
    noise: float,
    shifts: Sequence[Array] = (),
) -> list[Estimate]:
    """Give each fitted value Student's interval, from the fit's residuals and their weights.

    A gripper's errors are neither independent nor even, so a variance is the larger of the
    textbook's and Newey and West's. Each of `shifts` moves all the data by one standard error of
    something that they share, such as the tare.
    """
    (residuals, weights), (count, parameters) = data, jacobian.shape
    freedom, root = max(count - parameters, 1), np.sqrt(weights)[:, None]
    units = np.abs(jacobian).max(axis=0) + 1e-300
    influence = np.linalg.pinv(jacobian / units * root).T * root / units
    plain = max(residuals @ residuals / freedom, noise**2) * (influence**2).sum(axis=0)
    window = int(np.sqrt(count))
    sums = np.cumsum(np.pad(influence * residuals[:, None], ((window, window - 1), (0, 0))), axis=0)
    blocks = sums[window:] - sums[:-window]  # moving sums give the Bartlett weights
    robust = (blocks**2).sum(axis=0) / window * count / freedom
    variance = np.maximum(plain, robust) + sum((shift @ influence) ** 2 for shift in shifts)
    ends = np.outer(stdtrit(freedom, 0.975) * np.sqrt(variance), (0, -1, 1))
    return [Estimate(*row) for row in (np.reshape(values, (-1, 1)) + ends).tolist()]


def r_squared(observed: Array, residuals: Array, weights: Array | None = None) -> float:
    """Return the share of the variance that a fit explains."""
    total = np.average((observed - np.average(observed, weights=weights)) ** 2, weights=weights)
    return float(1 - np.average(residuals**2, weights=weights) / total) if total > 0 else 0.0
