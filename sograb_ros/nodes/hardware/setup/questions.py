"""Ask on the terminal, and ask again until the answer can be used."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from sograb_ros.errors import InputError
from sograb_ros.tables.numbers import parse_number

T = TypeVar("T")


def tell(text: str) -> None:
    """Say something between questions."""
    print(text, file=sys.stderr)


def ask(question: str, default: str, read: Callable[[str], T]) -> T:
    """Return what `read` makes of the answer. An empty one, or the end of input, is `default`."""
    while True:
        print(question + f" [{default}]" * bool(default), end=": ", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not sys.stdin.isatty():
            tell(line.strip())
        try:
            if not (answer := line.strip() or default):
                raise InputError("this needs an answer")
            return read(answer)
        except ValueError as error:
            if not line:
                raise InputError(f"{question}: {error}") from None
            tell(f"  {error}")


def choose(question: str, choices: Sequence[str]) -> str:
    """Return one of `choices`, typed or by its number. The first is the default."""

    def read(answer: str) -> str:
        for number, choice in enumerate(choices, 1):
            if answer.lower() in (str(number), choice.lower()):
                return choice
        raise InputError(f"type a number from 1 to {len(choices)}")

    tell("\n".join(f"  {number}. {choice}" for number, choice in enumerate(choices, 1)))
    return ask(question, "1", read)


def go_on(task: str) -> bool:
    """Return true for ok and false for done. Enter alone is neither, since an arm may move."""
    return _either(f"{task.rstrip('.')}. Type ok, or done", "ok", "done", "")


def agree(question: str) -> bool:
    """Return a yes or a no. The default is yes."""
    return _either(question, "yes", "no", "yes")


def _either(question: str, yes: str, no: str, default: str) -> bool:
    def read(answer: str) -> bool:
        if answer.lower() not in (yes, no, yes[0], no[0]):
            raise InputError(f"type {yes} or {no}")
        return yes.startswith(answer.lower())

    return ask(question, default, read)


def number(question: str, default: float | None, low: float, high: float) -> float:
    """Return a number within a range. Its decimal mark may be a comma."""

    def read(answer: str) -> float:
        value = parse_number(answer, "," if "," in answer else ".")
        if not (math.isfinite(value) and low <= value <= high):
            raise InputError(f"type a number from {low:g} to {high:g}")
        return value

    return ask(question, "" if default is None else f"{default:g}", read)


def length(question: str, default: float | None, low: float, high: float) -> float:
    """Ask in millimetres, as a ruler reads. The arguments and the answer are in metres."""
    offered = None if default is None else round(1000 * default) + 0.0
    return round(number(f"{question}, in mm", offered, 1000 * low, 1000 * high) / 1000, 5)
