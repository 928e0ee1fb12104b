"""The paper's Table I, and a cloth's properties as it writes them."""

from sograb_ros.cloth.properties import PROPERTIES
from sograb_ros.cloth.references import TABLE_I, Sample
from sograb_ros.cloth.sets import Cloth
from sograb_ros.pages.page import Table


def table_i(caption: str) -> Table:
    """Return the six samples with their final ratios."""
    columns = [name.capitalize() for name in ("sample", *PROPERTIES, *TABLE_I[0].final_ratios)]
    rows = [
        [s.name, *percentages(s), *(f"{m:.2f} ± {sd:.2f}" for m, sd in s.final_ratios.values())]
        for s in TABLE_I
    ]
    return Table(columns, rows, caption)


def percentages(cloth: Cloth | Sample) -> list[str | None]:
    """Return the stiffness, elasticity and friction, with None for any that was not measured."""
    fractions = (getattr(cloth, name) for name in PROPERTIES)
    return [None if fraction is None else f"{100 * fraction:.0f} %" for fraction in fractions]
