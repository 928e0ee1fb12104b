"""Do the same work on each camera's or each capture's arrays at once."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def side_by_side(work: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
    """Do as `map` does, in threads. NumPy and the k-d tree let go of the interpreter's lock."""
    with ThreadPoolExecutor() as threads:
        return list(threads.map(work, *arguments))
