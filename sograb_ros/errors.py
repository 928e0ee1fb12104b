"""Failures that the product explains in one line."""

from collections.abc import Iterator
from contextlib import contextmanager

_Kinds = type[Exception] | tuple[type[Exception], ...]


class SograbError(Exception):
    """A failure with a message meant for the user (exit status 1)."""


class InputError(SograbError, ValueError):
    """A file, setting or argument that cannot be used (exit status 2)."""


class RigError(SograbError):
    """A device or node failed. The trial gets no result and is run again."""


class TrialError(RigError):
    """One trial's data cannot be used, though the rig still works."""


@contextmanager
def naming(
    subject: object, kind: type[SograbError] = InputError, catching: _Kinds = (OSError, InputError)
) -> Iterator[None]:
    """Put a name, such as a file's, before whatever is wrong with it, and raise that as `kind`."""
    try:
        yield
    except catching as error:
        cause = getattr(error, "strerror", None) or str(error).removeprefix(f"{subject}: ")
        raise kind(f"{subject}: {cause}") from None
