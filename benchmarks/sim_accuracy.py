"""The simulated grasp: its cost, and how truly its deformation is reported."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from sograb_ros.grasp.objects import ObjectSpec

OBJECTS = {
    "tube O1": ObjectSpec(name="O1", seed=8, wall=0.005),
    "tube O2": ObjectSpec(name="O2", seed=4, wall=0.005),
    "solid": ObjectSpec(name="solid", seed=11),
}
# Shore A and newtons that span 0.3 to 10 mm of squeeze.
SQUEEZES = {
    "tube O1": [(85, 0.75), (85, 2.5), (60, 2), (40, 2), (40, 3)],
    "tube O2": [(85, 1.2), (60, 3), (40, 3.5)],
    "solid": [(40, 4.5), (10, 10), (1, 19)],
}


def run() -> dict[str, Any]:
    """Return the CPU time of a soft and a rigid trial, and each squeeze beside the truth."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "test"))  # ground truth lives with the tests
    from sim.grasp_trials import SimulatedTrials
    from sim.squeeze_truth import measure_squeeze

    figures: dict[str, Any] = {}
    trials = SimulatedTrials({}, OBJECTS["tube O1"])
    for name, hardness in (("soft", 40), ("rigid", 100)):
        started = time.process_time()
        trials.run(hardness, force=2)
        figures[f"sim_{name}_trial_cpu_s"] = time.process_time() - started
    figures["sim_squeezes"] = [
        {"object": name, "hardness": hardness, "force": force}
        | measure_squeeze(OBJECTS[name], hardness, force)
        for name, cases in SQUEEZES.items()
        for hardness, force in cases
    ]
    return figures


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
