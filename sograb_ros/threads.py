"""Use the cores: for each camera's or each capture's arrays at once, and never inside BLAS."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")
_LIMITS: list[threadpool_limits | None] = []  # for each user; the first knows what to restore
_LIMITING = Lock()


def side_by_side(work: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
    """Do as `map` does, in threads. NumPy and the k-d tree let go of the interpreter's lock."""
    with ThreadPoolExecutor() as threads:
        return list(threads.map(work, *arguments))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, since several that share their cores take many times longer.

    The limit is the whole process's, so it lasts until the last of its nodes is done.
    """
    with _LIMITING:
        _LIMITS.append(None if _LIMITS else threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _LIMITING:
            if first := _LIMITS.pop():
                first.restore_original_limits()
