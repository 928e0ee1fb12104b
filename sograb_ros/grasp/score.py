"""The SoGraB score: equation 1 of the paper."""

import math
from enum import StrEnum

from sograb_ros.errors import InputError


class Outcome(StrEnum):
    """How a grasp ended."""

    SUCCESS = "success"  # held until it was placed
    PARTIAL = "partial"  # dropped after the grasped capture
    UNSUCCESSFUL = "unsuccessful"  # never held, or dropped before that capture


_SOGRAB_SPELLING = {"yes": Outcome.SUCCESS, "dropped": Outcome.PARTIAL, "no": Outcome.UNSUCCESSFUL}


def parse_outcome(text: str) -> Outcome:
    """Read an outcome by its name or as SoGraB's sheets spell it, in any letter case."""
    names = {outcome.value: outcome for outcome in Outcome} | _SOGRAB_SPELLING
    try:
        return names[text.strip().lower()]
    except KeyError:
        raise InputError(f"the outcome {text!r:.60} is not one of {', '.join(names)}") from None


def check_times(outcome: Outcome, t_dropped: float | None, t_cycle: float | None) -> None:
    """Refuse times (s, from the start of the lift) that are impossible, or missing for a drop."""
    if outcome == Outcome.PARTIAL and (t_dropped is None or t_cycle is None):
        raise InputError("a partial outcome needs both the drop time and the cycle time")
    if t_cycle is not None and not 0 < t_cycle < math.inf:
        raise InputError(f"the cycle time must be above 0 s and finite, not {t_cycle:g}")
    if t_dropped is not None and not 0 <= t_dropped < math.inf:
        raise InputError(f"the drop time must be 0 s or more and finite, not {t_dropped:g}")
    if t_dropped is not None and t_cycle is not None and t_dropped > t_cycle:
        raise InputError(f"the drop at {t_dropped:g} s is after the cycle's end at {t_cycle:g} s")


def grasp_score(
    outcome: Outcome,
    dcd: float | None,
    t_dropped: float | None = None,
    t_cycle: float | None = None,
) -> float:
    """Return 0 if unsuccessful, `(1 - dcd)·t_dropped / (2·t_cycle)` if partial, or `1 - dcd/2`."""
    check_times(outcome, t_dropped, t_cycle)
    if outcome == Outcome.UNSUCCESSFUL:
        return 0.0
    if dcd is None:
        raise InputError(f"a {outcome} outcome needs a DCD")
    if outcome == Outcome.PARTIAL and t_dropped is not None and t_cycle is not None:
        return (1 - dcd) * t_dropped / (2 * t_cycle)
    return 1 - dcd / 2
