"""A fault of the rig is never a failed grasp."""

import errno
import re

import numpy as np
import pytest
from nodes.quick import finished, table, until, write_job
from std_srvs.srv import Trigger

from sograb_ros.errors import RigError
from sograb_ros.geometry import View
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.host import node_class
from sograb_ros.nodes.core.remote import RemoteCameras
from sograb_ros.nodes.session import Session
from sograb_ros.nodes.topics import frames_of
from sograb_ros.runs.bags import BagWriter

pytestmark = pytest.mark.usefixtures("no_reports")


def test_a_node_that_never_answers_is_named(host, tmp_path):
    plan, rig = write_job(tmp_path, timeouts={"startup": 1})
    session = Session.prepare(plan, rig, tmp_path / "run")
    for entry in session.entries:
        if entry.name != "scoring":
            runner = host.add(node_class(entry.executable), entry.name, session.parameters(entry))
    until(runner.finished.is_set)
    assert re.search(r"no word from [\w, ]*scoring", str(runner.failure))


def test_a_trial_that_cannot_be_aligned_gets_no_score(tmp_path, sograb):
    # Clean scans of a rigid object overlap wholly. This much noise leaves about 85 %.
    plan, rig = write_job(tmp_path, sim={"sensor": {"depth_noise": 0.004}})
    impossible = "plan.settings.alignment.min_overlap=1"
    status, _, errors = sograb(
        "run", plan, "--rig", rig, "--out", tmp_path / "run", "--set", impossible
    )
    assert status == 1
    assert "2 trial(s) got no result" in errors
    assert finished(tmp_path / "run") == []
    causes = [file.read_text() for file in tmp_path.glob("run/faults/*/fault.txt")]
    assert [cause.startswith("scoring:") and "overlap" in cause for cause in causes] == [True, True]


def test_an_attempt_that_a_fault_cut_short_can_be_previewed(tmp_path, sograb):
    plan, rig = write_job(tmp_path, repeats=1, sim={"placement_error": 0.004})
    tight = "plan.motion.max_centring=0.0001"
    assert sograb("run", plan, "--rig", rig, "--out", tmp_path / "run", "--set", tight)[0] == 1
    (fault,) = tmp_path.glob("run/faults/*")
    status, out, errors = sograb("preview", fault, "--out", tmp_path / "look.png")
    assert (status, "points kept" in out, "cut short" in errors) == (0, True, True)


def test_a_full_disk_pauses_an_attended_run_until_it_is_mended(host, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    def confirm_until(state):
        def reached():
            over, now = runner.finished.is_set(), runner.status().state
            assert now == state or not over
            if now in ("waiting", "prompt"):
                runner.control.command("start" if now == "waiting" else "confirm")
            return now == state

        until(reached)

    plan, rig = write_job(tmp_path, repeats=1, attended=True)
    runner = Session.prepare(plan, rig, tmp_path / "run").start(host)
    with monkeypatch.context() as patch:
        patch.setattr(BagWriter, "write", full)
        confirm_until("fault")
    assert "No space left" in runner.status().fault
    assert finished(tmp_path / "run") == []
    runner.control.command("resume")
    confirm_until("finished")
    assert [row["outcome"] for row in table(tmp_path / "run")] == ["success"]


class LateCamera(SograbNode):
    """Answers each trigger with the frame of the trigger before it."""

    default_name = "camera_left"

    def setup(self):
        self.waiting = []
        self.frames = self.advertise(frames_of("camera_left"))
        self.serve(Trigger, "camera_left/capture", self.capture)

    def capture(self, *_):
        view = View(np.zeros((1, 1, 3), np.float32), None, np.eye(4))
        self.waiting.append(encode.frame(self.header("left"), view))
        if len(self.waiting) > 1:
            self.frames.publish(self.waiting.pop(0))


def test_a_late_frame_is_not_taken_for_the_next_capture(host):
    host.add(LateCamera)
    desk = host.add(Commander, "desk", {"set": ["rig.timeouts.capture=0.3"]})
    cameras = RemoteCameras(desk, ["camera_left"])
    desk.await_ready(["camera_left"], 60)

    def frame_refused():
        with pytest.raises(RigError) as refusal:  # a slow machine may time the trigger out instead
            cameras.capture()
        return "camera_left sent no frame" in str(refusal.value)

    for _ in range(2):
        until(frame_refused)
