"""Warnings about a foam's log and its fit."""

from sograb_ros.caveats.kind import Kind


class FoamWarning(Kind):
    """Foam."""
