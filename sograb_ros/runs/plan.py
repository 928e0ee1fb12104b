"""What every plan has: conditions, repeats and an order."""

import random
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sograb_ros.devices import Label, Move
from sograb_ros.errors import InputError
from sograb_ros.geometry import Box
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.paths import safe_name
from sograb_ros.rig.settings import Rig
from sograb_ros.settings import Settings


@dataclass(frozen=True)
class PlannedTrial:
    """One trial of a plan. Its id and seed do not depend on the order of the run."""

    id: str
    labels: Mapping[str, Label]
    seed: int


class Plan(Settings):
    """What to run. Each benchmark adds its own conditions."""

    columns: ClassVar[tuple[str, ...]]  # of the results, for the closing table

    benchmark: str  # which benchmark the plan is for
    encoding: str = Field("utf-8", exclude=True)  # of any sheet that the plan names
    repeats: int = Field(1, ge=1, le=MAX_TRIALS)  # trials of each condition
    order: Literal["listed", "shuffled"] = "listed"  # in which the trials run
    seed: int = Field(0, ge=0)  # of the shuffle, and of the simulator's noise

    @abstractmethod
    def conditions(self) -> Iterable[Mapping[str, Label]]:
        """Yield the labels of each thing to test."""

    @abstractmethod
    def devices(self, rig: Rig) -> dict[str, str]:
        """Return the executable of each device node to start, by node name."""

    @abstractmethod
    def processing(self, rig: Rig) -> Settings:
        """Return the settings that travel with each trial to the processing nodes."""

    @property
    def service(self) -> str | None:
        """The executable that takes the runner's place, if another program makes the trials."""
        return None

    def simulated(self, rig: Rig) -> bool:
        """Return whether the devices are simulated. A node named `sim` then serves them all."""
        return "sim" in self.devices(rig)

    def cameras(self, rig: Rig) -> tuple[str, ...]:
        """Return the names of the cameras that the plan uses."""
        return ()

    def scanned(self, rig: Rig) -> Box | None:
        """Return the box that the scans keep, if they keep one."""
        return None

    def moves(self, rig: Rig) -> list[Move]:
        """Return the arm's moves, from home, to check before a run and draw in a dry run."""
        return []

    def check(self, rig: Rig) -> None:
        """Refuse, with the reason, a rig that cannot honour this plan."""

    def corrected(self, row: Mapping[str, Any], outcome: str, t_dropped: float) -> dict[str, Any]:
        """Return the values of a result that change when the operator corrects its outcome."""
        raise InputError(f"a {self.benchmark} trial has no outcome to correct; redo it")

    def settled(self, rows: Sequence[Mapping[str, Any]]) -> bool:
        """Return whether these results make the plan's other trials needless."""
        return False

    def trials(self) -> list[PlannedTrial]:
        """Return every trial, in the order of the run."""
        cells = product(self.conditions(), range(1, self.repeats + 1))
        trials = [self._trial(number, *cell) for number, cell in enumerate(cells, 1)]
        if self.order == "shuffled":
            random.Random(self.seed).shuffle(trials)
        return trials

    def next_trial(self, condition: Mapping[str, Any], finished: Sequence[str]) -> PlannedTrial:
        """Return a trial that no plan lists, numbered after the `finished` ones."""
        numbers = [int(trial.partition("_")[0]) for trial in finished]
        names = Counter(trial.partition("_")[2].rpartition("_")[0] for trial in finished)
        return self._trial(max(numbers, default=0) + 1, condition, names[_name(condition)] + 1)

    def _trial(self, number: int, condition: Mapping[str, Label], repeat: int) -> PlannedTrial:
        seed = int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0])
        name = f"{number:05}_{_name(condition)}_{repeat}"
        return PlannedTrial(name, {**condition, "repeat": repeat}, seed)

    @model_validator(mode="after")
    def _lists_each_condition_once(self) -> Self:
        conditions = list(islice(self.conditions(), MAX_TRIALS + 1))
        if len(conditions) * self.repeats > MAX_TRIALS:
            raise ValueError(f"more than the limit of {MAX_TRIALS:,} trials")
        seen = set()
        for condition in conditions:
            values = tuple(condition.values())
            if values in seen:
                raise ValueError(f"{', '.join(map(str, values))} is listed twice; use repeats")
            seen.add(values)
        return self


def _name(condition: Mapping[str, Any]) -> str:
    return "_".join(safe_name(str(value)) for value in condition.values() if value is not None)
