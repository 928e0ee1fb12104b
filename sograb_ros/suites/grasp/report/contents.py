"""Gather the scores of runs and tables, and put the report's sections in order."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sograb_ros.pages.page import Block, Caution, Section, Table, Text
from sograb_ros.pages.provenance import differences, run_names
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.report import displacement, forces, measurements, pictures, ranking
from sograb_ros.suites.grasp.report.analysis import analyse
from sograb_ros.suites.grasp.report.findings import count, finding
from sograb_ros.suites.grasp.report.scores import Score, impossible, read_scores

_IMPOSSIBLE = "whose result is impossible"


def sections(
    runs: Sequence[Run], tables: Sequence[Path] = (), encoding: str = "utf-8"
) -> list[Section]:
    """Return the sections for grasp runs and tables of scores together."""
    sources = dict(zip(run_names(runs), map(_run_scores, runs), strict=True))
    causes = ((row["trial"], impossible(row)) for run in runs for row in run.results())
    cautions = [f"Left out: {trial}, {_IMPOSSIBLE}: {cause}." for trial, cause in causes if cause]
    pooled, typed = [], [read_scores(table, encoding) for table in tables]
    if differences(runs, GraspPlan) and (renamed := _apart(sources)) != sources:
        if displacement.same_grasps(runs):
            pooled = _merge([*sources.values(), *typed])[0]
        sources = renamed
        cautions.append("A gripper that is in unlike runs is ranked once for each, not pooled.")
    scores, copies = _merge([*sources.values(), *typed])
    if copies:
        cautions.append(f"Left out, as copies from another source: {count(copies, 'score')}.")
    unscored = [(score.trial, score.warnings) for score in scores if math.isnan(score.score)]
    left_out = Section("Not scored", [Table(("Trial", "Cause"), unscored)] if unscored else [])
    missing = len(unscored) + sum(map(_absent, runs))
    if not (scores := [score for score in scores if not math.isnan(score.score)]):
        nothing = Text(f"No trial has {'a score' if unscored else 'finished'} yet.", lead=True)
        return [Section("Ranking", [*map(Caution, cautions), nothing]), left_out]
    analysis = analyse(forces.with_swept_force(scores))
    doubts = [ranking.doubt_line(analysis, missing), *map(Caution, cautions)]
    parts: dict[str, Iterable[Block]] = {
        "Finding": finding(analysis.scores),
        "Ranking": [*doubts, *ranking.ranking(analysis)],
        "Ranking by displacement": displacement.ranking(analysis, forces.with_swept_force(pooled)),
        "Force": forces.sweep(analysis),
        "Pictures": pictures.typical(analysis),
        "Scores": measurements.scores(analysis),
        "Comparisons": ranking.comparisons(analysis),
        "What moves the score": ranking.factors(analysis),
        "Noise": measurements.noise(analysis),
        "Success rates": measurements.outcomes(analysis),
        "Deformation": measurements.deformation(analysis),
        "Trials": measurements.trials(analysis.scores),
    }
    return [*(Section(title, list(blocks)) for title, blocks in parts.items()), left_out]


def _run_scores(run: Run) -> list[Score]:
    return [
        Score(trial=row["trial"], warnings=f"{_IMPOSSIBLE}: {cause}")
        if (cause := impossible(row))
        else Score.from_result(
            row | {"picture": run.trial_folder(row["trial"]) / "deformation.png"}
        )
        for row in run.results()
    ]


def _absent(run: Run) -> int:
    """Count the trials that were never finished, or cannot be read."""
    return max(len(run.damaged()), (run.planned(GraspPlan) or 0) - len(run.trials()))


def _merge(sources: Sequence[Sequence[Score]]) -> tuple[list[Score], int]:
    """Drop what an earlier source holds too, such as a replay: it would pass for more repeats."""
    merged: list[Score] = []
    for scores in sources:
        seen = set(map(_identity, merged))
        # Failed grasps all score 0, and are copies only if the rest of their source is.
        telling = [score for score in scores if score.score > 0]
        is_copy = bool(telling) and all(_identity(score) in seen for score in telling)
        merged += [
            score
            for score in scores
            if not (_identity(score) in seen and (is_copy or (score.trial and score.score > 0)))
        ]
    return merged, sum(map(len, sources)) - len(merged)


def _identity(score: Score) -> tuple[object, ...]:
    return score.trial, score.object, score.hardness, score.gripper, round(score.score, 9)


def _apart(sources: Mapping[str, Sequence[Score]]) -> dict[str, list[Score]]:
    """Add the run's name to each gripper that is in several runs."""
    uses = Counter(name for scores in sources.values() for name in {s.gripper for s in scores})
    return {
        run: [replace(s, gripper=f"{s.gripper} ({run})") if uses[s.gripper] > 1 else s for s in own]
        for run, own in sources.items()
    }
