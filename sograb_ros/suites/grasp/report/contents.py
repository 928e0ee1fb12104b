"""Put the sections of a grasp report in order."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from sograb_ros.pages.page import Block, Section, Table, Text
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.methods import conditions_of
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.report import comparison, forces, measurements, pictures
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.pooling import pooled
from sograb_ros.suites.grasp.report.scores import BODY, SURFACE
from sograb_ros.suites.grasp.report.verdict import Verdict


def sections(
    runs: Sequence[Run], tables: Sequence[Path] = (), encoding: str = "utf-8"
) -> list[Section]:
    """Return the sections for grasp runs and tables of scores together."""
    scores, warnings = pooled(runs, tables, encoding)
    verdict, parts = Verdict(scores), dict[str, Iterable[Block]]()
    top: list[Block] = [Text(verdict.sentence, lead=True)]
    unscored = [
        (s.trial, "; ".join(dict.fromkeys(s.warnings))) for s in scores if math.isnan(s.score)
    ]
    if verdict.scores:
        every, held = Analysis(verdict.scores), [score for score in verdict.scores if score.held]
        top += comparison.cautions(verdict, len(unscored) + sum(map(_absent, runs)))
        top += comparison.summary(verdict)
        top += map(Text, dict.fromkeys(line for run in runs for line in conditions_of(run)))
        parts = {
            "Comparisons": comparison.tests(verdict),
            "Whole body": measurements.figure(Analysis(held, BODY)),
            "Force": forces.sweep(every, verdict.figure),
            "Pictures": pictures.typical(every),
            "Scores": [*measurements.figure(every), *measurements.factors(every)],
            "Rigid control": comparison.rigid_control(every),
            "Surface map": measurements.figure(Analysis(held, SURFACE)),
            "Success rates": measurements.outcomes(every),
            "Trials": measurements.trials(verdict.scores),
        }
    parts["Not scored"] = [Table(("Trial", "Cause"), unscored)] if unscored else []
    first = Section("Verdict", top, verdict.json(), warnings)
    return [first, *(Section(title, list(blocks)) for title, blocks in parts.items())]


def _absent(run: Run) -> int:
    """Count the trials that were never finished, or cannot be read."""
    return max(len(run.damaged()), (run.planned(GraspPlan) or 0) - len(run.trials()))
