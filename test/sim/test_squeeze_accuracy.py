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


@pytest.mark.parametrize("seed", [2, 7])
def test_noise_on_the_rim_of_a_lightly_squeezed_tube_makes_no_peak(seed):
    found = measure_squeeze(TUBE, 85, 0.75, seed)
    assert found["reported_mm"][-1] == pytest.approx(found["true_mm"][-1], abs=0.1)
