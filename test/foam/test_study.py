import csv
import json
import re
from statistics import fmean, stdev

import numpy as np
import pytest
from foam import curves
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.errors import InputError
from sograb_ros.foam.exports import Layout
from sograb_ros.foam.log_sheet import Entry, read_entries
from sograb_ros.foam.reference import read_materials
from sograb_ros.foam.settings import FitSettings

SIZE = ("--area-mm2", 1600, "--height-mm", 40)
SHEET = """log,sample,area_mm2,height_mm,speed_mm_s
a.csv,Soft,1600,40,10
b.csv,soft,1600,40,10
c.csv,Soft,1600,40,50
d.csv,=Firm,800,40,10
"""


def text_of(modulus_kpa, speed=0.01, points=100, cycles=1, header="time (s),gap (m),force (N)"):
    log = curves.squeeze(lambda x, v: 40 * modulus_kpa * x, points, cycles, speed=speed)
    rows = (",".join(map(str, row)) for row in np.transpose([log.time, log.position, log.force]))
    return "\n".join([header, *rows, ""])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, log in {"a": (20,), "b": (22,), "c": (30, 0.05), "d": (50,)}.items():
        (tmp_path / f"{name}.csv").write_text(text_of(*log))
    (tmp_path / "sheet.csv").write_text(SHEET)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def entries(path, text):
    path.write_text(text)
    return read_entries(Entry(path, "", None, None, Layout(), FitSettings()))


def quoted(output):
    result = json.loads(output)
    return result, result["cycles"][result["quoted_cycle"] - 1]


def test_a_sheet_gives_means_scatter_a_reference_curves_and_one_report(sograb, folder):
    outputs = "--reference", "ref.csv", "--curves", "curves.csv", "--report", "study.html"
    status, out, errors = sograb("foam", "fit", "sheet.csv", "--json", *outputs)
    soft, _ = json.loads(out)["samples"]
    assert (status, errors, soft["logs"]) == (0, "", 3)
    spread = {"mean": 24, "sd": stdev([20, 22, 30]), "count": 3}
    assert soft["figures"]["linear_modulus_kpa"] == pytest.approx(spread)
    scatter = {"repeats": stdev([20, 22]) / 21, "speeds": stdev([21, 30]) / fmean([21, 30])}
    assert soft["scatter"] == pytest.approx(scatter | {"cycles": None})

    found = {each.name: each.modulus for each in read_materials(folder / "ref.csv")}
    assert found == pytest.approx({"Soft": 24e3, "=Firm": 100e3})
    rows = list(csv.DictReader((folder / "curves.csv").read_text().splitlines()))
    assert {row["phase"] for row in rows} == {"ramp", "unloading"}
    strain, stress = (
        [float(r[k]) for r in rows if r["log"] == "d.csv"] for k in list(rows[0])[-2:]
    )
    assert stress == pytest.approx(np.multiply(strain, 100), abs=1e-4)
    assert "Effect of speed" in (folder / "study.html").read_text()


def test_a_bad_log_is_named_and_the_rest_are_fitted(sograb, folder):
    status, out, errors = sograb("foam", "fit", "a.csv", "b.csv", "x.csv", *SIZE, "--sample", "S")
    assert (
        status == 2
        and "left out: x.csv" in errors
        and re.search(r"21 \(8\.29 to 33\.7\) +. 1\.41 ", out)
    )
    assert (
        "is an input" in sograb("foam", "fit", "sheet.csv", "--curves", "a.csv", "--overwrite")[2]
    )
    assert "twice" in sograb("foam", "fit", "a.csv", "a.csv", *SIZE)[2]
    assert "--area-mm2" in sograb("foam", "fit", "a.csv")[2]


def test_a_study_gives_each_warning_once_with_its_code_and_its_logs(sograb, folder):
    for name, cycles in ("a.csv", 1), ("b.csv", 2):
        (folder / name).write_text(text_of(20, cycles=cycles, header="time (s),gap (m),force"))
    logs = "a.csv", "b.csv", "x.csv"
    result = json.loads(sograb("foam", "fit", *logs, *SIZE, "--sample", "S", "--json")[1])
    assert result["warning_codes"] == ["log_left_out", "force_unit", "unlike_logs"]
    assert result["warnings"][1].startswith("every log: 'force' has no unit")
    assert [log["warning_codes"][-1] for log in result["logs"]] == ["force_unit"] * 2
    assert [log["quoted_cycle"] for log in result["logs"]] == [1, 1]


def test_a_sheet_takes_sizes_in_any_unit_and_names_a_bad_cell(tmp_path):
    path, head = tmp_path / "s.csv", "File;Diameter (cm);Thickness [mm];Speed (mm/min)\n"
    (entry,) = entries(path, f"Our tests\n\n{head}logs\\a.txt;2,0;12,5;60\n")
    assert (entry.path, entry.sample) == (tmp_path / "logs" / "a.txt", "a")
    found = entry.area, entry.height, entry.settings.speed
    assert found == pytest.approx((np.pi * 1e-4, 0.0125, 0.001))
    for text, cause in [
        (head + "a;2;;1\n", "line 2: give height_mm"),
        (head + "a;-2;1;1\n", "above zero"),
        ("log,area_ft2,height\na,1,1\n", "not understood"),
    ]:
        with pytest.raises(InputError, match=cause):
            entries(path, text)


CELLS = ["a.csv", "", "1", "-1", "2.5", "1e308", "1e-320", "nan", "x", "4%", "\0", "C:\\", '"']
NAMES = ["sample", "area", "diameter (in)", "height_mm", "speed", "cycle", "contact", "preload"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(NAMES), unique=True), st.lists(st.sampled_from(CELLS), max_size=30))
def test_any_sheet_is_read_or_refused(tmp_path_factory, names, cells):
    rows = [["log", *names], *(cells[i : i + len(names) + 1] for i in range(0, len(cells), 9))]
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    try:
        found = entries(path, "\n".join(map(",".join, rows)))
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert all(e.path == path or 0 < e.area * e.height < np.inf for e in found)


def test_blocks_are_chosen_or_joined(sograb, folder):
    header = "Time (sec),Gap (m),Load (lbs),Peak load (lbs)"
    first, second = text_of(10, header=header), text_of(20, points=120, header=header)
    (folder / "two.csv").write_text(f"Run 1\n{first}<END>\nRun 2\n{second}Mean,1.5\n")

    def moduli(*options):
        result = json.loads(sograb("foam", "fit", "two.csv", *SIZE, "--json", *options)[1])
        return [round(c["linear_modulus_kpa"] / 4.448222, 3) for c in result["cycles"]], result

    assert moduli()[0] == [20] and "--block" in moduli()[1]["warnings"][0]
    assert moduli("--block", 1)[0] == [10] and moduli("--block", "all")[0] == [10, 20]
    assert "no block '3'" in sograb("foam", "fit", "two.csv", *SIZE, "--block", 3)[2]


def test_many_cycles_are_summarised(sograb, folder):
    (folder / "long.csv").write_text(text_of(20, points=40, cycles=14))
    out = sograb("foam", "fit", "long.csv", *SIZE)[1]
    assert out.startswith("Found 14 ramps, 14 unloadings") and "Mean of 14" in out
    assert len(out.splitlines()) < 45


@pytest.mark.parametrize(("column", "height"), [("position", 4000), ("gap", 100)])
def test_a_suggested_setting_works(sograb, folder, column, height):
    rows = [line.split(",") for line in text_of(20).splitlines()[1:]]
    lines = [f"{time},{float(gap) + 1},{force}" for time, gap, force in rows]
    (folder / "a.csv").write_text("\n".join([f"time (s),{column} (m),force (N)", *lines]))
    command = "foam", "fit", "a.csv", "--area-mm2", 1600, "--height-mm", height
    status, _, errors = sograb(*command)
    remedy = re.search(r"--set \w+=[\w.]+", errors)[0]
    assert (status, sograb(*command, *remedy.split())[0]) == (2, 0)


@pytest.fixture
def case(sograb, shared_data):
    folder = shared_data.parent / "cases" / "foam"
    if not folder.is_dir():
        pytest.skip("needs ../shared/cases/foam")

    def run(name, area, height, *options):
        size = "--area-mm2", area, "--height-mm", height
        status, out, errors = sograb("foam", "fit", folder / name, *size, "--json", *options)
        return quoted(out) if status == 0 else errors

    return run


@pytest.mark.parametrize("name", ["three_step_relaxation.txt", "mach1_layout.txt"])
def test_a_real_staircase(case, name):
    _, cycle = case(name, 7.07, 0.786)
    found = [hold["ramp_modulus_kpa"] for hold in cycle["holds"]]
    assert all(hold["r_squared"] > 0.99 for hold in cycle["holds"])
    found += [cycle["equilibrium_modulus_kpa"], cycle["peak_strain"]]
    assert found == pytest.approx([1360, 1860, 2530, 270, 0.15], rel=0.02)


def test_real_gels(case):
    result, cycle = case("late_contact.csv", 181.17, 3.6)
    found = -result["contact_mm"], cycle["linear_modulus_kpa"], cycle["peak_strain"]
    assert found == pytest.approx((0.66, 91, 0.096), rel=0.05)
    _, cycle = case("log_spaced.xlsx", 28.78, 1.015)
    found = cycle["linear_modulus_kpa"], cycle["stress_40_kpa"]
    assert found == pytest.approx((157, 50), rel=0.015)
    result, cycle = case("fracture.xlsx", 29.53, 0.885)
    found = result["fracture"]["strain"], cycle["linear_modulus_kpa"]
    assert found == pytest.approx((0.59, 635), rel=0.025)


def test_real_exports_are_read_as_saved(case):
    assert case("instron_lbs.csv", 19.76, 5.114)[1]["peak_strain"] == pytest.approx(0.725, abs=0.01)
    assert "--encoding" in case("bluehill_gbk.csv", 101.6, 10.24)
    _, cycle = case("bluehill_gbk.csv", 101.6, 10.24, "--encoding", "gbk")
    assert cycle["peak_strain"] == pytest.approx(0.5, abs=0.005)
    assert "rigid object" in case("mts_latin1.dat", 7636, 300.3, "--encoding", "latin-1")
    assert len(case("mach1_five_blocks.txt", 50, 2, "--block", 3)[0]["cycles"]) >= 20


def test_the_encoding_reaches_the_sheet_its_logs_and_the_known_samples(sograb, folder):
    (folder / "a.csv").write_text("Prüfung\n" + text_of(20), "cp1252")
    (folder / "b.csv").write_text(text_of(22), "utf-16")
    (folder / "sheet.csv").write_text(
        "log,sample,encoding\na.csv,Weiß,\nb.csv,Weiß,utf-16", "cp1252"
    )
    (folder / "known.csv").write_text("sample,modulus_kpa\nGrün,20\nRot,90\n", "cp1252")
    options = "--known", "known.csv", "--encoding", "cp1252", "--json"
    status, out, _ = sograb("foam", "fit", "sheet.csv", *SIZE, *options)
    assert status == 0 and json.loads(out)["grid"]["Weiß"]["nearest"][0][0] == "Grün"
