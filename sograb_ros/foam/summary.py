"""An analysis as plain values, in the units that labs quote."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sograb_ros import caveats
from sograb_ros.foam.analysis import Analysis, CycleFit, Models, viscosity
from sograb_ros.foam.cycles import Cycle, Stroke
from sograb_ros.foam.phases import Phase, phases
from sograb_ros.foam.regression import Estimate
from sograb_ros.foam.relaxation import Hold, equilibrium_modulus
from sograb_ros.foam.settings import Specimen
from sograb_ros.foam.viscoelastic import Model
from sograb_ros.geometry import Array

_DRAWN = 12  # cycles, and holds


def summarise(analysis: Analysis) -> dict[str, Any]:
    """Return the JSON of `sograb foam fit`. A missing figure is None, with its reason."""
    specimen, curve = analysis.specimen, analysis.curve
    broken = {
        "strain": float(curve.depth[-1] / specimen.height),
        "stress_kpa": float(curve.force[-1] / specimen.area / 1e3),
    }
    return {
        **caveats.fields(analysis.warnings),
        "phases": [_phase(each, analysis) for each in phases([f.cycle for f in analysis.cycles])],
        "contact_mm": float(curve.contact.direction * curve.contact.travel * 1e3),
        "fracture": broken if curve.broke else None,
        "cycles": [_cycle(fit, specimen) for fit in analysis.cycles],
        "quoted_cycle": analysis.quoted + 1,
        "all_cycles": _models(analysis.all_cycles, specimen)
        | {"missing": analysis.all_cycles.missing},
        "noise_n": analysis.curve.noise,
        "spikes_removed": analysis.curve.spikes,
        "weighting": "even in strain",  # a stored fit without this key needs fitting again
    }


def curves(analysis: Analysis) -> dict[str, Any]:
    """Return the lines that a report draws, each as thinned strains and stresses (kPa)."""
    specimen, quoted = analysis.specimen, analysis.cycles[analysis.quoted]

    def line(cycle: Cycle, force: Callable[[Stroke], Array]) -> list[list[float]]:
        strokes = [stroke for stroke in (cycle.loading, cycle.unloading) if stroke]
        points = np.hstack([np.array([s.depth, force(s)])[:, _thinned(s.weights)] for s in strokes])
        return list((points / [[specimen.height], [specimen.area * 1e3]]).round(4).tolist())

    def fitted(model: Model) -> list[list[float]]:
        return line(
            quoted.cycle, lambda s: model.force(s.depth, 0 if s.velocity is None else s.velocity)
        )

    models = {name: getattr(quoted.models, name) for name in ("kelvin_voigt", "hunt_crossley")}
    holds = [hold for fit in analysis.cycles for hold in fit.holds if hold.duration]
    ends = np.array(quoted.linear.window)
    straight = (quoted.linear.intercept + quoted.linear.modulus.value * ends) / 1e3
    return {
        "cycles": [line(fit.cycle, lambda s: s.smooth_force) for fit in analysis.cycles[:_DRAWN]],
        "quoted": line(quoted.cycle, lambda stroke: stroke.smooth_force),
        "holds": [_hold_lines(hold, analysis) for hold in holds[:_DRAWN]],
        "samples": line(quoted.cycle, lambda stroke: stroke.force),
        "linear": [ends.tolist(), straight.tolist()],
        **{name: fitted(model) for name, model in models.items() if model},
    }


def cleaned_rows(analysis: Analysis) -> Iterator[dict[str, object]]:
    """Yield each sample in contact, zeroed and without spikes. A hold's stay; a pause's do not."""
    curve, specimen = analysis.curve, analysis.specimen
    cycles = [fit.cycle for fit in analysis.cycles]
    moving = np.zeros(len(curve.depth), bool)
    for stroke in (s for cycle in cycles for s in (cycle.loading, cycle.unloading) if s):
        moving[stroke.rows] = True
    for phase in phases(cycles):
        rows = np.arange(phase.first, phase.last + 1)
        for row in rows if phase.kind == "hold" else rows[moving[rows]]:
            yield {
                "cycle": phase.cycle,
                "phase": phase.kind,
                "time_s": None if curve.time is None else float(curve.time[row]),
                "depth_mm": _rounded(curve.depth[row] * 1e3),
                "force_n": _rounded(curve.force[row]),
                "strain": _rounded(curve.depth[row] / specimen.height),
                "stress_kpa": _rounded(curve.force[row] / specimen.area / 1e3),
            }


def _rounded(value: float) -> float:
    return float(f"{value:.8g}")


def _thinned(weights: Array) -> Array:
    """Return about 80 rows, evenly spread by their weights."""
    along = np.cumsum(weights)
    return np.unique(np.searchsorted(along, np.linspace(0, along[-1], 80)).clip(0, len(along) - 1))


def _hold_lines(hold: Hold, analysis: Analysis) -> list[list[float]]:
    """Return times, and the stress (kPa) at each: as logged, and as fitted if it was."""
    curve, (arrives, leaves) = analysis.curve, hold.step.hold
    assert curve.time is not None
    time = curve.time[arrives : leaves + 1] - curve.time[arrives]
    marks = np.geomspace(time[time > 0][0], time[-1], 80)
    rows = np.unique(np.searchsorted(time, marks).clip(0, len(time) - 1))
    stresses = [curve.force[arrives + rows] / analysis.specimen.area]
    stresses += [hold.stress(time[rows])] if hold.stress else []
    return [time[rows].round(6).tolist(), *(np.array(stresses) / 1e3).round(4).tolist()]


def _phase(phase: Phase, analysis: Analysis) -> dict[str, Any]:
    curve, ends = analysis.curve, [phase.first, phase.last]
    return {
        "kind": phase.kind,
        "cycle": phase.cycle,
        "strains": (curve.depth[ends] / analysis.specimen.height).tolist(),
        "times_s": None if curve.time is None else curve.time[ends].tolist(),
    }


def _hold(hold: Hold) -> dict[str, Any]:
    series = hold.series
    terms = zip(series.amplitudes.tolist(), series.times.tolist(), strict=True) if series else ()
    return {
        "strain": hold.strain,
        "duration_s": hold.duration,
        "ramp_modulus_kpa": hold.ramp_modulus / 1e3,
        "peak_modulus_kpa": hold.peak_modulus / 1e3,
        "relaxed_modulus_kpa": hold.relaxed_modulus / 1e3,
        "instantaneous_modulus_kpa": series and float(series.limit + series.amplitudes.sum()) / 1e3,
        "equilibrium_modulus_kpa": series and series.limit / 1e3,
        "prony": series and [{"modulus_kpa": each / 1e3, "time_s": time} for each, time in terms],
        "r_squared": hold.r_squared,
        "missing": hold.missing,
    }


def _kilo(value: float | None) -> float | None:
    return None if value is None else value / 1e3


def _cycle(fit: CycleFit, specimen: Specimen) -> dict[str, Any]:
    local = {f"{strain * 100:.0f}": line for strain, line in fit.local.items()}
    speed = fit.cycle.loading.speed
    return {
        "peak_strain": fit.cycle.peak_depth / specimen.height,
        "speed_mm_s": None if speed is None else speed * 1e3,
        "linear_modulus_kpa": fit.linear.modulus.value / 1e3,
        "linear_modulus_interval_kpa": _interval(fit.linear.modulus, 1e-3),
        "linear_strains": list(fit.linear.window),
        "linear_r_squared": fit.linear.r_squared,
        "local_moduli_kpa": {at: line and line.modulus.value / 1e3 for at, line in local.items()},
        "local_fits": {
            at: line
            and {"interval_kpa": _interval(line.modulus, 1e-3), "strains": list(line.window)}
            for at, line in local.items()
        },
        **{f"stress_{at * 100:.0f}_kpa": _kilo(stress) for at, stress in fit.stresses.items()},
        "support_factor": fit.support_factor,
        "absorbed_energy_kj_m3": fit.absorbed_energy / 1e3,
        "densification_strain": fit.densification_strain,
        "equilibrium_modulus_kpa": _kilo(equilibrium_modulus(fit.holds)),
        "holds": [_hold(hold) for hold in fit.holds],
        "energy_return": fit.energy_return,
        **_models(fit.models, specimen),
        "missing": fit.missing,
    }


def _models(models: Models, specimen: Specimen) -> dict[str, Any]:
    eta = viscosity(models.hunt_crossley, specimen)
    return {
        "kelvin_voigt": models.kelvin_voigt and _model(models.kelvin_voigt),
        "hunt_crossley": models.hunt_crossley and _model(models.hunt_crossley),
        "viscosity_kpa_s": _kilo(eta),
    }


def _model(model: Model) -> dict[str, Any]:
    values = {"K": model.stiffness, "B": model.damping}
    if model.exponent:
        values["n"] = model.exponent
    return {
        **{name: each and each.value for name, each in values.items()},
        "intervals": {name: each and _interval(each) for name, each in values.items()},
        "r_squared": model.r_squared,
        "rmse_n": model.rmse,
    }


def _interval(estimate: Estimate, factor: float = 1) -> list[float]:
    return [estimate.low * factor, estimate.high * factor]
