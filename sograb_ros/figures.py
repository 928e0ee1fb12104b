"""A column of results, declared once for the files that hold it and for the manual."""

from typing import NamedTuple


class Figure(NamedTuple):
    """One named value of a result."""

    name: str
    unit: str  # empty for a ratio or a text
    meaning: str
