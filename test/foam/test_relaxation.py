from dataclasses import replace

import numpy as np
import pytest
from foam import curves
from foam.curves import BLOCK, relaxation

from sograb_ros.foam.analysis import analyse
from sograb_ros.foam.summary import summarise
from sograb_ros.suites.foam.report.wording import found_lines

TERMS = [(30e3, 0.5), (20e3, 8)]


@pytest.mark.parametrize("seed", range(6))
def test_a_known_series_comes_back_within_5_percent(seed):
    log, limit, terms = curves.random_relaxation(seed)
    (hold,) = analyse(log, BLOCK).cycles[0].holds
    assert curves.series_error(hold, limit, terms) < 0.05
    assert len(hold.series.times) <= len(terms)


@pytest.mark.parametrize("shape", [{"ramp": 0.05}, {"ramp": 2}, {"ramp": 2, "exponent": 2}])
def test_what_relaxed_during_the_ramp_is_put_back(shape):
    log = relaxation(25e3, TERMS, hold=60, **shape)
    (hold,) = summarise(analyse(log, BLOCK))["cycles"][0]["holds"]
    found = [value for term in hold["prony"] for value in term.values()]
    assert found == pytest.approx([30, 0.5, 20, 8], rel=0.02)
    assert hold["instantaneous_modulus_kpa"] == pytest.approx(75, rel=0.01)
    assert hold["equilibrium_modulus_kpa"] == pytest.approx(25, rel=0.01)


def test_each_step_of_a_staircase_is_named_and_fitted():
    analysis = analyse(curves.as_displacement(relaxation(25e3, TERMS, 1, 50, steps=3)), BLOCK)
    found, equilibrium = found_lines(summarise(analysis))
    assert found.startswith("Found 3 ramps, 3 holds,") and "to 30 % strain" in found
    assert "is 25 kPa" in equilibrium and "quote the moduli of the holds" in analysis.warnings[0]
    assert max(curves.series_error(hold, 25e3, TERMS) for hold in analysis.cycles[0].holds) < 0.01


def test_a_hold_that_ends_too_soon_is_warned_of():
    warnings = analyse(relaxation(25e3, [(30e3, 40)], 1, 30), BLOCK).warnings
    assert "hold for longer" in warnings[0]


def test_a_hold_that_shows_no_relaxation_has_no_series():
    log = relaxation(25e3, TERMS, 1, 30)
    for other, reason in [
        (relaxation(25e3, [], 1, 30, noise=0.003), "noise"),
        (replace(log, time=None), "no time"),
    ]:
        (hold,) = analyse(other, BLOCK).cycles[0].holds
        assert hold.series is None and reason in hold.figures["missing"]["prony"]


def test_a_creep_test_is_warned_of():
    log = relaxation(25e3, [], 1, 30)
    creeping = log.position + 1e-3 * np.expm1(-np.maximum(log.time - 1, 0) / 20)
    assert "creep" in " ".join(analyse(replace(log, position=creeping), BLOCK).warnings)
