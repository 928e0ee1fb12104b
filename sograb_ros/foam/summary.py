"""An analysis as plain values, in the units that labs quote."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sograb_ros import caveats
from sograb_ros.foam.analysis import Analysis, analyse
from sograb_ros.foam.cycles import Cycle, Stroke
from sograb_ros.foam.log import Curve, Log
from sograb_ros.foam.relaxation import Hold
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.viscoelastic import Model
from sograb_ros.geometry import Array

_DRAWN = 12  # cycles, and holds


def summarise(analysis: Analysis) -> dict[str, Any]:
    """Return the JSON of `sograb foam fit`. A missing figure is None, with its reason."""
    curve = analysis.curve
    strain, stress, _ = curve.scaled(curve.depth, curve.force)
    phases = [
        {
            "kind": kind,
            "cycle": number,
            "strains": strain[ends].tolist(),
            "times_s": None if curve.time is None else curve.time[ends].tolist(),
        }
        for number, fit in enumerate(analysis.cycles, start=1)
        for kind, *ends in fit.cycle.phases()
    ]
    broken = {"strain": float(strain[-1]), "stress_kpa": float(stress[-1] / 1e3)}
    return {
        **caveats.fields(analysis.warnings),
        "phases": phases,
        "contact_mm": float(curve.direction * curve.contact.travel * 1e3),
        "fracture": broken if curve.broke else None,
        "cycles": [fit.figures for fit in analysis.cycles],
        "quoted_cycle": analysis.quoted + 1,
        "all_cycles": analysis.all_cycles,
        "noise_n": curve.noise,
        "spikes_removed": curve.spikes,
        "weighting": "even in strain",  # a stored fit without this key needs fitting again
    }


def fit_squeeze(samples: Array, source: str, squeeze: Any, settings: FitSettings) -> dict[str, Any]:
    """Return the summary, with its curves, of a `FoamSqueeze`. `source` is that of its force.

    Each row of `samples` is a time, a width, a signal and a force.
    """
    time, width, _, force = samples.T
    log = Log(width, force, time, is_gap=True, stepped=source == "commanded")
    settings = settings.model_copy(update={"in_steps": settings.in_steps or squeeze.in_steps})
    analysis = analyse(log, Specimen(area=squeeze.area, height=squeeze.height), settings)
    return summarise(analysis) | {"curves": curves(analysis)}


def curves(analysis: Analysis) -> dict[str, Any]:
    """Return the lines that a report draws, each as thinned strains and stresses (kPa)."""
    specimen, quoted = analysis.curve.specimen, analysis.cycles[analysis.quoted]

    def line(cycle: Cycle, force: Callable[[Stroke], Array]) -> list[list[float]]:
        strokes = [stroke for stroke in (cycle.loading, cycle.unloading) if stroke]
        points = np.hstack([np.array([s.depth, force(s)])[:, _thinned(s.weights)] for s in strokes])
        return list((points / [[specimen.height], [specimen.area * 1e3]]).round(4).tolist())

    def fitted(model: Model) -> list[list[float]]:
        return line(quoted.cycle, lambda stroke: model.force(stroke.depth, stroke.velocity))

    models = {name: getattr(quoted.models, name) for name in ("kelvin_voigt", "hunt_crossley")}
    holds = [hold for fit in analysis.cycles for hold in fit.holds if hold.figures["duration_s"]]
    ends = np.array(quoted.linear.window)
    straight = (quoted.linear.intercept + quoted.linear.modulus.value * ends) / 1e3
    return {
        "cycles": [line(fit.cycle, lambda s: s.smooth_force) for fit in analysis.cycles[:_DRAWN]],
        "quoted": line(quoted.cycle, lambda stroke: stroke.smooth_force),
        "holds": [_hold_lines(hold, analysis.curve) for hold in holds[:_DRAWN]],
        "samples": line(quoted.cycle, lambda stroke: stroke.force),
        "linear": [ends.tolist(), straight.tolist()],
        **{name: fitted(model) for name, model in models.items() if model},
    }


def cleaned_rows(analysis: Analysis) -> Iterator[dict[str, object]]:
    """Yield each sample in contact, zeroed and without spikes. A hold's stay; a pause's do not."""
    curve = analysis.curve
    strain, stress, _ = curve.scaled(curve.depth, curve.force)
    columns = {"depth_mm": curve.depth * 1e3, "force_n": curve.force}
    columns |= {"strain": strain, "stress_kpa": stress / 1e3}
    for number, fit in enumerate(analysis.cycles, start=1):
        moving = np.hstack([s.rows for s in (fit.cycle.loading, fit.cycle.unloading) if s])
        for kind, first, last in fit.cycle.phases():
            rows = np.arange(first, last + 1)
            for row in rows if kind == "hold" else np.intersect1d(rows, moving):
                time = None if curve.time is None else float(curve.time[row])
                values = {name: float(f"{column[row]:.8g}") for name, column in columns.items()}
                yield {"cycle": number, "phase": kind, "time_s": time, **values}


def _thinned(weights: Array) -> Array:
    """Return about 80 rows, evenly spread by their weights."""
    along = np.cumsum(weights)
    return np.unique(np.searchsorted(along, np.linspace(0, along[-1], 80)).clip(0, len(along) - 1))


def _hold_lines(hold: Hold, curve: Curve) -> list[list[float]]:
    """Return times, and the stress (kPa) at each: as logged, and as fitted if it was."""
    arrives, leaves = hold.step.hold
    assert curve.time is not None
    time = curve.time[arrives : leaves + 1] - curve.time[arrives]
    marks = np.geomspace(time[time > 0][0], time[-1], 80)
    rows = np.unique(np.searchsorted(time, marks).clip(0, len(time) - 1))
    stresses = [curve.force[arrives + rows] / curve.specimen.area]
    stresses += [hold.stress(time[rows])] if hold.stress else []
    return [time[rows].round(6).tolist(), *(np.array(stresses) / 1e3).round(4).tolist()]
