"""Spread work over this machine's cores, or over the machines of a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

from sograb_ros import __version__
from sograb_ros.errors import InputError, SograbError

Result = TypeVar("Result")

_WATCH_PERIOD = 0.2  # s
_CLUSTER_PATIENCE = 30  # s for the scheduler to answer, and for its first worker to join


def in_parallel(
    work: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], jobs: int
) -> Iterator[Result]:
    """Yield `work(*task)` for each task, in order, from `jobs` processes (-1 for every core)."""
    pool = Parallel(jobs, return_as="generator", initializer=_end_with, initargs=(os.getpid(),))
    yield from pool(delayed(work)(*task) for task in tasks)


@contextmanager
def on_cluster(address: str, source: Path) -> Iterator[None]:
    """Send `in_parallel`'s work to a Dask scheduler, whose workers must all see `source`."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SograbError("--scheduler needs Dask: pip install 'sograb_ros[dask]'") from None
    try:
        client = Client(address, timeout=_CLUSTER_PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: {error}") from None
    with client, parallel_config(backend="dask"):
        _check_workers(client, source)
        try:
            yield
        except KilledWorker as error:
            raise SograbError(f"a worker died; run this again to resume: {error}") from None


def _check_workers(client: Any, source: Path) -> None:
    try:
        client.wait_for_workers(1, _CLUSTER_PATIENCE)
        answers = client.run(_examine, source)
    except TimeoutError:
        raise SograbError(f"the scheduler has no worker after {_CLUSTER_PATIENCE} s") from None
    except ImportError as error:
        raise SograbError(f"a worker lacks this release of sograb_ros: {error}") from None
    for worker, (version, sees_source) in answers.items():
        if version != __version__:
            raise SograbError(f"the worker {worker} has sograb_ros {version}, not {__version__}")
        if not sees_source:
            raise SograbError(f"the worker {worker} cannot see {source}; mount it at that path")


def _examine(source: Path) -> tuple[str, bool]:
    return __version__, source.exists()


def _end_with(parent: int) -> None:
    """Have a worker leave once its parent has gone. A killed parent cannot tell it to."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_PERIOD)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
