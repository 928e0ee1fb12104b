"""Intervals, tests and additive fits for small samples."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.sparse.linalg import lsqr
from scipy.special import stdtr, stdtrit  # Student's t; 60 times as fast as scipy.stats.t

from sograb_ros.geometry import Array

ALPHA = 0.05
_ROUNDING = 1e-20  # a variance below this is floating-point noise on equal values
_LEAST_P = 1e-12
_MANY = 1e9  # degrees of freedom, with which Student's t is the normal distribution
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)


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
        n = max(2, math.floor((_Z * self.sd / margin) ** 2))
        while Summary(n, self.mean, self.sd).margin > margin:
            n += 1
        return n


class Estimate(NamedTuple):
    """A difference, tested by Banerjee's method (1961).

    Each part of its variance gets Student's t for its own degrees of freedom, and the margins add
    in squares. Unlike Welch's test, it holds for normal samples of any sizes and spreads.
    """

    value: float
    parts: Sequence[tuple[float, float]]  # independent variances, with their degrees of freedom

    def margin(self, alpha: float = ALPHA) -> float:
        """Return half the width of the interval that misses with the chance `alpha`."""
        return math.sqrt(sum(_t_critical(n, alpha) ** 2 * v for v, n in self.parts if v))

    @property
    def p(self) -> float:
        """The two-sided p-value against no difference. With no spread there is no evidence."""
        size, variance = abs(self.value), sum(variance for variance, _ in self.parts)
        if min(size**2, variance) < _ROUNDING:
            return 1.0
        # Student's p for the part with most freedom is a lower bound, and exact for like parts.
        own = [max(2 * stdtr(n, -size / variance**0.5), _LEAST_P) for v, n in self.parts if v]
        if (low := min(own)) == max(own) or self.margin(low) <= size:
            return float(low)
        ends = math.log(low), 0
        return math.exp(brentq(lambda log: self.margin(math.exp(log)) - size, *ends, xtol=1e-8))


def mean_difference(pairs: Sequence[tuple[Summary, Summary]], shared: float = 0.0) -> Estimate:
    """Return the first sample's mean less the second's, averaged over the pairs.

    `shared` is the 95 % margin of an error that all repeats have in common.
    """
    parts = [((shared / _Z) ** 2, _MANY)]
    for samples in zip(*pairs, strict=True):
        variances = [(each.sd**2 / each.n / len(pairs) ** 2, each.n - 1) for each in samples]
        # A small sample that happens to be tight must not borrow the large ones' freedom.
        by_size = _satterthwaite([(1 / each.n, each.n - 1) for each in samples])
        parts.append((sum(v for v, _ in variances), min(_satterthwaite(variances), by_size)))
    return Estimate(fmean([a.mean - b.mean for a, b in pairs]), parts)


def relabelled(first: Summary, second: Summary) -> tuple[Summary, Summary]:
    """Give both the spread of all their values together, as a permutation test does.

    This suits values that fall in clumps, where a sample's own spread says little.
    """
    n, gap = first.n + second.n, first.mean - second.mean
    sd = math.sqrt((_squares(first, second) + gap**2 * first.n * second.n / n) / (n - 1))
    return Summary(first.n, first.mean, sd), Summary(second.n, second.mean, sd)


def paired(differences: Sequence[float], shared: float = 0.0) -> Estimate:
    """Return the mean of two or more paired differences."""
    summary = Summary.of(differences)
    # Equal differences come from rounding, and are judged as if their signs were chance.
    spread = summary.sd**2 if summary.sd**2 > _ROUNDING else summary.mean**2
    return Estimate(
        summary.mean, [(spread / summary.n, summary.n - 1), ((shared / _Z) ** 2, _MANY)]
    )


def hedges_g(pairs: Sequence[tuple[Summary, Summary]]) -> float:
    """Return the mean difference in units of the spread between repeats, or NaN with none."""
    freedom = sum(first.n + second.n - 2 for first, second in pairs)
    if (variance := sum(_squares(*pair) for pair in pairs) / freedom) < _ROUNDING:
        return math.nan
    gap = fmean([first.mean - second.mean for first, second in pairs])
    return gap / math.sqrt(variance) * (1 - 3 / (4 * freedom - 1))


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
    centre = fmean(values)
    codes = [{level: i for i, level in enumerate(dict.fromkeys(factor))} for factor in factors]
    blocks = [
        sparse.identity(len(code), format="csr")[[code[level] for level in factor]]
        for factor, code in zip(factors, codes, strict=True)
    ]
    design, centred = sparse.hstack(blocks), np.subtract(values, centre)
    solution = lsqr(design, centred, atol=1e-12, btol=1e-12, iter_lim=1000)[0]
    effects = np.split(solution, np.cumsum(list(map(len, codes)))[:-1])
    grand = centre + sum(effect.mean() for effect in effects)
    fitted = ((grand + effect - effect.mean()).tolist() for effect in effects)
    means = [dict(zip(*each, strict=True)) for each in zip(codes, fitted, strict=True)]
    return means, float(np.sum((centred - design @ solution) ** 2))


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """Return Wilson's 95 % interval for a rate."""
    middle = successes + _Z**2 / 2
    reach = _Z * math.sqrt(successes * (1 - successes / trials) + _Z**2 / 4)
    return (middle - reach) / (trials + _Z**2), (middle + reach) / (trials + _Z**2)


def _t_critical(freedom: float, alpha: float = ALPHA) -> float:
    return -float(stdtrit(freedom, alpha / 2)) if freedom > 0 else math.nan


def _squares(first: Summary, second: Summary) -> float:
    return (first.n - 1) * first.sd**2 + (second.n - 1) * second.sd**2


def _satterthwaite(parts: Sequence[tuple[float, float]]) -> float:
    """Return the degrees of freedom of a sum of variances, each with its own."""
    total = sum(variance for variance, _ in parts)
    if total < _ROUNDING:
        return sum(freedom for _, freedom in parts)
    return 1 / sum((variance / total) ** 2 / freedom for variance, freedom in parts)
