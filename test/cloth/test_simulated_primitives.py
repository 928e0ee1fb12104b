"""The protocol on the simulated rig, against the mesh."""

from pathlib import Path

import numpy as np
import pytest
from cloth.mesh_truth import true_ratio
from cloth.simulated_trials import SimulatedBench

from sograb_ros.cloth.overhead.ratio import measure
from sograb_ros.cloth.primitives import PRIMITIVES
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings
from sograb_ros.cloth.sets import Cloth
from sograb_ros.errors import TrialError
from sograb_ros.runs.rig import load_rig
from sograb_ros.suites.registry import load_job

SOFT = Cloth(name="soft", short_cm=17, long_cm=23, stiffness=0.32, elasticity=0.6, friction=0.9)
STIFF = Cloth(name="stiff", stiffness=0.85, elasticity=0.43, friction=0.53)
WORST_ERRORS = {"lift": 0.024, "drag": 0.005, "fold": 0.020, "pull": 0.008, "push": 0.003}
COARSE = {
    "cameras.camera_overhead.width": 400,
    "cameras.camera_overhead.height": 400,
    "cloth.cell": 0.002,
}


class Watched(SimulatedBench):
    """Notes what the operator is asked, and where the hand is then."""

    def __init__(self, **overrides):
        motion = PrimitiveSettings(settle=0, speed=0.12)
        super().__init__(load_rig("sim", COARSE | overrides), [SOFT, STIFF], motion)
        self.asked, self.ignored = [], []

    def request(self, task, text, details=None):
        self.asked.append((task, text))
        if task in self.ignored:
            self.ignored.remove(task)
        else:
            super().request(task, text, details)

    def tasks(self):
        return [task for task, _ in self.asked]


@pytest.fixture(scope="module")
def bench():
    return Watched()


@pytest.fixture(scope="module")
def trials(bench):
    return {name: bench.run(SOFT, name, seed=1) for name in PRIMITIVES}


@pytest.mark.parametrize("name", PRIMITIVES)
def test_the_measured_ratio_is_as_near_the_meshs_as_the_manual_says(trials, name):
    result = measure(trials[name].evidence)
    assert result.final_ratio == pytest.approx(trials[name].true_ratio, abs=WORST_ERRORS[name])
    assert result.warnings == []


def test_the_arm_goes_to_the_cloths_true_corner(trials):
    lift = trials["lift"]
    corner = lift.flat[lift.flat[:, :2].sum(axis=1).argmin()]
    assert np.linalg.norm(np.subtract(lift.evidence.hold.tip, [*corner[:2], 0.38])) < 0.0018


def test_stiffer_cloth_keeps_more_area_in_the_lift(trials):
    stiff = Watched().run(STIFF, "lift", seed=1)
    ratio = measure(stiff.evidence).final_ratio
    soft = measure(trials["lift"].evidence).final_ratio
    assert (soft, ratio) == pytest.approx((0.47, 0.98), abs=0.02)
    assert ratio == pytest.approx(stiff.true_ratio, abs=WORST_ERRORS["lift"])


def test_the_operator_is_asked_for_each_task_once(bench, trials):
    pinch = ["flatten_cloth", "put_corner", "stand_clear"]
    tool = ["fit_tool", "flatten_cloth", "place_weight", "flatten_cloth"]
    assert bench.tasks() == ["remove_tool", "clear_table", *pinch * 3, *tool]


def test_a_trial_does_not_depend_on_those_before_it(trials):
    alone = Watched().run(SOFT, "pull", seed=1).evidence
    for name in ("empty", "before", "weighted", "after"):
        first, second = getattr(alone, name), getattr(trials["pull"].evidence, name)
        np.testing.assert_array_equal(first.heights, second.heights)
        np.testing.assert_array_equal(first.colours, second.colours)


def test_a_task_that_was_not_done_is_asked_again_with_the_cause():
    bench = Watched()
    bench.ignored = ["flatten_cloth", "place_weight"]
    bench.run(SOFT, "pull", seed=1)
    assert bench.tasks()[2:] == ["flatten_cloth"] * 2 + ["place_weight"] * 2
    assert "no cloth in view" in bench.asked[3][1]
    assert "no weight" in bench.asked[5][1]


@pytest.mark.parametrize(
    ("overrides", "cloth", "cause"),
    [
        ({}, SOFT.model_copy(update={"long_cm": 35}), "is 17 x 23 cm, but soft is 17 x 35"),
        ({"arm.workspace.low": [0.15, -0.2, 0], "arm.workspace.high": [1, 1, 1]}, SOFT, "outside"),
    ],
)
def test_the_arm_stays_parked_if_the_cloth_is_wrong_or_any_of_the_path_is_unsafe(
    overrides, cloth, cause
):
    bench = Watched(**overrides)
    home = bench.rig.arm.joints.copy()
    with pytest.raises(TrialError, match=cause):
        bench.run(cloth, "drag", seed=1)
    assert bench.rig.arm.joints == pytest.approx(home)
    assert "put_corner" not in bench.tasks()


def test_after_a_skip_the_tool_rises_straight_up_before_it_parks():
    def skip(step):
        if step == "push":
            raise KeyboardInterrupt

    bench, moves = Watched(), []
    bench.step = skip
    with pytest.raises(KeyboardInterrupt):
        bench.run(SOFT, "push", seed=1)
    move = bench.rig.arm.move
    bench.rig.arm.move = lambda goal: moves.append(goal) or move(goal)
    bench.bench.recover()
    rise, park = moves
    assert rise.straight and rise.poses[0][2, 3] == pytest.approx(0.081)
    assert park.joints and park.tool_offset == 0.08


def test_the_manuals_new_primitive_runs_after_one_registration(monkeypatch):
    page = Path(__file__).parents[2] / "docs" / "cloth-primitives.md"
    module = {}
    exec(page.read_text("utf-8").split("```python")[1].split("```")[0], module)
    monkeypatch.setitem(PRIMITIVES, "tug", module["tug"])
    assert len(load_job("cloth_demo", "sim", {"plan.primitives": ["tug"]}).plan.trials()) == 2
    trial = Watched().run(SOFT, "tug", seed=1)
    assert measure(trial.evidence).final_ratio == pytest.approx(trial.true_ratio, abs=0.03)


def test_the_ground_truth_of_a_strip_folded_at_two_fifths():
    flat = np.array([[x, y, 0] for x in np.arange(6) * 0.05 for y in (0, 0.1)])
    triangles = np.array(
        [t for i in range(0, 10, 2) for t in ([i, i + 2, i + 1], [i + 1, i + 2, i + 3])]
    )
    folded = flat.copy()
    folded[:, 0] = 0.1 + np.abs(flat[:, 0] - 0.1)
    eye = np.array([0.5, 0.3, 1.0])
    assert true_ratio(flat, folded, triangles, eye, False) == pytest.approx(3 / 5, abs=0.003)
    assert true_ratio(flat, folded, triangles, eye, True) == pytest.approx(2 / 3, abs=0.003)
