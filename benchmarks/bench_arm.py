"""How long it takes to plan and check the arm's moves, and to compare two cameras."""

import json
import time
from collections.abc import Callable

from sograb_ros.arm.safety import check_moves
from sograb_ros.drivers.camera_drift import disagreement
from sograb_ros.geometry import top_down
from sograb_ros.grasp.protocol.cycle import GraspMotion, GraspPath
from sograb_ros.runs.rig import load_rig
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.world import WHITE, box_surface


def run() -> dict[str, float]:
    """Return the least CPU time of five tries, in milliseconds."""
    rig = load_rig("sim")
    moves = GraspPath.plan(rig.grasp, GraspMotion(), rig.arm.home).moves()
    block = box_surface(top_down((0.5, 0, 0.015)), (0.027, 0.02, 0.015), WHITE)
    views = [
        RayCamera(rig.cameras[name].pose(), 2448, 2048, 0.6, rig.sim.sensor).capture([block], seed)
        for seed, name in enumerate(rig.grasp.cameras)
    ]
    cycle = _least_ms(lambda: check_moves(moves, rig.arm))
    return {
        "plan_and_check_move_ms": round(cycle / len(moves), 1),
        "camera_agreement_ms": _least_ms(lambda: disagreement(views, rig.grasp.workspace)),
    }


def _least_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return round(1000 * min(times), 1)


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
