"""From one force log to every figure of every cycle."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from scipy.integrate import trapezoid

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam import moduli, plausibility
from sograb_ros.foam.cycles import Cycle, split_cycles
from sograb_ros.foam.hyperelastic import Hyperelastic, fit_loading
from sograb_ros.foam.log import Curve, Log
from sograb_ros.foam.prepare import prepare
from sograb_ros.foam.regression import MissingError, noting
from sograb_ros.foam.relaxation import Hold, equilibrium_modulus_kpa, fit_holds
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.viscoelastic import fit_models
from sograb_ros.geometry import Array

QUOTED_CYCLE = 4  # the foam trade quotes the fourth loading, when the foam has settled
_GAINED = 1.03  # an energy return above this is more than noise


class CycleFit(NamedTuple):
    """The fits to one cycle, and the figures that come of them."""

    cycle: Cycle
    linear: moduli.Line
    models: dict[str, Array]  # the depths, forces and weights of each viscoelastic one
    holds: list[Hold]
    figures: dict[str, Any]  # as the JSON has them; `missing` has the reason for whatever is None


@dataclass(frozen=True)
class Analysis:
    """Everything that one log gives."""

    curve: Curve
    settings: FitSettings
    cycles: list[CycleFit]
    all_cycles: dict[str, Any]  # the figures of one fit to them all, which can use their speeds
    warnings: list[Caveat]
    quoted: int  # the index of the cycle to quote

    @cached_property
    def hyperelastic(self) -> Hyperelastic | None:
        """The model of the quoted loading, unless that has too few samples under load."""
        return fit_loading(self.cycles[self.quoted].cycle, self.settings.material)


def analyse(log: Log, specimen: Specimen, settings: FitSettings | None = None) -> Analysis:
    """Fit every cycle of `log`. Raise `InputError` if it is not a squeeze of something soft."""
    settings, warnings = settings or FitSettings(), list[Caveat]()
    in_steps, (low, high) = settings.in_steps or log.stepped, settings.strain_window
    curve = prepare(log, specimen, settings, warnings)
    motions, fits = split_cycles(curve, settings), []
    cycles = plausibility.squeezes(motions, settings.min_strain, warnings)
    if settings.refuse_tension and not log.is_gap:  # a closing gap is proof of a squeeze
        plausibility.refuse_tension(cycles)
    for cycle in cycles:
        with suppress(MissingError):
            fits.append(_fit_cycle(cycle, in_steps))
    reached = max(min(cycle.peak_strain, cycle.steady_strain) for cycle in cycles)
    if not fits:
        window = f"{low:.0%} to {high:.0%} strain"
        raise InputError(f"too few samples lie in {window}; the squeeze reaches {reached:.1%}")
    if count := len(motions) - len(fits):
        warnings.append(FoamWarning.CYCLES_LEFT_OUT(count=count))
    if round(reached, 2) < round(high, 2) < 1:
        warnings.append(FoamWarning.WINDOW_NOT_REACHED(low=low, high=high, reached=reached))
    if (settings.cycle or 0) > len(fits):
        raise InputError(f"there is no cycle {settings.cycle} to quote; the log has {len(fits)}")
    early = range(min(len(fits), QUOTED_CYCLE))
    whole = [index for index in early if fits[index].figures["energy_return"] is not None]
    index = settings.cycle - 1 if settings.cycle else (whole or early)[-1]
    quoted, cycles = fits[index], [fit.cycle for fit in fits]
    warnings += plausibility.doubts(cycles[0], quoted.cycle, quoted.linear, quoted.holds)
    for fit in (fit for fit in fits if (fit.figures["energy_return"] or 0) > _GAINED):
        fit.figures["energy_return"] = None
        fit.figures["missing"]["energy_return"] = "more energy comes back than went in"
        warnings += [FoamWarning.ENERGY_GAINED()] * (fit is quoted)
    pooled, _ = fit_models(cycles, in_steps)
    return Analysis(curve, settings, fits, pooled, list(dict.fromkeys(warnings)), index)


def _fit_cycle(cycle: Cycle, in_steps: bool) -> CycleFit:
    linear, holds, missing = moduli.linear_modulus(cycle), fit_holds(cycle), dict[str, str]()
    models, lines = fit_models([cycle], in_steps)
    strain, stress, _ = cycle.curve.scaled(cycle.depth, cycle.loading.force)

    def find(figure: Callable[..., Any], *percent: int) -> Any:
        with noting(missing, "_".join([figure.__name__, *map(str, percent)])):
            return figure(cycle, *(each / 100 for each in percent))

    local = {str(at): find(moduli.local_modulus, at) for at in moduli.LOCAL_PERCENTS}
    figures = {
        "peak_strain": cycle.peak_strain,
        "speed_mm_s": cycle.loading.speed * 1e3 or None,
        "linear_modulus_kpa": linear.modulus,
        "linear_modulus_interval_kpa": linear.interval,
        "linear_strains": linear.window,
        "linear_r_squared": linear.r_squared,
        "local_moduli_kpa": {at: line and line.modulus for at, line in local.items()},
        "local_fits": {
            at: line and {"interval_kpa": line.interval, "strains": line.window}
            for at, line in local.items()
        },
        **{f"stress_{at}_kpa": find(moduli.stress, at) for at in moduli.TRADE_PERCENTS},
        "support_factor": find(moduli.support_factor),
        "absorbed_energy_kj_m3": float(trapezoid(stress, strain)) / 1e3,
        "densification_strain": find(moduli.densification_strain),
        "equilibrium_modulus_kpa": equilibrium_modulus_kpa(holds),
        "holds": [hold.figures for hold in holds],
        "energy_return": find(moduli.energy_return),
        **models,
        "missing": missing | models["missing"],
    }
    return CycleFit(cycle, linear, lines, holds, figures)
