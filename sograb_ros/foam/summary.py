"""An analysis as plain values, in the units that labs quote."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sograb_ros import caveats
from sograb_ros.caveats import FoamWarning
from sograb_ros.foam.analysis import Analysis, CycleFit, analyse
from sograb_ros.foam.log import Curve, Log
from sograb_ros.foam.relaxation import Hold
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.viscoelastic import fit_models
from sograb_ros.geometry import Array

_POOR = 0.15  # a hyperelastic model's error; repeats of one foam differ by less
_DRAWN = 12  # cycles, and holds


def summarise(analysis: Analysis) -> dict[str, Any]:
    """Return the JSON of `sograb foam fit`. A missing figure is None, with its reason."""
    curve, size = analysis.curve, analysis.curve.specimen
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
    model = analysis.hyperelastic
    misfit = [FoamWarning.MODEL_MISFIT(error=model.error)] if model and model.error > _POOR else []
    broken = {"strain": float(strain[-1]), "stress_kpa": float(stress[-1] / 1e3)}
    return {
        **caveats.fields([*analysis.warnings, *misfit]),
        "phases": phases,
        "contact_mm": float(curve.direction * curve.contact.travel * 1e3),
        "toe_mm": float(curve.contact.toe * 1e3),
        "tare_n": float(curve.contact.tare),
        "fracture": broken if curve.broke else None,
        "cycles": [fit.figures for fit in analysis.cycles],
        "quoted_cycle": analysis.quoted + 1,
        "all_cycles": fit_models([fit.cycle for fit in analysis.cycles])[
            0
        ],  # it can use their speeds
        "hyperelastic": model and model.figures(),
        "noise_n": curve.noise,
        "spikes_removed": curve.spikes,
        "weighting": "even in strain",  # a stored fit without this key needs fitting again
        "inputs": {
            "area_mm2": round(size.area * 1e6, 9),
            "height_mm": round(size.height * 1e3, 9),
            "settings": analysis.settings.model_dump(mode="json"),
        },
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
    quoted = analysis.cycles[analysis.quoted]

    def line(depth: Array, force: Array, weights: Array) -> list[list[float]]:
        rows = np.unique(np.cumsum(weights)[:-1].searchsorted(np.linspace(0, weights.sum(), 160)))
        strain, stress, _ = analysis.curve.scaled(depth[rows], force[rows])
        return [strain.round(4).tolist(), (stress / 1e3).round(4).tolist()]

    def loop(fit: CycleFit, force: str = "smooth_force") -> list[list[float]]:
        strokes = filter(None, [fit.cycle.loading, fit.cycle.unloading])
        return line(*np.hstack([(s.depth, getattr(s, force), s.weights) for s in strokes]))

    holds = [hold for fit in analysis.cycles for hold in fit.holds if hold.figures["duration_s"]]
    ends = np.array(quoted.linear.window)
    straight = quoted.linear.intercept + quoted.linear.modulus * ends
    return {
        "cycles": [loop(fit) for fit in analysis.cycles[:_DRAWN]],
        "quoted": loop(quoted),
        "holds": [_hold_lines(hold, analysis.curve) for hold in holds[:_DRAWN]],
        "samples": loop(quoted, "force"),
        "linear": [ends.tolist(), straight.tolist()],
        **{name: line(*model) for name, model in quoted.models.items()},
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


def _hold_lines(hold: Hold, curve: Curve) -> list[list[float]]:
    """Return times, and the stress (kPa) at each: as logged, and as fitted if it was."""
    arrives, leaves = hold.step.hold
    time = curve.clock[arrives : leaves + 1] - curve.clock[arrives]
    rows = np.unique(time[:-1].searchsorted(np.geomspace(time[time > 0][0], time[-1], 80)))
    stresses = [curve.force[arrives + rows] / curve.specimen.area]
    stresses += [hold.stress(time[rows])] if hold.stress else []
    return [time[rows].round(6).tolist(), *(np.array(stresses) / 1e3).round(4).tolist()]
