"""One look for every chart, and charts as pictures that a page can hold."""

import io
import re
import warnings
from contextlib import AbstractContextManager
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#555555", "#b8a800")
PAGE_WIDTH = 10.0  # inches; at this width a chart's text matches the page's
# Places for a figure's legend. Ubuntu 24.04's Matplotlib has no "outside" locations.
LEGEND_RIGHT: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
LEGEND_BELOW: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}

_UNDATED: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def figure_style() -> AbstractContextManager[None]:
    """Return the context in which to draw. In it, a `$` in a user's name stays text."""
    return matplotlib.rc_context(
        {
            "text.parse_math": False,
            "text.usetex": False,
            "svg.fonttype": "none",
            "svg.hashsalt": "sograb",  # the same data gives the same file
            "pdf.fonttype": 42,  # TrueType; publishers refuse Type 3
            "font.size": 9,
            "axes.titlesize": 10,
            "axes.titley": 1.0,  # to search for its place takes a tenth of the drawing
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": "#8a94a0",
            "axes.axisbelow": True,
            "grid.color": "#e4e8ec",
            "legend.frameon": False,
        }
    )


def new_figure(width: float = PAGE_WIDTH, height: float = 3.6) -> Figure:
    """Return an empty figure, sized in inches, that needs no display."""
    return Figure(figsize=(width, height), layout="constrained")


def draw(figure: Figure, kind: str, **options: Any) -> bytes:
    """Return a figure as an `svg`, `pdf` or `png` file."""
    file = io.BytesIO()
    with figure_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the reader's fonts draw an SVG's
        figure.savefig(file, format=kind, dpi=150, metadata=_UNDATED[kind], **options)
    if kind == "svg":
        return _NOT_IN_XML.sub("", file.getvalue().decode()).encode()
    return file.getvalue()
