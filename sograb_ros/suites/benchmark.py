"""What shared code may know of a benchmark."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sograb_ros.devices import Move
from sograb_ros.pages.methods import Methods
from sograb_ros.pages.page import Section
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.folder import Row, Run
from sograb_ros.runs.job import Job
from sograb_ros.runs.plan import Plan, PlannedTrial

if TYPE_CHECKING:
    from sograb_ros.sim.film import Film

Correction = tuple[str, str, float]  # its title in a menu, the outcome, and the drop time (s)


@dataclass(frozen=True)
class Benchmark:
    """One benchmark. Its report and its film are imported when needed, since they load slowly."""

    name: str
    plan: type[Plan]
    runner: str  # the executable, whose class declares the topics in its `wiring`
    processors: Mapping[str, str]  # executables by node name, in the order that data flows
    methods: Callable[[Run], Methods]  # what a paper would say of a run
    standing: Callable[[Sequence[Row]], str] = lambda _: ""  # the finding so far, in a line
    forecast: Callable[[Job], Iterable[str]] = lambda _: ()  # what a dry run predicts, in lines
    corrections: Callable[[Row], list[Correction]] = lambda _: []  # to offer for a trial
    # Takes an outcome and its drop time from the front of the words that an operator typed.
    read_correction: Callable[[list[str]], tuple[str, float]] = lambda _: ("", 0.0)
    shows_pictures: bool = False  # on the dashboard, whose image panel is otherwise hidden
    default_moves: Callable[[Rig], list[Move]] = lambda _: []  # for `doctor`, which has no plan

    def sections(self, runs: Sequence[Run], tables: Sequence[Path], encoding: str) -> list[Section]:
        """Return the report's sections. Only a grasp's can be made from tables too."""
        sections = import_module(f"{__package__}.{self.name}.report.contents").sections
        return list(sections(runs, tables, encoding) if tables else sections(list(runs)))

    def film(self, run: Run, trials: Sequence[PlannedTrial]) -> "Film":
        """Return a film of simulated trials, side by side."""
        return cast("Film", import_module(f"{__package__}.{self.name}.film").film(run, trials))
