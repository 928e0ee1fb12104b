"""`sograb run`, as a user types it."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import yaml
from nodes.quick import table, write_job

from sograb_ros.caveats import GraspWarning
from sograb_ros.grasp.find.finder import find_object
from sograb_ros.runs import decode
from sograb_ros.runs.bags import read_bag
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.recorded import read_grasp


def test_a_run_leaves_scores_bags_and_a_report(recorded):
    rows = table(recorded)
    assert [
        (r["object"], r["hardness"], r["gripper"], r["repeat"], r["outcome"]) for r in rows
    ] == [("O1", "85", "FR", repeat, "success") for repeat in "123"]
    for row in rows:
        assert float(row["score"]) == pytest.approx(1 - float(row["dcd"]) / 2)
        assert float(row["peak_force"]) == pytest.approx(10, rel=0.5)
        assert (row["force_source"], row["simulated"]) == ("measured", "true")
    assert "imulated" in (recorded / "report.html").read_text()


def test_a_bag_holds_each_message_with_its_definition_and_qos(recorded):
    folder = recorded / "trials" / "00001_O1_85_FR_1"
    counts = Counter(record.topic for record in read_bag(folder))
    assert counts.pop("joint_states") > 10
    assert counts.pop("gripper/state") > 10
    assert counts == {
        "trial": 1,
        "capture": 3,
        "camera_left/points/xyzrgba": 3,
        "camera_right/points/xyzrgba": 3,
        "grasp/object_cloud": 3,
        "grasp/outcome": 1,
        "grasp/score": 1,
    }
    about = yaml.safe_load((folder / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert about["storage_identifier"] == "mcap"
    for topic in about["topics_with_message_count"]:
        assert topic["topic_metadata"]["offered_qos_profiles"][0]["reliability"] == "reliable"
    grasp = read_grasp(folder)
    assert np.isfinite(grasp.views["grasped"][0].points).mean() < 0.5  # it is cropped
    assert grasp.estimate[:3, 3] == pytest.approx([0, 0, -0.04], abs=1e-4)


def test_a_finished_run_is_a_success_and_stays_as_it_is(recorded, sograb, tmp_path, no_reports):
    recorded = shutil.copytree(recorded.parent, tmp_path / "copy") / "run"
    before = {file: file.read_bytes() for file in recorded.glob("trials/*/*")}
    plan, rig = recorded.parent / "plan.yaml", recorded.parent / "rig.yaml"
    status, output, _ = sograb("run", plan, "--rig", rig, "--out", recorded)
    assert (status, "Simulated grasp results" in output) == (0, True)
    assert {file: file.read_bytes() for file in recorded.glob("trials/*/*")} == before
    status, _, errors = sograb("run", plan, "--rig", rig, "--out", recorded, "--set", "plan.seed=9")
    assert (status, "another plan.seed" in errors) == (2, True)


def test_full_frames_are_a_setting_and_change_no_score(recorded, tmp_path, sograb, no_reports):
    plan, rig = write_job(tmp_path, repeats=1, recording={"full_frames": True})
    assert sograb("run", plan, "--rig", rig, "--out", tmp_path / "run")[0] == 0
    (folder,) = tmp_path.glob("run/trials/*")
    frame = next(read_bag(folder, ["camera_left/points/xyzrgba"])).decode()
    assert decode.view(frame, np.eye(4)).points.shape == (128, 153, 3)
    assert json.loads((folder / "result.json").read_text())["dcd"] == float(
        table(recorded)[0]["dcd"]
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.yaml"], "missing.yaml: no such file"),
        (["grasp_demo", "--rig", "nowhere"], "nowhere: no such file"),
        (["grasp_demo", "--set", "plan.repeets=2"], "did you mean repeats"),
        (
            [
                "grasp_demo",
                "--set",
                "plan.motion.approach_height=0.6",
                "--set",
                "rig.arm.workspace.high=[1,1,0.55]",
            ],
            "workspace",
        ),
        (["grasp_demo", "--speed"], "--speed"),
    ],
)
def test_bad_input_gets_one_line_and_no_folder(tmp_path, sograb, arguments, cause):
    status, output, errors = sograb("run", *arguments, "--out", tmp_path / "run")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert not (tmp_path / "run").exists()


def test_a_dry_run_records_nothing(tmp_path, sograb):
    status, output, _ = sograb("run", "grasp_demo", "--dry-run", "--out", tmp_path / "run")
    assert (status, "8 moves are clear" in output, (tmp_path / "run").exists()) == (0, True, False)


@pytest.mark.parametrize(
    ("changes", "outcome", "reason"),
    [
        (["plan.objects=[{name: O1, seed: 1, height: 0.004}]"], "unsuccessful", "no grasp"),
        (["rig.sim.grip_creep=0.0003", "plan.motion.force=2.5"], "partial", "dropped after"),
    ],
)
def test_a_failed_grasp_is_recorded_with_its_score(
    tmp_path, sograb, monkeypatch, changes, outcome, reason
):
    def doubted(*arguments):
        return replace(
            find_object(*arguments), warnings=(GraspWarning.FLAT_BASE.worded("a doubt"),)
        )

    monkeypatch.setattr("sograb_ros.nodes.grasp.fusion_node.find_object", doubted)
    plan, rig = write_job(tmp_path, repeats=1, sim={"timestep": 0.02})
    flags = [part for change in [*changes, "plan.hardnesses=[40]"] for part in ("--set", change)]
    assert sograb("run", plan, "--rig", rig, "--out", tmp_path / "run", *flags)[0] == 0
    (row,) = Run.open(tmp_path / "run").results()
    assert (row["outcome"], reason in row["reason"]) == (outcome, True)
    assert row["warnings"].count("a doubt") == 1
    held = row["t_dropped"] / row["t_cycle"] if outcome == "partial" else 0
    assert row["score"] == pytest.approx((1 - (row["dcd"] or 0)) * held / 2)
    assert (row["dcd"] is None) == (outcome == "unsuccessful")
