"""One line of the doctor's report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sograb_ros.errors import SograbError

State = Literal["fine", "note", "missing", "wrong"]


@dataclass(frozen=True)
class Finding:
    """What was found about one thing. A note does not stop a run."""

    item: str
    state: State
    detail: str = ""
    fix: str = ""

    @property
    def passed(self) -> bool:
        """Whether a run can go ahead."""
        return self.state in ("fine", "note")


def attempt(item: str, check: Callable[[], str], fix: str, state: State = "wrong") -> Finding:
    """Run a check that returns what it found, or raises what is the matter."""
    try:
        return Finding(item, "fine", check())
    except SograbError as error:
        return Finding(item, state, str(error), fix)
