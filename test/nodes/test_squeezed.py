"""The capture before the lift, by every route. The fit is only watched, and not run."""

import json

import numpy as np
import pytest
from body import scanning, truths
from grasp import squeezes
from grasp.cloud_files import save
from nodes.quick import table, write_job

from sograb_ros import measure
from sograb_ros.grasp.body.result import BodyFit
from sograb_ros.grasp.body.subject import fingers_of
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import BodySettings, GraspSettings
from sograb_ros.suites.grasp.recorded import read_grasp

pytestmark = pytest.mark.usefixtures("no_reports")

EGG = squeezes.all_round(squeezes.shape("egg"), 1500).points.astype(np.float32)
LIFTED = np.add(EGG, (0, 0, 0.04))
SQUEEZED = squeezes.CENTRE + (EGG - squeezes.CENTRE) * (0.98, 1, 1)
HAND = BodySettings(tcp=(0.5, 0, 0.055, 90), lift=0.04)


@pytest.fixture
def fitted(monkeypatch):
    """For each fit, how far its scan, its alignment and its fingers say that the object rose."""
    seen = []

    def fit_trial(settings, labels, scans, first=None):
        before, after = scans.before, scans.after
        rise = after.points[:, 2].max() - before.points[:, 2].max()
        fingers = fingers_of(settings, labels, before)
        hand = [fingers.lift, fingers.pose[2, 3] - 0.015] if fingers else []
        seen.append([rise, -scans.alignment.transform[2, 3], *hand])
        return BodyFit.refused("only watched")

    monkeypatch.setattr("sograb_ros.grasp.measure.fit_trial", fit_trial)
    return seen


def rose(*heights, figures=4):
    return [pytest.approx([height] * figures, abs=0.005) for height in heights]


def test_only_the_body_is_measured_from_it(fitted):
    settings = GraspSettings(body=HAND)
    plain = measure(EGG, LIFTED, settings=settings)
    assert measure(EGG, LIFTED, squeezed=SQUEEZED, settings=settings) == plain
    assert fitted == rose(0.04, 0.04, 0)


@pytest.mark.parametrize(
    ("squeezed", "cause"),
    [
        (np.full((100, 3), np.nan), "shows no object"),
        (Scan(np.repeat(EGG[:5], 20, axis=0), found=True), "cannot be aligned"),
        (Scan(np.add(EGG, (0, 0.1, 0)), found=True), "cannot be aligned"),
    ],
)
def test_one_that_is_of_no_use_leaves_the_grasped_scan_and_the_score(fitted, squeezed, cause):
    found = measure(EGG, LIFTED, squeezed=squeezed, settings=GraspSettings(body=HAND))
    assert found.warning_codes == ["body_not_squeezed", "body_refused"]
    assert cause in found.warnings[0]
    assert fitted == rose(0.04)
    assert found.score == measure(EGG, LIFTED, settings=GraspSettings(body=HAND)).score


@pytest.mark.parametrize("propped", [False, True])
def test_it_gives_way_to_a_lifted_scan_that_plainly_differs(propped):
    before, after, estimate, _ = scanning.scans(truth := truths.ring(0.004), "coarse")
    squeezed = scanning.scans(truths.ring(0.002 if propped else 0.004), "coarse", lift=0)[1]
    found = measure(before, after, squeezed=squeezed, init=estimate)
    assert found.warning_codes == ["body_not_squeezed"] * propped
    assert found.body["mean_mm"] == pytest.approx(truth.figures()["mean_mm"], rel=0.1)


def test_it_gives_way_if_the_gripper_closed_further_after_the_lift():
    before, after, estimate, _ = scanning.scans(truth := truths.ring(0.004), "coarse")
    squeezed = scanning.scans(earlier := truths.ring(0.0034), "coarse", lift=0)[1]
    openings = {"body.opening": truth.gap, "body.squeezed_opening": earlier.gap}
    found = measure(before, after, squeezed=squeezed, init=estimate, set=openings)
    assert found.body == measure(before, after, init=estimate).body
    assert found.warnings == []


def test_an_unknown_lift_leaves_the_fingers_unknown():
    assert fingers_of(HAND.model_copy(update={"lift": None}).unlifted(), {}, Scan(EGG)) is None


def test_the_command_and_a_sheet_take_a_file(fitted, sograb, tmp_path):
    files = [save(tmp_path / f"{n}.ply", each) for n, each in enumerate((EGG, LIFTED, SQUEEZED))]
    command = "score", *files[:2], "--squeezed"
    assert sograb(*command, files[2])[0] == 0
    assert "none.ply: No such file" in sograb(*command, tmp_path / "none.ply")[2]
    assert "is an input" in sograb(*command, files[2], "--save-cloud", files[2])[2]
    assert "for each capture" in sograb(*command, files[2], "--mask", "a.png", "b.png")[2]
    rows = "before,after,squeezed,outcome", "0.ply,1.ply,2.ply,yes", "0.ply,1.ply,,yes"
    (tmp_path / "sheet.csv").write_text("\n".join(rows))
    assert sograb("rescore", tmp_path / "sheet.csv", "--jobs", 1, "--out", tmp_path / "run")[0] == 0
    assert [row["squeezed"] for row in table(tmp_path / "run")] == ["2.ply", ""]
    assert fitted == rose(0.04, 0, 0.04, 0, 0.04, figures=2)


def test_a_run_a_replay_and_a_rescore_fit_to_it_unless_the_plan_has_none(fitted, sograb, tmp_path):
    plan, rig = write_job(tmp_path, repeats=1)
    command = "run", plan, "--rig", rig, "--set", "plan.settings.body.fit=true", "--out"
    status, _, errors = sograb(*command, tmp_path / "on")
    assert status == 0, errors
    assert sograb("replay", tmp_path / "on", "--out", tmp_path / "again")[0] == 0
    assert sograb("rescore", tmp_path / "on", "--jobs", 1, "--out", tmp_path / "rescored")[0] == 0
    assert sograb(*command, tmp_path / "off", "--set", "plan.motion.capture_squeezed=false")[0] == 0
    assert fitted == rose(*[0.04, 0] * 3, 0.04)

    (on,), (off,), (rescored,) = (table(tmp_path / name) for name in ("on", "off", "rescored"))
    identity = {key: off[key] for key in ("trial_uid", "settings_id")}
    assert on | identity | {"squeezed_force": "", "squeezed_width": ""} == off
    for phase in ("squeezed", "grasped"):
        assert 9.5 <= float(on[f"{phase}_force"]) <= 15
        assert 0.02 < float(on[f"{phase}_width"]) < 0.07
        assert rescored[f"{phase}_force"] == on[f"{phase}_force"]
    assert list(read_grasp(tmp_path / "off" / "trials" / off["trial"]).views) == [
        "ungrasped",
        "grasped",
    ]
    shown = json.loads(sograb("preview", tmp_path / "on", "--out", tmp_path / "a.png", "--json")[1])
    assert list(shown["points"]) == ["before", "after", "squeezed"]
    assert shown["points"]["squeezed"]["kept"] > shown["points"]["before"]["kept"] / 2
