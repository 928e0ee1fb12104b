import json

import numpy as np
import pytest
import yaml

from sograb_ros.foam.reference import Material, compare, of_results, place, read_materials
from sograb_ros.foam.settings import PAPER_2F85, PAPER_RG6
from sograb_ros.rig.squeezers import SqueezerSettings
from sograb_ros.suites.foam.report.wording import placement_line

OURS = (60.0, -150.0, 170.0, -1.0)
KNOWN = [Material("a", 10e3, 1e3), Material("b", 12e3, 9e3), Material("c", 80e3, 2e3)]


def current_at(time):
    return 0.9 * np.interp(time, [2, 7, 9, 11, 13], [0, 1, 0.3, 0.6, 0])


def save(path, header, *columns):
    np.savetxt(path, np.transpose(columns), delimiter=",", header=header, comments="")
    return path


def test_the_papers_formulas_give_its_figures():
    assert np.polyval(PAPER_2F85, 0.5) == pytest.approx(10.95 - 54 + 95.7 + 0.18)
    assert np.polyval(PAPER_RG6, 100) == pytest.approx(84.65)


def test_a_second_log_on_its_own_clock_is_lined_up(sograb, tmp_path):
    time, sensor_time = np.arange(0, 15, 0.01), np.arange(-3.2, 16, 0.004)
    current = current_at(time).round(2)
    current[[100, 400]] = 0.99
    log = save(tmp_path / "a.csv", "time (s),current (mA)", time, current * 1e3)
    force = -np.polyval(OURS, current_at(sensor_time))
    sensor = save(tmp_path / "b.csv", "Time [s],Fz [N]", sensor_time + 500, force)
    page = tmp_path / "page.html"
    options = ("--device", "robotiq_2f85", "--json", "--report", page)
    result = json.loads(sograb("foam", "calibrate", log, sensor, *options)[1])
    span = np.linspace(0, 0.9)
    assert np.polyval(result["calibration"], span) == pytest.approx(np.polyval(OURS, span), abs=0.2)
    assert result["rmse_n"] < 0.3 < 1 < result["paper_rmse_n"]
    assert result["warnings"] == ["spikes left out: 2; if they are many, check the signal"]
    assert result["warning_codes"] == ["calibration_spikes"]
    assert "data:image/svg" in page.read_text()


def test_the_printed_line_goes_into_a_rig_file(sograb, tmp_path):
    target = np.arange(25.0, 121, 5)
    log = save(tmp_path / "a.csv", "Target force (N),ClipX (N)", target, 0.9 * target - 3)
    status, out, _ = sograb("foam", "calibrate", log, "--device", "onrobot_rg6")
    assert status == 0 and "Residuals" in out
    settings = SqueezerSettings(jaw_area=1e-3, **yaml.safe_load(out.splitlines()[-1]))
    assert settings.formula == pytest.approx((0.9, -3))


@pytest.mark.parametrize(
    ("current", "cause"), [(np.ones(40), "different loads"), (np.arange(40) % 7, "does not follow")]
)
def test_a_useless_calibration_is_refused(sograb, tmp_path, current, cause):
    log = save(tmp_path / "a.csv", "current,reference", current, np.arange(40))
    status, _, errors = sograb("foam", "calibrate", log, "--device", "robotiq_2f85")
    assert status == 2 and cause in errors


def test_the_grid_places_by_ratio_on_both_axes():
    placement = place(Material("x", 10e3, 9e3), KNOWN)
    assert placement["region"] == "soft, lossy"
    assert placement["nearest"][0] == ("b", pytest.approx(1.2))
    assert "most like b" in placement_line(Material("x", 10e3, 9e3), KNOWN)
    assert "unlike any" in placement_line(Material("x", 900e3, 1e3), KNOWN)


def test_a_sample_with_no_viscosity_is_placed_by_modulus():
    placement = place(Material("x", 40e3), KNOWN)
    assert (placement["region"], placement["nearest"][0]) == ("firm", ("c", pytest.approx(2)))


def test_agreement_gives_errors_and_spearmans_coefficient():
    measured = [Material("A", 15e3), Material("B", 9e3), Material("C", 80e3), Material("D", 1)]
    found = compare(measured, KNOWN)["modulus"]
    assert found["errors"] == pytest.approx({"A": 0.5, "B": -0.25, "C": 0})
    assert found["mean_error"] == pytest.approx(0.25)
    assert found["rank_correlation"] == pytest.approx(1 - 6 * 2 / (3 * 8))
    assert compare(measured[:2], KNOWN)["modulus"]["rank_correlation"] is None
    assert compare(measured, KNOWN)["viscosity"] is None


def test_a_sheet_gives_the_median_of_repeats_in_pascals(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Foam,E_Pa\nRP1,6000\n\nrp1 ,7000\nRP1,9500\nV4,\nTotal,22500\n"
    )
    assert read_materials(tmp_path / "a.csv") == [Material("RP1", 7000)]


def test_a_runs_samples_stay_apart_however_alike_their_names():
    trials = [("1.5", 10, None), ("15", 30, 2), ("15", 50, None), ("2", None, None)]
    keys = "sample", "linear_modulus_kpa", "viscosity_kpa_s"
    rows = [dict(zip(keys, trial, strict=True)) for trial in trials]
    assert of_results(rows) == [Material("1.5", 10e3), Material("15", 40e3, 2e3)]
