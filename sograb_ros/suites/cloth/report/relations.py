"""How each property of the cloths relates to each primitive."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from sograb_ros.cloth.properties import PROPERTIES
from sograb_ros.cloth.references import TABLE_I
from sograb_ros.cloth.sets import Cloth
from sograb_ros.pages.figures import COLOURS, LEGEND_BELOW, new_figure
from sograb_ros.pages.page import Block, Chart, Section, Table, Text
from sograb_ros.pages.statistics import Summary
from sograb_ros.runs.folder import Row, Run

_MIN_CLOTHS = 4  # fewer fall into perfect order by chance one time in three, or more
_CAMERA_BOUND = "lift"  # a hanging cloth's area depends on where the camera stands
_MIN_SPREAD = 0.02  # of the final ratio; the order of means any closer is noise


@dataclass
class TestedCloth:
    """One cloth of one run, with its results by primitive."""

    label: str
    cloth: Cloth
    run: Run
    rows: dict[str, list[Row]] = field(default_factory=dict)

    @cached_property
    def ratios(self) -> dict[str, Summary]:
        """The final ratios of each primitive."""
        return {key: Summary.of([r["final_ratio"] for r in self.rows[key]]) for key in self.rows}


def relations_section(tested: list[TestedCloth], primitives: list[str]) -> Section:
    """Return a chart of every pair, and rank correlations where the cloths are enough."""
    title = "Properties and primitives"
    if not any(getattr(each.cloth, name) is not None for each in tested for name in PROPERTIES):
        hint = "Give each cloth's stiffness, elasticity and friction in the plan to see this."
        return Section(title, [Text(hint)])
    caption = "Mean final ratio against each property. Grey rings are the paper's six samples."
    if _CAMERA_BOUND in primitives:
        caption += " Its lifts are left out, because a camera in another place measured them."
    blocks: list[Block] = [Chart(_chart(tested, primitives), caption)]
    if len(tested) < _MIN_CLOTHS:
        return Section(title, [*blocks, Text(f"A correlation needs {_MIN_CLOTHS} cloths or more.")])
    rows = [
        [name.capitalize(), *(_correlation(tested, name, each) for each in primitives)]
        for name in PROPERTIES
    ]
    caption = (
        "Spearman's rank correlation over the cloths' means, with its permutation p-value, "
        "uncorrected. A dash means too few cloths, or ratios that barely differ. Properties "
        "vary together, so a correlation does not name the cause."
    )
    columns = ["Property", *(primitive.capitalize() for primitive in primitives)]
    return Section(title, [*blocks, Table(columns, rows, caption)])


def _points(each: TestedCloth, name: str, primitive: str) -> list[tuple[float, Summary]]:
    value = getattr(each.cloth, name)
    known = value is not None and primitive in each.ratios
    return [(value, each.ratios[primitive])] if known else []


def _correlation(tested: list[TestedCloth], name: str, primitive: str) -> str | None:
    points = [point for each in tested for point in _points(each, name, primitive)]
    values, means = [value for value, _ in points], [ratio.mean for _, ratio in points]
    if len(points) < _MIN_CLOTHS or np.ptp(values) == 0 or np.ptp(means) < _MIN_SPREAD:
        return None
    test = stats.pearsonr(
        stats.rankdata(values),
        stats.rankdata(means),
        method=stats.PermutationMethod(random_state=0),
    )
    return f"{test.statistic:+z.2f} (p {test.pvalue:.3f})"


def _chart(tested: list[TestedCloth], primitives: list[str]) -> Figure:
    figure = new_figure(height=6.0)
    grid = figure.subplots(
        len(PROPERTIES), len(primitives), sharex="row", sharey=True, squeeze=False
    )
    handles = {}
    for row, name in zip(grid, PROPERTIES, strict=True):
        row[0].set_ylabel("final ratio")
        for axes, primitive in zip(row, primitives, strict=True):
            axes.set_xlabel(f"{name} (%)")
            for sample in TABLE_I:
                if primitive in sample.final_ratios and primitive != _CAMERA_BOUND:
                    x, y = 100 * getattr(sample, name), sample.final_ratios[primitive][0]
                    axes.plot(x, y, "o", color="#9aa3ad", fillstyle="none", markersize=4)
            for index, each in enumerate(tested):
                lap, colour = divmod(index, len(COLOURS))
                for value, ratio in _points(each, name, primitive):
                    sd = 0.0 if math.isnan(ratio.sd) else ratio.sd
                    style = {"color": COLOURS[colour], "marker": "os^vD"[lap % 5], "ls": "none"}
                    handles[each.label] = axes.errorbar(100 * value, ratio.mean, sd, **style)
    for axes, primitive in zip(grid[0], primitives, strict=True):
        axes.set_title(primitive.capitalize())
    grid[0, 0].set_ylim(bottom=0)
    labels = [f" {label:.24}" for label in handles]  # a leading underscore would hide one
    figure.legend(handles.values(), labels, ncols=min(6, len(labels)), **LEGEND_BELOW)
    return figure
