import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.errors import InputError
from sograb_ros.grasp.score import Outcome, grasp_score, parse_outcome

shares = st.floats(0, 1)


def test_equation_1_by_hand():
    assert grasp_score(Outcome.SUCCESS, 0.2) == pytest.approx(0.9)
    assert grasp_score(Outcome.PARTIAL, 0.2, 3, 12) == pytest.approx(0.1)
    assert grasp_score(Outcome.UNSUCCESSFUL, None) == 0


@given(shares, shares, shares, st.floats(0.001, 1000))
def test_any_drop_scores_no_more_than_any_success(dcd, other_dcd, held, cycle):
    partial = grasp_score(Outcome.PARTIAL, dcd, held * cycle, cycle)
    assert 0 <= partial <= 0.5 <= grasp_score(Outcome.SUCCESS, other_dcd) <= 1


@pytest.mark.parametrize(
    "times", [(None, 5), (2, None), (-1, 5), (6, 5), (0, 0), (math.nan, 5), (1, math.inf)]
)
def test_impossible_times_are_refused(times):
    with pytest.raises(InputError, match=r"time|cycle"):
        grasp_score(Outcome.PARTIAL, 0.2, *times)


def test_outcomes_are_read_in_either_spelling():
    typed = [" Yes", "DROPPED", "no", "Partial "]
    assert [*map(parse_outcome, typed)] == ["success", "partial", "unsuccessful", "partial"]
    with pytest.raises(InputError, match="maybe"):
        parse_outcome("maybe")
