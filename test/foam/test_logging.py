"""A figure belongs to the curve, however the machine logged it and whatever else it did."""

from dataclasses import replace

import numpy as np
import pytest
from foam import curves
from foam.curves import BLOCK, as_displacement, cellular, hunt_crossley, joined, squeeze
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.errors import InputError
from sograb_ros.foam.analysis import analyse
from sograb_ros.foam.log import Log
from sograb_ros.foam.settings import FitSettings
from sograb_ros.foam.summary import summarise

LAWS = st.sampled_from([cellular, hunt_crossley()])
TO_STRESS = BLOCK.height / BLOCK.area


def fit(log, **changes):
    return analyse(log, BLOCK, FitSettings(**changes))


def modulus(log, **changes):
    return fit(log, **changes).cycles[0].linear.modulus * 1e3


def spring(x, v):
    return 1500 * np.maximum(x, 0)


@settings(max_examples=15)
@given(LAWS, st.integers(300, 1500), st.floats(0.6, 3), st.booleans())
def test_resampling_moves_the_modulus_by_under_1_percent(law, rows, power, displacement):
    log = squeeze(law, 4000, cycles=0.5, strain=0.7, air=0.003)
    other = curves.resampled(log, log.time[-1] * np.linspace(0, 1, rows) ** power)
    found = modulus(as_displacement(other) if displacement else other)
    assert found == pytest.approx(curves.true_modulus(log), rel=0.01)


@pytest.mark.parametrize(("rows", "limit"), [(300, 0.01), (150, 0.015)])
def test_a_log_that_is_coarse_at_the_contact_is_as_near_as_the_manual_says(rows, limit):
    log = squeeze(cellular, 4000, cycles=0.5, strain=0.7, air=0.003)
    coarse = curves.resampled(log, log.time[-1] * np.linspace(0, 1, rows) ** 0.625)
    assert modulus(as_displacement(coarse)) == pytest.approx(curves.true_modulus(log), rel=limit)


@settings(max_examples=20)
@given(LAWS, st.sampled_from([0, 30, 170, 300]), st.integers(3, 2000), st.floats(0, 0.4), st.data())
def test_a_dwell_moves_the_modulus_by_under_1_percent(law, row, rows, relaxes, data):
    log = squeeze(law, 600, strain=0.7, air=0.003)
    paused = curves.with_dwell(log, row, rows, relaxes, data.draw(st.sampled_from([0, 2e-6])))
    found = fit(replace(paused, time=None) if data.draw(st.booleans()) else paused)
    assert len(found.cycles) == 1 and not found.curve.broke
    assert found.cycles[0].linear.modulus * 1e3 == pytest.approx(curves.true_modulus(log), rel=0.01)


def test_a_quick_approach_does_not_make_the_slow_test_a_dwell():
    log = squeeze(spring, 1000, cycles=0.5, air=0.03)
    slowed = np.cumsum(np.where(log.position > 0.041, 0.001, 0.05))
    found = fit(replace(log, time=slowed))
    assert found.curve.dwells == []
    assert found.cycles[0].linear.modulus * 1e3 == pytest.approx(1500 * TO_STRESS)


@pytest.mark.parametrize("left", [0, 0.6])
@pytest.mark.parametrize("form", [lambda log: log, as_displacement])
def test_a_fit_stops_at_fracture(left, form):
    log = squeeze(lambda x, v: spring(x, v) * np.where(x > 0.02, left, 1), cycles=2, air=0.002)
    found = fit(form(log))
    assert len(found.cycles) == 1 and "breaks at 50%" in found.warnings[0]
    assert found.cycles[0].linear.modulus * 1e3 == pytest.approx(1500 * TO_STRESS, rel=0.005)
    if left:
        assert len(fit(form(log), fracture_drop=1).cycles) == 2


def test_a_much_weaker_cycle_is_remarked_on():
    log = joined(squeeze(spring), *[squeeze(lambda x, v: 0.4 * spring(x, v))] * 4)
    assert "the quoted cycle bears only 40%" in fit(log).warnings[0]
    assert (fit(log, cycle=1).warnings, fit(log, cycle=1).quoted) == ([], 0)
    with pytest.raises(InputError, match="no cycle 6"):
        fit(log, cycle=6)


@pytest.mark.parametrize(
    ("law", "model", "reason"),
    [
        (hunt_crossley(damping=-40000), "hunt_crossley", "negative"),
        (hunt_crossley(40 / 0.024**8, 0, 8), "hunt_crossley", "exponent"),
        (hunt_crossley(40 / 0.024**5, 0, 5), "kelvin_voigt", "R²"),
    ],
)
def test_an_unsound_model_is_missing_with_the_reason(law, model, reason):
    cycle = fit(squeeze(law)).cycles[0]
    assert cycle.figures[model] is None and reason in cycle.figures["missing"][model]


def test_the_contact_and_the_window_can_be_given():
    log = as_displacement(squeeze(hunt_crossley(1e6, 0, 2), 2000, air=0.005))
    assert fit(log, preload=4).curve.contact.travel == pytest.approx(0.007, abs=1e-5)
    for sign in 1, -1:
        found = fit(replace(log, position=-log.position), contact_position=sign * 0.009)
        assert summarise(found)["contact_mm"] == pytest.approx(-9)
    # The slope of a parabola over a window is its slope at the middle.
    tangent = 2e6 * 0.3 * BLOCK.height * TO_STRESS
    assert modulus(log, strain_window=(0.2, 0.4)) == pytest.approx(tangent, rel=0.003)
    for wrong in {"preload": 1e4}, {"contact_position": 0.2}, {"strain_window": (0.8, 0.9)}:
        with pytest.raises(InputError):
            fit(log, **wrong)


def test_a_speed_stands_in_for_the_time():
    found = fit(replace(squeeze(hunt_crossley()), time=None), speed=0.03).cycles[0]
    assert found.figures["hunt_crossley"]["B"] == pytest.approx(40000, rel=0.02)


def test_a_late_contact_is_found_in_coarse_cycles():
    log = as_displacement(squeeze(spring, 12, cycles=8, strain=0.1, air=0.007))
    noise = np.random.default_rng(0).normal(0, 0.05, len(log.force))
    found = fit(replace(log, force=log.force + noise))
    assert found.curve.contact.travel == pytest.approx(0.007, abs=2e-4)
    assert found.cycles[3].linear.modulus * 1e3 == pytest.approx(1500 * TO_STRESS, rel=0.05)
    assert "fewer than 6 samples" in found.warnings[0]


def test_a_position_zeroed_before_the_test_is_no_squeeze():
    log = as_displacement(squeeze(spring))
    position, force = np.append([-0.1] * 20, log.position), np.append([0] * 20, log.force)
    assert modulus(Log(position, force)) == pytest.approx(1500 * TO_STRESS)


def test_the_trades_figures_match_their_closed_forms():
    def law(x, v):  # kPa: 10 from 5 % strain to 55 %, then rising by 100 for each unit of strain
        strain = np.maximum(x, 0) / BLOCK.height
        return 1.6 * (np.minimum(200 * strain, 10) + 100 * np.maximum(strain - 0.55, 0))

    (cycle,) = summarise(fit(squeeze(law, 2000, strain=0.75)))["cycles"]
    expected = {
        "stress_25_kpa": 10,
        "stress_50_kpa": 10,
        "stress_65_kpa": 20,
        "support_factor": 2,
        "absorbed_energy_kj_m3": 0.25 + 7 + 2,
        "densification_strain": 0.55,
    }
    assert {key: cycle[key] for key in expected} == pytest.approx(expected, rel=0.01)
    assert fit(squeeze(spring, strain=0.75)).cycles[0].figures["densification_strain"] is None
