"""Fitted values with 95 % intervals, and the reason where there is none."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy.special import stdtrit

from sograb_ros.geometry import Array

T = TypeVar("T")


class MissingError(Exception):
    """The data cannot give a quantity. The message says why."""


@dataclass(frozen=True)
class Estimate:
    """A value and its 95 % interval."""

    value: float
    low: float
    high: float


def attempt(missing: dict[str, str], name: str, fit: Callable[..., T], *data: Any) -> T | None:
    """Return `fit` of the `data`, or else None, with the reason in `missing` under `name`."""
    try:
        return fit(*data)
    except MissingError as reason:
        missing[name] = str(reason)
        return None


def weighted_fit(design: Array, observed: Array, weights: Array) -> Array:
    """Return the parameters of a linear model by weighted least squares."""
    root = np.sqrt(weights)
    return np.asarray(np.linalg.lstsq(design * root[:, None], observed * root, rcond=None)[0])


def covariance(
    jacobian: Array, residuals: Array, weights: Array, noise: float, shifts: list[Array]
) -> Array:
    """Return the covariance of weighted least-squares parameters.

    A gripper's errors are neither independent nor even, so this is the wider of the textbook
    and the Newey-West estimates. Each of `shifts` moves all the data by one standard error of
    something that they share, such as the tare.
    """
    count, parameters = jacobian.shape
    freedom, root = max(count - parameters, 1), np.sqrt(weights)[:, None]
    influence = np.linalg.pinv(jacobian * root).T * root
    variance = max(residuals @ residuals / freedom, noise**2)
    plain = variance * influence.T @ influence
    scores = influence * residuals[:, None]
    window = int(np.sqrt(count))
    sums = np.cumsum(np.pad(scores, ((window, window - 1), (0, 0))), axis=0)
    blocks = sums[window:] - sums[:-window]  # moving sums give the Bartlett weights
    robust = blocks.T @ blocks / window * count / freedom
    widening = np.sqrt(np.diag(plain)) / np.maximum(np.sqrt(np.diag(robust)), 1e-100)
    total = plain if (widening > 1).all() else robust * np.outer(*[np.maximum(widening, 1)] * 2)
    return np.asarray(total + sum(np.outer(s @ influence, s @ influence) for s in shifts))


def estimate(value: float, variance: float, freedom: int) -> Estimate:
    """Return `value` with Student's interval."""
    half = float(stdtrit(max(freedom, 1), 0.975) * np.sqrt(max(variance, 0)))
    return Estimate(float(value), float(value) - half, float(value) + half)


def r_squared(observed: Array, residuals: Array, weights: Array | None = None) -> float:
    """Return the share of the variance that a fit explains."""
    total = np.average((observed - np.average(observed, weights=weights)) ** 2, weights=weights)
    return float(1 - np.average(residuals**2, weights=weights) / total) if total > 0 else 0.0
