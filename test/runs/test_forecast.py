"""What a plan predicts before a run, and when it stops one."""

import csv
import json
import math
import re

import pytest

from sograb_ros.errors import InputError
from sograb_ros.runs.folder import Run
from sograb_ros.runs.rig import load_rig
from sograb_ros.runs.writer import RunWriter
from sograb_ros.suites.grasp.control import read_rigid_score
from sograb_ros.suites.grasp.forecast import forecast
from sograb_ros.suites.registry import load_job, load_plan

RING = {"name": "ring", "shape": "ring", "wall": 0.005, "height": 0.02}


def outlook(rig="sim", **changes):
    changes = {"objects": [RING]} | {key.replace("__", "."): v for key, v in changes.items()}
    job = load_job("grasp_demo", rig, {f"plan.{key}": value for key, value in changes.items()})
    return list(forecast(job.plan, job.rig))[1]


def test_the_ring_is_predicted_as_the_simulator_squeezes_it():
    mm, share = re.search(r": ([\d.]+) mm, which shows a difference of (\d+)%", outlook()).groups()
    assert float(mm) == pytest.approx(1.16, rel=0.15)
    assert 10 < int(share) < 20  # the demo's 16 % is just shown
    assert "CANNOT" in outlook("sim_stereo")
    assert "a rigid control" in outlook(hardnesses=[100])
    assert "not predicted" in outlook(motion__squeeze=0.002)


def test_each_remedy_mends_the_cell():
    weak = outlook(motion__force=0.5)
    force, shore = re.search(r"CANNOT .*; ([\d.]+) N or Shore (\d+)A would", weak).groups()
    assert "which shows" in outlook(motion__force=float(force))
    assert "which shows" in outlook(motion__force=0.5, hardnesses=[shore])
    assert outlook(repeats=1).endswith("; 2 repeats would")


def test_a_dry_run_gives_the_duration(sograb, tmp_path):
    rigid = "--set", "plan.hardnesses=[100]"
    status, out, _ = sograb("run", "grasp_demo", "--dry-run", "--out", tmp_path / "x", *rigid)
    assert (status, "takes about 7 min" in out, list(tmp_path.iterdir())) == (0, True, [])


def test_a_plan_that_may_stop_finishes_each_look_in_turn():
    plan = load_plan("grasp_demo", {"repeats": 10, "stop_early": True, "order": "shuffled"})
    repeats = [trial.labels["repeat"] for trial in plan.trials()]
    assert (plan.looks, max(repeats[:12]), max(repeats[:24])) == ([3, 6, 10], 3, 6)
    with pytest.raises(InputError, match="more than 3 repeats"):
        load_plan("grasp_demo", {"stop_early": True})


@pytest.mark.usefixtures("undrawn")
def test_a_run_stops_at_the_first_look_and_is_then_whole(sograb, tmp_path):
    """This is the demo's ring, with a modulus in place of its hardness.

    Each gripper's first repeat is simulated. Its next two are made up, with the demo's figures.
    """
    plan = {
        "objects": [RING | {"modulus_kpa": 13180}],
        "grippers": ["FR", "F4"],
        "repeats": 6,
        "stop_early": True,
        "motion": {"force": 4, "regrip": True},
    }
    (tmp_path / "plan.yaml").write_text(json.dumps(plan))
    out, job = tmp_path / "run", load_job(tmp_path / "plan.yaml", "sim", {})
    with RunWriter.for_job(out, job) as writer:
        for trial in (trial for trial in job.plan.trials() if trial.labels["repeat"] in (2, 3)):
            mean = {"FR": 1.18, "F4": 0.99}[trial.labels["gripper"]]
            figures = {"body_mean_mm": mean, "body_mean_mm_uncertainty": 0.07 * mean, "score": 0.8}
            writer.commit({"trial": trial.id, **trial.labels, "outcome": "success", **figures})
    status, printed, errors = sograb("run", tmp_path / "plan.yaml", "--out", out)
    assert (status, "Stopped early" in errors) == (0, True)
    assert len(list(csv.DictReader((out / "results.csv").open(encoding="utf-8-sig")))) == 6
    report = json.loads(sograb("report", out, "--json")[1])
    assert (report["warnings"], report["verdict"]["sentence"] in printed) == ([], True)
    assert "among 2 looks" in report["verdict"]["test"]
    firm, soft = (row for row in Run.open(out).results() if row["repeat"] == 1)
    margin = math.hypot(*(row["body_mean_mm_uncertainty"] for row in (firm, soft)))
    assert firm["body_mean_mm"] - soft["body_mean_mm"] > margin
    rigid = [read_rigid_score(trial) for trial in sorted(out.glob("trials/*_1"))]
    assert rigid == pytest.approx([0.810, 0.887], abs=0.01)  # as grasps of a rigid ring score


def test_one_setting_of_a_shipped_finger_leaves_the_rest():
    shipped = load_rig("sim").sim.fingers
    changed = load_rig(
        "sim", {"sim.fingers.f6.friction": 0.5, "sim.fingers.F8.fin_ray.wall": 0.003}
    )
    assert changed.sim.fingers["F6"] == shipped["F6"].model_copy(update={"friction": 0.5})
    assert (changed.sim.fingers["F8"].fin_ray.ribs, list(changed.sim.fingers)) == (8, list(shipped))
