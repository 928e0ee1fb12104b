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
_SOFTEST, _STIFFEST = 500.0, 50e6  # Pa; beyond any flexible foam
_COARSE_CYCLES = 4  # with few samples each, before their agreement shows a soft sample
_STRAIGHT = 0.8  # R²; a foam squeezed to 70 % stays above it
_STEADY, _SLOW = 0.02, 0.1  # of the peak force, and of the depth; a plateau goes five times as far
_WEAKER = 0.7  # of the first cycle's force; a sound foam softens by less as it is worked
_SAWTOOTH = 0.02  # of the peak stress; a hold that relaxes by more dents the loading after it
_UNSETTLED = 0.05  # of the equilibrium modulus, still to go when a hold ends
_SLOW_RAMP = 1.5  # the instantaneous modulus over the measured peak


def squeezes(cycles: list[Cycle], warnings: list[Caveat]) -> list[Cycle]:
    """Keep the cycles whose force follows the depth, and refuse a log with none."""
    is_coarse = all(len(cycle.depth) < MIN_POINTS and not cycle.steps for cycle in cycles)
    if is_coarse and len(cycles) < _COARSE_CYCLES:
        raise InputError(
            f"no squeeze has {MIN_POINTS} samples in contact: "
            "a rigid object, or too fast for the sample rate"
        )
    kept = [cycle for cycle in cycles if _rises(cycle)]
    if len(kept) <= len(cycles) / 2:
        raise InputError(
            "the force does not rise steadily with the depth: no contact, a rigid object, "
            "or a signal too coarse for this sample"
        )
    if is_coarse:
        warnings.append(FoamWarning.COARSE_LOG(count=MIN_POINTS))
    if len(kept) < len(cycles):
        warnings.append(FoamWarning.MOTIONS_LEFT_OUT(count=len(cycles) - len(kept)))
    return kept


def refuse_tension(cycles: list[Cycle]) -> None:
    """Refuse a clamped specimen, whose force reverses; signs alone cannot show a tension test."""
    peak = max(cycle.loading.smooth_force.max() for cycle in cycles)
    for cycle in cycles[1:]:
        # Damping can pull only on the way out, and a wrong zero would be flat.
        force = cycle.loading.smooth_force
        tenth = min(max(len(force) // 20, 2), len(force) - 1)
        climbing = force[tenth] - force[0] > 0.3 * np.ptp(force) * tenth / len(force)
        if force[0] < -_PULL * peak - 4 * cycle.curve.noise and climbing:
            raise InputError(
                f"the force reverses to {force[0] / peak:.0%} of its peak between cycles, so the "
                "sample is clamped: a tension test, not a squeeze (if it was squeezed between "
                "glued plates, --set refuse_tension=false)"
            )


def fit_warnings(quoted: Cycle, line: Line) -> Iterator[Caveat]:
    """Yield the reasons to distrust a log's figures."""
    curve, force = quoted.curve, quoted.loading.force
    peak, first = curve.force.max(), float(np.abs(curve.force[:5]).min())
    if peak < 12 * curve.noise:
        yield FoamWarning.WEAK_FORCE(ratio=peak / (curve.noise or 1))
    if first > 0.1 * peak + 4 * curve.noise:
        yield FoamWarning.STARTS_LOADED(force=first)
    # The 95 % error of a slope that comes from noise alone, however curved the loading is.
    spread = 2 * curve.noise * np.sqrt(12 / len(force)) / (np.ptp(force) or 1)
    if spread > 0.25:
        yield FoamWarning.NOISY_MODULUS(share=spread)
    if line.r_squared < _STRAIGHT and not quoted.steps:
        yield FoamWarning.CURVED_LOADING(r_squared=line.r_squared)
    if not _SOFTEST < line.modulus.value < _STIFFEST:
        yield FoamWarning.NOT_A_FOAM(kpa=line.modulus.value / 1e3)
    if _creeps(quoted):
        yield FoamWarning.JAWS_CREEP()


def weakness_warnings(first: Cycle, quoted: Cycle, number: int) -> Iterator[Caveat]:
    """Remark on a quoted cycle that is much weaker than the first, over the depths of both."""
    strains = np.linspace(0, min(first.peak_strain, quoted.peak_strain), 20)
    before, now = smooth_stress(first, strains), smooth_stress(quoted, strains)
    if number > 1 and min(before.mean(), before[-1]) > 0:
        share = min(now.mean() / before.mean(), now[-1] / before[-1])
        if share < _WEAKER:
            yield FoamWarning.SAMPLE_WEAKENED(cycle=number, share=share)


def hold_warnings(cycle: Cycle, holds: list[Hold]) -> Iterator[Caveat]:
    """Yield the reasons to distrust the figures of a cycle with holds."""
    for hold in holds:
        peak, relaxed = (hold.figures[f"{at}_modulus_kpa"] * 1e3 for at in ("peak", "relaxed"))
        if hold.step.hold[1] < cycle.loading.rows[-1] and relaxed < (1 - _SAWTOOTH) * peak:
            yield FoamWarning.HOLDS_IN_LOADING()
        if series := hold.series:
            is_slow = series.times[-1] > 0.99 * SETTLED * hold.figures["duration_s"]
            if is_slow or relaxed > (1 + _UNSETTLED) * series.limit:
                yield FoamWarning.HOLD_TOO_SHORT()
            if series.limit + series.amplitudes.sum() > _SLOW_RAMP * peak:
                yield FoamWarning.RAMP_TOO_SLOW()


def _creeps(cycle: Cycle) -> bool:
    """Return whether the second half of a loading's time is a slow motion at one force."""
    curve = cycle.curve
    if curve.time is None:
        return False
    time = curve.time[cycle.loading.rows]
    late = time >= (time[0] + time[-1]) / 2
    depth, force = cycle.loading.depth, cycle.loading.smooth_force
    is_steady = np.ptp(force[late]) < _STEADY * force.max() + 4 * curve.noise
    return bool(
        late.sum() > MIN_POINTS and is_steady and np.ptp(depth[late]) < _SLOW * np.ptp(depth)
    )


def _rises(cycle: Cycle) -> bool:
    """Judge a loading by its first ramp too, since the force falls in each hold."""
    for rows in cycle.loading.rows, *(step.ramp for step in cycle.steps[:1]):
        depth, force = cycle.curve.depth[rows], cycle.curve.force[rows]
        # The better of Pearson's and the rank correlation counts, which a densifying foam needs.
        ranks = np.searchsorted(np.sort(force), force)
        if np.ptp(force) and np.corrcoef([depth, force, ranks])[0, 1:].max() >= _MIN_CORRELATION:
            return True
    return False
