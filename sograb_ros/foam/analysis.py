"""From one force log to every figure of every cycle."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam import moduli, plausibility, trade, viscoelastic
from sograb_ros.foam.cycles import Cycle, split_cycles
from sograb_ros.foam.log import Curve, Log
from sograb_ros.foam.prepare import prepare
from sograb_ros.foam.regression import MissingError
from sograb_ros.foam.relaxation import Hold, fit_holds
from sograb_ros.foam.settings import FitSettings, Specimen

T = TypeVar("T")
QUOTED_CYCLE = 4  # the foam trade quotes the fourth loading, when the foam has settled
_SHORT = 0.01  # strain by which a squeeze may stop short of the window without remark


@dataclass(frozen=True)
class Models:
    """Both viscoelastic fits. `missing` has the reason for whatever is None."""

    kelvin_voigt: viscoelastic.Model | None
    hunt_crossley: viscoelastic.Model | None
    missing: dict[str, str]


@dataclass(frozen=True)
class CycleFit:
    """The figures of one cycle, in SI units. `missing` has the reason for whatever is None."""

    cycle: Cycle
    linear: moduli.Line
    local: dict[float, moduli.Line | None]  # by strain
    stresses: dict[float, float | None]  # by strain
    support_factor: float | None
    absorbed_energy: float  # J/m³
    densification_strain: float | None
    energy_return: float | None
    models: Models
    holds: list[Hold]
    missing: dict[str, str]


@dataclass(frozen=True)
class Analysis:
    """Everything that one log gives."""

    specimen: Specimen
    curve: Curve
    cycles: list[CycleFit]
    all_cycles: Models  # one fit to them all, which can use their different speeds
    warnings: list[Caveat]
    quoted: int  # the index of the cycle to quote


def analyse(log: Log, specimen: Specimen, settings: FitSettings | None = None) -> Analysis:
    """Fit every cycle of `log`. Raise `InputError` if it is not a squeeze of something soft."""
    settings = settings or FitSettings()
    if log.stepped:
        settings = settings.model_copy(update={"in_steps": True})
    warnings: list[Caveat] = []
    curve = prepare(log, specimen, settings, warnings)
    cycles = plausibility.squeezes(split_cycles(curve, settings), curve, warnings)
    if settings.refuse_tension and not log.is_gap:  # a closing gap is proof of a squeeze
        plausibility.refuse_tension(cycles, curve.noise)
    fits = _fit_cycles(cycles, curve, specimen, settings, warnings)
    cycles = [fit.cycle for fit in fits]
    pooled = fits[0].models if len(fits) == 1 else _fit_models(cycles, curve, specimen, settings)
    quoted = _quoted(fits, settings.cycle)
    if curve.broke:
        strain, stress = curve.depth[-1] / specimen.height, curve.force[-1] / specimen.area
        warnings.append(FoamWarning.SAMPLE_BROKE(strain=strain, stress=stress / 1e3))
    warnings += plausibility.weakness_warnings(cycles[0], cycles[quoted], quoted + 1)
    warnings += plausibility.hold_warnings(cycles[quoted], fits[quoted].holds)
    warnings += plausibility.fit_warnings(
        curve,
        cycles[quoted],
        fits[quoted].linear,
        [fit.energy_return for fit in fits if fit.energy_return is not None],
    )
    return Analysis(specimen, curve, fits, pooled, list(dict.fromkeys(warnings)), quoted)


def viscosity(model: viscoelastic.Model | None, specimen: Specimen) -> float | None:
    """Return Hunt-Crossley's B for stress and strain (Pa·s), which is free of the sample's size."""
    if model is None or model.damping is None or model.exponent is None:
        return None
    length = np.power(specimen.height, model.exponent.value + 1)
    return float(model.damping.value * length / specimen.area)


def _quoted(fits: list[CycleFit], asked: int | None) -> int:
    """Return the index of the cycle asked for, or the fourth, or else the last whole one."""
    if asked and asked > len(fits):
        raise InputError(f"there is no cycle {asked} to quote; the log has {len(fits)}")
    early = fits[:QUOTED_CYCLE]
    whole = [index for index, fit in enumerate(early) if fit.energy_return is not None]
    return asked - 1 if asked else whole[-1] if whole else len(early) - 1


def _fit_cycles(
    cycles: list[Cycle],
    curve: Curve,
    specimen: Specimen,
    settings: FitSettings,
    warnings: list[Caveat],
) -> list[CycleFit]:
    fits = []
    for cycle in cycles:
        with suppress(MissingError):
            fits.append(_fit_cycle(cycle, curve, specimen, settings))
    low, high = settings.strain_window
    if not fits:
        deepest = max(cycle.peak_depth for cycle in cycles) / specimen.height
        window = f"{low:.0%} to {high:.0%} strain"
        raise InputError(f"too few samples lie in {window}; the squeeze reaches {deepest:.1%}")
    if len(fits) < len(cycles):
        warnings.append(
            FoamWarning.CYCLES_LEFT_OUT(low=low, high=high, count=len(cycles) - len(fits))
        )
    if (reached := max(fit.linear.window[1] for fit in fits)) + _SHORT < high < 1:
        warnings.append(FoamWarning.WINDOW_NOT_REACHED(low=low, high=high, reached=reached))
    return fits


def _fit_cycle(cycle: Cycle, curve: Curve, specimen: Specimen, settings: FitSettings) -> CycleFit:
    missing: dict[str, str] = {}
    sample = (cycle, specimen, curve.noise)
    linear = moduli.linear_modulus(*sample, settings.strain_window)
    local = {
        at: _attempt(missing, f"local_modulus_{at * 100:.0f}", moduli.local_modulus, *sample, at)
        for at in moduli.LOCAL_STRAINS
    }
    stresses = {
        at: _attempt(missing, f"stress_{at * 100:.0f}", moduli.stress_at, cycle, specimen, at)
        for at in trade.STRAINS
    }
    return CycleFit(
        cycle,
        linear,
        local,
        stresses,
        _attempt(missing, "support_factor", trade.support_factor, *sample),
        trade.absorbed_energy(cycle, specimen),
        _attempt(missing, "densification_strain", trade.densification_strain, *sample),
        _attempt(missing, "energy_return", moduli.energy_return, cycle, curve),
        models := _fit_models([cycle], curve, specimen, settings),
        fit_holds(cycle, curve, specimen),
        missing | models.missing,
    )


def _fit_models(
    cycles: list[Cycle], curve: Curve, specimen: Specimen, settings: FitSettings
) -> Models:
    low, high = np.multiply(settings.strain_window, specimen.height)
    points = viscoelastic.gather(cycles, settings.in_steps, np.array([low or -np.inf, high]))
    missing = {"damping": points.no_damping} if points.no_damping else {}
    linear, power = (
        _attempt(missing, fit.__name__, viscoelastic.sound_fit, fit, points, curve)
        for fit in (viscoelastic.kelvin_voigt, viscoelastic.hunt_crossley)
    )
    if any(model and not model.damping for model in (linear, power)):
        missing.setdefault("damping", "it is too small to tell from none")
    return Models(linear, power, missing)


def _attempt(missing: dict[str, str], name: str, fit: Callable[..., T], *data: Any) -> T | None:
    try:
        return fit(*data)
    except MissingError as reason:
        missing[name] = str(reason)
        return None
