"""Compare grippers by one figure, and say which differences the data supports."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.grasp.hardness import softest_first
from sograb_ros.limits import MAX_GRIPPERS
from sograb_ros.pages import statistics
from sograb_ros.pages.statistics import ALPHA, Summary
from sograb_ros.suites.grasp.report.scores import SCORE, Cell, Condition, Score

_NO_SPREAD = 1e-9  # of a score or in mm; less is rounding
# The tests, as a paper would name them.
REPEATS = "Banerjee's t test for unequal variances"
CLUMPS = "the same with the permutation variance, where a grasp was lost or no value varied"
PAIRED = "a paired t test across conditions, where a cell had one value"


class Contrast(NamedTuple):
    """Two grippers over the conditions that they share, the one that seems gentler first."""

    pair: tuple[str, str]
    conditions: Sequence[Condition]
    means: tuple[float, float] = (math.nan, math.nan)
    tests: tuple[str, ...] = ()  # none, if there is too little data
    margin: float = math.nan  # of the 95 % interval, before any correction
    p: float = math.nan
    effect_size: float = math.nan  # Hedges' g

    @property
    def difference(self) -> float:
        """How far apart the means are."""
        return abs(self.means[0] - self.means[1])

    @property
    def differs(self) -> bool:
        """Whether the two can be told apart."""
        return self.p < ALPHA


class Analysis:
    """The trials that have one figure, in cells. Its p-values are corrected for all its tests."""

    def __init__(self, scores: Iterable[Score], measure: str = SCORE) -> None:
        self.measure, self.scores = measure, [s for s in scores if s.value(measure) is not None]
        self.grippers = sorted({score.gripper for score in self.scores})
        if (count := len(self.grippers)) > MAX_GRIPPERS:
            raise InputError(f"{count:,} grippers are more than the limit of {MAX_GRIPPERS}")
        self.conditions = sorted({score.condition for score in self.scores}, key=_natural_order)
        self.objects = list(dict.fromkeys(condition.object for condition in self.conditions))
        grouped = defaultdict(list)
        for score in self.scores:
            grouped[score.condition, score.gripper].append(score)
        order = [(c, g) for c in self.conditions for g in self.grippers if (c, g) in grouped]
        self.trials: dict[Cell, list[Score]] = {cell: grouped[cell] for cell in order}
        self.values = {c: [trial.value(measure) or 0.0 for trial in grouped[c]] for c in order}
        self.cells = {cell: Summary.of(values) for cell, values in self.values.items()}
        self.margins = {c: fmean(trial.margin(measure) for trial in grouped[c]) for c in order}
        self.shared = {
            pair: [c for c in self.conditions if all((c, name) in grouped for name in pair)]
            for pair in combinations(self.grippers, 2)
        }

    @property
    def levels(self) -> list[str]:
        """Each hardness and force once, from the softest and the weakest."""
        ordered = sorted(self.conditions, key=lambda c: (softest_first(c.hardness), c.force or 0))
        return list(dict.fromkeys(condition.level for condition in ordered))

    @cached_property
    def means(self) -> dict[str, tuple[float, bool]]:
        """Each gripper's mean, with every condition weighing the same, and whether it is filled in.

        An additive fit fills the gaps, so that a gripper gains nothing by missing a hard object.
        That needs a condition in common for every pair. Otherwise each has the mean of its own.
        """
        own = {g: [s.mean for c, s in self.cells.items() if c[1] == g] for g in self.grippers}
        if not (self.cells and all(self.shared.values())):
            return {gripper: (fmean(means), False) for gripper, means in own.items()}
        means = [summary.mean for summary in self.cells.values()]
        (_, fitted), _ = statistics.additive_fit(means, list(zip(*self.cells, strict=True)))
        return {g: (fitted[g], len(own[g]) < len(self.conditions)) for g in self.grippers}

    @cached_property
    def looks(self) -> int:
        """How often a run that may stop early could have been tested."""
        return int(max([1, *(score.figures.get("stop_looks", 1) for score in self.scores)]))

    @cached_property
    def contrasts(self) -> tuple[list[Contrast], list[Contrast]]:
        """Each pair over all that it shares, and then in each condition where both have repeats."""
        overall = [self._contrast(pair, shared) for pair, shared in self.shared.items()]
        places = [(p, [c]) for p, shared in self.shared.items() if len(shared) > 1 for c in shared]
        within = [found for place in places if (found := self._contrast(*place)).tests]
        # The two families halve the 5 %, so that many small tests cannot drown the main ones.
        shares = (2 if within else 1) * self.looks
        return _correct(overall, shares), _correct(within, shares)

    def influences(self) -> list[tuple[str, float, float, float]]:
        """Return each factor's lowest and highest mean, and its own share of the variance."""
        means = [summary.mean for summary in self.cells.values()]
        labels = zip(*((*condition, gripper) for condition, gripper in self.cells), strict=True)
        named = zip((*Condition._fields, "gripper"), labels, strict=True)
        factors = {name: levels for name, levels in named if len(set(levels)) > 1}
        if len(factors) < 2 or np.std(means) < _NO_SPREAD or not all(self.shared.values()):
            return []
        fitted, residual = statistics.additive_fit(means, list(factors.values()))
        found = []
        for name, levels in zip(factors, fitted, strict=True):
            _, without = statistics.additive_fit(means, [factors[f] for f in factors if f != name])
            share = max(0.0, without - residual) / float(np.var(means) * len(means))
            found.append((name, min(levels.values()), max(levels.values()), share))
        return sorted(found, key=lambda influence: -influence[-1])

    def _contrast(self, pair: tuple[str, str], shared: list[Condition]) -> Contrast:
        if not shared:
            return Contrast(pair, ())
        first, second = (fmean([self.cells[c, name].mean for c in shared]) for name in pair)
        if (first < second) == (self.measure == SCORE):
            pair, first, second = pair[::-1], second, first
        samples = [(self.cells[c, pair[0]], self.cells[c, pair[1]]) for c in shared]
        # What its fingers hide misleads every trial of a gripper alike, so margins do not average.
        margin = math.hypot(*(fmean([self.margins[c, name] for c in shared]) for name in pair))
        if all(min(a.n, b.n) > 1 for a, b in samples):
            clumped = [self._clumped(condition, pair) for condition in shared]
            both = zip(samples, clumped, strict=True)
            spreads = [statistics.relabelled(*each) if clumps else each for each, clumps in both]
            estimate = statistics.mean_difference(spreads, margin)
            tests, size = (REPEATS, CLUMPS)[: 1 + any(clumped)], abs(statistics.hedges_g(samples))
        elif len(shared) > 1:
            estimate = statistics.paired([a.mean - b.mean for a, b in samples], margin)
            tests, size = (PAIRED,), math.nan
        else:
            return Contrast(pair, shared, (first, second))
        return Contrast(pair, shared, (first, second), tests, estimate.margin(), estimate.p, size)

    def _clumped(self, condition: Condition, pair: tuple[str, str]) -> bool:
        """A drop is a rare, large step, and rounding a small one. Five grasps may hide either."""
        cells = [(condition, gripper) for gripper in pair]
        dropped = not all(trial.held for cell in cells for trial in self.trials[cell])
        return dropped or all(self.cells[c].sd + self.margins[c] < _NO_SPREAD for c in cells)


def _correct(contrasts: list[Contrast], shares: int) -> list[Contrast]:
    tested = [contrast.p for contrast in contrasts if contrast.tests]
    corrected = iter(np.minimum(statistics.holm(tested) * shares, 1).tolist())
    return [c._replace(p=next(corrected)) if c.tests else c for c in contrasts]


def _natural_order(condition: Condition) -> tuple[object, ...]:
    """Return a sort key that puts B2 before B10."""
    words = [w.zfill(12) if w.isdigit() else w for w in re.split(r"(\d+)", condition.object)]
    return words, softest_first(condition.hardness), condition.force or 0, str(condition)
