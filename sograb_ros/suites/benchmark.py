"""What shared code may know of a benchmark."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sograb_ros.devices import Move
from sograb_ros.pages.methods import Methods
from sograb_ros.pages.page import Section
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.folder import Row, Run
from sograb_ros.runs.plan import Plan, PlannedTrial

if TYPE_CHECKING:
    from sograb_ros.sim.film import Film

Correction = tuple[str, str, float]  # its title in a menu, the outcome, and the drop time (s)


@dataclass(frozen=True)
class Benchmark:
    """One benchmark. Its functions import the report when called, since Matplotlib loads slowly."""

    name: str
    plan: type[Plan]
    runner: str  # the executable, whose class declares the topics in its `wiring`
    processors: Mapping[str, str]  # executables by node name, in the order that data flows
    # Of runs, and of tables in an encoding.
    sections: Callable[[Sequence[Run], Sequence[Path], str], list[Section]]
    methods: Callable[[Run], Methods]  # what a paper would say of a run
    film: Callable[[Run, Sequence[PlannedTrial]], "Film"]  # of simulated trials, side by side
    standing: Callable[[Sequence[Row]], str] = lambda _: ""  # the finding so far, in a line
    corrections: Callable[[Row], list[Correction]] = lambda _: []  # to offer for a trial
    # Takes an outcome and its drop time from the front of the words that an operator typed.
    read_correction: Callable[[list[str]], tuple[str, float]] = lambda _: ("", 0.0)
    shows_pictures: bool = False  # on the dashboard, whose image panel is otherwise hidden
    default_moves: Callable[[Rig], list[Move]] = lambda _: []  # for `doctor`, which has no plan
