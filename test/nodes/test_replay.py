"""Nodes against recorded bags: our own, and other programs'."""

import json
import shutil

import pytest
import yaml
from nodes.quick import table, until
from runs.foreign_bags import POSES, dome, two_cameras

from sograb_ros.grasp.clouds.files import read_cloud
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.grasp.fusion_node import Fusion
from sograb_ros.nodes.grasp.topics import OBJECT_CLOUD
from sograb_ros.nodes.topics import CAPTURE, TRIAL, frames_of
from sograb_ros.runs.bags import read_bag

pytestmark = pytest.mark.usefixtures("no_reports")

FIRST = "00001_O1_85_FR_1"


@pytest.mark.parametrize("node", ["fusion", "scoring"])
def test_a_node_repeats_the_live_results(recorded, tmp_path, sograb, node):
    assert sograb("replay", recorded, "--node", node, "--out", tmp_path / "again")[0] == 0
    assert table(tmp_path / "again") == table(recorded)


def test_fusion_alone_takes_messages_in_any_order(recorded, host):
    topics = {
        t.name: t for t in (TRIAL, CAPTURE, frames_of("camera_left"), frames_of("camera_right"))
    }
    records = list(read_bag(recorded / "trials" / FIRST))
    host.add(Fusion)
    desk, clouds = host.add(Commander, "desk"), []
    desk.subscribe(OBJECT_CLOUD, clouds.append)
    publishers = {name: desk.advertise(topic) for name, topic in topics.items()}
    desk.await_ready(["fusion"], 60)
    for record in reversed(records):
        if record.topic in topics:
            publishers[record.topic].publish(record.data)
    until(lambda: len(clouds) == 3)
    live = [record.decode() for record in records if record.topic == OBJECT_CLOUD.name]
    assert {c.phase: bytes(c.cloud.data) for c in clouds} == {
        c.phase: bytes(c.cloud.data) for c in live
    }


def test_a_lone_bag_holds_all_that_is_needed_and_takes_new_settings(recorded, tmp_path, sograb):
    bag = shutil.copy(recorded / "trials" / FIRST / f"{FIRST}.mcap", tmp_path)
    assert sograb("replay", bag, "--out", tmp_path / "a", "--set", "settings.dcd.alpha=1")[0] == 0
    (row,), live = table(tmp_path / "a"), table(recorded)[0]
    assert float(row["dcd"]) > float(live["dcd"])
    assert row["deformation_mean_mm"] == live["deformation_mean_mm"]
    assert json.loads((tmp_path / "a" / "run.json").read_text())["settings"]["dcd"]["alpha"] == 1


def test_a_truncated_bag_is_named_and_the_rest_load_with_corrections(recorded, tmp_path, sograb):
    run = shutil.copytree(recorded, tmp_path / "run")
    bag = run / "trials" / FIRST / f"{FIRST}.mcap"
    bag.write_bytes(bag.read_bytes()[:20_000])
    assert sograb("correct", run, "00002_O1_85_FR_2", "no")[0] == 0
    status, _, errors = sograb("replay", run, "--out", tmp_path / "again")
    assert status == 2
    assert f"{FIRST}: the bag is truncated" in errors
    assert [row["outcome"] for row in table(tmp_path / "again")] == ["unsuccessful", "success"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--node", "arm"], "choose from fusion, scoring"),
        (["--node", "scoring", "--set", "settings.filter.voxel=0.001"], "without the node fusion"),
        (["--before", "1", "--after", "2"], "names its own captures"),
    ],
)
def test_a_replay_that_makes_no_sense_is_refused(recorded, tmp_path, sograb, arguments, cause):
    status, _, errors = sograb("replay", recorded, "--out", tmp_path / "again", *arguments)
    assert (status, cause in errors, (tmp_path / "again").exists()) == (2, True, False)


def foreign_bag(path, captures, storage="MCAP", **options):
    return two_cameras(captures, **options).write(path, storage)


@pytest.mark.parametrize(("storage", "tf"), [("MCAP", True), ("SQLITE3", False)])
def test_another_programs_bag_shows_a_known_swelling(tmp_path, sograb, storage, tf):
    bag = foreign_bag(
        tmp_path / "bag", [dome(0.02), dome(0.03), dome(0.031)], storage, tf=tf, coloured=tf
    )
    arguments = ["--before", 2, "--after", 3, "--set", "settings.alignment.method=none"]
    if not tf:
        status, _, errors = sograb("replay", bag, "--out", tmp_path / "run", *arguments)
        assert (status, "give --poses" in errors) == (2, True)
        poses = {"a": POSES["a"].tolist(), "/b/cloud": POSES["b"].tolist()}
        (tmp_path / "poses.yaml").write_text(yaml.safe_dump(poses))
        arguments += ["--poses", tmp_path / "poses.yaml"]
    assert sograb("replay", bag, "--out", tmp_path / "run", *arguments)[0] == 0
    (row,) = table(tmp_path / "run")
    assert float(row["deformation_mean_mm"]) == pytest.approx(1.0, abs=0.05)


@pytest.mark.parametrize(
    ("scale", "arguments", "cause"),
    [
        (1, [], "2 on /a/cloud, 2 on /b/cloud"),
        (1, ["--before", 1, "--after", 3], "too few clouds"),
        (1, ["--before", 1, "--after", 2, "--topic", "/c"], "no clouds on /c"),
        (1000, ["--before", 1, "--after", 2], "--units mm"),
    ],
)
def test_a_bag_that_is_described_wrongly_is_refused(tmp_path, sograb, scale, arguments, cause):
    bag = foreign_bag(tmp_path / "bag", [dome(0.03)] * 2, scale=scale)
    status, _, errors = sograb("replay", bag, "--out", tmp_path / "run", *arguments)
    assert (status, cause in errors) == (2, True)


def test_real_dough_scans_in_a_bag_match_the_reference_dcd(shared_data, tmp_path, sograb):
    names = ("K_000.ply", "K_001_gripper_sym_rod.ply")
    scans = [read_cloud(shared_data / "robocook_dough" / name).points for name in names]
    scans = [points[points[:, 2] > 0.01] for points in scans]
    centre = scans[0].mean(axis=0)
    bag = foreign_bag(tmp_path / "bag", [points - centre for points in scans])
    plain = [
        "--set",
        "settings.alignment.method=none",
        "--set",
        "settings.filter.outlier_neighbours=0",
    ]
    assert (
        sograb("replay", bag, "--before", 1, "--after", 2, "--out", tmp_path / "run", *plain)[0]
        == 0
    )
    cases = json.loads((shared_data / "dcd_reference.json").read_text())["cases"]
    (expected,) = [
        case["dcd"]
        for case in cases
        if (case["pair"], case["metric"], case["alpha"]) == ("dough_K_cropped", "paper", 0.005)
    ]
    assert float(table(tmp_path / "run")[0]["dcd"]) == pytest.approx(expected, abs=1e-3)
