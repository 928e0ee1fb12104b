"""`grasp/measure`, called as a lab's own program would call it."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import Point, Pose
from grasp import real_pairs
from nodes.quick import table, write_job
from sensor_msgs.msg import Image
from sograb_ros.srv import Measure
from std_srvs.srv import Trigger

import sograb_ros
from sograb_ros.errors import RigError
from sograb_ros.geometry import transform_points
from sograb_ros.grasp.views.files import Reading, read_scene
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.host import Host
from sograb_ros.nodes.session import Session
from sograb_ros.nodes.topics import HEARTBEAT, frames_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "measure_from_ros.py"
NO_BODY = "plan.settings.body.fit=false"


class Caller(Commander):
    default_name, moves_devices = "caller", False

    def setup(self):
        super().setup()
        self.client = Service(self, Measure, "grasp/measure")

    def ask(self, step, **fields):
        return self.call(self.client, Measure.Request(step=step, **fields), 120)


class RecordedCamera(SograbNode):
    """Sends whichever view it has been given, as zivid-ros's node sends a frame."""

    def setup(self):
        self.frames = self.advertise(frames_of(self.get_name()))
        self.serve(Trigger, f"{self.get_name()}/capture", self.capture)

    def capture(self, *_):
        self.frames.publish(encode.frame(self.header(self.get_name()), self.view))


def mask_message(mask):
    height, width = mask.shape
    data = encode.byte_array(mask.astype(np.uint8).tobytes())
    return Image(height=height, width=width, step=width, encoding="mono8", data=data)


def test_calls_make_trials_that_resume_report_and_replay(sograb, tmp_path):
    rig, run = write_job(tmp_path)[1], tmp_path / "run"
    with Host() as host:
        Session.prepare("grasp_service", rig, run, [NO_BODY]).start(host)
        caller = host.add(Caller)
        for step, fields, cause in [
            ("during", {}, "in turn"),
            ("before", {"hardness": "soft"}, "not a Shore hardness"),
            ("before", {"masks": [Image()]}, "one for each"),
            ("before", {"masks": [mask_message(np.ones((4, 4)))] * 2}, "not aligned"),
        ]:
            with pytest.raises(RigError, match=cause):
                caller.ask(step, **fields)
        caller.ask("before", object="egg", gripper="mine", hardness="40A")
        with pytest.raises(RigError, match="needs the step during"):
            caller.ask("result")
        caller.ask("during")
        with pytest.raises(RigError, match="cycle time"):
            caller.ask("result", outcome="partial", t_dropped=3.0)
        with pytest.raises(RigError, match="in metres"):
            caller.ask("result", estimate=[Pose(position=Point(z=-40.0))])
        answer = caller.ask("result", outcome="partial", t_dropped=3.0, t_cycle=12.0)
        assert answer.result.score == pytest.approx((1 - answer.result.dcd) * 3 / 24)
        assert answer.result.deformation_mean_mm < 0.05  # it stood still
        assert caller.count_publishers(HEARTBEAT.name) == 0  # so no device of ours can move

    with Host() as host:
        Session.prepare("grasp_service", rig, run, [NO_BODY]).start(host)
        caller = host.add(Caller)
        caller.ask("before", object="egg", gripper="mine", hardness="40")
        assert caller.ask("result", outcome="unsuccessful").result.score == 0
        done = subprocess.run(
            [sys.executable, EXAMPLE], capture_output=True, text=True, timeout=300
        )
        assert "00003_example_40_mine_1: score 0.9" in done.stdout, done.stderr

    rows = table(run)
    assert [row["trial"] for row in rows[:2]] == ["00001_egg_40_mine_1", "00002_egg_40_mine_2"]
    assert float(rows[0]["score"]) == answer.result.score
    assert sograb("report", run, "--export", tmp_path / "paper")[0] == 0
    methods = (tmp_path / "paper" / "methods.tex").read_text()
    assert "Another program made the grasps" in methods and "fingers closed" not in methods
    for command in ("replay", "rescore"):
        assert sograb(command, run, "--out", tmp_path / command)[0] == 0
        assert table(tmp_path / command) == rows


@pytest.mark.usefixtures("no_reports", "shared_fits")
@pytest.mark.parametrize("recording", ["toy", "desk", "blocks", "foam"])
def test_real_pairs_read_the_same_by_every_route(recording, shared_data, sograb, host, tmp_path):
    folder = shared_data / "rgbd"
    pairs = [
        [
            real_pairs.with_masks(folder, row[k], row["object"], tmp_path)
            for k in ("before", "after")
        ]
        for row in real_pairs.pairs(folder)
        if row["before"].startswith(recording)
    ]
    scenes = {file: read_scene(file, Reading()) for pair in pairs for file in pair}
    box, rig = _rig_round(
        [view for views in scenes.values() for view in views], scenes[pairs[0][0]]
    )
    for number, view in enumerate(scenes[pairs[0][0]]):
        np.save(tmp_path / f"camera_{number}.npy", view.pose)
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    cameras = [host.add(RecordedCamera, name) for name in rig["cameras"]]
    Session.prepare("grasp_service", tmp_path / "rig.yaml", tmp_path / "served").start(host)
    caller = host.add(Caller)

    sheet = tmp_path / "pairs.csv"
    sheet.write_text("before,after,outcome\n" + "".join(f"{a},{b},yes\n" for a, b in pairs))
    assert sograb("rescore", sheet, "--box", *box, "--out", tmp_path / "sheet", "--jobs", 1)[0] == 0
    for pair, row in zip(pairs, table(tmp_path / "sheet"), strict=True):
        found = sograb_ros.measure(*pair, box=box)
        assert json.loads(sograb("score", *pair, "--box", *box, "--json")[1]) == found.json()
        for step, file in zip(("before", "during"), pair, strict=True):
            for camera, view in zip(cameras, scenes[file], strict=True):
                camera.view = view
            caller.ask(step, masks=[mask_message(view.mask) for view in scenes[file]])
        served = caller.ask("result").result
        assert 0.5 < found.score < 1
        for name in ("score", "deformation_mean_mm", "deformation_max_mm", "coverage", "noise_mm"):
            assert float(row[name]) == found.columns()[name]
            assert getattr(served, name) == pytest.approx(found.columns()[name], rel=1e-6)
        assert served.warning_codes == found.warning_codes
    again = tmp_path / "again"
    assert sograb("rescore", tmp_path / "served", "--out", again, "--jobs", 1)[0] == 0
    assert [r["score"] for r in table(again)] == [r["score"] for r in table(tmp_path / "served")]


def _rig_round(views, cameras):
    """Return a box round the masked points, and a rig with that workspace."""
    points = np.vstack([transform_points(view.pose, view.points[view.mask]) for view in views])
    low, high = np.add(np.nanpercentile(points, [0.1, 99.9], axis=0), [[-0.02], [0.02]]).round(3)
    station = {
        "origin": [*((low + high)[:2] / 2).tolist(), float(low[2]) - 0.001],
        "workspace": {"low": low.tolist(), "high": high.tolist()},
        "cameras": [f"camera_{number}" for number in range(len(cameras))],
    }
    own = {"driver": "external", "calibration_units": "m"}
    listed = {name: own | {"hand_eye": f"{name}.npy"} for name in station["cameras"]}
    return [*low, *high], {"name": "recorded", "cameras": listed, "grasp": station}
