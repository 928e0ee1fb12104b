import csv
import json
import math

import pytest
from grasp.cloud_files import NO_BODY

from sograb_ros.errors import InputError
from sograb_ros.grasp.settings import DcdSettings, GraspSettings
from sograb_ros.settings import load_settings
from sograb_ros.suites.grasp.floor import Control, calibrate

pytestmark = pytest.mark.usefixtures("no_reports")

RIGID = [Control("rigid", dcd, mm, 2 * mm, 0.2) for dcd, mm in [(0.2, 0.1), (0.3, 0.2), (0.4, 0.3)]]
UNTOUCHED = Control("untouched", 0.1, 0.02, 0.04, 0.1)


def test_the_floor_by_hand():
    found = calibrate([UNTOUCHED, *RIGID], DcdSettings())
    assert (found.floor.dcd, found.warnings) == (0.3, ())
    assert (found.floor.detection_mean_mm, found.floor.detection_p95_mm) == (0.5, 1.0)
    assert math.exp(-found.suggested_alpha * 0.2) == pytest.approx(0.9, abs=0.005)
    squared = calibrate(RIGID, DcdSettings(metric="released")).suggested_alpha
    assert math.exp(-squared * 0.2**2) == pytest.approx(0.9, abs=0.005)


def test_a_doubtful_control_is_named_and_left_out():
    slipped = Control("rigid", 0.9, 8.0, 20.0, 3.0, ("doubtful alignment",), "trial 4")
    found = calibrate([*RIGID, slipped], DcdSettings())
    assert found.floor == calibrate(RIGID, DcdSettings()).floor
    assert found.warnings == ("trial 4 is left out: doubtful alignment",)
    with pytest.raises(InputError, match="every control is doubtful"):
        calibrate([slipped], DcdSettings())


def test_weak_controls_are_warned_of_and_none_are_refused():
    found = calibrate([UNTOUCHED], DcdSettings())
    assert (found.floor.detection_mean_mm, len(found.warnings)) == (0.03, 2)
    with pytest.raises(InputError, match="no control"):
        calibrate([], DcdSettings())


def test_a_floor_from_files_tells_a_squeeze_from_noise(sograb, clouds, tmp_path, monkeypatch):
    monkeypatch.chdir(clouds)
    (clouds / "controls.csv").write_text("before,after,control\nbefore.ply,again0.ply,Untouched\n")
    floor = tmp_path / "floor.yaml"
    rigid = ["--rigid", "before.ply", "again1.ply"]
    status, out, _ = sograb(
        "calibrate", "controls.csv", *rigid, "--out", floor, "--json", "--jobs", 1
    )
    assert (status, sorted(json.loads(out)["controls"])) == (0, ["rigid", "untouched"])

    def score(after, *options):
        return json.loads(
            sograb("score", "before.ply", after, "--floor", floor, "--json", *options)[1]
        )

    still, soft = score("again2.ply"), score("soft.ply")
    assert (still["below_detection"], soft["below_detection"]) == (True, False)
    assert still["dcd_corrected"] < 0.03 < 0.2 < still["dcd"]
    other_alpha = score("soft.ply", "--alpha", 1, *NO_BODY)
    assert other_alpha["dcd_corrected"] is None
    assert "calibrate again" in other_alpha["warnings"][0]

    (tmp_path / "settings.yaml").write_text("floor: floor.yaml")
    named = load_settings(GraspSettings, tmp_path / "settings.yaml").floor
    assert named.dcd == json.loads(out)["dcd"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "give a run"),
        ("--rigid before.ply before.ply", "same points"),
        ("soft.csv", "no control"),
    ],
)
def test_what_is_no_control_is_refused(sograb, clouds, monkeypatch, arguments, cause):
    monkeypatch.chdir(clouds)
    (clouds / "soft.csv").write_text("before,after,hardness\nbefore.ply,soft.ply,40\n")
    status, _, errors = sograb("calibrate", *arguments.split(), "--jobs", 1)
    assert (status, cause in errors) == (2, True)


def test_a_recorded_run_is_calibrated_and_rescored_and_left_untouched(sograb, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}

    def rescored(name, *options):
        assert sograb("rescore", run, "--out", tmp_path / name, "--jobs", 1, *options)[0] == 0
        return row(tmp_path / name)

    def row(folder):
        return next(csv.DictReader((folder / "results.csv").read_text("utf-8-sig").splitlines()))

    run, plan, floor = tmp_path / "run", tmp_path / "plan.yaml", tmp_path / "floor.yaml"
    plan.write_text(
        "{objects: [{name: O1, seed: 1}], hardnesses: [100], grippers: [FR], "
        "motion: {force: 5, rescan: true}, settings: {body: {fit: false}}}"
    )
    empty = "--set", "plan.settings.filter.empty_scene=true"
    assert sograb("run", plan, "--rig", "sim", "--out", run, *empty)[0] == 0
    recorded = contents()

    found = json.loads(sograb("calibrate", run, "--out", floor, "--json", "--jobs", 1)[1])
    assert found["simulated"]
    assert found["controls"]["untouched"]["dcd"] < found["dcd"]
    assert found["dcd"] == pytest.approx(float(row(run)["dcd"]), abs=1e-4)
    assert (rescored("same"), row(run)["warnings"]) == (row(run), "")
    corrected = rescored("corrected", "--floor", floor)
    assert (float(corrected["dcd_corrected"]) < 1e-3, corrected["below_detection"]) == (
        True,
        "true",
    )
    assert "is inside the run" in sograb("rescore", run, "--out", run / "again")[2]
    assert contents() == recorded
