"""The one verdict: which grippers held, and then which were gentler."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

from sograb_ros.pages.methods import count, join
from sograb_ros.suites.grasp.report.analysis import CLUMPS, PAIRED, REPEATS, Analysis, Contrast
from sograb_ros.suites.grasp.report.scores import BODY, SCORE, SURFACE, Score

# The best figure first. The other two also change with what the fingers hide.
LABELS = {BODY: "Whole-body displacement (mm)", SURFACE: "Surface deformation (mm)", SCORE: "Score"}
_NAMES = {BODY: "whole-body displacement", SURFACE: "the surface map", SCORE: "the SoGraB score"}
_MOST_NAMED = 3  # conditions that one clause can hold


class Verdict:
    """What the terminal, the dashboard, the report and the export all say."""

    def __init__(self, scores: Iterable[Score]) -> None:
        self.scores = _with_swept_force([s for s in scores if not math.isnan(s.score)])
        held = [score for score in self.scores if score.held]
        # A figure is ranked if most of the grasps that held have it.
        known = (m for m in LABELS if 2 * sum(s.value(m) is not None for s in held) > len(held))
        self.figure = next(known, SCORE)
        self.analysis = self.of_soft(self.figure)
        overall, within = self.analysis.contrasts
        # A condition is named only where it says more than the mean over all of them.
        self.shown = [contrast for contrast in overall if contrast.differs]
        self.gentler = [contrast.pair for contrast in self.shown]
        self.shown += [c for c in within if c.differs and c.pair not in self.gentler]
        ways = list(dict.fromkeys(contrast.pair for contrast in self.shown))
        self.gentler += [
            pair for pair in ways if pair not in self.gentler and pair[::-1] not in ways
        ]

    @classmethod
    def of_rows(cls, rows: Iterable[Mapping[str, Any]]) -> Self:
        """Judge one run's results."""
        return cls(replace(Score.from_result(row), setup="") for row in rows)

    def of_soft(self, measure: str) -> Analysis:
        """Analyse the objects that can deform. Only the score counts a grasp that was lost."""
        counted = (s for s in self.scores if not s.rigid and (s.held or measure == SCORE))
        return Analysis(counted, measure)

    @property
    def settled(self) -> bool:
        """Whether every pair of grippers has been told apart."""
        return 0 < len(self.gentler) == math.comb(len({s.gripper for s in self.scores}), 2)

    @property
    def held(self) -> dict[str, tuple[int, int]]:
        """How many grasps each gripper held, and how many it made."""
        made = Counter(sorted(score.gripper for score in self.scores))
        held = Counter(score.gripper for score in self.scores if score.held)
        return {gripper: (held[gripper], number) for gripper, number in made.items()}

    @property
    def sentence(self) -> str:
        """The verdict in words."""
        if not self.scores:
            return "No trial has a score yet."
        return " ".join(filter(None, [self._who_held(), self._who_was_gentler()]))

    @property
    def test(self) -> str:
        """How the grippers were compared, as a paper would say it, or "" if they were not."""
        used = {test for family in self.analysis.contrasts for c in family for test in c.tests}
        if not used:
            return ""
        tests = "; and ".join(test for test in (REPEATS, CLUMPS, PAIRED) if test in used)
        trials = "every grasp of" if self.figure == SCORE else "the grasps that held"
        text = f"Grippers were compared by {_NAMES[self.figure]}, over {trials} a soft object."
        text += f" Tests were two-sided: {tests}."
        if any(self.analysis.margins.values()):
            text += " Each trial's margin counted as an error that all of a gripper's trials share."
        text += " Holm's correction kept the chance of any false difference under 5 %"
        if self.analysis.contrasts[1]:
            text += ", half for the tests within each condition and half for those over all"
        if (looks := self.analysis.looks) > 1:
            text += f". The run could stop early, so that was split evenly among {looks} looks"
        return f"{text}."

    def json(self) -> dict[str, Any]:
        """Return `verdict` of `sograb report --json`."""
        held = {name: {"held": held, "trials": made} for name, (held, made) in self.held.items()}
        found = {"figure": self.figure, "gentler": list(map(list, self.gentler)), "held": held}
        return found | {"sentence": self.sentence, "test": self.test}

    def _who_held(self) -> str:
        cells = {(score.condition, score.gripper) for score in self.scores}
        if len(cells) == len(self.scores) and not any(score.outcome for score in self.scores):
            return ""  # these may be means
        always = [name for name, (held, made) in self.held.items() if held == made]
        clauses = [f"{join(always)} held every grasp"] if always else []
        clauses += [f"{g} held {n:,} of {made:,}" for g, (n, made) in self.held.items() if n < made]
        return f"{'; '.join(clauses)}."

    def _who_was_gentler(self) -> str:
        analysis, by = self.analysis, f"By {_NAMES[self.figure]},"
        if all(score.rigid for score in self.scores):
            return "A rigid object cannot deform, so no gripper is gentler."
        if not any(score.held for score in analysis.scores):
            return "No soft object was held, so no gripper is gentler."
        if len(analysis.grippers) == 1:
            ((gripper, (mean, _)),) = analysis.means.items()
            return f"{by} {gripper} has a mean of {self._figures(mean)}, and no rival."
        if not any(analysis.shared.values()):
            return "The grippers have no object in common, so they are not compared."
        if not self.test:
            return f"{by} there are too few repeats to compare the grippers."
        if not self.shown:
            return f"{by} no gripper is shown to be gentler."
        pairs, clauses = defaultdict(list), defaultdict(list)
        for contrast in self.shown:
            pairs[contrast.pair].append(contrast)
        for (gentler, rougher), contrasts in pairs.items():
            clauses[gentler, self._where(contrasts)].append(rougher)
        verb = "scored higher" if self.figure == SCORE else "was gentler"
        claims = [f"{g} {verb} than {join(others)} {at}" for (g, at), others in clauses.items()]
        whole = sum(contrast.differs for contrast in analysis.contrasts[0]) == len(analysis.shared)
        return f"{by} {'; '.join(claims)}{'' if whole else '; no other difference is shown'}."

    def _where(self, contrasts: list[Contrast]) -> str:
        if len(contrasts) > _MOST_NAMED:
            return f"in {len(contrasts):,} of {count(len(self.analysis.conditions), 'condition')}"
        places = []
        for contrast in contrasts:
            (condition, *more), two = contrast.conditions, len(self.analysis.grippers) == 2
            name = f"{condition.object} at {condition.level}".removesuffix(" at ")
            figures = f" ({self._figures(*contrast.means)})" * two
            places.append(f"on {'average' if more else name}{figures}")
        return join(places)

    def _figures(self, *means: float) -> str:
        decimals, unit = (3, "") if self.figure == SCORE else (2, " mm")
        return " against ".join(f"{mean:.{decimals}f}" for mean in means) + unit


def _with_swept_force(scores: list[Score]) -> list[Score]:
    """Make the force a part of the condition only if a gripper was tried at several."""
    forces = defaultdict(set)
    for score in scores:
        forces[score.condition._replace(force=None), score.gripper].add(score.force)
    if any(len(tried - {None}) > 1 for tried in forces.values()):
        return scores
    return [replace(score, force=None) for score in scores]
