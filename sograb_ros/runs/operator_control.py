"""The operator's hold on a run. Commands come from any thread; the trial loop obeys them."""

import threading
from collections.abc import Callable

from sograb_ros.errors import InputError

_COMMANDS = {
    "starting": ("abort",),
    "serving": ("abort",),
    "waiting": ("start", "abort"),
    "running": ("pause", "skip", "redo", "abort"),
    "prompt": ("confirm", "skip", "redo", "abort"),
    "paused": ("resume", "skip", "redo", "abort"),
    "fault": ("resume", "skip", "redo", "abort"),
}
_PLAIN = ("", 0.0)  # the answer that a confirmation gives


class Aborted(BaseException):
    """The operator ended the run. Like Ctrl-C, no handler of faults should catch it."""


class Abandoned(BaseException):
    """The operator skipped the trial, or wants it again from the start."""

    def __init__(self, again: bool) -> None:
        super().__init__("the operator asked to redo it" if again else "the operator skipped it")
        self.again = again


class Control:
    """The run's state, and the waits in which the operator has the word."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.state, self.step, self.prompt, self.fault = "starting", "", "", ""
        self.prompt_id = 0
        self.was_paused = False  # since `begin_attempt`
        self._on_change = on_change
        self._changed = threading.Condition()
        self._pausing = self._aborted = False
        self._abandon: Abandoned | None = None
        self._answer: tuple[str, float] | None = None  # None unless the prompt takes an outcome

    def commands(self) -> tuple[str, ...]:
        """Return the commands that apply now."""
        if self.state == "running" and self._pausing:
            return _COMMANDS["paused"]
        asking = self.state == "prompt" and self._answer is not None
        return (*_COMMANDS.get(self.state, ()), *(["outcome"] if asking else []))

    def command(self, name: str, prompt_id: int = 0, answer: tuple[str, float] = _PLAIN) -> None:
        """Take a command. Abort acts at once; pause, skip and redo let the motion in hand end."""
        with self._changed:
            if name not in self.commands():
                choices = ", ".join(self.commands()) or "nothing"
                raise InputError(f"cannot {name} while the state is {self.state}; try {choices}")
            if name in ("confirm", "outcome") and prompt_id not in (0, self.prompt_id):
                raise InputError(f"that prompt is over; the open one is: {self.prompt}")
            if name == "abort":
                self._aborted = True
            elif name == "pause":
                self._pausing = True
            else:
                if name in ("skip", "redo"):
                    self._abandon = Abandoned(again=name == "redo")
                elif name == "outcome":
                    self._answer = answer
                self._pausing, self.state = False, "running"
            self._changed.notify_all()
        self._on_change()

    def abort(self) -> None:
        """End the run from any state."""
        with self._changed:
            self._aborted = True
            self._changed.notify_all()

    def check_abort(self) -> None:
        """Raise `Aborted` if the run must end."""
        if self._aborted:
            raise Aborted

    def enter(self, state: str, fault: str = "") -> None:
        """Show a state that waits for nobody."""
        self.state, self.fault = state, fault
        self._on_change()

    def await_start(self) -> None:
        """Wait for `start`."""
        self._hold("waiting")

    def begin_attempt(self) -> None:
        """Forget what was asked of the previous attempt."""
        self._abandon, self.was_paused = None, False

    def show_step(self, name: str) -> None:
        """Name a step at which the run does not pause."""
        self.step = name
        self._on_change()

    def begin_step(self, name: str) -> None:
        """Pause, skip or abort here if asked to."""
        self.show_step(name)
        if self._pausing:
            self.was_paused = True
            self._hold("paused")
        self.obey()

    def ask(self, text: str) -> None:
        """Wait until the operator confirms `text`."""
        self.obey()
        self.prompt, self.prompt_id = text, self.prompt_id + 1
        try:
            self._hold("prompt")
        finally:
            self.prompt = ""

    def ask_outcome(self, text: str) -> tuple[str, float]:
        """Like `ask`, but the operator may answer with an outcome and the seconds to a drop."""
        self._answer = _PLAIN
        try:
            self.ask(text)
            return self._answer
        finally:
            self._answer = None

    def hold_on_fault(self, cause: str) -> None:
        """Show a fault, and wait for the operator to mend it."""
        self.fault, self._abandon = cause, None
        try:
            self._hold("fault")
        finally:
            self.fault = ""

    def _hold(self, state: str) -> None:
        with self._changed:
            if state != "paused" or self._pausing:  # a resume may have come first
                self.state = state
        self._on_change()
        with self._changed:
            self._changed.wait_for(lambda: self.state != state or self._aborted)
        self.obey()

    def obey(self) -> None:
        """Raise if the operator has aborted, skipped or asked for a redo."""
        self.check_abort()
        if abandoned := self._abandon:
            self._abandon = None
            raise abandoned
