"""Put several sources together, so that each trial counts once and unlike settings stay apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sograb_ros.pages.methods import count
from sograb_ros.pages.provenance import differences, run_names, setup_of
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.report.scores import BODY, Score, read_scores

_TYPED_DECIMALS = 4  # two grasps do not agree by chance in more
_TELLING = 3  # equal scores, which may be chance, but are too many if they are half of a source


def pooled(
    runs: Sequence[Run], tables: Sequence[Path], encoding: str
) -> tuple[list[Score], list[str]]:
    """Return the trials and any warnings. The order of the sources makes no difference."""
    sources: list[tuple[int, str, list[Score]]] = []  # those nearest the grasps sort first
    setups: dict[str, str] = {}
    named = sorted(zip(run_names(runs), runs, strict=True), key=lambda each: each[0])
    for name, run in named:
        alike = next(n for n, other in named if not differences([other, run], GraspPlan))
        setups.setdefault(setup_of(run.origin()), alike)
        scores = [
            Score.from_result(row | {"picture": run.trial_folder(row["trial"]) / "deformation.png"})
            for row in run.standalone(run.results())
        ]
        sources.append(("source" in run.manifest, name, [replace(s, setup=alike) for s in scores]))
    for table in sorted(tables):
        scores = read_scores(table, encoding)
        for key in dict.fromkeys(score.setup for score in scores):
            taken = table.name in setups.values()
            setups.setdefault(key, f"{table.name} #{len(setups) + 1}" if taken else table.name)
        sources.append((2, str(table), [replace(s, setup=setups[s.setup]) for s in scores]))
    kept, warnings = list[Score](), list[str]()
    for _, name, scores in sorted(sources, key=lambda each: (each[0], -len(each[2]), each[1])):
        new, alike_by_chance = _new(scores, kept)
        if copies := len(scores) - len(new):
            warnings.append(f"Left out of {name}, as counted already: {count(copies, 'trial')}.")
        if alike_by_chance >= max(_TELLING, len(scores) / 2):
            warnings.append(
                f"{name} has {alike_by_chance} scores that another source has too. They count as "
                "further trials; if they are not, give each row its name in a column `trial`."
            )
        kept += new
    return _apart(kept, warnings), warnings


def _new(scores: list[Score], kept: list[Score]) -> tuple[list[Score], int]:
    """Return the trials that are not `kept` yet, and how many of them only look as if they were."""
    uids, unmatched = {score.trial_uid for score in kept}, Counter(map(_likeness, kept))
    # Failed grasps all score 0, and are copies only if the rest of their source is.
    telling = Counter(_likeness(score) for score in scores if score.score > 0)
    is_copy = len(telling) > 1 and telling <= unmatched
    new, alike = [], 0
    for score in scores:
        seen = unmatched[_likeness(score)] > 0
        unmatched[_likeness(score)] -= 1
        exact = score.score > 0 and (
            score.trial or round(score.score, _TYPED_DECIMALS) != score.score
        )
        if not ((score.trial_uid and score.trial_uid in uids) or (seen and (is_copy or exact))):
            new.append(score)
            alike += seen and score.score > 0
        uids.add(score.trial_uid)
    return new, alike


def _likeness(score: Score) -> tuple[object, ...]:
    figures = (round(value, 9) for value in (score.score, score.figures.get(BODY, 0)))
    return score.trial, score.object, score.hardness, score.gripper, *figures


def _apart(scores: list[Score], warnings: list[str]) -> list[Score]:
    """Keep a gripper's trials under unlike settings from passing for repeats."""
    grippers = defaultdict(set)
    for score in (each for each in scores if each.score >= 0):  # one with none may have no labels
        grippers[score.setup].add(score.gripper)
    uses = Counter(name for names in grippers.values() for name in names)
    if max(uses.values(), default=0) > 1:
        warnings.append(
            "Trials with unlike rigs or settings are kept apart, under their source's name."
        )
        if min(map(len, grippers.values())) > 1:
            return scores  # each setup has its own comparison, as each object has
    names = [f"{s.gripper} ({s.setup})" if uses[s.gripper] > 1 else s.gripper for s in scores]
    return [replace(s, gripper=name, setup="") for s, name in zip(scores, names, strict=True)]
