"""Reasons to doubt a fitted squeeze."""

from collections.abc import Sequence

import numpy as np

from sograb_ros.caveats import BodyWarning, Caveat
from sograb_ros.errors import InputError
from sograb_ros.geometry import SIGMAS_PER_MEDIAN, Array
from sograb_ros.grasp.body.figures import Estimate
from sograb_ros.grasp.body.model import BodyModel
from sograb_ros.grasp.body.squeeze import Squeeze

# A gap is unexplained past four times its camera's scatter, kept within these shares of the size.
_OFF = 0.015, 0.06
_STRAY = 0.04  # of a scan; a real camera's own faults leave fewer such gaps
_STICKS_OUT = 0.025  # of it, that may still stand where the second capture shows none of the object
_UNLIKE = 10, 0.01  # times the scans' noise, and of the size: a scatter that no camera makes
_LEAST_SEEN = 0.1  # of the surface; two cameras see about half, and one a quarter
_MOST_STRAIN = 0.4  # RMS; beyond it rubber is far from linear, and dough has flowed
_LOST = 0.3  # of the size, a mean displacement that is twice that of a halved object
_USELESS = 0.5, 0.02  # of the mean and of the size; a margin above both tells nothing apart


def doubts(
    model: BodyModel, squeeze: Squeeze, figures: dict[str, Estimate], noise: float
) -> list[Caveat]:
    """Say why the fit may be wrong, given the scans' `noise` (m). Refuse one that plainly is."""
    mean, strain, size = figures["mean_mm"], figures["strain_rms"].value, model.size
    if mean.value > 1000 * _LOST * size:
        raise InputError("no elastic squeeze lays the first scan on the second")
    limits = min(max(_OFF[0] * size, 4 * noise), _OFF[1] * size), _OFF[1] * size
    stray = np.concatenate([g > np.clip(4 * _scatter(g), *limits) for g in squeeze.gaps]).mean()
    out = np.mean(squeeze.overhangs > max(limits[0], mean.value / 2000))
    left, seen = residual(squeeze), np.average(squeeze.seen, weights=model.areas)
    poor = stray > _STRAY or out > _STICKS_OUT or left > max(_UNLIKE[0] * noise, _UNLIKE[1] * size)
    widest = max(_USELESS[0] * mean.value, 1000 * _USELESS[1] * size)
    found = {
        BodyWarning.BODY_POOR_FIT(mm=1000 * left, stray=stray + out): poor,
        BodyWarning.BODY_LITTLE_SEEN(seen=seen): seen < _LEAST_SEEN,
        BodyWarning.BODY_LARGE_STRAIN(strain=strain): strain > _MOST_STRAIN,
        BodyWarning.BODY_WIDE_MARGIN(mm=mean.margin): mean.margin > widest,
    }
    return [doubt for doubt, is_so in found.items() if is_so]


def holds(found: Sequence[Caveat]) -> bool:
    """Whether a fit with these doubts explains the scans."""
    return not {BodyWarning.BODY_POOR_FIT, BodyWarning.BODY_LARGE_STRAIN} & {w.kind for w in found}


def residual(squeeze: Squeeze) -> float:
    """Return the grasped scan's scatter (m) about the fit."""
    return _scatter(np.concatenate(squeeze.gaps))


def _scatter(gaps: Array) -> float:
    return SIGMAS_PER_MEDIAN * float(np.median(gaps)) if len(gaps) else 0.0
