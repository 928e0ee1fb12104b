"""`--encoding` reaches every table that a command reads."""

import json

import numpy as np
import pytest
import yaml
from grasp import squeezes
from grasp.cloud_files import NO_BODY
from nodes.quick import table

from sograb_ros.geometry import look_at
from sograb_ros.paths import CONFIG
from sograb_ros.settings import read_yaml

pytestmark = pytest.mark.usefixtures("no_reports")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, rows, header=""):
    np.savetxt(name, rows, "%.6f", ",", header=header, comments="", encoding="utf-16")


def needs_it(sograb, *command):
    """Run a command without the option and with it. Return its output."""
    assert "--encoding" in "".join(sograb(*command)[1:])
    status, output, errors = sograb(*command, "--encoding", "utf-16")
    assert status == 0, errors
    return output


def test_clouds_poses_and_sheets(sograb, tmp_path):
    for seed, name in enumerate(["a.csv", "b.csv"]):
        save(name, squeezes.all_round(squeezes.shape("egg"), 1500, seed=seed).points, "x,y,z")
    save("init.csv", np.eye(4))
    files = "a.csv", "b.csv", "--init", "init.csv"
    score = json.loads(needs_it(sograb, "score", *files, "--json", *NO_BODY))
    sheet = "object,before,after,init,outcome\nœuf,a.csv,b.csv,init.csv,yes\n"
    (tmp_path / "grasps.csv").write_text(sheet, "utf-16")
    needs_it(sograb, "rescore", "grasps.csv", "--out", "run", "--jobs", 1, *NO_BODY)
    assert [(r["object"], float(r["dcd"])) for r in table(tmp_path / "run")] == [
        ("œuf", score["dcd"])
    ]


def test_a_rigs_calibration_and_a_plans_sheet(sograb, tmp_path):
    save("left.csv", look_at((0.5, 0.45, 0.35), (0.5, 0, 0.04)))
    rig = read_yaml(CONFIG / "rigs" / "sim.yaml")
    rig["cameras"]["camera_left"] |= {"hand_eye": "left.csv", "calibration_units": "m"}
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    rigid = "--set", "plan.hardnesses=[100]"  # of which nothing is predicted
    needs_it(sograb, "run", "grasp_demo", "--rig", "rig.yaml", "--out", "run", "--dry-run", *rigid)

    (tmp_path / "cloths.csv").write_text("name,size,stiffness\nTüll,17x23,0.3\n", "utf-16")
    (tmp_path / "plan.yaml").write_text(
        "{benchmark: cloth, cloths: cloths.csv, primitives: [lift]}"
    )
    assert "1 trials" in needs_it(sograb, "run", "plan.yaml", "--out", "run", "--dry-run")
