"""What a verdict says at its top about the trials behind it."""

import json

import pytest
from report.grasp_runs import write_run

from sograb_ros.errors import InputError
from sograb_ros.pages.figures import figure_style
from sograb_ros.report.write import gaps_in
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.report.comparison import cautions
from sograb_ros.suites.grasp.report.contents import sections
from sograb_ros.suites.grasp.report.scores import Score, read_scores
from sograb_ros.suites.grasp.report.verdict import Verdict

SOUND = [
    Score(level + step, "B1", gripper, outcome="success")
    for gripper, level in {"F4": 0.80, "FR": 0.78}.items()
    for step in (-0.001, 0, 0.001)
]


def doubted(score, gripper, warning="low coverage", **more):
    row = {"score": score, "object": "B1", "gripper": gripper, "warnings": warning}
    return Score.from_result(row | more)


@pytest.mark.parametrize(
    ("more", "missing", "expected"),
    [
        ([], 0, "Of 6 trials, none is doubtful and none is missing."),
        ([doubted(0.8, "F4", "no corrected DCD; whole body: x")], 0, "none is doubtful"),
        ([], 2, "Of 8 trials, none is doubtful and 2 are missing."),
        ([doubted(0.8, "F4", warning_codes="noisy")], 0, "none is doubtful"),
        ([doubted(0.8, "F4", warning_codes="body_poor_fit", body_mean_mm=1)], 0, "1 is doubtful"),
        ([doubted(0.8, "F4")], 1, "1 is missing. Without the doubtful ones, the same pairs differ"),
        ([doubted(0.6, "F4")], 0, "ones: F4 and FR held every grasp. By the SoGraB score, F4 sc"),
    ],
)
def test_the_line_counts_doubts_and_ranks_without_them(more, missing, expected):
    assert expected in next(cautions(Verdict(SOUND + more), missing)).text


def test_damaged_impossible_and_unfinished_trials_are_named_and_counted(tmp_path):
    path = write_run(tmp_path / "run", SOUND, expected_trials=7)
    (path / "trials/00001/result.json").write_text("{")
    (path / "trials/00002/result.json").write_text(json.dumps({"trial": "00002", "score": 7}))
    with figure_style():
        verdict, *_, unscored = sections([Run.open(path)])
    assert verdict.blocks[1].text == "Of 7 trials, none is doubtful and 3 are missing."
    assert unscored.blocks[0].rows == [
        ("00002", "its result is impossible: score: 7 is not between 0 and 1")
    ]
    damaged, unfinished = gaps_in(Run.open(path))
    assert ("00001/result.json: damaged" in damaged, "5 of 7" in unfinished) == (True, True)


@pytest.mark.parametrize("row", ["no,0.9,", "success,0.1,", "dropped,0.95,", "yes,0.8,1.4", ",7,"])
def test_an_impossible_row_of_a_table_is_refused_by_its_line(tmp_path, row):
    (tmp_path / "t.csv").write_text(f"object,gripper,outcome,score,dcd\nB,F,yes,0.8,0.4\nB,G,{row}")
    with pytest.raises(InputError, match=r"line 3: .*(scores|is not between)"):
        read_scores(tmp_path / "t.csv")
