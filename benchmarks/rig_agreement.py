"""Grasp the same simulated objects on unlike rigs, and compare their whole-body means.

python benchmarks/rig_agreement.py [CASE ...]

The Franka is the simulated rig. The others are whole runs through the hardware nodes, with the same
physics behind ROS's standard interfaces. Source control_msgs to use the real actions.
"""

import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pytest

from sograb_ros.cli.main import main as sograb
from sograb_ros.nodes.core import network
from sograb_ros.nodes.core.host import Host
from sograb_ros.nodes.session import Session
from sograb_ros.runs.folder import Run

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))  # the stand-ins live with the tests
from your_rig.lab import Lab, Operator, behind_interfaces, write

CASES = {  # the object, its Shore A hardness and the force (N)
    "tube": ({"name": "O1", "seed": 8, "wall": 0.005}, 40, 2.0),
    "solid": ({"name": "O3", "seed": 11}, 10, 20.0),
}
EYES = {"left": (0.5, 0.35, 0.3), "right": (0.5, -0.35, 0.3)}
OPTICS = {"size": (320, 240), "fov": 0.5}  # the middle of a RealSense's frame: 0.7 mm a pixel here
NOISE = 0.001  # m, in each frame
MANUAL, VALVE = {"driver": "manual"}, {"driver": "switch", "switch": {"topic": "/valve", "wait": 0}}


def fitted(folder: Path) -> dict[str, Any]:
    """Return the row of a run's one trial, fitted once its nodes have left the processor."""
    flags = ["--out", str(folder / "fit"), "--jobs", "1", "--set", "body.fit=true"]
    with redirect_stdout(sys.stderr):
        sograb(["rescore", str(folder / "run"), *flags])
    return Run.open(folder / "fit").results()[0]


def on_franka(folder: Path, plan: dict[str, Any]) -> dict[str, Any]:
    """Return the trial's row on the reference rig."""
    with Host() as host:
        Session.prepare(write(folder / "plan.yaml", plan), "sim", folder / "run").start(host)
        while not host.wait(0.5):
            pass
    return fitted(folder)


def on_other(folder: Path, plan: dict[str, Any], kind: str) -> dict[str, Any]:
    """Return the trial's row by hand with one camera, or on a UR5e with two."""
    with Host() as host, pytest.MonkeyPatch.context() as patch:
        eyes = {"left": EYES["left"]} if kind == "by hand" else EYES
        lab = host.add(Lab).build(folder, plan, eyes, **OPTICS)
        lab.force = plan["motion"]["force"]
        behind_interfaces(lab, patch)
        cameras = {name: lab.aimed(name, noise=NOISE, frames=5) for name in eyes}
        arm = MANUAL if kind == "by hand" else lab.real_arm()
        gripper = {"by hand": MANUAL, "on/off": VALVE}.get(kind, lab.real_gripper())
        tasks = {"Grasp the": Operator.grasp, "Lift the": Operator.lift}
        operator = Operator(lab, host, lab.rig_file(arm, gripper, cameras), tasks=tasks)
        if fault := operator.work():
            raise SystemExit(fault)
    return fitted(folder)


def main(names: list[str]) -> None:
    """Print each rig's figures, and how far its whole-body mean is from the Franka's."""
    network.isolate()
    for name in names or CASES:
        spec, hardness, force = CASES[name]
        plan = {"objects": [spec], "hardnesses": [hardness], "grippers": ["FR"]}
        plan |= {"motion": {"force": force}, "settings": {"body": {"fit": False}}}
        reference = None
        for kind in ("Franka", "GripperCommand", "on/off", "by hand"):
            with tempfile.TemporaryDirectory() as folder:
                row = (
                    on_other(Path(folder), plan, kind)
                    if reference
                    else on_franka(Path(folder), plan)
                )
            mean = row["body_mean_mm"]
            reference = reference or mean
            figure = f"{mean:.2f} mm ({mean / reference - 1:+.0%})" if mean else row["body_missing"]
            print(
                f"{name}, {kind}: {figure}, score {row['score']:.3f}", row["warnings"], flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
