"""The foam benchmark, as shared code sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sograb_ros.pages.page import Section
from sograb_ros.runs.folder import Run
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.suites.benchmark import Benchmark
from sograb_ros.suites.foam.methods import methods
from sograb_ros.suites.foam.plan import FoamPlan

if TYPE_CHECKING:
    from sograb_ros.sim.film import Film


def _sections(runs: Sequence[Run], *_: object) -> list[Section]:
    from sograb_ros.suites.foam.report.contents import sections

    return sections(runs)


def _film(run: Run, trials: Sequence[PlannedTrial]) -> "Film":
    from sograb_ros.suites.foam.film import film

    return film(run, trials)


FOAM = Benchmark(
    "foam", FoamPlan, "foam_runner", {"estimator": "estimator"}, _sections, methods, _film
)
