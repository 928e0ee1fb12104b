"""Long checks on the simulated rig: kills, a soak, full frames and 900 grasps. Prints JSON."""

import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import psutil
import yaml

from sograb_ros.nodes.core import network
from sograb_ros.paths import find_config
from sograb_ros.runs.bags import read_bag
from sograb_ros.runs.folder import Run
from sograb_ros.settings import read_yaml

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from nodes.quick import finished, start_command, start_node, write_job

KILLS = 20
SOAK_TRIALS = 200
FULL_FRAME_TRIALS = 5
BRISK = {  # fewer steps of physics in each trial, on a machine that may be busy
    "arm": {"speed": 1, "tool_speed": 0.5},
    # At this long time step, a rigid corner can take a finger from 0 to 0.9 N at once.
    "gripper": {"slow_speed": 0.05, "max_overshoot": 3},
    "timeouts": {"silence": 120, "heartbeat": 120},
}


def kills(folder: Path) -> dict[str, Any]:
    """Kill `sograb run` at random moments, and compare the end with an unbroken run."""
    plan, rig = write_job(folder, repeats=40)
    unbroken, broken = folder / "unbroken", folder / "broken"
    began = time.monotonic()
    _succeed(start_command("run", plan, "--rig", rig, "--out", unbroken))
    lifetime, moments, progress = (time.monotonic() - began) / 7, random.Random(0), []
    for _ in range(KILLS):
        process = start_command("run", plan, "--rig", rig, "--out", broken)
        time.sleep(moments.uniform(0, lifetime))
        process.kill()
        process.communicate()
        progress.append(len(finished(broken)))
    _succeed(start_command("run", plan, "--rig", rig, "--out", broken))
    same = Run.open(broken).results() == Run.open(unbroken).results()
    return {"trials_done_at_each_kill": progress, "same_results": same}


def soak(folder: Path) -> dict[str, Any]:
    """Run many trials with each node as a process. Count messages, and watch memory."""
    run, memory = _as_processes(folder, *write_job(folder, repeats=SOAK_TRIALS))
    return _bags(run) | {
        "memory_growth_after_trial_10": {
            name: round(memory[max(memory)][name] / size - 1, 4)
            for name, size in memory[min(n for n in memory if n >= 10)].items()
        }
    }


def full_frames(folder: Path) -> dict[str, Any]:
    """Send 2448 x 2048 frames, of 80 MB each, from process to process."""
    sizes = {"width": 2448, "height": 2048, "fov": 0.97}  # a point every 0.24 mm at the object
    run, _ = _as_processes(folder, *write_job(folder, FULL_FRAME_TRIALS, camera=sizes))
    return _bags(run)


def paper_sized(folder: Path) -> dict[str, Any]:
    """Run the paper's 900 grasps on generated objects, then score them again on Dask workers."""
    from distributed import LocalCluster

    plan, rig = write_job(folder, camera={"width": 122, "height": 102}, **BRISK)
    objects = [{"name": f"O{seed}", "seed": seed} for seed in range(1, 16)]
    paper = read_yaml(find_config("plans", "grasp_paper"))
    unfitted = {"body": {"fit": False}}  # the simulated objects are rigid
    plan.write_text(yaml.safe_dump(paper | {"objects": objects, "settings": unfitted}))
    first, again = folder / "run", folder / "again"
    _succeed(start_command("run", plan, "--rig", rig, "--out", first))
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        address = cluster.scheduler_address
        _succeed(start_command("rescore", first, "--out", again, "--scheduler", address))
    rows = Run.open(first).results()
    return _bags(Run.open(first)) | {
        "outcomes": Counter(row["outcome"] for row in rows),
        "with_warnings": sum(bool(row["warnings"]) for row in rows),
        "same_results_from_dask": Run.open(again).results() == rows,
    }


def _as_processes(folder: Path, plan: Path, rig: Path) -> tuple[Run, dict[int, dict[str, int]]]:
    out = folder / "run"
    names = ("sim_grasp", "fusion", "scoring", "grasp_runner")
    nodes = {name: start_node(name, plan=plan, rig=rig) for name in names}
    nodes["recorder"] = start_node("recorder", plan=plan, rig=rig, out=out)
    trials, memory = None, {}
    try:
        while nodes["grasp_runner"].poll() is None:
            done = len(finished(out))
            trials = trials or (done and Run.open(out).manifest["plan"]["repeats"])
            if trials and done < trials and done not in memory:  # the report is drawn after that
                memory[done] = {n: _private_bytes(p.pid) for n, p in nodes.items()}
            time.sleep(0.2)
        _succeed(nodes["grasp_runner"])
    finally:
        for node in nodes.values():
            node.send_signal(signal.SIGINT)
            node.wait()
    return Run.open(out), memory


def _private_bytes(pid: int) -> int:
    """Leave out mapped libraries: the kernel evicts them, which would hide a leak."""
    memory = psutil.Process(pid).memory_info()
    return int(memory.rss - memory.shared)


def _bags(run: Run) -> dict[str, Any]:
    """Return the fewest and the most messages that a trial's bag has on each topic."""
    folders = [run.trial_folder(trial) for trial in run.trials()]
    counts = [Counter(record.topic for record in read_bag(folder)) for folder in folders]
    spans = {topic: [f(c[topic] for c in counts) for f in (min, max)] for topic in counts[0]}
    largest = max(sum(file.stat().st_size for file in folder.iterdir()) for folder in folders)
    return {
        "trials": len(folders),
        "faults": len(list(run.path.glob("faults/*"))),
        "messages_a_trial": spans,
        "largest_trial_mb": round(largest / 1e6, 2),
    }


def _succeed(process: "subprocess.Popen[str]") -> None:
    _, errors = process.communicate()
    if process.returncode:
        sys.exit(errors)


if __name__ == "__main__":
    network.isolate()
    checks = {check.__name__: check for check in (kills, soak, full_frames, paper_sized)}
    for name in sys.argv[1:] or checks:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps({name: checks[name](Path(scratch))}), flush=True)
