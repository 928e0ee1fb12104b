import math
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.grasp_runs import draw_scores, seeded

from sograb_ros.errors import InputError
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.scores import Score, read_scores
from sograb_ros.suites.grasp.report.verdict import Verdict

ROOT = Path(__file__).parents[2]
BENCH = runpy.run_path(str(ROOT / "benchmarks" / "bench_report.py"))


@pytest.mark.parametrize("design", BENCH["DESIGNS"])
def test_equal_grippers_are_called_different_as_seldom_as_the_manual_says(design):
    rate = BENCH["false_difference_rate"](BENCH["DESIGNS"][design])
    assert rate < 0.05
    assert f"| {design} | {100 * rate:.1f} % |" in (ROOT / "docs" / "report.md").read_text()


def test_stopping_early_finds_no_more_false_differences_and_saves_repeats():
    assert BENCH["early_stop_rate"](0, draws=200)[0] < 0.05
    found, repeats = BENCH["early_stop_rate"](3, draws=20)
    assert (found, repeats < 12) == (1, True)


def test_a_small_effect_is_found_under_a_large_object_effect():
    verdict = Verdict(draw_scores(seeded(), {"F4": 0, "F6": 0.01, "FR": 0}, objects=15))
    assert verdict.gentler == [("F6", "F4"), ("F6", "FR")]
    assert "F6 scored higher than F4 and FR on average; no other difference" in verdict.sentence
    first = verdict.analysis.contrasts[0][0]
    assert first.difference == pytest.approx(0.01, abs=0.004)
    assert first.effect_size == pytest.approx(1, abs=0.4)


def test_opposite_effects_show_within_objects_and_name_no_winner():
    scores = draw_scores(seeded(), {"F4": 0.05, "FR": 0}, objects=2, noise=0.005)
    other = {"F4": "FR", "FR": "F4"}
    verdict = Verdict(
        s if s.object == "B1" else replace(s, gripper=other[s.gripper]) for s in scores
    )
    assert [(c.pair[0], str(*c.conditions)) for c in verdict.shown] == [
        ("F4", "B1, 40A"),
        ("FR", "B2, 40A"),
    ]
    assert verdict.gentler == []


def test_a_gripper_that_drops_everything_is_told_apart():
    scores = draw_scores(seeded(), {"F4": 0, "FR": 0}, repeats=3)
    failed = {"score": 0.0, "outcome": "unsuccessful"}
    verdict = Verdict(replace(s, **failed) if s.gripper == "FR" else s for s in scores)
    assert verdict.sentence.startswith("F4 held every grasp; FR held 0 of 9. By the SoGraB score")
    assert verdict.gentler == [("F4", "FR")]


def test_missing_a_hard_object_does_not_lift_a_gripper():
    scores = [Score(0.9, "easy", "F4"), Score(0.6, "hard", "F4"), Score(0.85, "easy", "FR")]
    filled = {"F4": (pytest.approx(0.75), False), "FR": (pytest.approx(0.70), True)}
    assert Analysis(scores).means == filled


def test_grippers_with_no_object_in_common_are_not_compared_or_filled_in():
    verdict = Verdict([Score(0.9, "a", "F4"), Score(0.6, "b", "FR")] * 3)
    assert verdict.sentence.endswith("no object in common, so they are not compared.")
    assert verdict.analysis.means == {"F4": (0.9, False), "FR": (0.6, False)}
    assert verdict.analysis.influences() == []


@given(
    st.lists(
        st.builds(
            Score,
            st.integers(0, 100).map(lambda percent: percent / 100),
            st.sampled_from("ab"),
            st.sampled_from("xyz"),
            st.sampled_from([40, 60]),
        ),
        min_size=1,
        max_size=40,
    )
)
def test_the_order_of_trials_changes_no_verdict(scores):
    forwards, backwards = Verdict(scores), Verdict(scores[::-1])
    assert forwards.json() == backwards.json()
    for gripper, (mean, _) in forwards.analysis.means.items():
        assert mean == pytest.approx(backwards.analysis.means[gripper][0], abs=1e-6)
    assert all(math.isnan(c.p) or 0 <= c.p <= 1 for cs in forwards.analysis.contrasts for c in cs)


def test_too_many_grippers_are_refused():
    with pytest.raises(InputError, match="limit of 40"):
        Analysis([Score(0.8, "a", str(number)) for number in range(41)])


def test_on_the_poster_the_object_matters_far_more_than_the_gripper(shared_data):
    scores = read_scores(shared_data / "sograb_poster" / "mean_scores_digitised.csv")
    found = Analysis(scores).influences()
    shares = {factor: share for factor, *_, share in found}
    assert shares["object"] > 0.85
    assert shares["gripper"] < 0.01
    spans = {factor: high - low for factor, low, high, _ in found}
    assert (spans["object"], spans["gripper"]) == pytest.approx((0.410, 0.006), abs=0.0005)
    assert Verdict(scores).sentence == "By the SoGraB score, no gripper is shown to be gentler."
