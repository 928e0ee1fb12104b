from dataclasses import replace

import numpy as np
import pytest
from cloth.simulated_trials import SimulatedBench

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.cloth.by_hand import HandBench, in_words
from sograb_ros.cloth.overhead.ratio import measure
from sograb_ros.cloth.primitives import PRIMITIVES
from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings
from sograb_ros.cloth.sets import Cloth
from sograb_ros.runs.rig import load_rig

WORDS = {
    "lift": "near right corner from above, 3 cm over the table. Move it 35 cm up. Hold it there",
    "fold": "20 cm away from you and 10 cm to the left and 8 cm up, then 20 cm away",
    "pull": "the middle of its near edge. Move it 5 cm towards you. Hold",
    "push": "Move it 10 cm away from you. Let go",
}


@pytest.mark.parametrize("primitive", WORDS)
def test_a_stroke_is_worded_for_someone_at_the_arms_place(primitive):
    stroke = PRIMITIVES[primitive](Outline.rectangle((0.5, 0), 0.2, 0.4), PrimitiveSettings())
    assert WORDS[primitive] in in_words(stroke, np.array([0.5, 0]))


def test_a_lift_that_misses_its_mark_by_two_centimetres_is_still_measured():
    cloth = Cloth(name="soft", stiffness=0.32, elasticity=0.6, friction=0.9)
    coarse = {f"cameras.camera_overhead.{side}": 300 for side in ("width", "height")}
    rig = load_rig("sim", coarse | {"cloth.cell": 0.003})
    sim = SimulatedBench(rig, [cloth], PrimitiveSettings(settle=0, speed=0.2))
    person = sim.bench  # the simulated arm stands in for a hand

    class Played(HandBench):
        def _make(self, primitive, stroke, moves, centre):
            planned, off = (
                super()._make(primitive, stroke, moves, centre),
                moves[-1].poses[0].copy(),
            )
            off[:3, 3] += (0.012, -0.012, -0.01)
            person._make(primitive, stroke, [*moves[:-1], replace(moves[-1], poses=(off,))], centre)
            return planned

    by_hand = ArmSettings(driver="manual")
    sim.bench = Played(None, None, sim, person.capture, by_hand, rig.cloth, person.settings)
    trial = sim.run(cloth, "lift", seed=1)
    assert measure(trial.evidence).final_ratio == pytest.approx(trial.true_ratio, abs=0.05)
