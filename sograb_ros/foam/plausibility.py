"""Tell a squeeze of something soft from the logs that only look like one."""

from collections.abc import Iterator

import numpy as np

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.cycles import MIN_POINTS, Cycle
from sograb_ros.foam.moduli import Line, smooth_stress
from sograb_ros.foam.relaxation import SETTLED, Hold

_MIN_CORRELATION = 0.6  # of force with depth; noise alone stays far below it
_PULL = 0.045  # of the peak force; platens that stick to a foam pull with up to half of this
_FOAMS = (0.5, 50e3)  # kPa; no flexible foam lies outside
_COARSE_CYCLES = 4  # with few samples each, before their agreement shows a soft sample
_PRELOAD = 0.015  # of the peak force; a standard's preload is less
_STRAIGHT = 0.8  # R²; a foam squeezed to 70 % stays above it
_WEAKER = 0.7  # of the first cycle's force; a sound foam softens by less as it is worked
_UNSETTLED = 0.05  # of the equilibrium modulus, still to go when a hold ends
_SLOW_RAMP = 1.5  # the instantaneous modulus over the measured peak


def squeezes(cycles: list[Cycle], min_strain: float, warnings: list[Caveat]) -> list[Cycle]:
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


def refuse_tension(cycles: list[Cycle]) -> None:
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


def doubts(first: Cycle, quoted: Cycle, line: Line, holds: list[Hold]) -> Iterator[Caveat]:
    """Yield the reasons to distrust the figures of the quoted cycle."""
    curve, force = quoted.curve, quoted.loading.force
    if curve.broke:
        strain, stress, _ = curve.scaled(curve.depth, curve.force)
        yield FoamWarning.SAMPLE_BROKE(strain=strain[-1], stress=stress[-1] / 1e3)
    strains = np.linspace(0, min(first.peak_strain, quoted.peak_strain), 20)
    before, now = smooth_stress(first, strains), smooth_stress(quoted, strains)
    if now.mean() < _WEAKER * before.mean() > 0:
        yield FoamWarning.SAMPLE_WEAKENED(share=now.mean() / before.mean())
    if quoted.steady_strain < quoted.peak_strain:
        yield FoamWarning.RELAXED_IN_LOADING(strain=quoted.steady_strain)
    for hold in (hold for hold in holds if hold.series):
        figures, limit = hold.figures, hold.figures["equilibrium_modulus_kpa"]
        is_slow = figures["prony"][-1]["time_s"] > 0.99 * SETTLED * figures["duration_s"]
        if is_slow or figures["relaxed_modulus_kpa"] > (1 + _UNSETTLED) * limit:
            yield FoamWarning.HOLD_TOO_SHORT()
        if figures["instantaneous_modulus_kpa"] > _SLOW_RAMP * figures["peak_modulus_kpa"]:
            yield FoamWarning.RAMP_TOO_SLOW()
    # A material that stiffens has its peak far above the stresses that are quoted.
    start, early = curve.force[:5].min(), smooth_stress(first, 0.1) * curve.specimen.area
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
