"""Failures that the product explains in one line."""


class SograbError(Exception):
    """A failure with a message meant for the user (exit status 1)."""


class InputError(SograbError, ValueError):
    """A file, setting or argument that cannot be used (exit status 2)."""


class RigError(SograbError):
    """A device or node failed. The trial gets no result and is run again."""


class TrialError(RigError):
    """One trial's data cannot be used, though the rig still works."""
