"""The reported deformation against the simulator's. benchmarks/sim_accuracy.py has more cases."""

import pytest
from sim.squeeze_truth import measure_squeeze

from sograb_ros.grasp.objects import ObjectSpec

TUBE = ObjectSpec(name="tube", seed=8, wall=0.005)


@pytest.mark.parametrize(
    ("hardness", "force", "squeeze_mm"), [(85, 0.75, 0.35), (60, 2, 3.2), (40, 3, 10)]
)
def test_deformation_is_within_15_percent_or_a_tenth_of_a_millimetre(hardness, force, squeeze_mm):
    found = measure_squeeze(TUBE, hardness, force)
    assert found["squeeze_mm"] == pytest.approx(squeeze_mm, rel=0.15)
    assert found["reported_mm"] == pytest.approx(found["true_mm"], rel=0.15, abs=0.1)
