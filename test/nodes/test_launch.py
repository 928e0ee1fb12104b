"""The launch files, under the real `ros2 launch`."""

import os
import shutil
import signal
import subprocess

import pytest
from nodes.quick import table, write_job

pytest.importorskip("launch_ros", reason="launch and launch_ros come only with a ROS 2 install")
if not shutil.which("ros2"):
    pytest.skip("the ros2 command comes only with a ROS 2 install", allow_module_level=True)


def command(file, *flags, **arguments):
    pairs = (f"{name}:={value}" for name, value in arguments.items())
    return ["ros2", "launch", "sograb_ros", f"{file}.launch.py", *flags, *pairs]


def launch(file, *flags, **arguments):
    words = command(file, *flags, **arguments)
    return subprocess.run(words, capture_output=True, text=True, timeout=400)


@pytest.mark.parametrize("file", ["grasp_benchmark", "cloth_benchmark", "foam_benchmark", "replay"])
def test_each_file_explains_its_arguments(file):
    shown = launch(file, "--show-args").stdout
    assert "'out':" in shown
    assert "no description given" not in shown


def test_a_launched_run_and_its_replay_match_sograb_run(recorded, tmp_path):
    plan, rig = write_job(tmp_path, repeats=1)
    run = launch("grasp_benchmark", plan=plan, rig=rig, out=tmp_path / "run", set="plan.repeats=3")
    assert (run.returncode, "has died" in run.stdout) == (0, False)
    replay = launch("replay", source=tmp_path / "run", out=tmp_path / "again")
    assert (replay.returncode, replay.stdout.count(", score 0.")) == (0, 3)
    assert str(tmp_path / "again") in replay.stdout
    assert table(tmp_path / "run") == table(tmp_path / "again") == table(recorded)


def test_a_bad_setting_fails_before_any_node_starts(tmp_path):
    run = launch("grasp_benchmark", out=tmp_path / "run", set="plan.repeets=3")
    assert run.returncode != 0
    assert "did you mean repeats" in run.stdout + run.stderr
    assert "process started" not in run.stdout


def test_a_misspelt_argument_or_a_missing_rviz_starts_nothing(tmp_path):
    refusals = {"dryrun": "did you mean dry_run"} | (
        {} if shutil.which("rviz2") else {"rviz": "needs rviz2"}
    )
    for name, reason in refusals.items():
        run = launch("grasp_benchmark", out=tmp_path / "run", **{name: "true"})
        assert (run.returncode, reason in run.stdout + run.stderr) == (1, True)
        assert "process started" not in run.stdout


def test_another_file_includes_it_in_a_namespace_and_under_simulated_time(tmp_path):
    plan, rig = write_job(tmp_path, repeats=1)
    given = {"plan": plan, "rig": rig, "out": tmp_path / "run", "namespace": "cell"}
    (outer := tmp_path / "outer.launch.xml").write_text(
        '<launch><arg name="rviz_config" default=""/>'
        '<set_parameter name="use_sim_time" value="true"/>'
        '<include file="$(find-pkg-share sograb_ros)/launch/grasp_benchmark.launch.py">'
        + "".join(f'<arg name="{name}" value="{value}"/>' for name, value in given.items())
        + "</include></launch>"
    )
    for said in ("sograb operate --namespace /cell", "resuming: 1 of 1"):
        run = subprocess.run(["ros2", "launch", outer], capture_output=True, text=True, timeout=400)
        assert (run.returncode, said in run.stdout) == (0, True), run.stdout + run.stderr
    assert len(table(tmp_path / "run")) == 1


@pytest.fixture
def two_machines():
    """Two network namespaces, joined by a cable and to nothing else."""
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("network namespaces need root and iproute2")
    robot, vision = (f"sograb-{side}-{os.getpid()}" for side in ("robot", "vision"))
    steps = [f"netns add {robot}", f"netns add {vision}"]
    steps.append(f"-n {robot} link add cable type veth peer name cable netns {vision}")
    for name, address in ((robot, "192.0.2.1"), (vision, "192.0.2.2")):
        steps += [f"-n {name} address add {address}/24 dev cable"]
        steps += [f"-n {name} link set {link} up" for link in ("cable", "lo")]
    try:
        for step in steps:
            subprocess.run(["ip", *step.split()], check=True, timeout=60)
        yield [["ip", "netns", "exec", name] for name in (robot, vision)]
    finally:
        for name in (robot, vision):
            subprocess.run(["ip", "netns", "delete", name], check=False, timeout=60)


def test_two_machines_give_the_same_results_as_one(recorded, tmp_path, two_machines):
    plan, rig = write_job(tmp_path, repeats=3)
    job = {"plan": plan, "rig": rig, "out": tmp_path / "run"}
    on_robot, on_vision = two_machines
    robot = command("grasp_benchmark", **job, side="robot", address="192.0.2.1", peer="192.0.2.2")
    vision = command("grasp_benchmark", **job, side="vision", address="192.0.2.2", peer="192.0.2.1")
    robot_side = subprocess.Popen(on_robot + robot, start_new_session=True)
    try:
        assert subprocess.run(on_vision + vision, timeout=400).returncode == 0
    finally:
        os.killpg(robot_side.pid, signal.SIGINT)
    assert robot_side.wait(120) == 0
    assert table(tmp_path / "run") == table(recorded)
