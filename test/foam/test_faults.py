"""Logs that are easy to misread, each made from a formula, and every remedy that is suggested."""

import json
import re

import numpy as np
import pytest
from foam.curves import BLOCK, random_material
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.errors import InputError
from sograb_ros.foam.analysis import analyse
from sograb_ros.foam.exports import read_log
from sograb_ros.foam.log import Log
from sograb_ros.foam.settings import FitSettings, Specimen

SAMPLE, SIZE = Specimen(area=4e-4, height=0.02), ("--area-mm2", 400, "--height-mm", 20)
DOWN = np.linspace(0, 10, 201)  # mm
TRAVEL = np.append(DOWN, DOWN[-2::-1])
# 50 kPa on the way in, and an energy return of 0.8.
FORCE = np.append(DOWN, 10 * (DOWN[-2::-1] / 10) ** 1.5)
HEADER = "Time (s),Displacement (mm),Force (N)"


def noisy(force, noise=0.003, seed=0):
    return force + np.random.default_rng(seed).normal(0, noise, len(force))


def fit(travel, force, is_gap=False, **changes):
    position = (20 - travel if is_gap else travel) / 1e3
    log = Log(position, force, 0.05 * np.arange(len(force)), is_gap)
    return analyse(log, SAMPLE, FitSettings(**changes))


def figures(analysis, *keys):
    return [analysis.cycles[analysis.quoted].figures[key] for key in keys]


@pytest.fixture
def run(sograb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(logs, *options):
        for name, (header, travel, force, *time) in logs.items():
            rows = np.transpose([time[0] if time else 0.05 * np.arange(len(force)), travel, force])
            np.savetxt(name, rows, "%.7g", ",", header=header, comments="")
        status, out, errors = sograb("foam", "fit", *logs, *SIZE, "--json", *options)
        return status, json.loads(out or "{}"), errors

    return run


@settings(max_examples=20)
@given(st.floats(0.1, 30), st.sampled_from([1, -1]), st.sampled_from([1, -1]), st.integers(1, 4))
def test_a_cell_that_was_not_zeroed_changes_nothing(offset, side, sign, cycles):
    force = sign * noisy(np.tile(FORCE, cycles) + side * offset)
    found = fit(np.tile(TRAVEL, cycles), force)
    values = figures(found, "energy_return", "stress_25_kpa", "absorbed_energy_kj_m3")
    assert (values, found.warnings) == (pytest.approx([0.8, 12.5, 6.25], rel=0.01), [])


def test_a_preload_is_not_taken_for_a_wrong_zero():
    deeper = np.append(DOWN + 1, 11 * ((DOWN[-2::-1] + 1) / 11) ** 1.5)
    for travel, force in (TRAVEL, deeper), (DOWN, DOWN + 1):
        found = fit(travel, noisy(force))
        assert found.curve.contact.tare == 0 and "starts at" in found.warnings[0]


def tilted(law, tilt, air):
    travel = np.linspace(-air, 11, 600)
    strains = (travel[:, None] - np.linspace(0, tilt, 50)).clip(0) / 20
    return travel + air, 40 * law(strains).mean(axis=1)


LAWS = {
    "straight": lambda e: e,
    "rubber": lambda e: ((1 - e) ** -2 - (1 - e)) / 3,
    "foam": lambda e: 0.15 * np.tanh(e / 0.15) + 0.04 * (e / (1 - e)) ** 2,
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize(("tilt", "air"), [(0, 1), (1, 1), (2, 1), (2, 0)])
def test_strain_counts_from_the_middle_of_a_toe(law, tilt, air):
    travel, force = tilted(LAWS[law], tilt, air)
    found = fit(travel, noisy(force))
    assert found.curve.contact.travel == pytest.approx((air + tilt / 2) / 1e3, abs=0.15e-3)
    assert figures(found, "stress_25_kpa") == pytest.approx([100 * LAWS[law](0.25)], rel=0.035)


def test_a_toe_under_a_height_that_was_measured_to_its_top_is_allowed_for_or_left():
    travel, force = tilted(LAWS["straight"], 2, 0)
    keys = "linear_modulus_kpa", "stress_25_kpa"
    assert figures(fit(travel, force, is_gap=True), *keys) == pytest.approx([100, 25], rel=0.005)
    assert figures(fit(travel, force, toe=False), keys[1]) == pytest.approx([20], rel=0.01)


@pytest.mark.parametrize("law", LAWS)
def test_a_toe_that_the_log_starts_inside_is_allowed_for(law):
    travel, force = tilted(LAWS[law], 2, -0.5)
    found = fit(travel, noisy(force, 0.01))
    assert figures(found, "stress_25_kpa") == pytest.approx([100 * LAWS[law](0.25)], rel=0.035)


@pytest.mark.parametrize("seed", range(4))
def test_a_toe_that_noise_hides_is_allowed_for_or_warned_of(seed):
    travel, force = tilted(LAWS["rubber"], 2, 1)
    found = fit(travel, noisy(force, 0.002 * force.max(), seed))
    if not found.curve.contact.toe:
        found = fit(travel, force, contact_position=suggested_contact(found))
    assert figures(found, "stress_25_kpa") == pytest.approx([100 * LAWS["rubber"](0.25)], rel=0.07)
    travel, force = tilted(LAWS["rubber"], 0, 1)
    assert fit(travel, noisy(force, 0.002 * force.max(), seed)).warnings == []


def suggested_contact(analysis):
    return (
        float(re.search(r"with a toe, the contact is at (\S+) mm", analysis.warnings[0])[1]) / 1e3
    )


@pytest.mark.parametrize("rate", [3, 6, 9])
def test_a_gel_that_is_approached_from_the_air_keeps_its_stress(rate):
    travel, force = tilted(lambda e: np.expm1(rate * e) / rate, 0, 2)
    found = fit(travel, noisy(force, 2e-4 * force.max()))
    truth = 100 * np.expm1(rate / 4) / rate
    assert figures(found, "stress_25_kpa") == pytest.approx([truth], rel=0.02)


def test_a_slight_pull_is_taken_off_a_loop_and_warned_of_in_a_loading():
    force = noisy(FORCE * (1 + (TRAVEL / 4) ** 3) - 0.5)  # 0.3 % of the peak
    assert fit(TRAVEL, force).curve.contact.tare == pytest.approx(-0.5, abs=0.01)
    assert "starts at -0.5" in fit(DOWN, force[: len(DOWN)]).warnings[0]


@settings(max_examples=15)
@given(st.floats(0.8, 2.5), st.sampled_from([0, 0.003, 0.05]), st.integers(0, 99))
def test_a_material_that_stiffens_has_no_toe(exponent, noise, seed):
    travel, force = tilted(lambda e: e**exponent, 0, 1)
    assert fit(travel, noisy(force, noise, seed)).curve.contact.toe == 0


@settings(max_examples=20)
@given(st.integers(0, 950), st.floats(0.01, 0.5), st.integers(0, 99))
def test_a_jolt_is_no_sample(row, size, seed):
    force = noisy(size * np.exp(-(((np.arange(1000) - row - 8) / 4) ** 2)), 0.001, seed)
    with pytest.raises(InputError, match="no contact"):
        fit(np.linspace(0, 10, 1000), force)


def test_a_jolt_before_a_soft_sample_is_no_fracture():
    travel = np.linspace(0, 12, 1200)
    force = 0.02 * (travel - 2).clip(0) + 0.03 * np.exp(-(((travel - 0.08) / 0.04) ** 2))
    found = fit(travel, noisy(force, 2e-4))
    assert figures(found, "stress_25_kpa") == pytest.approx([0.25], rel=0.02)
    assert not found.curve.broke


def test_a_coarse_cell_shows_a_fracture():
    travel = np.linspace(0, 10, 1001)
    grams = np.where(travel <= 4.5, 3 * (travel - 0.5).clip(0), 0)
    found = fit(travel, 2 * np.round(grams / 2) * 9.80665e-3)
    assert figures(found, "linear_modulus_kpa", "peak_strain") == pytest.approx(
        [1.47, 0.2], rel=0.03
    )


def test_a_platen_that_rises_far_above_its_start_is_no_tension_test():
    found = fit(np.append(TRAVEL, -DOWN[1:] * 4), noisy(np.append(FORCE, 0 * DOWN[1:])))
    assert figures(found, "linear_modulus_kpa", "energy_return") == pytest.approx(
        [50, 0.8], rel=0.01
    )


def test_a_force_that_lags_gives_no_energy_return():
    found = fit(TRAVEL, np.append([0] * 5, TRAVEL[:-5]), is_gap=True)
    assert figures(found, "energy_return") == [None] and "lags" in found.warnings[-1]


def test_a_loading_is_fitted_only_until_the_sample_creeps():
    creep = 0.6 * -np.expm1(-np.arange(1, 600) / 300)
    found = fit(np.append(DOWN, 10 + creep), np.append(DOWN, 10 + 0 * creep))
    assert figures(found, "linear_modulus_kpa") == pytest.approx([50], rel=0.002)


@pytest.mark.parametrize(
    ("header", "force"),
    [("t (s),Thickness loss (mm),Force (N)", 1), ("t (s),Distance (mm),Force (grams)", 101.97)],
)
def test_headings_mean_what_they_say(run, header, force):
    _, result, errors = run({"a.csv": (header, TRAVEL, force * FORCE)})
    assert (result["cycles"][0]["stress_25_kpa"], errors) == (pytest.approx(12.5, rel=1e-3), "")


@pytest.mark.parametrize(("clock", "place"), [(0, 4), (-0.1, 4), (2, 4), (0, 0)])
def test_a_ramp_and_its_hold_in_two_files_are_one_test(run, clock, place):
    ramp, hold = np.linspace(0, 2, 201), np.arange(1, 1200) / 10

    def force(t):  # E(t) = 60 + 40·exp(-t/5) kPa, at 10 % a second
        end = np.minimum(t, 2)
        return 0.04 * (60 * end + 200 * np.exp(-t / 5) * np.expm1(end / 5))

    logs = {
        "ramp.csv": (HEADER, 2 * ramp, force(ramp), ramp),
        "hold.csv": (HEADER, place + 0 * hold, force(hold + 2), hold + clock),
    }
    status, result, errors = run(logs)
    (found,) = result["cycles"][0]["holds"]
    moduli = found["instantaneous_modulus_kpa"], found["equilibrium_modulus_kpa"]
    assert (status, errors, moduli) == (0, "", pytest.approx((100, 60), rel=0.005))
    assert "its ramp just before" in run({"hold.csv": logs["hold.csv"]})[2]
    assert len(run({"a.csv": logs["ramp.csv"], "b.csv": logs["ramp.csv"]})[1]["logs"]) == 2


GAP, AIR = HEADER.replace("Displacement", "Gap"), np.append(-DOWN[40:0:-1], TRAVEL)
IN_AIR, TWICE = np.append(0 * DOWN[:40], FORCE), np.tile(TRAVEL, 2)
HIDDEN = HEADER, DOWN, noisy((DOWN - 4).clip(0) ** 2.5 / 9, 0.5)
TOE_TRAVEL, TOE_FORCE = tilted(LAWS["rubber"], 2, 1)
MAYBE_TOE = HEADER, TOE_TRAVEL, noisy(TOE_FORCE, 0.15)
# The remedy that each log's first message must suggest.
REMEDIES = {
    "--set tare=start": (HEADER, DOWN, DOWN + 2),
    "--set contact=force": (GAP, 24 - AIR, IN_AIR),
    "--set contact=force ": (GAP, 40 - TRAVEL, FORCE),
    "--displacement 2": (GAP, 20 + TRAVEL, FORCE),
    "--displacement 2 --length-unit mm": ("t (s),Way (Millimeter),Force (N)", TRAVEL, FORCE),
    "--force 3 --force-unit N": ("t (s),Displacement (mm),Force (Newtonen)", TRAVEL, FORCE),
    "--force-unit N": ("t (s),Displacement (mm),Force", TRAVEL, FORCE),
    "--length-unit mm": ("t (s),Displacement,Force (N)", TRAVEL, FORCE),
    "--time-unit s": ("t,Displacement (mm),Force (N)", TRAVEL, FORCE, np.arange(401)),
    "--calibration 1,0": ("t (s),Displacement (mm),Current (A)", TRAVEL, FORCE / 10),
    "--set refuse_tension=false": (HEADER, TWICE, TWICE - np.minimum(np.arange(802) / 200, 1)),
    "--set refuse_tension=false ": (f"Tensile rig\n{HEADER}", TRAVEL, FORCE),
    "--set min_strain=0.005": (HEADER, TRAVEL / 50, FORCE),
    "--set fracture_drop=1": (HEADER, DOWN, np.where(DOWN > 8, 0.8, 1) * DOWN),
    "--contact-mm 4": HIDDEN,
    "--contact-mm 2": MAYBE_TOE,
    "--set toe=false": MAYBE_TOE,
    "--preload-n 1": HIDDEN,
    "--set contact=start": HIDDEN,
    "--cycle 1": (HEADER, TWICE, np.append(FORCE, FORCE / 2)),
    "--strain-percent 0 20": (HEADER, DOWN, DOWN + 100 * (DOWN / 10) ** 8),
}


@pytest.mark.parametrize("remedy", REMEDIES)
def test_a_suggested_remedy_removes_its_message(run, remedy):
    log = {"a.csv": REMEDIES[remedy]}
    message = run(log)[2].splitlines()[0]
    assert all(words in message for words in re.findall(r"--set \S+|--[\w-]+", remedy)), message
    status, result, errors = run(log, *remedy.split())
    assert status == 0 and message not in errors and result["cycles"][0]["linear_modulus_kpa"] > 0


def test_samples_are_compared_with_banerjees_interval_and_fitted_to_one_strain(run, tmp_path):
    from scipy.stats import ttest_1samp

    moduli = {"A": [48, 50, 53], "B": [65, 68, 66], "C": [49, 53, 51]}
    sheet = ["log,sample", *(f"{name}{i}.csv,{name}" for name in moduli for i in range(3))]
    run(
        {
            f"{n}{i}.csv": (HEADER, DOWN, DOWN * e / 50)
            for n in moduli
            for i, e in enumerate(moduli[n])
        }
    )
    (tmp_path / "s.csv").write_text("\n".join(sheet))
    result = run({}, "s.csv")[1]
    pairs = [pair for pair in result["comparisons"] if pair["figure"] == "linear_modulus_kpa"]
    assert [pair["differ"] for pair in pairs] == [True, False, True]
    margins = (np.ptp(ttest_1samp(moduli[name], 0).confidence_interval()) / 2 for name in "AB")
    ends = np.mean(moduli["A"]) - np.mean(moduli["B"]) + np.hypot(*margins) * np.array([-1, 1])
    assert pairs[0]["interval"] == pytest.approx(ends, rel=1e-4)
    assert result["samples"][0]["intervals"]["linear_modulus_kpa"] == pytest.approx(
        [44.08, 56.58], abs=0.01
    )

    curved = {f"{top}.csv": (HEADER, DOWN[:top], DOWN[:top] ** 2) for top in (121, 201)}
    files = "--export", "paper", "--report", "a.html", "--cards", "cards"
    result = run(curved, "--sample", "S", "--set", "smoothing=0.07", *files)[1]
    assert len(list(tmp_path.glob("cards/*"))) == 6 and list(tmp_path.glob("paper/figures/*.pdf"))
    for file in "a.html", "paper/methods.txt":
        assert re.search(r"area_mm2\D+400.*smoothing\D+0\.07", (tmp_path / file).read_text(), re.S)
    sample = result["samples"][0]["figures"]["linear_modulus_kpa"]
    assert sample["sd"] < 0.005 * sample["mean"]


def test_a_result_holds_all_that_is_needed_to_repeat_it(run, sograb):
    options = "--contact-mm", 1, "--strain-percent", 15, 35, "--set", "tare=false", "--force", 3
    first = run({"a.csv": (HEADER, TRAVEL, noisy(FORCE))}, *options)[1]
    given = first["inputs"]
    flags = {**given["layout"], "area-mm2": given["area_mm2"], "height-mm": given["height_mm"]}
    again = [f"--{key}={value}" for key, value in flags.items()]
    again += [f"--set={key}={json.dumps(value)}" for key, value in given["settings"].items()]
    assert json.loads(sograb("foam", "fit", *given["files"], *again, "--json")[1]) == first


def test_real_curves_have_no_toe_until_a_face_is_tilted(shared_data):
    size = Specimen(area=1963.5e-6, height=0.03)
    for path in sorted(shared_data.glob("silicone_phantoms/EF*.csv")):
        log = read_log(path, size)[0]
        assert analyse(log, size).curve.contact.travel == 0
        travel = np.linspace(-0.002, 0.02, 1300)
        force = np.interp(travel[:, None] - np.linspace(0, 0.003, 40), log.position, log.force)
        found = analyse(Log(travel, noisy(force.mean(axis=1), 0.02)), size)
        assert found.curve.contact.travel == pytest.approx(0.0015, abs=0.00025)


@pytest.mark.parametrize("is_gap", [False, True])
@pytest.mark.parametrize("seed", [25, 27, 37, 39, 103, 133, 0, 4, 8])
def test_a_random_material_has_its_stress_or_a_warning(seed, is_gap):
    log, truth = random_material(seed, is_gap)
    found = analyse(log, BLOCK)
    doubts = {warning.kind.code for warning in found.warnings} - {"curved_loading"}
    assert figures(found, "stress_25_kpa") == pytest.approx([truth], rel=0.07) or doubts
    assert seed % 2 or not (is_gap and doubts)  # a flat face at a known height is beyond doubt
