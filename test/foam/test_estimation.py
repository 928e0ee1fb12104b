import json
from dataclasses import replace

import numpy as np
import pytest
from foam import curves
from foam.curves import BLOCK, as_displacement, hunt_crossley, joined, kelvin_voigt, squeeze
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sograb_ros.errors import InputError
from sograb_ros.foam import summary
from sograb_ros.foam.analysis import analyse
from sograb_ros.foam.log import Log
from sograb_ros.foam.settings import FitSettings

TO_STRESS = BLOCK.height / BLOCK.area
motions = st.fixed_dictionaries(
    {
        "points": st.sampled_from([300, 1000]),
        "air": st.sampled_from([0, 0.002, 0.011]),
        "speed": st.floats(0.0016, 0.08),
        "sine": st.booleans(),
    }
)


def first(log, **settings):
    return analyse(log, BLOCK, FitSettings(**settings)).cycles[0]


@given(st.floats(0.8, 2.5), st.floats(0.02, 0.5), motions, st.booleans())
def test_hunt_crossley_comes_back_within_2_percent(exponent, loss, motion, displacement):
    stiffness = 40 / 0.024**exponent
    damping = loss * stiffness / motion["speed"]
    log = squeeze(hunt_crossley(stiffness, damping, exponent), **motion)
    model = first(as_displacement(log) if displacement else log).figures["hunt_crossley"]
    found = model["K"], model["B"], model["n"]
    assert found == pytest.approx((stiffness, damping, exponent), rel=0.02)
    assert model["r_squared"] > 0.999


@given(st.floats(0.01, 0.15), motions, st.booleans())
def test_kelvin_voigt_comes_back_within_2_percent(loss, motion, lets_go):
    damping = loss * 1500 * 0.024 / motion["speed"]
    log = squeeze(kelvin_voigt(1500, damping), **motion)
    model = first(replace(log, force=log.force.clip(0)) if lets_go else log).figures["kelvin_voigt"]
    assert (model["K"], model["B"]) == pytest.approx((1500, damping), rel=0.02)


@pytest.mark.parametrize(("noisy", "percent"), [(curves.as_2f85, 4), (curves.in_newton_steps, 1)])
def test_gripper_noise_leaves_the_modulus_and_honest_intervals(noisy, percent):
    shares, worst = curves.coverage(noisy, draws=100)
    assert round(100 * worst) <= percent
    assert min(shares.values()) >= 0.93, shares  # 95 %, less one standard error of 100 draws


def test_figures_match_their_closed_forms():
    stiffness, damping, n, speed = 8000, 40000, 1.4, 0.03
    log = squeeze(hunt_crossley(stiffness, damping, n), 4000, strain=0.82, speed=speed)
    fit, loading = first(log), stiffness + damping * speed
    assert fit.figures["energy_return"] == pytest.approx(
        (stiffness - damping * speed) / loading, rel=0.003
    )
    assert fit.figures["stress_40_kpa"] * 1e3 == pytest.approx(
        loading * 0.016**n / BLOCK.area, rel=1e-3
    )
    assert fit.linear.modulus * 1e3 == pytest.approx(curves.true_modulus(log), rel=1e-3)
    for strain in 0.05, 0.4, 0.7:
        tangent = n * loading * (strain * BLOCK.height) ** (n - 1) * TO_STRESS
        assert fit.figures["local_moduli_kpa"][f"{100 * strain:.0f}"] * 1e3 == pytest.approx(
            tangent, rel=0.01
        )
    eta = damping * BLOCK.height ** (n + 1) / BLOCK.area
    assert fit.figures["viscosity_kpa_s"] * 1e3 == pytest.approx(eta, rel=1e-3)


def test_the_local_window_is_narrow_on_a_clean_curve_and_wide_on_a_noisy_one():
    clean = squeeze(hunt_crossley(), 2000)
    widths = [
        np.ptp(first(log).figures["local_fits"]["40"]["strains"])
        for log in (clean, curves.as_2f85(clean, 0))
    ]
    assert widths == pytest.approx([0.02, 0.2], abs=0.01)


def test_a_strain_never_reached_is_missing():
    fit = first(squeeze(hunt_crossley(), strain=0.38))
    assert (
        fit.figures["stress_40_kpa"]
        is fit.figures["local_moduli_kpa"]["40"]
        is fit.figures["local_moduli_kpa"]["70"]
        is None
    )
    assert set(fit.figures["missing"]) > {"stress_40", "local_modulus_40", "local_modulus_70"}
    assert set(fit.figures["missing"].values()) == {"the squeeze did not reach that strain"}
    assert first(squeeze(hunt_crossley(), strain=0.7)).figures["local_moduli_kpa"]["70"]


@pytest.mark.parametrize("sine", [False, True])
def test_loading_alone_gives_no_damping(sine):
    fit = first(squeeze(hunt_crossley(), cycles=0.5, sine=sine))
    assert fit.figures["energy_return"] is fit.figures["hunt_crossley"]["B"] is None
    assert fit.figures["kelvin_voigt"]["B"] is None
    assert "cannot be told from stiffness" in fit.figures["missing"]["damping"]


def test_loadings_at_several_speeds_give_the_damping_together():
    log = joined(*(squeeze(hunt_crossley(), cycles=0.5, speed=v) for v in (0.01, 0.03, 0.08)))
    analysis = analyse(log, BLOCK)
    assert [fit.figures["hunt_crossley"]["B"] for fit in analysis.cycles] == [None] * 3
    assert summary.summarise(analysis)["all_cycles"]["hunt_crossley"]["B"] == pytest.approx(
        40000, rel=0.02
    )


def test_an_unloading_cut_short_gives_no_energy_return():
    assert (
        "stops before"
        in first(squeeze(hunt_crossley(), cycles=0.7)).figures["missing"]["energy_return"]
    )


def test_without_time_there_is_an_energy_return_but_no_damping():
    fit = first(replace(squeeze(hunt_crossley()), time=None))
    assert fit.figures["energy_return"] == pytest.approx(6800 / 9200, rel=0.02)
    assert "no time" in fit.figures["missing"]["damping"]


def test_cycles_of_growing_depth_are_each_found():
    strains = [0.1, 0.25, 0.45, 0.7]
    log = joined(*(squeeze(hunt_crossley(), strain=strain, air=0.003) for strain in strains))
    peaks = [fit.cycle.peak_strain for fit in analyse(log, BLOCK).cycles]
    assert peaks == pytest.approx(strains, abs=0.01)


def test_a_long_hold_at_the_top_is_no_part_of_the_loading():
    log, rng = squeeze(hunt_crossley()), np.random.default_rng(0)
    position = np.insert(log.position, 151, log.position[150] + rng.normal(0, 2e-6, 900))
    force = np.insert(log.force, 151, np.linspace(log.force[150], 0.87 * log.force[150], 900))
    fit = first(Log(position, force, np.arange(len(force)) * log.time[1], is_gap=True))
    assert fit.linear.modulus * 1e3 == pytest.approx(curves.true_modulus(log), rel=0.01)
    assert fit.figures["hunt_crossley"]["B"] == pytest.approx(40000, rel=0.02)


def test_spikes_an_offset_and_flipped_signs_change_nothing():
    log = curves.in_newton_steps(squeeze(hunt_crossley(), air=0.008), 1)
    force, position = log.force + 7, 0.3 + log.position
    force[[60, 101, 102, 230]] = 90
    position[80] = 0
    analysis = analyse(Log(position, -force, log.time), BLOCK)
    fit, plain = analysis.cycles[0], first(log)
    assert (analysis.curve.spikes, len(analysis.cycles)) == (5, 1)
    assert fit.linear.modulus * 1e3 == pytest.approx(plain.linear.modulus * 1e3, rel=0.04)
    assert fit.figures["energy_return"] == pytest.approx(plain.figures["energy_return"], rel=0.02)


def test_a_gap_that_disagrees_with_the_height_is_warned_of_and_can_be_overruled():
    log = squeeze(hunt_crossley(), air=0.01)
    padded = replace(log, position=log.position + 0.006)
    assert "starts at a gap of 46 mm" in analyse(padded, BLOCK).warnings[0]
    assert first(padded, contact="force").figures["stress_40_kpa"] == pytest.approx(
        first(log).figures["stress_40_kpa"], rel=0.01
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_log_with_no_contact_is_refused(seed):
    rng, log = np.random.default_rng(seed), squeeze(hunt_crossley(), cycles=1 + seed % 3)
    noise = rng.normal(0, 0.3, len(log.force) + 19)
    force = [noise[19:], noise[19:].round(), np.convolve(noise, np.ones(20), "valid"), 0 * log.time]
    with pytest.raises(InputError, match="no contact"):
        analyse(replace(log, force=force[seed % 4]), BLOCK)


def test_a_gap_that_widens_under_load_is_a_tension_test():
    log = squeeze(hunt_crossley())
    with pytest.raises(InputError, match="tension"):
        analyse(replace(log, position=2 * BLOCK.height - log.position), BLOCK)


def test_a_clamped_specimen_is_refused_unless_it_is_said_to_be_glued():
    log = squeeze(kelvin_voigt(1500, 10), cycles=3)
    log = as_displacement(replace(log, force=log.force - 4 * np.minimum(log.time, 1)))
    with pytest.raises(InputError, match="clamped"):
        analyse(log, BLOCK)
    assert len(analyse(log, BLOCK, FitSettings(refuse_tension=False)).cycles) == 3


@pytest.mark.filterwarnings("error")
@given(
    st.integers(0, 60).flatmap(
        lambda n: arrays(float, (3, n), elements=st.floats(-1, 1) | st.sampled_from([np.nan, 1e30]))
    ),
    st.floats(0, 1),
    st.booleans(),
)
def test_any_numbers_give_finite_figures_or_a_refusal(noise, share, is_gap):
    ramp = np.sin(np.linspace(0, 3, noise.shape[1]))
    position, force, time = share**3 * noise + [2 - ramp, ramp, ramp.cumsum()]
    try:
        analysis = analyse(Log(0.02 * position, 30 * force, time, is_gap), BLOCK)
    except InputError:
        return
    assert json.dumps([summary.summarise(analysis), summary.curves(analysis)], allow_nan=False)
