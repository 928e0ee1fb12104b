"""Lay out a chart that was drawn for the page again, to fit one column of a paper."""

import math
import textwrap
import warnings
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.ticker import FixedLocator

COLUMN_WIDTH = 3.5  # inches, as IEEE's and most other journals' are
_TEXT = 7.0  # points; the page's 9 would crowd it, and journals ask for no less than 6
_PANEL_HEIGHTS = (1.2, 2.4)  # inches: the least of any panel, and the most of one that was wide
_TALLEST = 8.5  # inches, a page less its caption
_ONE_ACROSS = 3  # panels at most; more go two abreast
_LINE = 0.16  # inches, of a legend or a note
_CELL_MARGIN = 2.0  # points, for the line between a heat map's cells and a little air
_CHARACTERS = 58  # across a legend


def narrow(figure: Figure, note: str = "") -> None:
    """Stack the panels, shrink the text, and put the legend and the `note` underneath."""
    panels = [a for a in figure.axes if a.get_subplotspec() and a.get_label() != "<colorbar>"]
    height = _restack(figure, panels)
    for axes in figure.axes:
        axes.tick_params(labelsize=_TEXT, length=2, pad=2)
    for text in figure.findobj(Text):
        text.set_fontsize(min(float(text.get_fontsize()), _TEXT))
    footer = _LINE * bool(note)
    legends, figure.legends = figure.legends, []
    labels = [text.get_text() for legend in legends for text in legend.get_texts()]
    across = max(min(_CHARACTERS // (max(map(len, labels), default=0) + 7), len(labels)), 1)
    below = footer + _LINE * math.ceil(len(labels) / across) + 0.08 * bool(labels)
    height = min(height + below, _TALLEST)
    figure.set_size_inches(COLUMN_WIDTH, height)
    if labels:
        handles = [handle for legend in legends for handle in _handles(legend)]
        place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, footer / height)}
        figure.legend(handles, labels, ncols=across, fontsize=_TEXT, borderaxespad=0, **place)
    if note:
        figure.text(0.99, 0.04 / height, note, ha="right", size=_TEXT, style="italic")
    engine = ConstrainedLayoutEngine(rect=(0, below / height, 1, 1 - below / height))
    for axes in panels:
        _fit_labels(axes, COLUMN_WIDTH / axes.get_gridspec().ncols)  # type: ignore[union-attr]
    with warnings.catch_warnings(action="ignore"):  # of missing glyphs, as in `draw`
        engine.execute(figure)  # which gives a heat map's cells their size
    figure.set_layout_engine(None)  # so that each format need not lay it out again
    for axes in (axes for axes in panels if axes.texts and axes.findobj(QuadMesh)):
        _fit_values(axes)


def _fit_values(axes: Axes) -> None:
    """Turn a heat map's numbers if its cells are too narrow, and omit them if that is no help."""
    to_inches = axes.transData + axes.figure.dpi_scale_trans.inverted()
    cell = 72 * abs(to_inches.transform((1, 1)) - to_inches.transform((0, 0))) - _CELL_MARGIN
    longest = max((text.get_text() for text in axes.texts), key=len)
    length, height = TextPath((0, 0), longest, _TEXT).get_extents().size
    if length > cell[0] or height > cell[1]:
        for text in axes.texts:
            text.set(rotation=90, visible=bool(height <= cell[0] and length <= cell[1]))


def _handles(legend: Any) -> list[Any]:
    """Ubuntu 24.04's Matplotlib has only the older name."""
    return legend.legend_handles if hasattr(legend, "legend_handles") else legend.legendHandles


def _restack(figure: Figure, panels: list[Axes]) -> float:
    """Put the panels one or two abreast, and return the height (inches) that they need."""
    places = list(dict.fromkeys(axes.get_subplotspec() for axes in panels))  # twins share theirs
    if not places:
        return figure.get_figheight()
    rows, columns = places[0].get_gridspec().get_geometry()  # type: ignore[union-attr]
    panel = max(figure.get_figheight() / rows, _PANEL_HEIGHTS[0])
    across = 1 if len(places) <= _ONE_ACROSS or columns == 1 else 2
    if columns == 1:  # a tall one lists something, and needs its height
        named = any(len(axes.get_yticks()) > _CHARACTERS // 5 for axes in panels)
        return rows * (panel if named else min(panel, _PANEL_HEIGHTS[1]))
    grid = figure.add_gridspec(math.ceil(len(places) / across), across)
    labels = [_shared_labels(axes, panels) for axes in panels]
    for axes, (title, x_label, y_label) in zip(panels, labels, strict=True):
        axes.set_subplotspec(grid[places.index(axes.get_subplotspec())])
        axes.tick_params(labelleft=axes.yaxis.get_ticks_position() != "right", labelbottom=True)
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.title.set_text(title)
    return grid.nrows * min(panel, _PANEL_HEIGHTS[1] / across**0.7)


def _shared_labels(axes: Axes, panels: list[Axes]) -> tuple[str, str, str]:
    """Return a panel's title and labels, or those that its column and its row had in common."""
    own = axes.get_subplotspec()
    assert own is not None
    places = [(other, place) for other in panels if (place := other.get_subplotspec())]
    column = [axes, *(other for other, place in places if place.colspan == own.colspan)]
    row = [axes, *(other for other, place in places if place.rowspan == own.rowspan)]
    texts = map(Axes.get_title, column), map(Axes.get_xlabel, column), map(Axes.get_ylabel, row)
    title, x_label, y_label = (next(filter(None, each), "") for each in texts)
    return title, x_label, y_label


def _fit_labels(axes: Axes, width: float) -> None:
    """Wrap long titles and labels, and slant the names along the bottom if they would collide."""
    characters = round(_CHARACTERS * (width - 0.4) / COLUMN_WIDTH)
    for label in axes.title, axes.xaxis.label, axes.yaxis.label:
        if "\n" not in label.get_text():
            label.set_text(textwrap.fill(label.get_text(), min(characters, 40)))
    names = [name for name in axes.get_xticklabels() if not name.get_rotation()]
    longest = max((len(line) for n in names for line in n.get_text().splitlines()), default=0)
    named = isinstance(axes.xaxis.get_major_locator(), FixedLocator)
    if named and (longest + 1) * len(names) > characters:
        axes.tick_params(axis="x", labelrotation=90)
