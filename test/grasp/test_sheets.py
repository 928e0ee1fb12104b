import csv
import json
from contextlib import suppress

import openpyxl
import pytest
from grasp.cloud_files import NO_BODY
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.errors import InputError
from sograb_ros.grasp.views.files import Reading
from sograb_ros.suites.grasp.rescore import start_rescore
from sograb_ros.suites.grasp.sheet import read_grasp_sheet
from sograb_ros.suites.grasp.sources import open_source

SHEET = """Object,Hardness,Gripper,Before,After,Success,Max Time (seconds),Drop Time (seconds),Angle
=1+1,40A,F4,before.ply,soft.ply,yes,10,,90
=1+1,40A,F4,before.ply,soft.ply,dropped,10,2.5,90
../x,85,F4,before.ply,,no,0,0,45
"""


def sheet(clouds, content, name="sheet.csv"):
    (clouds / name).write_text(content, "utf-8")
    return clouds / name


def results(folder):
    with (folder / "results.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.usefixtures("undrawn")
def test_a_sheet_scores_as_its_pairs_do(sograb, clouds, tmp_path):
    options = "--alpha", 0.1
    status, *_ = sograb("rescore", sheet(clouds, SHEET), "--out", tmp_path, *options, "--jobs", 1)
    alone = sograb(
        "score", clouds / "before.ply", clouds / "soft.ply", *options, *NO_BODY, "--json"
    )
    dcd, rows = json.loads(alone[1])["dcd"], results(tmp_path)
    assert status == 0
    assert [float(row["score"]) for row in rows] == pytest.approx([1 - dcd / 2, (1 - dcd) / 8, 0])
    assert [row["outcome"] for row in rows] == ["success", "partial", "unsuccessful"]
    assert [(r["hardness"], r["repeat"], r["Angle"]) for r in rows[1:]] == [
        ("40", "2", "90"),
        ("85", "1", "45"),
    ]
    assert not rows[0]["object"].startswith("=")
    assert len([*tmp_path.glob("trials/*/deformation.png")]) == 2
    assert (tmp_path / "report.html").is_file()
    assert "holds no scans" in sograb("rescore", tmp_path, "--out", tmp_path.with_suffix(".2"))[2]


@pytest.mark.usefixtures("undrawn")
def test_a_pair_that_cannot_be_aligned_loses_no_other_result(sograb, clouds, tmp_path):
    path = sheet(clouds, "before,after,outcome\nbefore.ply,flat.ply,yes\nbefore.ply,soft.ply,yes")
    options = "--align", "icp", "--jobs", 1, *NO_BODY
    status, _, errors = sograb("rescore", path, "--out", tmp_path, *options)
    failed, scored = results(tmp_path)
    assert (status, failed["score"], "overlap" in failed["warnings"]) == (2, "", True)
    assert float(scored["score"]) > 0.5
    assert "1 of 2 trials have no score" in errors


def test_a_resume_is_refused_once_a_rows_mesh_has_changed(clouds, tmp_path):
    (mesh := tmp_path / "part.stl").write_text("first")
    path = sheet(clouds, f"before,after,outcome,mesh\nbefore.ply,soft.ply,yes,{mesh}")
    start_rescore(source := open_source(path, Reading()), source.settings, tmp_path / "out").close()
    mesh.write_text("redesigned")
    with pytest.raises(InputError, match="other data"):
        start_rescore(source, source.settings, tmp_path / "out")


def test_the_way_a_sheet_was_saved_makes_no_difference(clouds):
    clean = read_grasp_sheet(sheet(clouds, SHEET))
    european = SHEET.replace(",", " ; ").replace("2.5", "2,5").replace("yes", "YES")
    european = "\ufeffGrasps in May\n\n" + european.replace("Before", "BEFORE").replace(
        "\n", "\r\n;;\r\n"
    )
    assert read_grasp_sheet(sheet(clouds, european)) == clean
    book = openpyxl.Workbook()
    for line in SHEET.replace("=1+1", "O1").splitlines():
        book.active.append(
            [float(c) if c[:1].isdigit() and c != "40A" else c for c in line.split(",")]
        )
    book.save(clouds / "sheet.xlsx")
    assert read_grasp_sheet(clouds / "sheet.xlsx") == read_grasp_sheet(
        sheet(clouds, SHEET.replace("=1+1", "O1"))
    )


def test_names_that_differ_only_in_case_or_spaces_are_one(clouds):
    rows = "\n".join(f"{name},,,no" for name in ("b1,fin  ray", "B1,Fin Ray", "B1,Fin Ray"))
    found = read_grasp_sheet(sheet(clouds, f"object,gripper,before,after,outcome\n{rows}"))
    labels = [[row[key] for key in ("object", "gripper", "repeat")] for row, _ in found]
    assert labels == [["B1", "Fin Ray", repeat] for repeat in (1, 2, 3)]


def test_times_are_read_in_the_unit_of_their_heading(clouds):
    rows = read_grasp_sheet(sheet(clouds, SHEET.replace("Drop Time (seconds)", "Drop time [ms]")))
    assert rows[1][0]["t_dropped"] == 0.0025


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dropped", "slipped", "line 3: Success: the outcome 'slipped'"),
        ("10,2.5", "10,12", "line 3: the drop at 12 s"),
        ("10,2.5", "10,", "line 3: a partial outcome needs"),
        ("soft.ply,yes", "sfot.ply,yes", "line 2: After: no such file"),
        ("soft.ply,yes", ",yes", "line 2: After: the cell is empty"),
        ("Success", "Verdict", "no column 'outcome'"),
        ("Max Time (seconds)", "Max Time (frames)", "give times in s"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(sograb, clouds, tmp_path, old, new, message):
    out = tmp_path / "out"
    status, _, errors = sograb("rescore", sheet(clouds, SHEET.replace(old, new)), "--out", out)
    assert (status, out.exists()) == (2, False)
    assert "sheet.csv: " in errors
    assert message in errors


@given(st.integers(0, 32), st.text(max_size=8) | st.sampled_from(["1e999", "trial", "a" * 5000]))
def test_fuzzed_sheets_are_read_or_refused(clouds, place, text):
    cells = SHEET.split(",")
    cells[place] = text
    with suppress(InputError):
        rows = read_grasp_sheet(sheet(clouds, ",".join(cells)))
        json.dumps([row for row, _ in rows], allow_nan=False)
        assert all(row["trial"].replace("_", "").replace("-", "").isalnum() for row, _ in rows)
