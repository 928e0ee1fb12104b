"""Nodes as separate processes, and processes that are killed."""

import os
import random
import signal
import subprocess
import time

import psutil
import pytest
from nodes.forked import Forked, fork_node
from nodes.quick import finished, start_node, table, until, write_job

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
        process.wait(120)
        print(process.args, isinstance(process, Forked) and process.errors())  # shown on a failure


class Watcher(SograbNode):
    default_name = "watcher"

    def setup(self):
        self.status, self.joints = None, []
        self.subscribe(STATUS, lambda status: setattr(self, "status", status))
        self.subscribe(JOINT_STATES, lambda state: self.joints.append(state.position[:7]))


def start_all(spawn, plan, rig, out):
    nodes = {name: {} for name in ("sim_grasp", "fusion", "scoring", "grasp_runner")}
    nodes["recorder"] = {"out": out}
    return {n: spawn(fork_node(n, plan=plan, rig=rig, **more)) for n, more in nodes.items()}


def test_separate_processes_outlive_a_dead_node_and_give_the_same_scores(recorded, tmp_path, spawn):
    plan, rig = write_job(tmp_path, repeats=3, timeouts={"silence": 4})
    run = tmp_path / "run"
    nodes = start_all(spawn, plan, rig, run)
    until(lambda: finished(run))
    sockets = [s for node in nodes.values() for s in psutil.Process(node.pid).net_connections()]
    nodes["fusion"].kill()
    assert {socket.laddr.ip for socket in sockets} <= {"127.0.0.1", "239.255.0.1"}

    assert nodes["grasp_runner"].wait(120) == 1
    assert "fusion has been silent" in nodes["grasp_runner"].errors()
    assert {row["outcome"] for row in table(run)} == {"success"}

    spawn(fork_node("fusion", rig=rig))
    assert spawn(fork_node("grasp_runner", plan=plan, rig=rig)).wait(200) == 0
    assert table(run) == table(recorded)
    os.kill(nodes["recorder"].pid, signal.SIGINT)
    assert nodes["recorder"].wait(60) == 0


def test_the_arm_stops_when_the_runner_is_killed(host, tmp_path, spawn):
    plan, rig = write_job(
        tmp_path, timeouts={"heartbeat": 2}, arm={"speed": 0.01}, sim={"max_pace": 0.2}
    )
    watcher = host.add(Watcher)
    for entry in ("recorder", "fusion", "scoring", "sim_grasp"):
        out = {"out": str(tmp_path / "run")} if entry == "recorder" else {}
        sim = host.add(node_class(entry), parameters={"plan": str(plan), "rig": str(rig), **out})
    runner = spawn(fork_node("grasp_runner", plan=plan, rig=rig))
    until(lambda: watcher.joints and watcher.joints[-1] != watcher.joints[0])
    runner.kill()
    until(lambda: not sim._moving and list(watcher.joints[-1]) == sim.sim.arm.joints.tolist())
    assert abs(watcher.joints[-1][6] - watcher.joints[0][6]) < 1.0  # of a quarter turn


def is_recording(pid):
    return any(file.path.endswith(".mcap") for file in psutil.Process(pid).open_files())


def test_kills_and_ctrl_c_lose_nothing(recorded, tmp_path, spawn):
    plan, rig = write_job(tmp_path, repeats=3)
    run = tmp_path / "run"
    arguments = ("run", plan, "--rig", rig, "--out", run)
    moments = random.Random(1)
    for number in (signal.SIGKILL, signal.SIGINT):
        process = spawn(Forked("sograb", *arguments))
        until(lambda pid=process.pid: is_recording(pid))
        time.sleep(moments.uniform(0, 0.7))
        os.kill(process.pid, number)
        status = process.wait(120)
        if number == signal.SIGINT:
            assert (status, process.errors().splitlines()[-1]) == (1, "sograb: interrupted")
            assert list(run.glob(".incoming/*")) == []
            assert all((bag / "metadata.yaml").exists() for bag in run.glob("faults/*"))
    assert spawn(Forked("sograb", *arguments)).wait(200) == 0
    assert table(run) == table(recorded)


def test_a_mistyped_parameter_gets_one_line(spawn):
    process = spawn(start_node("scoring", **{"settings.dcd.alfa": 1.0}))
    _, errors = process.communicate(timeout=120)
    assert (process.returncode, errors.count("\n")) == (2, 1)
    assert "did you mean alpha" in errors


def test_a_node_ends_with_its_launcher(host, spawn, monkeypatch):
    launcher = spawn(subprocess.Popen(["sleep", "600"]))
    monkeypatch.setenv(LAUNCHER, str(launcher.pid))
    reports, node = host.add(SograbNode, "watcher").follow_health(), spawn(fork_node("scoring"))
    until(lambda: "scoring" in reports(60))
    launcher.kill()
    launcher.wait()
    assert node.wait(60) == 0
    assert spawn(fork_node("scoring")).wait(60) == 1
