"""Rank grippers, and say which differences the data supports."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.grasp.hardness import softest_first
from sograb_ros.limits import MAX_GRIPPERS
from sograb_ros.pages import statistics
from sograb_ros.pages.statistics import ALPHA, Estimate, Summary
from sograb_ros.suites.grasp.report.scores import Cell, Condition, Score, by_cell

LOWEST_SUCCESS = 0.5  # equation 1 puts every dropped or failed grasp below this
_NO_VARIATION = 1e-12  # in score²; a sum of squares below this is rounding


@dataclass(frozen=True)
class Contrast:
    """How much one gripper scored above another."""

    higher: str
    lower: str
    conditions: tuple[Condition, ...]  # those that both were tested on
    difference: float  # NaN if there are none
    margin: float = math.nan  # of the 95 % interval, before any correction
    effect_size: float = math.nan  # Hedges' g
    p: float = math.nan  # NaN if there is too little data for a test

    @property
    def tested(self) -> bool:
        """Whether there was enough data for a test."""
        return not math.isnan(self.p)

    @property
    def differs(self) -> bool:
        """Whether the two can be told apart."""
        return self.p < ALPHA


@dataclass(frozen=True)
class Influence:
    """How far one factor moves the mean score."""

    factor: str
    low: float
    high: float
    share: float  # of the variance between cell means, beyond what the other factors explain


@dataclass(frozen=True)
class Analysis:
    """All that a report claims. The p-values are corrected for every test here."""

    scores: Sequence[Score]
    conditions: list[Condition]
    cells: dict[Cell, Summary]
    ranking: dict[str, float]  # mean scores, best first
    overall: list[Contrast]  # each pair of grippers, over the conditions that they share
    within: list[Contrast]  # each pair in each condition where both have repeats

    @cached_property
    def trials(self) -> dict[Cell, list[Score]]:
        """The trials of each cell, in the order of `cells`."""
        trials = defaultdict(list)
        for score in self.scores:
            trials[score.condition, score.gripper].append(score)
        return {cell: trials[cell] for cell in self.cells}

    @property
    def objects(self) -> list[str]:
        """Each object once."""
        return list(dict.fromkeys(condition.object for condition in self.conditions))

    @property
    def levels(self) -> list[str]:
        """Each hardness and force once, from the softest and the weakest."""
        ordered = sorted(self.conditions, key=lambda c: (softest_first(c.hardness), c.force or 0))
        return list(dict.fromkeys(condition.level for condition in ordered))


def analyse(scores: Sequence[Score], measure: str = "score") -> Analysis:
    """Compare grippers within each object and hardness, and then over all of them.

    Any `measure` is ranked highest first, which for a displacement puts the gentlest last.
    """
    values = by_cell(scores, measure)
    drops = {cell for cell in values if measure == "score" and min(values[cell]) < LOWEST_SUCCESS}
    ranking = gripper_means(values)
    if len(ranking) > MAX_GRIPPERS:
        raise InputError(f"{len(ranking):,} grippers are more than the limit of {MAX_GRIPPERS}")
    conditions = sorted({condition for condition, _ in values}, key=_natural_order)
    cells = {
        (condition, gripper): Summary.of(values[condition, gripper])
        for condition in conditions
        for gripper in ranking
        if (condition, gripper) in values
    }
    overall, within = [], []
    for pair in combinations(ranking, 2):
        shared = [c for c in conditions if all((c, gripper) in cells for gripper in pair)]
        overall.append(_contrast(pair, shared, cells, drops))
        if len(conditions) > 1:
            within += [_contrast(pair, [condition], cells, drops) for condition in shared]
    within = [contrast for contrast in within if contrast.tested]
    # The two families share the 5 % equally, so that many small tests cannot drown the main ones.
    families = 2 if within else 1
    overall, within = _correct(overall, families), _correct(within, families)
    return Analysis(scores, conditions, cells, ranking, overall, within)


def gripper_means(cells: Mapping[Cell, Sequence[float]]) -> dict[str, float]:
    """Return each gripper's mean, highest first, with every condition weighing the same.

    An additive fit fills the gaps, so that a gripper gains nothing by missing a hard object.
    """
    if not cells:
        return {}
    means = [float(np.mean(values)) for values in cells.values()]
    (_, grippers), _ = statistics.additive_fit(means, list(zip(*cells, strict=True)))
    ranked = sorted(grippers, key=lambda gripper: (-round(grippers[gripper], 9), str(gripper)))
    return {str(gripper): grippers[gripper] for gripper in ranked}


def influences(analysis: Analysis) -> list[Influence]:
    """Return the influence of each factor that varies, if at least two do; largest first."""
    means = [summary.mean for summary in analysis.cells.values()]
    labels = zip(*((*condition, gripper) for condition, gripper in analysis.cells), strict=True)
    named = zip(("object", "hardness", "force", "gripper"), labels, strict=True)
    factors = {name: levels for name, levels in named if len(set(levels)) > 1}
    total = float(np.var(means)) * len(means)
    if len(factors) < 2 or total < _NO_VARIATION:
        return []
    fitted, residual = statistics.additive_fit(means, list(factors.values()))
    found = []
    for name, levels in zip(factors, fitted, strict=True):
        _, without = statistics.additive_fit(means, [factors[f] for f in factors if f != name])
        share = max(0.0, without - residual) / total
        found.append(Influence(name, min(levels.values()), max(levels.values()), share))
    return sorted(found, key=lambda influence: -influence.share)


def _contrast(
    pair: tuple[str, str], shared: list[Condition], cells: Mapping[Cell, Summary], drops: set[Cell]
) -> Contrast:
    samples = [(cells[condition, pair[0]], cells[condition, pair[1]]) for condition in shared]
    gaps = [first.mean - second.mean for first, second in samples]
    effect_size = math.nan
    if not shared:
        return Contrast(*pair, (), math.nan)
    if all(min(first.n, second.n) > 1 for first, second in samples):
        estimates = []
        for condition, sample in zip(shared, samples, strict=True):
            # A drop is a rare, large step. Five grasps that happen to agree hide that risk.
            dropped = any((condition, gripper) in drops for gripper in pair)
            method = statistics.exchangeable if dropped else statistics.mean_difference
            estimates.append(method(*sample))
        estimate, effect_size = statistics.average(estimates), statistics.hedges_g(samples)
    elif len(shared) > 1:
        estimate = statistics.paired(gaps)
    else:
        estimate = Estimate(gaps[0], math.nan, 0)
    higher, lower = pair if estimate.value >= 0 else pair[::-1]
    size, effect_size = abs(estimate.value), abs(effect_size)
    return Contrast(higher, lower, tuple(shared), size, estimate.margin, effect_size, estimate.p)


def _correct(contrasts: list[Contrast], families: int) -> list[Contrast]:
    tested = [contrast.p for contrast in contrasts if contrast.tested]
    corrected = iter(np.minimum(statistics.holm(tested) * families, 1).tolist())
    return [replace(c, p=next(corrected)) if c.tested else c for c in contrasts]


def _natural_order(condition: Condition) -> tuple[list[str], str, tuple[bool, float], float]:
    """Return a sort key that puts B2 before B10."""
    words = [w.zfill(12) if w.isdigit() else w for w in re.split(r"(\d+)", condition.object)]
    return words, condition.object, softest_first(condition.hardness), condition.force or 0
