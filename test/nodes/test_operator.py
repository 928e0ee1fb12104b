"""Every control, through the service `runner/command`."""

import json
import threading

import pytest
from nodes.quick import finished, table, until, write_job
from sograb_ros.srv import Command

from sograb_ros.errors import RigError
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.session import Session
from sograb_ros.nodes.topics import JOINT_STATES, STATUS

IDS = [f"0000{n}_O1_85_FR_{n}" for n in (1, 2, 3)]


class Desk(Commander):
    default_name = "desk"

    def setup(self):
        super().setup()
        self.status, self.joints = None, []
        self.subscribe(STATUS, lambda status: setattr(self, "status", status))
        self.subscribe(JOINT_STATES, lambda state: self.joints.append(state.position[:7]))
        self.client = Service(self, Command, "runner/command")

    def send(self, command, **fields):
        self.call(self.client, Command.Request(command=command, **fields), 60)

    def reach(self, **fields):
        until(lambda: self.status and all(getattr(self.status, k) == v for k, v in fields.items()))
        return self.status

    def set_up_rig(self):
        for prompt in ("Fit gripper FR", "Place object O1, Shore 85A"):
            self.send("confirm", prompt_id=self.reach(prompt=prompt).prompt_id)


def begin(host, tmp_path, repeats, *assignments):
    plan, rig = write_job(tmp_path, repeats, attended=True)
    desk = host.add(Desk)
    runner = Session.prepare(plan, rig, tmp_path / "run", assignments).start(host)
    assert desk.reach(state="waiting").commands == ["start", "abort"]
    return desk, runner


def test_an_operator_steers_a_whole_run(host, tmp_path, no_reports):
    desk, runner = begin(host, tmp_path, 3)
    run, grasp, paused = tmp_path / "run", runner.run_trial, threading.Event()

    def grasp_last_once_paused(trial):
        assert trial.id != IDS[2] or paused.wait(120)
        grasp(trial)

    runner.run_trial = grasp_last_once_paused
    with pytest.raises(RigError, match="cannot pause while the state is waiting"):
        desk.send("pause")
    assert desk.joints == [] or all(j == desk.joints[0] for j in desk.joints)
    desk.send("start")

    asked = desk.reach(prompt="Fit gripper FR", trial=IDS[0]).prompt_id
    with pytest.raises(RigError, match="that prompt is over"):
        desk.send("confirm", prompt_id=asked + 1)
    desk.send("redo")
    desk.reach(prompt="Fit gripper FR", trial=IDS[0], prompt_id=asked + 1)
    desk.send("skip")
    desk.reach(trial=IDS[1], number=2, total=3)
    desk.set_up_rig()

    # The next trial needs no prompt, since the same object and gripper are in place.
    desk.reach(trial=IDS[2], done=1)
    desk.send("pause")
    paused.set()
    assert desk.reach(state="paused").time_left > 0
    assert finished(run) == [IDS[1]]
    desk.send("correct", outcome="partial", t_dropped=1.0)
    (row,) = table(run)
    assert (row["outcome"], row["original_outcome"]) == ("partial", "success")
    assert float(row["score"]) == pytest.approx((1 - float(row["dcd"])) / 2 / float(row["t_cycle"]))
    with pytest.raises(RigError, match="no finished trial"):
        desk.send("correct", trial="../x", outcome="no")
    desk.send("redo", trial=IDS[1])
    desk.send("resume")

    until(runner.finished.is_set)
    assert (runner.failure, desk.reach(state="finished").done) == (None, 2)
    assert [(r["trial"], r["outcome"]) for r in table(run)] == [(i, "success") for i in IDS[1:]]
    (corrections,) = run.glob(f"superseded/{IDS[1]}.*/corrections.json")
    assert json.loads(corrections.read_text())[0]["values"]["outcome"] == "partial"


def test_abort_stops_the_arm_in_flight(host, tmp_path):
    desk, runner = begin(host, tmp_path, 1, "rig.sim.max_pace=0.1", "rig.arm.speed=0.01")
    desk.send("start")
    desk.set_up_rig()
    desk.reach(step="grasp")
    until(lambda: desk.joints and desk.joints[-1] != desk.joints[0])
    desk.send("abort")
    until(runner.finished.is_set)
    assert (runner.failure, runner.control.state) == (None, "aborted")
    # The approach turns the wrist by a quarter turn.
    assert abs(desk.joints[-1][6] - desk.joints[0][6]) < 1.0
    assert finished(tmp_path / "run") == []
    assert (tmp_path / "run" / "report.html").exists()
