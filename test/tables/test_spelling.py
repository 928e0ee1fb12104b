"""Names that look alike are one name, and names that do not stay apart."""

import pytest

from sograb_ros.suites.grasp.report.scores import read_scores
from sograb_ros.tables.spelling import one_spelling

FULL_WIDTH = "".join(chr(ord(letter) + 0xFEE0) for letter in "Fin") + " Ray"


@pytest.mark.parametrize(
    "typed", ["fin  ray", "Fin\xa0Ray", "Fin Ray\u200b", "\u200eFin Ray", "Fin Ray\0", FULL_WIDTH]
)
def test_a_pasted_name_does_not_become_another_gripper(tmp_path, typed):
    rows = f"object,gripper,score\nA,{typed},0.5\nB,Fin Ray,0.6\nC,Fin Ray,0.7\n"
    (file := tmp_path / "scores.csv").write_text(rows, "utf-8")
    assert [score.gripper for score in read_scores(file)] == ["Fin Ray"] * 3


def test_names_that_read_differently_stay_apart():
    names = ["F1", "F 1", "F-1", "F1.5", "F15", "pate", "pâte"]
    assert one_spelling(names) == names
