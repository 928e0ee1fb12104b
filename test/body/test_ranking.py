"""Grippers are tested on displacement as on the score."""

import json

import numpy as np
import pytest
from report.grasp_runs import write_run
from scipy import stats

from sograb_ros.pages.page import Caution, Text
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.report import contents
from sograb_ros.suites.grasp.report.analysis import analyse
from sograb_ros.suites.grasp.report.scores import Score


def rows(score, means, seed=0):
    """Return results in which only the whole body tells the grippers apart, and only on a ring."""
    random = np.random.default_rng(seed)
    return [
        {
            "trial": f"{name}_{gripper}_{repeat}",
            "object": name,
            "gripper": gripper,
            "score": score + random.normal(0, 0.003),
            "deformation_mean_mm": 0.2 + random.normal(0, 0.01),
            "body_mean_mm": (mean if name == "ring" else 0.3) + random.normal(0, 0.01),
        }
        for name in ("ring", "tube")
        for gripper, mean in means.items()
        for repeat in range(4)
    ]


def run(folder, results, **manifest):
    write_run(folder, [], **manifest)
    for row in results:
        (folder / "trials" / row["trial"]).mkdir()
        (folder / "trials" / row["trial"] / "result.json").write_text(json.dumps(row))
    return Run.open(folder)


def words(*runs):
    (section,) = (s for s in contents.sections(runs) if s.title == "Ranking by displacement")
    return " ".join(block.text for block in section.blocks if isinstance(block, Text | Caution))


def test_the_test_on_displacement_is_a_t_test():
    results = [row for row in rows(0.8, {"FR": 0.32, "F4": 0.3}) if row["object"] == "ring"]
    (contrast,) = analyse(list(map(Score.from_result, results)), "body_mean_mm").overall
    values = np.reshape([row["body_mean_mm"] for row in results], (2, 4))
    assert contrast.p == pytest.approx(stats.ttest_ind(*values, equal_var=False).pvalue)


def test_the_report_says_when_the_measures_disagree(tmp_path):
    text = words(run(tmp_path / "a", rows(0.8, {"FR": 2.0, "F4": 1.0})))
    assert "F4 moves the objects least (0.65 mm), and is gentler than FR" in text
    assert "F4 is gentler than FR on ring." in text
    assert "by the score and the surface map, no difference is shown" in text
    assert "disagree" not in words(run(tmp_path / "b", rows(0.8, {"FR": 1.0, "F4": 1.0})))


@pytest.mark.parametrize(
    ("other", "pooled"),
    [
        ({"rig": {"cameras": {"width": 306}}}, True),
        ({"simulated": False}, False),
        ({"settings": {"dcd": {"alpha": 1}}, "source": "FIRST"}, False),
    ],
)
def test_unlike_rigs_share_one_comparison_if_the_grasps_are_alike(tmp_path, other, pooled):
    other = json.loads(json.dumps(other).replace("FIRST", str(tmp_path / "a")))
    means = {"FR": 2.0, "F4": 1.0}
    runs = run(tmp_path / "a", rows(0.6, means)), run(tmp_path / "b", rows(0.8, means, 1), **other)
    assert ("F4 is gentler than FR on ring." in words(*runs)) == pooled
