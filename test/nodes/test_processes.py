"""Nodes as separate processes, and processes that are killed."""

import random
import signal
import subprocess
import time

import psutil
import pytest
from nodes.quick import finished, start_command, start_node, table, until, write_job

from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core.host import LAUNCHER, node_class
from sograb_ros.nodes.topics import JOINT_STATES, STATUS


@pytest.fixture
def spawn():
    """Keeps each process given to it, and ends those still running after the test."""
    started = []
    yield lambda process: started.append(process) or process
    for process in started:
        process.kill()
        print(process.args, process.communicate(timeout=120)[1])  # shown if the test failed


class Watcher(SograbNode):
    default_name = "watcher"

    def setup(self):
        self.status, self.joints = None, []
        self.subscribe(STATUS, lambda status: setattr(self, "status", status))
        self.subscribe(JOINT_STATES, lambda state: self.joints.append(state.position[:7]))


def start_all(spawn, plan, rig, out):
    nodes = {name: {} for name in ("sim_grasp", "fusion", "scoring", "grasp_runner")}
    nodes["recorder"] = {"out": out}
    return {n: spawn(start_node(n, plan=plan, rig=rig, **more)) for n, more in nodes.items()}


def test_separate_processes_outlive_a_dead_node_and_give_the_same_scores(recorded, tmp_path, spawn):
    plan, rig = write_job(tmp_path, repeats=3, timeouts={"silence": 8})
    run = tmp_path / "run"
    nodes = start_all(spawn, plan, rig, run)
    until(lambda: finished(run))
    sockets = [s for node in nodes.values() for s in psutil.Process(node.pid).net_connections()]
    nodes["fusion"].kill()
    assert {socket.laddr.ip for socket in sockets} <= {"127.0.0.1", "239.255.0.1"}

    assert nodes["grasp_runner"].wait(120) == 1
    assert "fusion has been silent" in nodes["grasp_runner"].stderr.read()
    assert {row["outcome"] for row in table(run)} == {"success"}

    spawn(start_node("fusion", rig=rig))
    assert spawn(start_node("grasp_runner", plan=plan, rig=rig)).wait(200) == 0
    assert table(run) == table(recorded)
    nodes["recorder"].send_signal(signal.SIGINT)
    assert nodes["recorder"].wait(60) == 0


def test_the_arm_stops_when_the_runner_is_killed(host, tmp_path, spawn):
    plan, rig = write_job(
        tmp_path, timeouts={"heartbeat": 4}, arm={"speed": 0.01}, sim={"max_pace": 0.2}
    )
    watcher = host.add(Watcher)
    for entry in ("recorder", "fusion", "scoring", "sim_grasp"):
        out = {"out": str(tmp_path / "run")} if entry == "recorder" else {}
        host.add(node_class(entry), parameters={"plan": str(plan), "rig": str(rig), **out})
    runner = spawn(start_node("grasp_runner", plan=plan, rig=rig))
    until(lambda: watcher.joints and watcher.joints[-1] != watcher.joints[0])
    runner.kill()

    def still():
        last = watcher.joints[-1]
        time.sleep(1.5)
        return watcher.joints[-1] == last

    until(still)
    assert abs(watcher.joints[-1][6] - watcher.joints[0][6]) < 1.0  # of a quarter turn


def is_recording(pid):
    return any(file.path.endswith(".mcap") for file in psutil.Process(pid).open_files())


def test_kills_and_ctrl_c_lose_nothing(recorded, tmp_path, spawn):
    plan, rig = write_job(tmp_path, repeats=3)
    run = tmp_path / "run"
    arguments = ("run", plan, "--rig", rig, "--out", run)
    moments = random.Random(1)
    for number in (signal.SIGKILL, signal.SIGINT):
        process = spawn(start_command(*arguments))
        until(lambda pid=process.pid: is_recording(pid))
        time.sleep(moments.uniform(0, 0.7))
        process.send_signal(number)
        _, errors = process.communicate(timeout=120)
        if number == signal.SIGINT:
            assert (process.returncode, errors.splitlines()[-1]) == (1, "sograb: interrupted")
            assert list(run.glob(".incoming/*")) == []
            assert all((bag / "metadata.yaml").exists() for bag in run.glob("faults/*"))
    assert spawn(start_command(*arguments)).wait(200) == 0
    assert table(run) == table(recorded)


def test_a_mistyped_parameter_gets_one_line(spawn):
    process = spawn(start_node("scoring", **{"settings.dcd.alfa": 1.0}))
    _, errors = process.communicate(timeout=120)
    assert (process.returncode, errors.count("\n")) == (2, 1)
    assert "did you mean alpha" in errors


def test_a_node_ends_with_its_launcher(host, spawn, monkeypatch):
    launcher = spawn(subprocess.Popen(["sleep", "600"]))
    monkeypatch.setenv(LAUNCHER, str(launcher.pid))
    reports, node = host.add(SograbNode, "watcher").follow_health(), spawn(start_node("scoring"))
    until(lambda: "scoring" in reports)
    launcher.kill()
    launcher.wait()
    assert node.wait(60) == 0
    assert spawn(start_node("scoring")).wait(60) == 1
