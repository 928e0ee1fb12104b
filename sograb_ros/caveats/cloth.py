"""Warnings about a cloth's outline and figures."""

from sograb_ros.caveats.kind import Kind


class ClothWarning(Kind):
    """Cloth."""
