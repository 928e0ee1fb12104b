"""The simulated primitives against their definitions and against the mesh's true ratios."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from sograb_ros.arm.kinematics import forward
from sograb_ros.arm.safety import check_moves
from sograb_ros.cloth.moves import expected_stroke, stroke_moves, stroke_path
from sograb_ros.cloth.overhead.ratio import measure
from sograb_ros.cloth.primitives import PRIMITIVES
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings
from sograb_ros.cloth.references import TABLE_I
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.rig import load_rig
from sograb_ros.suites.registry import load_plan

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))  # ground truth lives with the tests
from cloth.simulated_trials import SimulatedBench

MOTION = PrimitiveSettings(settle=0)
CLOTHS = list(load_plan("cloth_paper").cloths)
CAMERAS = {
    "fine": {},
    "noisy": {
        "sim.sensor.depth_noise": 0.003,
        "sim.sensor.dropout": 0.1,
        "sim.sensor.colour_noise": 6,
    },
}


def path_error_mm(rig: Rig, primitive: str) -> float:
    """Return how far the planned joint trajectory takes the tool from the primitive's lines."""
    stroke = expected_stroke(CLOTHS[0], primitive, rig.cloth, MOTION)
    corners = stroke_path(stroke, rig.cloth)
    lines = check_moves(stroke_moves(stroke, rig.cloth, MOTION), rig.arm)[2:]
    errors = []
    for line, start, end in zip(lines, corners, corners[1:], strict=False):
        tips = forward(line.positions, line.tool_offset)[:, :3, 3]
        along = (end - start) / np.linalg.norm(end - start)
        errors += [*np.linalg.norm(np.cross(tips - start, along), axis=1)]
        errors += [np.linalg.norm(tips[0] - start), np.linalg.norm(tips[-1] - end)]
    return 1000 * float(max(errors))


def accuracy(rig: Rig) -> dict[str, Any]:
    """Run every primitive on the paper's six samples, and compare with the mesh."""
    bench = SimulatedBench(rig, CLOTHS, MOTION)
    errors: dict[str, list[float]] = {name: [] for name in PRIMITIVES}
    ratios: dict[str, list[float]] = {name: [] for name in PRIMITIVES}
    corner_errors, seconds, warned = [], [], []
    for seed, cloth in enumerate(CLOTHS):
        for primitive in PRIMITIVES:
            trial = bench.run(cloth, primitive, seed)
            started = time.process_time()
            result = measure(trial.evidence)
            ratio = result.final_ratio
            seconds.append(time.process_time() - started)
            errors[primitive].append(round(ratio - trial.true_ratio, 3))
            ratios[primitive].append(round(ratio, 3))
            warned += [f"{cloth.name} {primitive}: {warning}" for warning in result.warnings]
            if primitive == "lift":
                offsets = trial.flat[:, :2] - trial.evidence.path[0, :2]
                corner_errors.append(np.linalg.norm(offsets, axis=1).min())
    return {
        "ratio_errors": errors,
        "worst_ratio_error": {name: max(map(abs, each)) for name, each in errors.items()},
        "worst_corner_error_mm": round(1000 * float(max(corner_errors)), 2),
        "ratios": ratios,
        "rank_correlation_with_table_i": {
            name: round(spearmanr(each, [s.final_ratios[name][0] for s in TABLE_I])[0], 2)
            for name, each in ratios.items()
        },
        "warnings": warned,
        "scoring_cpu_s": round(float(np.mean(seconds)), 2),
    }


def run() -> dict[str, Any]:
    """Return the figures."""
    paths = {name: round(path_error_mm(load_rig("sim"), name), 4) for name in PRIMITIVES}
    ratios = {name: accuracy(load_rig("sim", sensor)) for name, sensor in CAMERAS.items()}
    return {"cloth_primitives": {"path_error_mm": paths, **ratios}}


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
