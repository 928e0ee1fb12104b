"""The foam report's figures."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from sograb_ros.foam.calibration import Calibration
from sograb_ros.foam.reference import Material, dividers
from sograb_ros.foam.settings import Formula
from sograb_ros.pages.figures import COLOURS, LEGEND_RIGHT, new_figure

Rows = Sequence[Mapping[str, Any]]
Line = Sequence[Sequence[float]]  # strains, and stresses in kPa
_MODELS = {"linear": "Linear", "kelvin_voigt": "Kelvin-Voigt", "hunt_crossley": "Hunt-Crossley"}


def holds_chart(holds: Sequence[Line]) -> Figure:
    """Draw each hold's stress against time, and its Prony series where it has one."""
    figure = new_figure()
    axes = figure.subplots()
    for number, (time, logged, *fitted) in enumerate(holds, start=1):
        colour = axes.plot(time, logged, ".", ms=4, label=f"Hold {number}")[0].get_color()
        for line in fitted:
            axes.plot(time, line, lw=1, color=colour)
    axes.set(xscale="log", xlabel="Time since the ramp ended (s)", ylabel="Stress (kPa)")
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    figure.legend(**LEGEND_RIGHT)
    return figure


def fit_chart(fit: Mapping[str, Any]) -> Figure:
    """Draw one log's cycles, and the models over the samples of its quoted cycle."""
    figure, curves = new_figure(), fit["curves"]
    left, right = figure.subplots(1, 2, sharey=True)
    for line in curves["cycles"]:
        _plot(left, line, color="#b8c0c8", lw=0.9)
    _plot(left, curves["quoted"], color=COLOURS[0], label=f"Cycle {fit['quoted_cycle']}")
    _plot(right, curves["samples"], marker=".", lw=0, ms=4, color="#555555", label="Samples")
    for colour, (name, label) in zip(COLOURS[1:], _MODELS.items(), strict=False):
        if name in curves:
            _plot(right, curves[name], color=colour, label=label)
    if model := fit.get("hyperelastic"):
        _plot(right, list(model["curve"].values()), color=COLOURS[4], ls="--", label="Hyperelastic")
    for axes, title in (left, "Cycles, smoothed"), (right, f"Fits to cycle {fit['quoted_cycle']}"):
        axes.set(title=title, xlabel="Strain (%)")
        axes.legend(loc="upper left")
    left.set_ylabel("Stress (kPa)")
    return figure


def curves_chart(rows: Rows) -> Figure:
    """Draw each quoted cycle, with a panel for each squeezer."""
    figure, panels, places = _by_squeezer(rows, 1)
    for row, ((axes,), colour) in zip(rows, places, strict=True):
        _plot(axes, row["fit"]["curves"]["quoted"], color=colour)
        axes.set_xlabel("Strain (%)")
    panels[0].set_ylabel("Stress (kPa)")
    return figure


def speed_chart(rows: Rows) -> Figure:
    """Draw the modulus and the energy return against speed, with a column for each squeezer."""
    figure, panels, places = _by_squeezer(rows, 2)
    for row, (column, colour) in zip(rows, places, strict=True):
        for axes, key in zip(column, ("linear_modulus_kpa", "energy_return"), strict=True):
            axes.plot(row["speed_mm_s"], np.array(row[key], float), "o", ms=4, color=colour)
        column[1].set_xlabel("Speed (mm/s)")
    panels[0].set(ylabel="Linear modulus (kPa)", ylim=(0, None))
    panels[1].set_ylabel("Energy return")
    return figure


def _by_squeezer(rows: Rows, count: int) -> tuple[Figure, Any, list[tuple[Any, str]]]:
    """Return a figure, its first column of panels, and each row's column and sample's colour."""
    squeezers, samples = (dict.fromkeys(row[key] for row in rows) for key in ("squeezer", "sample"))
    figure, colours = new_figure(height=2 + 1.6 * count), dict(zip(samples, cycle(COLOURS)))
    panels = figure.subplots(count, len(squeezers), sharex=True, sharey="row", squeeze=False).T
    columns = dict(zip(squeezers, panels, strict=True))
    for squeezer, column in columns.items():
        column[0].set_title(squeezer)
    handles = [Line2D([], [], color=colour) for colour in colours.values()]
    figure.legend(handles, [f" {sample[:24]}" for sample in samples], **LEGEND_RIGHT)
    return figure, panels[0], [(columns[row["squeezer"]], colours[row["sample"]]) for row in rows]


def grid_chart(groups: Mapping[str, Sequence[Material]], unknown: Sequence[str]) -> Figure:
    """Draw modulus against viscosity. Each material needs a viscosity above zero."""
    figure = new_figure(height=4.2)
    panels = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)[0]
    points = [(m.modulus, m.viscosity) for materials in groups.values() for m in materials]
    moduli, viscosities = ((min(axis) / 1.5e3, max(axis) * 1.5e-3) for axis in np.array(points).T)
    for axes, (title, materials) in zip(panels, groups.items(), strict=True):
        for material in materials:
            point = material.modulus / 1e3, (material.viscosity or np.nan) / 1e3
            new = material.name in unknown
            axes.plot(*point, "*" if new else "o", ms=13 if new else 6, color=COLOURS[4 * new])
            axes.annotate(material.name[:24], point, xytext=(7, 4), textcoords="offset points")
        if known := [material for material in materials if material.name not in unknown]:
            modulus, viscosity = dividers(known)
            axes.axvline(modulus / 1e3, color="#b8c0c8", lw=0.9, zorder=0)
            axes.axhline((viscosity or np.nan) / 1e3, color="#b8c0c8", lw=0.9, zorder=0)
        axes.set(title=title, xlabel="Linear modulus (kPa)", xscale="log", yscale="log")
        axes.set(xlim=moduli, ylim=viscosities)
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
            axis.set_major_formatter(FormatStrFormatter("%g"))
            axis.set_minor_formatter(NullFormatter())
    panels[0].set_ylabel("Viscosity (kPa·s)")
    return figure


def calibration_chart(calibration: Calibration, paper: Formula, signal: str) -> Figure:
    """Draw both formulas over the readings, and their residuals."""
    figure = new_figure()
    left, right = figure.subplots(1, 2)
    rows = slice(None, None, len(calibration.signal) // 1500 + 1)
    x, span = calibration.signal[rows], np.linspace(*np.percentile(calibration.signal, [0, 100]))
    left.plot(x, calibration.reference[rows], ".", ms=3, color="#555555", label="Reference")
    for colour, name, formula in (1, "Paper", paper), (0, "Refitted", calibration.formula):
        left.plot(span, np.polyval(formula, span), color=COLOURS[colour], label=name)
        right.plot(x, calibration.residuals(formula)[rows], ".", ms=3, color=COLOURS[colour])
    right.axhline(0, color="#555555", lw=0.8)
    left.set(xlabel=signal, ylabel="Force (N)")
    right.set(xlabel=signal, ylabel="Reference less formula (N)")
    left.legend()
    return figure


def _plot(axes: Axes, line: Line, **style: Any) -> None:
    axes.plot(np.multiply(line[0], 100), line[1], **style)
