import json

import numpy as np
import pytest
import yaml
from foam.rigs import FOAM, in_real_time, make_device
from nodes.quick import table, until

from sograb_ros.cli.main import main
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core.display import BENCHMARK, INSET
from sograb_ros.nodes.session import Session
from sograb_ros.sim.foam.material import Block

QUICK = ["plan.speeds_mm_s=[50]", "plan.cycles=1", "rig.arm.speed=0.8"]
ORDER = ["soft", "mystery", "medium", "firm"]


def options(*assignments):
    return [part for assignment in assignments for part in ("--set", assignment)]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("foam") / "run"
    assert main(["run", "foam_demo", "--rig", "sim", "--out", str(out), *options(*QUICK)]) == 0
    return out


def test_all_three_devices_recover_the_order_of_the_foams(demo):
    rows = sorted(table(demo), key=lambda row: float(row["linear_modulus_kpa"]))
    for squeezer in "robotiq_2f85", "onrobot_rg6", "robotiq_ft300":
        assert [row["sample"] for row in rows if row["squeezer"] == squeezer] == ORDER
    assert {row["force_source"] for row in rows} == {"calibrated", "commanded", "measured"}
    assert all((row["energy_return"] == "") == (row["speed_mm_s"] == "own") for row in rows)
    assert all(row["simulated"] == "true" for row in rows)


def test_the_report_ranks_compares_and_places(demo):
    html = (demo / "report.html").read_text()
    assert " &gt; ".join(ORDER[::-1]) in html
    assert "Rank correlation" in html and "poor absolute values" in html
    assert "true values" in html and "testing machine" not in html
    assert "robotiq_ft300: mystery lies on the soft, lossy side, most like medium" in html


@pytest.mark.usefixtures("no_reports")
def test_the_estimator_alone_repeats_the_results_from_the_bags(demo, sograb, tmp_path):
    assert sograb("replay", demo, "--node", "estimator", "--out", tmp_path / "again")[0] == 0
    assert table(tmp_path / "again") == table(demo)


@pytest.mark.parametrize("number", [0, 4, 8])
def test_a_trials_log_fits_to_its_result(demo, sograb, number):
    row = table(demo)[number]
    size = ("--area-mm2", 1600 if number == 0 else 2500, "--height-mm", 40)
    log = demo / "trials" / row["trial"] / "samples.csv"
    fit = json.loads(sograb("foam", "fit", log, *size, "--json", "--known", demo)[1])
    assert fit["cycles"][0]["linear_modulus_kpa"] == pytest.approx(float(row["linear_modulus_kpa"]))
    assert fit["grid"]["nearest"][0][0] == "soft"


def test_a_run_is_compared_with_a_sheet(demo, sograb, tmp_path):
    (tmp_path / "a.csv").write_text("sample,modulus_kpa\nSoft,60\nMedium,90\nFirm,130\n")
    found = json.loads(sograb("foam", "compare", demo, tmp_path / "a.csv", "--json")[1])
    for squeezer in found["squeezers"].values():
        assert squeezer["modulus"]["rank_correlation"] == pytest.approx(1)
        assert squeezer["modulus"]["mean_error"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.usefixtures("no_reports")
def test_a_trial_repeats_exactly_and_a_late_rviz_gets_its_curve(demo, host, tmp_path):
    alone = "plan.squeezers={robotiq_2f85: {skip: [medium, firm, mystery]}}"
    runner = Session.prepare("foam_demo", "sim", tmp_path / "run", [*QUICK, alone]).start(host)
    until(runner.finished.is_set)
    (again,), first = table(tmp_path / "run"), table(demo)[0]
    assert again | {"trial_uid": first["trial_uid"]} == first

    drawings = []
    host.add(SograbNode, "late").subscribe(BENCHMARK, drawings.append)
    markers = until(lambda: drawings)[-1].markers
    (curve,) = (marker for marker in markers if marker.ns == "foam curve")
    points = np.array([(p.x, p.y, p.z) for p in curve.points])
    assert len(points) > 100 and INSET.contains(points).all()
    assert np.corrcoef(points[:, 1], points[:, 2])[0, 1] > 0.8
    modulus = float(table(demo)[0]["linear_modulus_kpa"])
    assert f"soft in robotiq_2f85: {modulus:.3g} kPa" in [marker.text for marker in markers]


def test_a_sample_that_gives_no_figures_is_recorded_with_the_reason(sograb, tmp_path):
    sample = "plan.samples=[{name: air, size_mm: [50, 50, 40], simulated: {modulus_kpa: 1}}]"
    rg6 = "plan.squeezers={onrobot_rg6: {speeds_mm_s: []}}"
    out = tmp_path / "run"
    assert sograb("run", "foam_demo", "--rig", "sim", "--out", out, *options(sample, rg6))[0] == 0
    (row,) = table(out)
    assert row["linear_modulus_kpa"] == "" and "first force step" in row["warnings"]
    assert row["warning_codes"] == "not_fitted"
    assert "first force step" in (out / "report.html").read_text()


@pytest.mark.usefixtures("no_reports")
def test_a_speed_made_of_steps_is_said_to_be_and_gives_no_damping(sograb, tmp_path):
    slow = "plan.squeezers={robotiq_2f85: {speeds_mm_s: [10], skip: [soft, medium, mystery]}}"
    changes = options(slow, "plan.cycles=1", "plan.max_strain=0.3")
    assert sograb("run", "foam_demo", "--rig", "sim", "--out", tmp_path / "run", *changes)[0] == 0
    (row,) = table(tmp_path / "run")
    assert float(row["measured_speed_mm_s"]) == pytest.approx(10, rel=0.05)
    assert row["viscosity_kpa_s"] == "" and "cannot glide below 20 mm/s" in row["warnings"]
    assert "squeezed_in_steps" in row["warning_codes"]


@pytest.mark.usefixtures("no_reports")
def test_a_real_node_prompts_and_a_cut_connection_keeps_what_was_logged(host, sograb, tmp_path):
    device, prompts, out = make_device("onrobot_rg6"), [], tmp_path / "run"
    squeezer = {"driver": "onrobot_rg6", "jaw_area": 0.0025, "timeout": 10, "force_step": 2}
    rig = {
        "squeezers": {"left": squeezer | device.wire.address},
        "timeouts": {"heartbeat": 30, "silence": 30},
    }
    plan = {
        "benchmark": "foam",
        "samples": [{"name": "A", "size_mm": [80, 80, 40]}],
        "squeezers": {"left": {"speeds_mm_s": []}},
        "max_force": 100,
    }
    for name, content in ("rig", rig), ("plan", plan):
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(content))

    def operate():
        if control.state == "waiting":
            control.command("start")
        elif control.state == "prompt":
            prompts.append(control.prompt)
            device.block = Block(FOAM, 0.04, 0.0025) if "Place" in control.prompt else None
            control.command("confirm")
        return runner._count >= 10

    with in_real_time(device):
        runner = Session.prepare(tmp_path / "plan.yaml", tmp_path / "rig.yaml", out).start(host)
        control = runner.control
        until(operate)
    until(lambda: control.state == "fault")
    assert "OnRobot RG6" in control.fault and not list(out.glob("trials/*"))
    assert "stand clear" in prompts[0] and prompts[1].startswith("Place A in the middle of left")

    bag = until(lambda: list(out.glob("faults/*/fault.txt")))[0].parent
    heard = runner._count
    assert sograb("replay", bag, "--out", tmp_path / "saved")[0] == 0
    (row,) = table(tmp_path / "saved")
    (log,) = tmp_path.glob("saved/trials/*/samples.csv")
    assert len(log.read_text().splitlines()) == 1 + heard
    assert float(row["linear_modulus_kpa"]) == pytest.approx(40, rel=0.1)
    assert "cut short" in row["warnings"] and "squeeze_cut_short" in row["warning_codes"]


@pytest.mark.usefixtures("no_reports")
def test_a_press_holds_and_the_samples_series_comes_back(sograb, tmp_path):
    made_of = "{modulus_kpa: 60, exponent: 1.2, damping_time: 0, relaxation: [[0.4, 0.8]]}"
    sample = f"plan.samples=[{{name: A, size_mm: [50, 50, 40], simulated: {made_of}}}]"
    command = "run", "foam_demo", "--rig", "sim", "--out", tmp_path / "run"
    status, _, errors = sograb(*command, *options("plan.hold=4"))
    assert status == 2 and "give it `hold: 0`" in errors
    press = "plan.squeezers={robotiq_ft300: {hold: 4, max_force: 110}}"
    assert sograb(*command, *options(*QUICK, sample, press))[0] == 0
    (file,) = tmp_path.glob("run/trials/*/fit.json")
    (hold,) = json.loads(file.read_text())["cycles"][0]["holds"]
    instant = 60 * 0.6**0.2
    found = [hold[f"{name}_modulus_kpa"] for name in ("instantaneous", "equilibrium")]
    assert [*found, hold["duration_s"]] == pytest.approx([instant, 0.6 * instant, 4], rel=0.05)
    assert float(table(tmp_path / "run")[0]["equilibrium_modulus_kpa"]) == found[1]


def test_a_press_whose_delay_does_not_show_says_so(sograb, tmp_path, monkeypatch, no_reports):
    monkeypatch.setattr("sograb_ros.sim.foam.press._MASS", 0)
    press = "plan.squeezers={robotiq_ft300: {skip: [firm, mystery]}}"
    command = "run", "foam_demo", "--rig", "sim", "--out", tmp_path / "run"
    assert sograb(*command, *options(*QUICK, press))[0] == 0
    assert "set press.latency" in table(tmp_path / "run")[-1]["warnings"]
