"""Intervals, tests and additive fits for small samples."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr
from scipy.special import stdtr, stdtrit  # Student's t; 60 times as fast as scipy.stats.t

from sograb_ros.geometry import Array

ALPHA = 0.05
_ROUNDING = 1e-20  # a variance below this is floating-point noise on equal values


@dataclass(frozen=True)
class Summary:
    """A sample's size, mean and standard deviation, which is NaN for a single value."""

    n: int
    mean: float
    sd: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Summary":
        """Summarise one value or more."""
        n = len(values)
        mean = math.fsum(values) / n
        squares = math.fsum((value - mean) ** 2 for value in values)
        return cls(n, mean, math.sqrt(squares / (n - 1)) if n > 1 else math.nan)

    @property
    def margin(self) -> float:
        """Half the width of the mean's 95 % t interval."""
        return _t_critical(self.n - 1) * self.sd / math.sqrt(self.n)

    def repeats_for(self, margin: float) -> int:
        """Return the fewest repeats that give this margin, if the spread stays as it is."""
        n = max(2, math.floor((_t_critical(math.inf) * self.sd / margin) ** 2))
        while Summary(n, self.mean, self.sd).margin > margin:
            n += 1
        return n


@dataclass(frozen=True)
class Estimate:
    """A difference, its variance and that variance's degrees of freedom."""

    value: float
    variance: float
    freedom: float

    @property
    def margin(self) -> float:
        """Half the width of the 95 % t interval."""
        return _t_critical(self.freedom) * math.sqrt(self.variance)

    @property
    def p(self) -> float:
        """The two-sided p-value against no difference. With no spread there is no evidence."""
        if self.variance < _ROUNDING:
            return 1.0
        return float(2 * stdtr(self.freedom, -abs(self.value) / math.sqrt(self.variance)))


def mean_difference(first: Summary, second: Summary) -> Estimate:
    """Return `first - second` by Welch's method, with no less variance than Student's gives.

    Welch's alone is too bold when the smaller sample happens to be tight.
    """
    parts = [(sample.sd**2 / sample.n, sample.n - 1) for sample in (first, second)]
    variance = sum(part for part, _ in parts)
    if variance < _ROUNDING:
        return exchangeable(first, second)
    student = _pooled_variance(first, second) * (1 / first.n + 1 / second.n)
    return Estimate(first.mean - second.mean, max(variance, student), _satterthwaite(parts))


def exchangeable(first: Summary, second: Summary) -> Estimate:
    """Return `first - second`, with its variance over every relabelling of the values.

    This suits values that fall in clumps, where a sample's own spread says little.
    """
    n, gap = first.n + second.n, first.mean - second.mean
    squares = _pooled_variance(first, second) * (n - 2) + gap**2 * first.n * second.n / n
    return Estimate(gap, squares / (n - 1) * (1 / first.n + 1 / second.n), n - 1)


def average(estimates: Sequence[Estimate]) -> Estimate:
    """Return the mean of independent estimates."""
    count = len(estimates)
    parts = [(estimate.variance / count**2, estimate.freedom) for estimate in estimates]
    value = math.fsum(estimate.value for estimate in estimates) / count
    return Estimate(value, sum(part for part, _ in parts), _satterthwaite(parts))


def paired(differences: Sequence[float]) -> Estimate:
    """Return the mean of two or more paired differences."""
    summary = Summary.of(differences)
    # Equal differences come from rounding, and are judged as if their signs were chance.
    spread = summary.sd**2 if summary.sd**2 > _ROUNDING else summary.mean**2
    return Estimate(summary.mean, spread / summary.n, summary.n - 1)


def hedges_g(pairs: Sequence[tuple[Summary, Summary]]) -> float:
    """Return the mean difference in units of the spread between repeats, or NaN with none."""
    freedoms = [first.n + second.n - 2 for first, second in pairs]
    variance = np.average([_pooled_variance(*pair) for pair in pairs], weights=freedoms)
    if variance < _ROUNDING:
        return math.nan
    gap = np.mean([first.mean - second.mean for first, second in pairs])
    return float(gap / math.sqrt(variance) * (1 - 3 / (4 * sum(freedoms) - 1)))


def holm(p_values: Sequence[float]) -> Array:
    """Return p-values corrected for their number by Holm's step-down method."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return corrected


def additive_fit(
    values: Sequence[float], factors: Sequence[Sequence[Hashable]]
) -> tuple[list[dict[Hashable, float]], float]:
    """Fit each value as a sum of one effect for each factor, by least squares.

    Return each level's mean at the average of the other factors, and the residual sum of squares.
    """
    centre, count = float(np.mean(values)), len(values)
    levels = [{level: i for i, level in enumerate(dict.fromkeys(factor))} for factor in factors]
    blocks = [
        sparse.csr_matrix((np.ones(count), (np.arange(count), [index[level] for level in factor])))
        for factor, index in zip(factors, levels, strict=True)
    ]
    design, centred = sparse.hstack(blocks), np.subtract(values, centre)
    solution = lsqr(design, centred, atol=1e-12, btol=1e-12, iter_lim=1000)[0]
    effects = np.split(solution, np.cumsum([len(index) for index in levels])[:-1])
    grand = centre + sum(effect.mean() for effect in effects)
    means = [
        {level: float(grand + effect[i] - effect.mean()) for level, i in index.items()}
        for index, effect in zip(levels, effects, strict=True)
    ]
    return means, float(np.sum((centred - design @ solution) ** 2))


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """Return Wilson's 95 % interval for a rate."""
    from scipy.stats import binomtest  # half a second to import, and only one table needs it

    low, high = binomtest(successes, trials).proportion_ci(1 - ALPHA, "wilson")
    return float(low), float(high)


def _t_critical(freedom: float) -> float:
    return float(stdtrit(min(freedom, 1e9), 1 - ALPHA / 2)) if freedom > 0 else math.nan


def _pooled_variance(first: Summary, second: Summary) -> float:
    squares = (first.n - 1) * first.sd**2 + (second.n - 1) * second.sd**2
    return squares / (first.n + second.n - 2)


def _satterthwaite(parts: Sequence[tuple[float, float]]) -> float:
    """Return the degrees of freedom of a sum of variances, each with its own."""
    total = sum(variance for variance, _ in parts)
    if total < _ROUNDING:
        return sum(freedom for _, freedom in parts)
    return 1 / sum((variance / total) ** 2 / freedom for variance, freedom in parts)
