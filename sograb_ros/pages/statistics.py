"""Intervals, tests and additive fits for small samples."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.sparse.linalg import lsqr
from scipy.special import stdtrit  # Student's t; 60 times as fast as scipy.stats.t

from sograb_ros.geometry import Array

ALPHA = 0.05
_ROUNDING = 1e-20  # a variance below this is floating-point noise on equal values
_LEAST_P = 1e-12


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
    """A difference, tested by Banerjee's method (1961).

    Each part of its variance gets Student's t for its own degrees of freedom, and the margins add
    in squares. Unlike Welch's test, it holds for normal samples of any sizes and spreads.
    """

    value: float
    parts: Sequence[tuple[float, float]]  # independent variances, with their degrees of freedom
    shared: float = 0.0  # the 95 % margin of an error that all repeats have in common

    def margin(self, alpha: float = ALPHA) -> float:
        """Return half the width of the interval that misses with the chance `alpha`."""
        parts = [*self.parts, ((self.shared / _t_critical(math.inf)) ** 2, math.inf)]
        return math.sqrt(sum(_t_critical(n, alpha) ** 2 * variance for variance, n in parts))

    @property
    def p(self) -> float:
        """The two-sided p-value against no difference. With no spread there is no evidence."""
        size = abs(self.value)
        if min(size, self.margin()) ** 2 < _ROUNDING:
            return 1.0
        if self.margin(_LEAST_P) <= size:
            return _LEAST_P
        ends = math.log(_LEAST_P), 0
        return math.exp(brentq(lambda log: self.margin(math.exp(log)) - size, *ends, xtol=1e-8))


def mean_difference(pairs: Sequence[tuple[Summary, Summary]], shared: float = 0.0) -> Estimate:
    """Return the first sample's mean less the second's, averaged over the pairs."""
    parts = []
    for samples in zip(*pairs, strict=True):
        variances = [(each.sd**2 / each.n / len(pairs) ** 2, each.n - 1) for each in samples]
        # A small sample that happens to be tight must not borrow the large ones' freedom.
        by_size = _satterthwaite([(1 / each.n, each.n - 1) for each in samples])
        parts.append((sum(v for v, _ in variances), min(_satterthwaite(variances), by_size)))
    return Estimate(math.fsum(a.mean - b.mean for a, b in pairs) / len(pairs), parts, shared)


def relabelled(first: Summary, second: Summary) -> tuple[Summary, Summary]:
    """Give both the spread of all their values together, as a permutation test does.

    This suits values that fall in clumps, where a sample's own spread says little.
    """
    n, gap = first.n + second.n, first.mean - second.mean
    squares = _pooled_variance(first, second) * (n - 2) + gap**2 * first.n * second.n / n
    sd = math.sqrt(squares / (n - 1))
    return Summary(first.n, first.mean, sd), Summary(second.n, second.mean, sd)


def paired(differences: Sequence[float], shared: float = 0.0) -> Estimate:
    """Return the mean of two or more paired differences."""
    summary = Summary.of(differences)
    # Equal differences come from rounding, and are judged as if their signs were chance.
    spread = summary.sd**2 if summary.sd**2 > _ROUNDING else summary.mean**2
    return Estimate(summary.mean, [(spread / summary.n, summary.n - 1)], shared)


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
    z2 = _t_critical(math.inf) ** 2
    middle, spread = successes + z2 / 2, z2 * (successes * (1 - successes / trials) + z2 / 4)
    return (middle - spread**0.5) / (trials + z2), (middle + spread**0.5) / (trials + z2)


def _t_critical(freedom: float, alpha: float = ALPHA) -> float:
    return -float(stdtrit(min(freedom, 1e9), alpha / 2)) if freedom > 0 else math.nan


def _pooled_variance(first: Summary, second: Summary) -> float:
    squares = (first.n - 1) * first.sd**2 + (second.n - 1) * second.sd**2
    return squares / (first.n + second.n - 2)


def _satterthwaite(parts: Sequence[tuple[float, float]]) -> float:
    """Return the degrees of freedom of a sum of variances, each with its own."""
    total = sum(variance for variance, _ in parts)
    if total < _ROUNDING:
        return sum(freedom for _, freedom in parts)
    return 1 / sum((variance / total) ** 2 / freedom for variance, freedom in parts)
