"""Least squares: fitted values with 95 % intervals, and the reason where there is none."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dgelss
from scipy.optimize import leastsq, nnls
from scipy.special import stdtrit

from sograb_ros.geometry import Array

Data = tuple[Array, Array]  # values, and their weights
Design = Callable[[Array], Array]  # from a law's exponents or times, to a column for each term


class MissingError(Exception):
    """The data cannot give a quantity. The message says why."""


class Fit(NamedTuple):
    """A sum of terms, fitted."""

    misfit: float  # the weighted sum of squared residuals
    shape: Array  # what the design was given
    sizes: Array  # the factor of each of its columns


@contextmanager
def noting(missing: dict[str, str], name: str) -> Iterator[None]:
    """Leave the block if the data cannot give `name`, with the reason in `missing`."""
    try:
        yield
    except MissingError as reason:
        missing[name] = str(reason)


def fit_linear(design: Array, observed: Array, weights: Array) -> Array:
    """Return the factor of each column, by weighted least squares."""
    root = np.sqrt(weights)
    return _solve(design * root[:, None], observed * root, positive=False)


def _solve(design: Array, observed: Array, positive: bool) -> Array:
    """LAPACK is called directly, since one toe takes hundreds of these small systems."""
    units = np.sqrt(np.einsum("ij,ij->j", design, design)) + 1e-300
    if positive:
        return np.asarray(nnls(design / units, observed, maxiter=1000)[0] / units)
    return np.asarray(dgelss(design / units, observed, 1e-13)[1][: len(units)] / units)


def fit_shape(
    design: Design, data: Data, starts: Iterable[ArrayLike], bounds: Any, positive: bool = False
) -> Fit:
    """Fit observations with weights, by variable projection from the best of `starts`."""
    (low, high), root = np.array(bounds, float), np.sqrt(data[1])
    observed = data[0] * root

    def fitted(shape: Array) -> tuple[Array, Array]:
        columns = design(np.minimum(np.maximum(shape, low), high)) * root[:, None]
        return columns @ (sizes := _solve(columns, observed, positive)) - observed, sizes

    start = min(map(np.atleast_1d, starts), key=lambda each: float(np.linalg.norm(fitted(each)[0])))
    close = 1e-10 if len(start) == 1 else 1e-5  # of the misfit; more constants take far longer
    stop = {"ftol": close, "xtol": close, "maxfev": 30 * len(start) * (len(start) + 1)}
    found, *_ = leastsq(lambda each: fitted(each)[0], start, full_output=True, **stop)
    residuals, sizes = fitted(shape := found.clip(low, high))
    return Fit(float(residuals @ residuals), shape, sizes)


def add_terms(design: Design, data: Data, tried: Array, most: int) -> Iterator[Fit]:
    """Yield fits with one positive term, then two, and so on. Each new one starts among `tried`."""
    shape = np.zeros(0)
    for _ in range(most):
        starts = (np.append(shape, new) for new in tried[1:-1])
        yield (fit := fit_shape(design, data, starts, (tried[0], tried[-1]), positive=True))
        shape = fit.shape


def margins(jacobian: Array, data: Data, noise: float, shifts: Sequence[Array] = ()) -> list[float]:
    """Return half of each fitted value's Student's interval, from the residuals and their weights.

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
    return list((stdtrit(freedom, 0.975) * np.sqrt(variance)).tolist())


def r_squared(observed: Array, residuals: Array, weights: Array | None = None) -> float:
    """Return the share of the variance that a fit explains."""
    total = np.average((observed - np.average(observed, weights=weights)) ** 2, weights=weights)
    return float(1 - np.average(residuals**2, weights=weights) / total) if total > 0 else 0.0
