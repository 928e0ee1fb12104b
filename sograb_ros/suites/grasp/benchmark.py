"""The grasp benchmark, as shared code sees it."""

from collections.abc import Sequence
from importlib import import_module

from sograb_ros.errors import InputError
from sograb_ros.grasp.protocol.cycle import GraspMotion, GraspPath
from sograb_ros.grasp.score import Outcome, parse_outcome
from sograb_ros.runs.folder import Row
from sograb_ros.suites.benchmark import Benchmark, Correction
from sograb_ros.suites.grasp.methods import methods
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.tables.numbers import parse_number

_DROP_TIMES = 10  # offered in the menu, evenly through the cycle


def _standing(rows: Sequence[Row]) -> str:
    from sograb_ros.suites.grasp.report.verdict import Verdict  # SciPy's solvers load slowly

    return Verdict.of_rows(rows).sentence


def _corrections(row: Row) -> list[Correction]:
    choices = [(f"Correct to {outcome}", outcome, 0.0) for outcome in ("success", "unsuccessful")]
    for step in range(_DROP_TIMES if row.get("t_cycle") else 0):
        dropped = row["t_cycle"] * (step + 0.5) / _DROP_TIMES
        choices.append((f"Correct to dropped {dropped:.1f} s after the lift", "partial", dropped))
    return choices


def _read_correction(words: list[str]) -> tuple[str, float]:
    if not words:
        raise InputError(f"correct needs an outcome: {', '.join(Outcome)}")
    if (outcome := parse_outcome(words.pop(0))) != Outcome.PARTIAL:
        return outcome.value, 0.0
    try:
        return outcome.value, parse_number(words.pop(0).removesuffix("s"), ".")
    except (IndexError, ValueError):
        raise InputError("partial needs the seconds from the lift to the drop") from None


GRASP = Benchmark(
    name="grasp",
    plan=GraspPlan,
    runner="grasp_runner",
    processors={"fusion": "fusion", "scoring": "scoring"},
    methods=methods,
    standing=_standing,
    forecast=lambda job: import_module(f"{__package__}.forecast").forecast(job.plan, job.rig),
    corrections=_corrections,
    read_correction=_read_correction,
    default_moves=lambda rig: GraspPath.plan(rig.grasp, GraspMotion(), rig.arm.home).moves(),
)
