"""From one force log to every figure of every cycle, and the reasons to distrust them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.integrate import trapezoid

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam import moduli
from sograb_ros.foam.cycles import MIN_POINTS, Cycle, split_cycles
from sograb_ros.foam.hyperelastic import Hyperelastic, fit_loading
from sograb_ros.foam.log import Curve, Log
from sograb_ros.foam.prepare import prepare
from sograb_ros.foam.regression import MissingError, noting
from sograb_ros.foam.relaxation import SETTLED, Hold, equilibrium_modulus_kpa, fit_holds
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.viscoelastic import fit_models
from sograb_ros.geometry import Array

QUOTED_CYCLE = 4  # the foam trade quotes the fourth loading, when the foam has settled
_GAINED = 1.03  # an energy return above this is more than noise
_MIN_CORRELATION = 0.6  # of force with depth; noise alone stays far below it
_PULL = 0.045  # of the peak force; platens that stick to a foam pull with up to half of this
_FOAMS = (0.5, 50e3)  # kPa; no flexible foam lies outside
_COARSE_CYCLES = 4  # with few samples each, before their agreement shows a soft sample
_PRELOAD = 0.015  # of the peak force; a standard's preload is less
_STRAIGHT = 0.8  # R²; a foam squeezed to 70 % stays above it
_WEAKER = 0.7  # of the first cycle's force; a sound foam softens by less as it is worked
_UNSETTLED = 0.05  # of the equilibrium modulus, still to go when a hold ends
_SLOW_RAMP = 1.5  # the instantaneous modulus over the measured peak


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
    warnings: list[Caveat]
    quoted: int  # the index of the cycle to quote

    @cached_property
    def hyperelastic(self) -> Hyperelastic | None:
        """The model of the quoted loading, unless that has too few samples under load."""
        return fit_loading(self.cycles[self.quoted].cycle, self.settings.material)


def analyse(log: Log, specimen: Specimen, settings: FitSettings | None = None) -> Analysis:
    """Fit every cycle of `log`. Raise `InputError` if it is not a squeeze of something soft."""
    settings, warnings = settings or FitSettings(), list[Caveat]()
    curve, (low, high) = prepare(log, specimen, settings, warnings), settings.strain_window
    motions, fits = split_cycles(curve, settings), []
    cycles = _squeezes(motions, settings.min_strain, warnings)
    if settings.refuse_tension and not log.is_gap:  # a closing gap is proof of a squeeze
        _refuse_tension(cycles)
    for cycle in cycles:
        with suppress(MissingError):
            fits.append(_fit_cycle(cycle))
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
    warnings += _doubts(fits[0].cycle, fits[index])
    for fit in (fit for fit in fits if (fit.figures["energy_return"] or 0) > _GAINED):
        fit.figures["energy_return"] = None
        fit.figures["missing"]["energy_return"] = FoamWarning.ENERGY_GAINED.sentence
        warnings += [FoamWarning.ENERGY_GAINED()] * (fit is fits[index])
    return Analysis(curve, settings, fits, list(dict.fromkeys(warnings)), index)


def _fit_cycle(cycle: Cycle) -> CycleFit:
    linear, holds, missing = moduli.linear_modulus(cycle), fit_holds(cycle), dict[str, str]()
    models, lines = fit_models([cycle])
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


def _squeezes(cycles: list[Cycle], min_strain: float, warnings: list[Caveat]) -> list[Cycle]:
    """Keep the cycles whose force follows the depth, and refuse a log with none."""
    is_coarse = all(len(cycle.depth) < MIN_POINTS and not cycle.steps for cycle in cycles)
    if is_coarse and len(cycles) < _COARSE_CYCLES:
        raise InputError(
            f"no squeeze has {MIN_POINTS} samples in contact: "
            "no contact, a rigid object, or too fast for the sample rate"
        )
    kept = [cycle for cycle in cycles if _rises(cycle)]
    if len(kept) <= len(cycles) / 2:
        raise InputError(
            "the force does not rise steadily with the depth: no contact, a rigid object, "
            "or a signal too coarse for this sample"
        )
    if (strain := max(cycle.peak_strain for cycle in kept)) >= 1:
        raise InputError(
            f"the jaws travel {strain:.3g} times the sample's height into it: "
            "a tension test, or a wrong height or unit"
        )
    if strain < min_strain:
        raise InputError(
            f"the squeeze reaches only {strain:.2%} strain: no contact, a rigid object, a log cut "
            f"short, or a wrong height or unit (if it was meant, --set min_strain={strain / 2:.1g})"
        )
    if is_coarse:
        warnings.append(FoamWarning.COARSE_LOG(count=MIN_POINTS))
    return kept


def _refuse_tension(cycles: list[Cycle]) -> None:
    """Refuse a clamped specimen, whose force reverses; signs alone cannot show a tension test."""
    peak = max(cycle.loading.smooth_force.max() for cycle in cycles)
    for cycle in cycles[1:]:
        # Damping can pull only on the way out, and a wrong zero would be flat.
        force = cycle.loading.smooth_force
        early = min(max(len(force) // 20, 2), len(force) - 1)
        climbing = force[early] - force[0] > 0.3 * np.ptp(force) * early / len(force)
        if force[0] < -_PULL * peak - 4 * cycle.curve.noise and climbing:
            raise InputError(
                f"the force reverses to {force[0] / peak:.0%} of its peak between cycles, so the "
                "sample is clamped: a tension test, not a squeeze (if it was squeezed between "
                "glued plates, --set refuse_tension=false)"
            )


def _doubts(first: Cycle, fit: CycleFit) -> Iterator[Caveat]:
    """Yield the reasons to distrust the figures of the quoted cycle."""
    quoted, line, curve, force = fit.cycle, fit.linear, fit.cycle.curve, fit.cycle.loading.force
    if curve.broke:
        strain, stress, _ = curve.scaled(curve.depth, curve.force)
        yield FoamWarning.SAMPLE_BROKE(strain=strain[-1], stress=stress[-1] / 1e3)
    strains = np.linspace(0, min(first.peak_strain, quoted.peak_strain), 20)
    before, now = moduli.smooth_stress(first, strains), moduli.smooth_stress(quoted, strains)
    if now.mean() < _WEAKER * before.mean() > 0:
        yield FoamWarning.SAMPLE_WEAKENED(share=now.mean() / before.mean())
    if quoted.steady_strain < quoted.peak_strain:
        yield FoamWarning.RELAXED_IN_LOADING(strain=quoted.steady_strain)
    for figures in (hold.figures for hold in fit.holds if hold.series):
        limit = figures["equilibrium_modulus_kpa"]
        is_slow = figures["prony"][-1]["time_s"] > 0.99 * SETTLED * figures["duration_s"]
        if is_slow or figures["relaxed_modulus_kpa"] > (1 + _UNSETTLED) * limit:
            yield FoamWarning.HOLD_TOO_SHORT()
        if figures["instantaneous_modulus_kpa"] > _SLOW_RAMP * figures["peak_modulus_kpa"]:
            yield FoamWarning.RAMP_TOO_SLOW()
    # A material that stiffens has its peak far above the stresses that are quoted.
    start, early = curve.force[:5].min(), moduli.smooth_stress(first, 0.1) * curve.specimen.area
    allowed = min(_PRELOAD * curve.force.max() + curve.error, abs(early) / 20 + 4 * curve.noise)
    if abs(start) > allowed and not first.from_air:
        yield FoamWarning.STARTS_LOADED(force=start)
    if force.max() < 12 * curve.noise:
        yield FoamWarning.WEAK_FORCE(ratio=force.max() / (curve.noise or 1))
    if line.r_squared < _STRAIGHT and not quoted.steps:
        yield FoamWarning.CURVED_LOADING(r_squared=line.r_squared)
    if not _FOAMS[0] < line.modulus < _FOAMS[1]:
        yield FoamWarning.NOT_A_FOAM(kpa=line.modulus)


def _rises(cycle: Cycle) -> bool:
    """Judge a loading by its first ramp too, since the force falls in each hold."""
    for rows in cycle.loading.rows, *(step.ramp for step in cycle.steps[:1]):
        depth, force = cycle.curve.depth[rows], cycle.curve.force[rows]
        # The better of Pearson's and the rank correlation counts, which a densifying foam needs.
        ranks = np.searchsorted(np.sort(force), force)
        if np.ptp(force) and np.corrcoef([depth, force, ranks])[0, 1:].max() >= _MIN_CORRELATION:
            return True
    return False
