"""A cloth run over ROS: its results, its bags, its report and what RViz is shown."""

import json
import shutil

import numpy as np
import pytest
import yaml
from nodes.quick import table, until

from sograb_ros.cloth.references import TABLE_I
from sograb_ros.errors import InputError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.cloth.convert import read_views
from sograb_ros.nodes.core.display import BENCHMARK, IMAGE
from sograb_ros.nodes.core.host import Host
from sograb_ros.nodes.session import Session
from sograb_ros.pages.page import Table
from sograb_ros.runs.bags import read_bag
from sograb_ros.runs.folder import Run
from sograb_ros.suites.cloth.report.contents import sections

NAME = "<b>felt</b>"
PLAN = {
    "benchmark": "cloth",
    "cloths": [{"name": NAME, "stiffness": 0.4, "elasticity": 0.5}],
    "primitives": ["fold", "pull"],
    "motion": {"settle": 0, "speed": 0.15},
}
COARSE = ["rig.cloth.cell=0.003", "rig.recording.full_frames=true"] + [
    f"rig.cameras.camera_overhead.{side}=300" for side in ("width", "height")
]


class Viewer(SograbNode):
    default_name = "viewer"

    def setup(self):
        self.shown = {}
        for topic in (BENCHMARK, IMAGE):
            self.subscribe(topic, lambda message, topic=topic: self.shown.update({topic: message}))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The run's folder, and what a viewer that is opened after it sees."""
    folder = tmp_path_factory.mktemp("cloth")
    (folder / "plan.yaml").write_text(yaml.safe_dump(PLAN))
    with Host() as host:
        runner = Session.prepare(folder / "plan.yaml", "sim", folder / "run", COARSE).start(host)
        until(runner.finished.is_set, timeout=400)
        assert runner.failure is None
        viewer = host.add(Viewer)
        until(lambda: len(viewer.shown) == 2)
    return folder / "run", viewer.shown


def test_each_trial_has_its_ratio_and_its_picture(recorded):
    run, _ = recorded
    fold, pull = table(run)
    assert float(fold["ideal_ratio"]) == pytest.approx(2 * 23**2 / (3 * 23**2 - 17**2), abs=0.02)
    assert float(pull["initial_area_cm2"]) == pytest.approx(17 * 23, rel=0.02)
    areas = float(pull["final_area_cm2"]) / float(pull["initial_area_cm2"])
    assert float(pull["final_ratio"]) == pytest.approx(areas)
    page = (run / "report.html").read_text()
    assert page.count("data:image/jpeg") == 2
    assert NAME not in page and "&lt;b&gt;felt" in page


def test_rviz_is_shown_the_path_and_the_masks(recorded):
    _, shown = recorded
    markers = {marker.ns: marker for marker in shown[BENCHMARK].markers}
    start, end = markers["path"].points
    assert np.hypot(end.x - start.x, end.y - start.y) == pytest.approx(0.05)
    assert len(markers["outline"].points) == 8
    picture = shown[IMAGE]
    assert (picture.encoding, len(picture.data)) == ("rgb8", 3 * picture.width * picture.height)


def test_scoring_alone_repeats_the_live_ratios_from_the_bags(
    recorded, sograb, tmp_path, no_reports
):
    run, _ = recorded
    status, _, errors = sograb("replay", run, "--node", "scoring", "--out", tmp_path / "again")
    assert status == 0, errors
    again, live = (
        [row["final_ratio"] for row in Run.open(path).results()]
        for path in (tmp_path / "again", run)
    )
    assert again == pytest.approx(live, abs=1e-6)


def test_a_bag_keeps_full_frames_if_asked_and_a_damaged_view_is_refused(recorded):
    records = list(read_bag(min(recorded[0].glob("trials/*"))))
    assert sum(record.topic == "camera_overhead/points/xyzrgba" for record in records) == 3
    (views,) = (record.decode() for record in records if record.topic == "cloth/views")
    assert read_views(views).path[:, 2] == pytest.approx([0.03, 0.11, 0.03])
    views.after.heights.width += 1
    with pytest.raises(InputError, match="32FC1"):
        read_views(views)


def tables(blocks):
    return [block for block in blocks if isinstance(block, Table)]


def test_the_papers_trials_give_its_table_and_its_relations(recorded, tmp_path):
    manifest = Run.open(recorded[0]).manifest
    manifest["plan"]["cloths"] = [
        {"name": s.name, "stiffness": s.stiffness, "elasticity": s.elasticity} for s in TABLE_I
    ]
    (tmp_path / "run.json").write_text(json.dumps(manifest))
    for sample in TABLE_I:
        for primitive, (mean, sd) in sample.final_ratios.items():
            for repeat, ratio in enumerate([mean - sd, mean, mean + sd]):
                trial = f"{sample.name}_{primitive}_{repeat}"
                row = {"trial": trial, "cloth": sample.name, "primitive": primitive}
                row |= {"repeat": repeat, "final_ratio": ratio, "ideal_ratio": 0.8}
                (tmp_path / "trials" / trial).mkdir(parents=True)
                (tmp_path / "trials" / trial / "result.json").write_text(json.dumps(row))

    ratios, relations, _ = sections([Run.open(tmp_path)])
    (table_i,), (correlations,) = tables(ratios.blocks), tables(relations.blocks)
    sample_c = dict(zip(table_i.columns, table_i.rows[2], strict=True))
    assert (sample_c["Elasticity"], sample_c["Pull"]) == ("87 %", "0.72 ± 0.07")
    assert (sample_c["Friction"], sample_c["Repeats"]) == (None, 3)
    _, elasticity, friction = (
        dict(zip(correlations.columns, r, strict=True)) for r in correlations.rows
    )
    # The ranks of elasticity and of the push's ratio differ by 5, 1, 2, 4, 4 and 2.
    assert elasticity["Push"].startswith(f"{1 - 6 * 66 / (6 * 35):+.2f}")
    assert friction["Push"] is None
    assert any("above its ideal for A (1.00 against 0.80)." in str(b) for b in ratios.blocks)
    rings = {
        axes.get_title(): sum(line.get_fillstyle() == "none" for line in axes.lines)
        for axes in relations.blocks[0].figure.axes
    }
    assert (rings["Lift"], rings["Drag"]) == (0, len(TABLE_I))

    shutil.rmtree(tmp_path / "trials")
    assert "No trial" in sections([Run.open(tmp_path)])[0].blocks[0].text
