"""What a ranking says at its top about the trials behind it."""

import json

import pytest
from report.grasp_runs import write_run

from sograb_ros.errors import InputError
from sograb_ros.pages.figures import figure_style
from sograb_ros.report.write import gaps_in
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.report.analysis import analyse
from sograb_ros.suites.grasp.report.contents import sections
from sograb_ros.suites.grasp.report.ranking import doubt_line
from sograb_ros.suites.grasp.report.scores import Score, read_scores

SOUND = [
    Score(level + step, "B1", gripper, outcome="success")
    for gripper, level in {"F4": 0.80, "FR": 0.78}.items()
    for step in (-0.001, 0, 0.001)
]


def doubted(score, gripper, warning="low coverage"):
    row = {"score": score, "object": "B1", "gripper": gripper, "warnings": warning}
    return Score.from_result(row)


@pytest.mark.parametrize(
    ("more", "missing", "expected"),
    [
        ([], 0, "Of 6 trials, none is doubtful or missing."),
        ([doubted(0.8, "F4", "no corrected DCD; whole body: x")], 0, "none is doubtful or missing"),
        ([], 2, "Of 8 trials, none is doubtful and 2 are missing."),
        (
            [doubted(0.8, "F4")],
            1,
            "1 is doubtful and 1 is missing. Leaving out the doubtful ones does not",
        ),
        ([doubted(0.6, "F4")], 0, "changes the ranking: the order becomes F4, FR."),
        ([doubted(0.99, "F4")], 0, "the pairs that can be told apart are not the same"),
        ([doubted(0.9, "F8")], 0, "F8 would have no score"),
    ],
)
def test_the_line_counts_doubts_and_ranks_without_them(more, missing, expected):
    assert expected in doubt_line(analyse(SOUND + more), missing).text


def test_damaged_impossible_and_unfinished_trials_are_named_and_counted(tmp_path):
    path = write_run(tmp_path / "run", SOUND, expected_trials=7)
    (path / "trials/00001/result.json").write_text("{")
    (path / "trials/00002/result.json").write_text(json.dumps({"trial": "00002", "score": 7}))
    with figure_style():
        (ranking,) = [each for each in sections([Run.open(path)]) if each.title == "Ranking"]
    first, second, *_ = ranking.blocks
    assert first.text == "Of 7 trials, none is doubtful and 3 are missing."
    assert "00002, whose result is impossible: score: 7" in second.text
    damaged, unfinished = gaps_in(Run.open(path))
    assert ("00001/result.json: damaged" in damaged, "5 of 7" in unfinished) == (True, True)


@pytest.mark.parametrize("row", ["no,0.9,", "success,0.1,", "dropped,0.95,", "yes,0.8,1.4", ",7,"])
def test_an_impossible_row_of_a_table_is_refused_by_its_line(tmp_path, row):
    (tmp_path / "t.csv").write_text(f"object,gripper,outcome,score,dcd\nB,F,yes,0.8,0.4\nB,G,{row}")
    with pytest.raises(InputError, match=r"line 3: .*(scores|is not between)"):
        read_scores(tmp_path / "t.csv")
