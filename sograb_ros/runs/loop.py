"""The trial loop that all benchmarks share."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Sequence

from sograb_ros.errors import InputError, RigError, SograbError, TrialError
from sograb_ros.runs.operator_control import Abandoned, Control
from sograb_ros.runs.plan import PlannedTrial

_TIMED_TRIALS = 20  # the latest ones give the time left


class TrialLoop:
    """Runs each unfinished trial until it is recorded or skipped. A fault never is a result."""

    def __init__(self, trials: Sequence[PlannedTrial], control: Control, attended: bool) -> None:
        self.trials = {trial.id: trial for trial in trials}
        self.numbers = {trial.id: number for number, trial in enumerate(trials, 1)}
        self.done: set[str] = set()
        self.current: PlannedTrial | None = None
        self.last = ""
        self.settled: Callable[[], bool] = lambda: False  # then only a redo is still run
        self._control, self._attended = control, attended
        self._queue: deque[PlannedTrial] = deque()
        self._durations: deque[float] = deque(maxlen=_TIMED_TRIALS)
        self._unusable: dict[str, str] = {}
        self._running, self._turning = False, threading.Lock()

    def load(self, finished: Collection[str]) -> bool:
        """Queue the trials that are not `finished`, and return whether there are any."""
        self.done = set(finished) & set(self.trials)
        self._queue.extend(trial for trial in self.trials.values() if trial.id not in self.done)
        return bool(self._queue)

    def run(self, attempt: Callable[[PlannedTrial], None]) -> None:
        """Work through the queue. With nobody to mend it, a fault of the rig ends the run."""
        try:
            while trial := self._next():
                try:
                    self._try(trial, attempt)
                except Abandoned as abandoned:
                    if abandoned.again:
                        self._queue.appendleft(trial)
        finally:
            self._running = False
        if self._unusable:
            trial_id, cause = next(iter(self._unusable.items()))
            raise SograbError(f"{len(self._unusable)} trial(s) got no result; {trial_id}: {cause}")

    def redo(self, trial_id: str) -> None:
        """Run an earlier trial again, after the current one."""
        if trial_id not in self.trials:
            raise InputError(f"the plan has no trial {trial_id!r:.80}")
        with self._turning:
            if not self._running:
                raise InputError("a trial can be redone only between the run's start and its end")
            if self.trials[trial_id] in list(self._queue):
                raise InputError(f"{trial_id} is still to be run")
            self._queue.appendleft(self.trials[trial_id])

    def time_left(self) -> float | None:
        """Return the seconds that the remaining trials should take, once one has been timed."""
        if not self._durations:
            return None
        remaining = len(self._queue) + (self.current is not None and self.current.id != self.last)
        return remaining * sum(self._durations) / len(self._durations)

    def _next(self) -> PlannedTrial | None:
        settled = self.settled()
        with self._turning:
            if settled:
                self._queue = deque(trial for trial in self._queue if trial.id in self.done)
            self._running = bool(self._queue)
            if self._running:
                self.current = self._queue.popleft()
            return self.current if self._running else None

    def _try(self, trial: PlannedTrial, attempt: Callable[[PlannedTrial], None]) -> None:
        self._control.begin_attempt()
        began = time.monotonic()
        try:
            attempt(trial)
        except RigError as error:
            if self._attended:
                self._control.hold_on_fault(str(error))
                self._queue.appendleft(trial)
            elif isinstance(error, TrialError):
                self._unusable[trial.id] = str(error)
            else:
                raise
        else:
            self._durations.append(time.monotonic() - began)
            self._unusable.pop(trial.id, None)
            self.done.add(trial.id)
            self.last = trial.id
            self._control.obey()  # a redo may have come while the trial was being filed
