"""The charts of a grasp report."""

import math
from collections.abc import Sequence
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sograb_ros.pages.figures import COLOURS, PAGE_WIDTH, new_figure
from sograb_ros.suites.grasp.report.analysis import Analysis, Contrast
from sograb_ros.suites.grasp.report.scores import SCORE, Condition

_MARKERS = "osD^v"  # with eight colours, forty grippers look different


class Step(NamedTuple):
    """One gripper's trials at one force."""

    force: float  # N
    mean: float | None  # mm of deformation
    held: int
    trials: int


Sweeps = dict[Condition, dict[str, list[Step]]]  # by object and hardness, and then by gripper


def against_force(sweeps: Sweeps, grippers: Sequence[str], label: str) -> Figure:
    """Draw each gripper's deformation against the force, in a panel for each object."""
    figure = _panels(list(map(str, sweeps)), 3, 2.6, label, grippers)
    for axes, lines in zip(figure.axes, sweeps.values(), strict=True):
        for gripper, steps in lines.items():
            style = _style(grippers.index(gripper))
            force, mean, held, trials = np.array(steps, float).T
            axes.plot(force, mean, mfc="white", ms=5, **style)
            axes.plot(force[held == trials], mean[held == trials], ls="", ms=5, **style)
            lost = force[np.isnan(mean)]
            axes.plot(lost, 0 * lost, "x", color=style["color"], clip_on=False, in_layout=False)
        axes.update_datalim([(0, 0)])  # so that the margin is a share of the whole axis
        axes.autoscale_view()
        axes.set(xlabel="Force (N)", xlim=0, ylim=0)
        axes.grid()
    return figure


def heat_map(analysis: Analysis, label: str) -> Figure:
    """Draw cell means with objects across, grippers down, and a panel for each level."""
    objects, levels, grippers = analysis.objects, analysis.levels, analysis.grippers
    colours, decimals = ("viridis", 3) if analysis.measure == SCORE else ("YlOrRd", 2)
    means = {(c.object, c.level, gripper): s.mean for (c, gripper), s in analysis.cells.items()}
    grids = np.array(
        [[[means.get((o, h, g), np.nan) for o in objects] for g in grippers] for h in levels]
    )
    beside = len(objects) * len(levels) <= 12  # else the panels go one under another
    rows, columns = (1, len(levels)) if beside else (len(levels), 1)
    width = min(PAGE_WIDTH, 2.8 + 1.8 * len(objects) * columns)
    figure = new_figure(width, 0.5 + rows * (0.45 + max(0.3 * len(grippers), 0.9)))
    panels = figure.subplots(rows, columns, squeeze=False, sharex=True, sharey=True).ravel()
    low, high = np.nanmin(grids) * (analysis.measure == SCORE), np.nanmax(grids)
    for axes, grid, level in zip(panels, grids, levels, strict=True):
        mesh = axes.pcolormesh(
            grid, cmap=colours, vmin=low, vmax=max(high, low + 0.01), edgecolors="white", lw=1
        )
        if len(objects) <= 20:
            for (row, column), value in np.ndenumerate(grid):
                if np.isfinite(value):
                    dark = np.dot(mesh.cmap(mesh.norm(value))[:3], [0.3, 0.6, 0.1]) < 0.5
                    style = {"ha": "center", "va": "center", "color": "white" if dark else "black"}
                    axes.text(column + 0.5, row + 0.5, f"{value:.{decimals}f}", size=8, **style)
        names = list(map(_short, objects))
        upright = max(map(len, names)) * len(names) * columns < 9 * width
        axes.set_xticks(np.arange(len(names)) + 0.5, names, rotation=0 if upright else 90)
        axes.set_yticks(np.arange(len(grippers)) + 0.5, list(map(_short, grippers)))
        axes.set(ylim=(len(grippers), 0), frame_on=False)
        axes.set_title(level, loc="left")
        axes.tick_params(length=0)
    bar = figure.colorbar(mesh, ax=panels, label=fill(label, 18), aspect=12 * rows, pad=0.02)
    bar.outline.set_visible(False)
    return figure


def distributions(analysis: Analysis, label: str) -> Figure:
    """Draw every trial, and each cell's mean and interval, in a panel for each object."""
    columns = 3 if len(analysis.grippers) * len(analysis.levels) > 6 else 4
    figure = _panels(analysis.objects, columns, 1.9, label, analysis.grippers)
    for axes, name in zip(figure.axes, analysis.objects, strict=True):
        _object_panel(axes, name, analysis)
    return figure


def differences(contrasts: Sequence[Contrast], label: str) -> Figure:
    """Draw each pair's difference and its interval."""
    figure = new_figure(PAGE_WIDTH, 0.8 + 0.27 * len(contrasts))
    axes = figure.subplots()
    axes.axvline(0, color=COLOURS[6], lw=0.8)
    for row, contrast in enumerate(contrasts):
        colour, face = (COLOURS[0], COLOURS[0]) if contrast.differs else ("#8a94a0", "white")
        axes.errorbar(contrast.difference, row, xerr=contrast.margin, fmt="o", c=colour, mfc=face)
    labels = [" against ".join(map(_short, c.pair)) for c in contrasts]
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel=f"Difference in {label[0].lower()}{label[1:]}", ylim=(len(labels) - 0.5, -0.5))
    axes.grid(axis="x")
    return figure


def _panels(
    titles: Sequence[str], most_across: int, height: float, label: str, grippers: Sequence[str]
) -> Figure:
    """Return a grid of empty panels, each `height` inches high, under a legend of the grippers."""
    columns = min(len(titles), most_across)
    rows, across = math.ceil(len(titles) / columns), min(len(grippers), 2 * columns)
    legend = 0.15 + 0.2 * math.ceil(len(grippers) / across)  # inches
    figure = new_figure(min(PAGE_WIDTH, 5.0 * columns), legend + 0.55 + height * rows)
    for index, title in enumerate(titles):
        shared = "" if index % columns else label
        figure.add_subplot(rows, columns, index + 1, title=_short(title), ylabel=shared)
    handles = [Line2D([], [], ls="", **_style(index)) for index in range(len(grippers))]
    names = [f" {_short(gripper)}" for gripper in grippers]  # a leading "_" would hide one
    figure.legend(handles, names, loc="upper center", ncols=across)
    figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - legend / figure.get_figheight()))
    return figure


def _object_panel(axes: Axes, name: str, analysis: Analysis) -> None:
    conditions = [condition for condition in analysis.conditions if condition.object == name]
    top = 1 if analysis.measure == SCORE else math.inf
    slot = 0.8 / len(analysis.grippers)
    for index, gripper in enumerate(analysis.grippers):
        dots: list[tuple[float, float]] = []
        bars = []
        for place, condition in enumerate(conditions):
            if cell := analysis.cells.get((condition, gripper)):
                x = place - 0.4 + slot * (index + 0.5)
                values = analysis.values[condition, gripper] if cell.n > 1 else []
                dots += zip(x + slot * np.linspace(-0.25, 0.25, len(values)), values, strict=True)
                reach = math.hypot(np.nan_to_num(cell.margin), analysis.margins[condition, gripper])
                bars.append((x, cell.mean, *np.clip(cell.mean + reach * np.r_[-1, 1], 0, top)))
        if bars:
            style, (x_values, means, lows, highs) = _style(index), zip(*bars, strict=True)
            axes.plot(*np.reshape(dots, (-1, 2)).T, ".", c=style["color"], alpha=0.5, ms=7, mew=0)
            axes.vlines(x_values, lows, highs, color=style["color"], lw=1.2)
            axes.plot(x_values, means, ls="", ms=4.5, **style)
    labels = [condition.level.replace(", ", "\n") for condition in conditions]
    axes.set_xticks(range(len(labels)), labels)
    axes.set_xlim(-0.5, len(labels) - 0.5)
    axes.margins(y=0.12)  # room for a whole marker, even in a paper's low panels
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(axis="y")


def _style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def _short(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:12]}…{name[-11:]}"
