"""What a release has promised: stored runs still open, and messages keep their fields.

Never regenerate a file of `released/` to make a test pass. Add a migration, or a new message.
"""

import json
import math
import shutil
from pathlib import Path

import pytest
import yaml
from rclpy.serialization import deserialize_message

from sograb_ros import caveats, msg
from sograb_ros.pages.provenance import differences
from sograb_ros.runs.bags import read_bag
from sograb_ros.runs.folder import RIG_WARNINGS, Run
from sograb_ros.runs.migrations import caveats_in
from sograb_ros.runs.writer import describe
from sograb_ros.suites.registry import BENCHMARKS
from sograb_ros.tables import read_table

RELEASED = Path(__file__).parent / "released"
ROOT = RELEASED.parents[1]
MAIN_FIGURE = {"grasp": "score", "cloth": "final_ratio", "foam": "linear_modulus_kpa"}
RUNS = [f"{release}/{name}" for release in ("format_1", "0a74533") for name in MAIN_FIGURE]
NO_FLOOR = "no corrected DCD: the floor holds for the released metric at alpha 0.005, so calibrate"
POOR_FIT = "whole body: a poor fit: 9% is on no part of it; did the object fold, tear or flow?"
NOISY = "the scans' noise hides the deformation, at 1.20 mm; move the cameras closer"
DRIFT = "agreement: the cameras disagree by 3.0 mm; calibrate them again"


def copy_of(name, folder):
    return Run.open(shutil.copytree(RELEASED / name, folder / "run"))


def contents_of(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def only_message(run, topic):
    (record,) = read_bag(run.trial_folder(run.trials()[0]), [topic])
    return deserialize_message(record.data, getattr(msg, Path(record.type).name))


def edit(run, name, **values):
    file = run.trial_folder(run.trials()[0]) / name
    file.write_text(json.dumps(json.loads(file.read_text()) | values))
    return Run.open(run.path)


def fields_of(file):
    lines = (line.partition("#")[0].split() for line in file.read_text().splitlines())
    return [" ".join(words) for words in lines if words]


def test_interfaces_keep_their_fields():
    promised = json.loads((RELEASED / "interfaces.json").read_text())
    for name, fields in promised.items():
        now = iter(fields_of(ROOT / name))
        assert all(field in now for field in fields), name  # in order, with new ones among them


@pytest.mark.usefixtures("no_reports")  # of the replay; the stored run's own is written below
@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_opens_replays_and_reports(name, tmp_path, sograb, request):
    if name.startswith("format_1"):  # whose charts report/test_export.py draws
        request.getfixturevalue("undrawn")
    run = copy_of(name, tmp_path)
    before = contents_of(run.path)
    planned = run.job(BENCHMARKS[run.benchmark].plan).plan.trials()
    assert [trial.id for trial in planned] == run.trials()

    assert sograb("replay", run.path, "--out", tmp_path / "again")[0] == 0
    figure = MAIN_FIGURE[run.benchmark]
    stored = [row[figure] for row in run.results()]
    again = [row[figure] for row in Run.open(tmp_path / "again").results()]
    assert again == pytest.approx(stored, rel=0.01)

    if run.benchmark == "grasp":  # a rigid object; the first run had no whole-body fit
        assert Run.open(tmp_path / "again").results()[0]["body_mean_mm"] < 0.05

    assert sograb("report", run.path, "--out", tmp_path / "report.html")[0] == 0
    assert "simulated" in (tmp_path / "report.html").read_text().lower()
    assert contents_of(run.path) == before


@pytest.mark.parametrize("name", RUNS)
def test_ros_and_the_bag_reader_both_read_every_stored_message(name):
    (folder,) = (RELEASED / name).glob("trials/*")
    listed = yaml.safe_load((folder / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    records = list(read_bag(folder))
    assert len(records) == listed["message_count"]
    for record in records:
        decoded = record.decode()
        if record.type.startswith("sograb_ros/"):
            sent = deserialize_message(record.data, getattr(msg, Path(record.type).name))
            for field in "warnings", "warning_codes", "workspace":
                assert list(getattr(sent, field, ())) == list(getattr(decoded, field, ()))
            assert len(getattr(sent, "warning_codes", ())) == len(getattr(sent, "warnings", ()))


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_resumes(name, tmp_path, sograb):
    run = copy_of(name, tmp_path)
    (old,) = run.results()
    run.manifest["plan"]["repeats"] = 2  # as if it had stopped halfway
    (run.path / "run.json").write_text(json.dumps(run.manifest))
    plan, rig = tmp_path / "plan.yaml", tmp_path / "rig.yaml"
    for file in plan, rig:
        file.write_text(yaml.safe_dump(run.manifest[file.stem]))
    status, _, errors = sograb("run", plan, "--rig", rig, "--out", run.path)
    assert status == 0, errors
    first, second = Run.open(run.path).results()
    assert first == old
    assert caveats.STORED in second
    figure = MAIN_FIGURE[run.benchmark]
    written = read_table(run.path / "results.csv", [figure]).require(figure).numbers()
    assert list(written) == pytest.approx([first[figure], second[figure]])


@pytest.mark.parametrize("name", RUNS)
def test_a_new_run_of_a_stored_plan_differs_only_where_it_was_changed(name):
    old = Run.open(RELEASED / name)
    kind = BENCHMARKS[old.benchmark].plan
    new = Run(Path("new"), describe(old.job(kind)))
    assert differences([old, new], kind) == {}
    new.manifest["rig"]["arm"]["table_height"] = 0.1
    assert differences([old, new], kind) == {"rig.arm.table_height": ["0.0", "0.1"]}


def test_an_old_score_gains_its_noise_its_body_and_its_codes():
    run = Run.open(RELEASED / "0a74533/grasp")
    stored = json.loads(next(run.path.glob("trials/*/result.json")).read_text())
    score = only_message(run, "grasp/score")
    assert (score.noise_mm, score.body.mean_mm) == (stored["noise_mm"], stored["body_mean_mm"])
    assert len(score.body.triangles) > 0
    assert score.warning_codes == ["other", "other_note"]
    (row,) = run.results()
    assert row[caveats.STORED] == {"warnings": score.warnings, "warning_codes": score.warning_codes}
    assert {key: row[key] for key in stored} == stored


def test_a_score_from_before_there_was_a_body_has_none():
    score = only_message(Run.open(RELEASED / "format_1/grasp"), "grasp/score")
    assert (score.body.attempted, score.body.tag) == (False, score.tag)
    assert all(map(math.isnan, [score.noise_mm, score.body.mean_mm, *score.body.uncertainty]))


@pytest.mark.parametrize(
    ("texts", "doubtful"),
    [
        ([], []),
        ([NOISY], [True]),
        ([NO_FLOOR, POOR_FIT, "whole body: only 9% of the surface was seen"], [False] * 3),
        ([NOISY, NO_FLOOR, DRIFT], [True, False, True]),
        ([POOR_FIT, DRIFT], [False, True]),
        ([f"whole body: only 9% of the surface was seen; {DRIFT}"], [True]),  # two, or one?
        ([NOISY, "low coverage: only 9% of the surface is in both scans"], [True, True]),
    ],
)
def test_joined_warnings_are_never_cut_in_two_nor_made_harmless(texts, doubtful):
    found = caveats_in("; ".join(texts))
    assert (found, [each.kind.doubtful for each in found]) == (texts, doubtful)


def test_an_old_rows_rig_warnings_stay_apart(tmp_path):
    texts = ["whole body: only 9% of the surface was seen", DRIFT]
    run = copy_of("0a74533/grasp", tmp_path)
    (row,) = edit(run, "result.json", warnings="; ".join(texts), rig_warnings=[DRIFT]).results()
    assert (caveats.of_row(row), row["warning_codes"]) == (texts, "other_note; other")
    assert caveats.of_row(row, RIG_WARNINGS) == [DRIFT]


@pytest.mark.usefixtures("undrawn")
def test_biased_moduli_are_refitted_wherever_they_are_read(tmp_path, sograb):
    """The two stored runs hold the same samples, and the later one was fitted without the bias."""
    run, later = copy_of("format_1/foam", tmp_path), Run.open(RELEASED / "0a74533/foam")
    run = edit(run, "fit.json", warnings=[NOISY])
    run = edit(run, "result.json", warnings=f"{NOISY}; {DRIFT}", rig_warnings=[DRIFT])
    (row,), (right,) = run.results(), later.results()
    numbers = {key: value for key, value in right.items() if isinstance(value, float)}
    assert {key: row[key] for key in numbers} == pytest.approx(numbers)
    assert caveats.of_row(row) == [DRIFT]
    modulus = pytest.approx(right["linear_modulus_kpa"])
    assert run.fit(row["trial"])["cycles"][0]["linear_modulus_kpa"] == modulus
    assert only_message(run, "foam/result").linear_modulus / 1e3 == modulus

    (tmp_path / "machine.csv").write_text(f"sample,modulus_kpa\nsoft,{modulus.expected}\n")
    found = json.loads(sograb("foam", "compare", run.path, tmp_path / "machine.csv", "--json")[1])
    assert found["squeezers"]["robotiq_2f85"]["modulus"]["mean_error"] < 1e-6
    log, size = next(run.path.glob("trials/*/samples.csv")), ("--area-mm2", 1600, "--height-mm", 40)
    found = json.loads(sograb("foam", "fit", log, *size, "--known", run.path, "--json")[1])
    assert found["grid"]["nearest"] == [["soft", pytest.approx(1, abs=1e-4)]]
    assert sograb("report", run.path, "--export", tmp_path / "paper")[0] == 0
    tables = "".join(file.read_text() for file in (tmp_path / "paper").rglob("*.tex"))
    assert "29.4" in tables
    assert "29.6" not in tables  # as it was stored


def test_biased_moduli_that_cannot_be_refitted_are_withheld(tmp_path, sograb):
    run = copy_of("format_1/foam", tmp_path)
    next(run.path.glob("trials/*/*.mcap")).unlink()
    (row,) = run.results()
    assert (row["linear_modulus_kpa"], row["viscosity_kpa_s"]) == (None, None)
    assert (row["warning_codes"], run.fit(row["trial"])) == ("not_refitted", None)
    assert sograb("report", run.path, "--out", tmp_path / "report.html")[0] == 0
    assert "cannot be refitted" in (tmp_path / "report.html").read_text()
