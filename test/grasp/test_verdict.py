import numpy as np
import pytest

from sograb_ros.devices import GripperReading
from sograb_ros.errors import TrialError
from sograb_ros.grasp.protocol.verdict import Hold, Verdict, judge, lost_at
from sograb_ros.grasp.scan import Scan

STANDING = Scan(np.random.default_rng(0).uniform(0, 0.03, (500, 3)))
LIFTED = Scan(STANDING.points + np.array([0, 0, 0.04]))
NOTHING = Scan(np.empty((0, 3)))


def hold(holding):
    """The lift runs from 100 s to 102 s, the capture ends at 103 s and the placing is at 110 s."""
    times = np.arange(1000, 1101) / 10
    readings = [GripperReading(t, 0.05, 1.0, "measured", holding(t)) for t in times.tolist()]
    return Hold(readings, started=100, lifted=102, captured=103, placed=110)


@pytest.mark.parametrize(
    ("holding", "after", "expected"),
    [
        (lambda t: True, LIFTED, Verdict("success", "held until placed", None, 10)),
        (lambda t: not 105 < t < 106, LIFTED, Verdict("success", "held until placed", None, 10)),
        (lambda t: t < 110, LIFTED, Verdict("success", "held until placed", None, 10)),
        (lambda t: t < 106.5, LIFTED, Verdict("partial", "dropped after the capture", 6.5, 10)),
        (lambda t: t < 101, STANDING, Verdict("unsuccessful", "dropped before the capture", 1, 10)),
        (lambda t: t < 101, NOTHING, Verdict("unsuccessful", "dropped before the capture", 1, 10)),
        (
            lambda t: t < 102.5,
            LIFTED,
            Verdict("unsuccessful", "dropped before the capture", 2.5, 10),
        ),
        (
            lambda t: True,
            STANDING,
            Verdict("unsuccessful", "the object did not leave the table", None, 10),
        ),
    ],
)
def test_outcomes(holding, after, expected):
    assert judge(hold(holding), STANDING, after) == expected


@pytest.mark.parametrize(
    ("holding", "after"), [(lambda t: True, NOTHING), (lambda t: False, LIFTED)]
)
def test_sensors_that_disagree_are_no_failed_grasp(holding, after):
    with pytest.raises(TrialError):
        judge(hold(holding), STANDING, after)


def test_some_table_in_the_scan_is_a_warning_and_no_failed_grasp():
    with_table = Scan(np.vstack([LIFTED.points, STANDING.points[:40] * [1, 1, 0]]))
    verdict = judge(hold(lambda t: True), STANDING, with_table)
    assert (verdict.outcome, len(verdict.warnings)) == ("success", 1)


@pytest.mark.parametrize("rate", [15, 25, 1000])
@pytest.mark.parametrize(("empty_for", "dropped"), [(0.1, False), (0.25, True)])
def test_a_drop_is_judged_by_time_at_any_rate_of_readings(rate, empty_for, dropped):
    times = np.arange(rate + 1) / rate
    readings = [GripperReading(t, 0.05, 1.0, "measured", t < 1 - empty_for) for t in times]
    assert (lost_at(readings) is not None) == dropped
