import csv
import json
import shutil
from collections import namedtuple
from pathlib import Path

import pytest
import trimesh

from sograb_ros.errors import InputError, RigError
from sograb_ros.rig.unused import unused_keys
from sograb_ros.runs.folder import Run, sealed
from sograb_ros.runs.writer import RunWriter
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.registry import load_job

ROW = {
    "trial": "t1",
    "object": "=1+1",
    "outcome": "success",
    "dcd": 0.2,
    "score": 0.9,
    "t_cycle": 8,
}


def job(**overrides):
    return load_job("grasp_demo", "sim", {k.replace("__", "."): v for k, v in overrides.items()})


@pytest.fixture
def run(tmp_path):
    with RunWriter.for_job(tmp_path / "run", job()) as writer:
        writer.commit(ROW, {"picture.png": b"png"})
    return tmp_path / "run"


def test_a_run_reads_back(run):
    opened = Run.open(run)
    assert opened.results() == [ROW]
    assert opened.job(GraspPlan) == job()
    assert opened.manifest["simulated"] is True
    assert {"sograb_ros", "numpy"} <= set(opened.manifest["software"])
    (row,) = csv.DictReader((run / "results.csv").read_text("utf-8-sig").splitlines())
    assert not row["object"].startswith("=")


def test_a_half_written_trial_never_appears(run):
    (run / ".incoming" / "t2").mkdir()
    (run / ".incoming" / "t2" / ".result.json").write_text("{")
    with RunWriter.for_job(run, job()) as writer:
        assert list(writer.rows) == ["t1"]
        assert not writer.incoming("t2").exists()


def test_a_whole_trial_that_a_crash_left_unfiled_is_filed(run):
    (run / "trials" / "t1").rename(run / ".incoming" / "t1")
    with RunWriter.for_job(run, job()) as writer:
        assert writer.rows == {"t1": ROW}


def test_a_second_writer_is_refused(run):
    with RunWriter.for_job(run, job()), pytest.raises(InputError, match="another process"):
        RunWriter.for_job(run, job())


def test_a_resume_refuses_what_changes_results_and_allows_the_rest(run):
    with pytest.raises(InputError, match=r"another plan\.motion\.force"):
        RunWriter.for_job(run, job(plan__motion__force=3))
    with pytest.raises(InputError, match=r"another rig\.arm\.speed"):
        RunWriter.for_job(run, job(rig__arm__speed=0.11))
    with RunWriter.for_job(run, job(rig__timeouts__capture=999)) as writer:
        assert list(writer.rows) == ["t1"]


def test_settings_that_do_not_apply_do_not_block_a_resume(run):
    unused = job(
        rig__cloth__cell=0.002,
        rig__gripper__namespace="/other",
        rig__arm__franka__controller="other",
        rig__cameras__camera_overhead__fov=0.5,
        rig__sim__max_pace=1,
    )
    RunWriter.for_job(run, unused).close()
    with pytest.raises(InputError, match=r"another rig\.sim\.sensor\.dropout"):
        RunWriter.for_job(run, job(rig__sim__sensor__dropout=0.5))


@pytest.mark.parametrize("simulated", [True, False])
def test_every_unused_key_is_a_key_of_the_rig(simulated):
    rig = job().rig
    for key in unused_keys(rig, "none", simulated, (), ["robotiq_2f85"]):
        value = rig.model_dump() | {"grippers": {"own": rig.gripper.model_dump()}}
        for part in key.split("."):
            value = next(iter(value.values())) if part == "*" else value[part]


def test_a_run_is_processed_again_with_the_mesh_that_it_had(tmp_path):
    mesh = tmp_path / "part.stl"
    mesh.write_bytes(printed := trimesh.creation.box((30, 30, 30)).export(file_type="stl"))
    RunWriter.for_job(tmp_path / "run", job(plan__objects=[{"name": "A", "mesh": mesh}])).close()
    mesh.write_text("redesigned")
    (spec,) = Run.open(tmp_path / "run").settings(GraspPlan)["body"]["objects"]
    assert Path(spec["mesh"]).read_bytes() == printed


def test_a_released_run_which_recorded_no_files_still_resumes(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "released/format_1/grasp", tmp_path / "run")
    with RunWriter.for_job(run, Run.open(run).job(GraspPlan)) as writer:
        assert list(writer.rows) == Run.open(run).trials() != []


def test_a_calibration_is_known_by_its_contents(tmp_path):
    def calibrated(name, shift_mm):
        pose = job().rig.cameras["camera_left"].pose() * [1, 1, 1, 1000]
        pose[0, 3], pose[3, 3] = pose[0, 3] + shift_mm, 1
        (tmp_path / name).write_text(json.dumps({"FloatMatrix": {"Data": pose.tolist()}}))
        return job(rig__cameras__camera_left__hand_eye=str(tmp_path / name))

    run = tmp_path / "run"
    RunWriter.for_job(run, calibrated("left.yaml", 0)).close()
    original = (tmp_path / "left.yaml").read_text()
    with pytest.raises(InputError, match=r"left\.yaml .*hand_eye.* is not what the run"):
        RunWriter.for_job(run, calibrated("left.yaml", 2))
    assert [file.read_text() for file in run.glob("inputs/*left.yaml")] == [original]
    RunWriter.for_job(run, calibrated("moved.yaml", 0)).close()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("result.json", '{"trial": "t1", "sco'),
        ("result.json", "{}"),
        ("corrections.json", "[1]"),
        ("corrections.json", '[{"values": {}}]'),
    ],
)
def test_a_damaged_trial_is_named_left_out_and_run_again(run, name, content):
    (run / "trials" / "t1" / name).write_text(content)
    assert f"t1/{name}: damaged" in Run.open(run).damaged()["t1"]
    with RunWriter.for_job(run, job()) as writer:
        assert writer.rows == {}
        writer.commit(ROW)
    assert (Run.open(run).results(), Run.open(run).damaged()) == ([ROW], {})
    assert next(run.glob(f"superseded/t1.*/{name}")).read_text() == content


@pytest.mark.parametrize(
    "change", [{"plan": 3}, {"rig": None}, {"settings": []}, {"simulated": None}, {"files": "a"}]
)
def test_a_damaged_manifest_gets_one_line(run, sograb, change):
    manifest = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(manifest | change))
    status, _, errors = sograb("report", run)
    assert (status, errors.count("\n"), "run.json: damaged" in errors) == (2, 1, True)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("precious")
    with pytest.raises(InputError, match="not empty"):
        RunWriter.for_job(tmp_path, job())
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.tex"]


def test_a_redone_trial_keeps_the_earlier_one(run):
    with RunWriter.for_job(run, job()) as writer:
        writer.commit(ROW | {"score": 0.7})
    (earlier,) = run.glob("superseded/t1.*/result.json")
    assert (json.loads(earlier.read_text())["score"], Run.open(run).result("t1")["score"]) == (
        0.9,
        0.7,
    )


def test_a_correction_stands_beside_the_original(run):
    with RunWriter(run) as writer:
        with pytest.raises(InputError, match="after the cycle's end"):
            writer.correct(GraspPlan, "t1", "partial", 9.0)
        writer.correct(GraspPlan, "t1", "no", 0.0)
        writer.correct(GraspPlan, "t1", "dropped", 2.0)
    row = Run.open(run).result("t1")
    assert (row["outcome"], row["original_outcome"]) == ("partial", "success")
    assert row["score"] == pytest.approx((1 - 0.2) * 2 / (2 * 8))
    assert json.loads((run / "trials" / "t1" / "result.json").read_text()) == sealed(ROW)
    assert len(Run.open(run).corrections("t1")) == 2


def test_a_newer_format_is_refused(run):
    manifest = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(manifest | {"format": 3}))
    with pytest.raises(InputError, match=r"format 3 is newer.*upgrade"):
        Run.open(run)


@pytest.mark.parametrize("trial", ["../x", "/etc", "..", ""])
def test_a_trial_id_cannot_leave_the_folder(run, trial):
    with pytest.raises(InputError, match="not the id of a trial"):
        Run.open(run).trial_folder(trial)


def test_a_run_that_cannot_fit_does_not_start(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(220e6))
    with pytest.raises(RigError, match="220 MB free"):
        RunWriter.for_job(tmp_path / "run", job())
    assert not (tmp_path / "run").exists()
