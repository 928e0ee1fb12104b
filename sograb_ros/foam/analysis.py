"""From one force log to every figure of every cycle."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from statistics import median
from typing import Any

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam import moduli, plausibility
from sograb_ros.foam.cycles import Cycle, split_cycles
from sograb_ros.foam.log import Curve, Log
from sograb_ros.foam.prepare import prepare
from sograb_ros.foam.regression import Estimate, MissingError, T, attempt
from sograb_ros.foam.relaxation import Hold, equilibrium_modulus, fit_holds
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.viscoelastic import Model, Models, fit_models

QUOTED_CYCLE = 4  # the foam trade quotes the fourth loading, when the foam has settled
_SHORT = 0.01  # strain by which a squeeze may stop short of the window without remark
_GAINED = 1.03  # an energy return above this is more than noise


@dataclass(frozen=True)
class CycleFit:
    """The fits to one cycle, in SI units, and the figures that come of them."""

    cycle: Cycle
    linear: moduli.Line
    models: Models
    holds: list[Hold]
    figures: dict[str, Any]  # as the JSON has them; `missing` has the reason for whatever is None


@dataclass(frozen=True)
class Analysis:
    """Everything that one log gives."""

    curve: Curve
    cycles: list[CycleFit]
    all_cycles: dict[str, Any]  # the figures of one fit to them all, which can use their speeds
    warnings: list[Caveat]
    quoted: int  # the index of the cycle to quote


def analyse(log: Log, specimen: Specimen, settings: FitSettings | None = None) -> Analysis:
    """Fit every cycle of `log`. Raise `InputError` if it is not a squeeze of something soft."""
    settings = settings or FitSettings()
    if log.stepped:
        settings = settings.model_copy(update={"in_steps": True})
    warnings: list[Caveat] = []
    curve = prepare(log, specimen, settings, warnings)
    cycles = plausibility.squeezes(split_cycles(curve, settings), warnings)
    if settings.refuse_tension and not log.is_gap:  # a closing gap is proof of a squeeze
        plausibility.refuse_tension(cycles)
    fits = _fit_each(cycles, settings, warnings)
    cycles = [fit.cycle for fit in fits]
    pooled = fits[0].models if len(fits) == 1 else fit_models(cycles, settings)
    returns = [fit.figures["energy_return"] for fit in fits]
    quoted = _quoted(returns, settings.cycle)
    if curve.broke:
        strain, stress = curve.depth[-1] / specimen.height, curve.force[-1] / specimen.area
        warnings.append(FoamWarning.SAMPLE_BROKE(strain=strain, stress=stress / 1e3))
    warnings += plausibility.weakness_warnings(cycles[0], cycles[quoted], quoted + 1)
    warnings += plausibility.hold_warnings(cycles[quoted], fits[quoted].holds)
    warnings += plausibility.fit_warnings(cycles[quoted], fits[quoted].linear)
    if median([each for each in returns if each is not None] or [0]) > _GAINED:
        warnings.append(FoamWarning.ENERGY_GAINED())
    return Analysis(curve, fits, _models(pooled, specimen), list(dict.fromkeys(warnings)), quoted)


def _quoted(energy_returns: list[float | None], asked: int | None) -> int:
    """Return the index of the cycle asked for, or the fourth, or else the last whole one."""
    if asked and asked > len(energy_returns):
        raise InputError(f"there is no cycle {asked} to quote; the log has {len(energy_returns)}")
    early = energy_returns[:QUOTED_CYCLE]
    whole = [index for index, each in enumerate(early) if each is not None]
    return asked - 1 if asked else whole[-1] if whole else len(early) - 1


def _fit_each(cycles: list[Cycle], settings: FitSettings, warnings: list[Caveat]) -> list[CycleFit]:
    fits = []
    for cycle in cycles:
        with suppress(MissingError):
            fits.append(_fit_cycle(cycle, settings))
    low, high = settings.strain_window
    if not fits:
        deepest = max(cycle.peak_strain for cycle in cycles)
        window = f"{low:.0%} to {high:.0%} strain"
        raise InputError(f"too few samples lie in {window}; the squeeze reaches {deepest:.1%}")
    if count := len(cycles) - len(fits):
        warnings.append(FoamWarning.CYCLES_LEFT_OUT(low=low, high=high, count=count))
    if (reached := max(fit.linear.window[1] for fit in fits)) + _SHORT < high < 1:
        warnings.append(FoamWarning.WINDOW_NOT_REACHED(low=low, high=high, reached=reached))
    return fits


def _fit_cycle(cycle: Cycle, settings: FitSettings) -> CycleFit:
    linear = moduli.linear_modulus(cycle, settings.strain_window)
    models, holds = fit_models([cycle], settings), fit_holds(cycle)
    missing: dict[str, str] = {}

    def find(figure: Callable[..., T], *percent: int) -> T | None:
        name = "_".join([figure.__name__, *map(str, percent)])
        return attempt(missing, name, figure, cycle, *(each / 100 for each in percent))

    local = {str(at): find(moduli.local_modulus, at) for at in moduli.LOCAL_PERCENTS}
    figures = {
        "peak_strain": cycle.peak_strain,
        "speed_mm_s": cycle.loading.speed * 1e3 or None,
        "linear_modulus_kpa": linear.modulus.value / 1e3,
        "linear_modulus_interval_kpa": _interval(linear.modulus, 1e-3),
        "linear_strains": linear.window,
        "linear_r_squared": linear.r_squared,
        "local_moduli_kpa": {at: line and line.modulus.value / 1e3 for at, line in local.items()},
        "local_fits": {
            at: line and {"interval_kpa": _interval(line.modulus, 1e-3), "strains": line.window}
            for at, line in local.items()
        },
        **{f"stress_{at}_kpa": _kilo(find(moduli.stress, at)) for at in moduli.TRADE_PERCENTS},
        "support_factor": find(moduli.support_factor),
        "absorbed_energy_kj_m3": moduli.absorbed_energy(cycle) / 1e3,
        "densification_strain": find(moduli.densification_strain),
        "equilibrium_modulus_kpa": _kilo(equilibrium_modulus(holds)),
        "holds": [hold.figures for hold in holds],
        "energy_return": find(moduli.energy_return),
        **_models(models, cycle.curve.specimen),
        "missing": missing | models.missing,
    }
    return CycleFit(cycle, linear, models, holds, figures)


def _models(models: Models, specimen: Specimen) -> dict[str, Any]:
    power, viscosity = models.hunt_crossley, None
    if power and power.damping and power.exponent:  # B for stress and strain is free of the size
        length = specimen.height ** (power.exponent.value + 1)
        viscosity = power.damping.value * length / specimen.area
    return {
        "kelvin_voigt": models.kelvin_voigt and _model(models.kelvin_voigt),
        "hunt_crossley": power and _model(power),
        "viscosity_kpa_s": _kilo(viscosity),
        "missing": models.missing,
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


def _kilo(value: float | None) -> float | None:
    return value and value / 1e3
