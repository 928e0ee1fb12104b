"""The cloth benchmark, as shared code sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sograb_ros.pages.page import Section
from sograb_ros.runs.folder import Run
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.suites.benchmark import Benchmark
from sograb_ros.suites.cloth.methods import methods
from sograb_ros.suites.cloth.plan import ClothPlan

if TYPE_CHECKING:
    from sograb_ros.sim.film import Film


def _sections(runs: Sequence[Run], *_: object) -> list[Section]:
    from sograb_ros.suites.cloth.report.contents import sections

    return sections(list(runs))


def _film(run: Run, trials: Sequence[PlannedTrial]) -> "Film":
    from sograb_ros.suites.cloth.film import film

    return film(run, trials)


CLOTH = Benchmark(
    "cloth",
    ClothPlan,
    "cloth_runner",
    {"scoring": "cloth_scoring"},
    _sections,
    methods,
    _film,
    shows_pictures=True,
)
