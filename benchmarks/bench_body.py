"""Time the whole-body fit: an object's model once, and then a trial."""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from body import scanning, truths

from sograb_ros.grasp.body.cache import model_of
from sograb_ros.grasp.body.fit import fit_body
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.shapes import object_mesh


def run() -> dict[str, object]:
    """Return seconds, and the process's peak memory while it built the models."""
    truth, material = truths.ring(0.003), Material(2e6)
    meshes = {"solid": object_mesh(ObjectSpec(name="solid", seed=1)), "ring": truth.mesh}
    with tempfile.TemporaryDirectory() as empty:
        os.environ["XDG_CACHE_HOME"] = empty
        builds = {}
        for name, mesh in meshes.items():
            began = time.perf_counter()
            model_of(mesh, material.poisson)
            builds[name] = round(time.perf_counter() - began, 1)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        before, after, estimate, fingers = scanning.scans(truth)
        found, seconds = compare(before, after, estimate), {}
        for shape, mesh in ("mesh", truth.mesh), ("scan", None):
            times = []
            for _ in range(5):
                began = time.perf_counter()
                fit_body(mesh, before, after, found, material, fingers)
                times.append(time.perf_counter() - began)
            seconds[shape] = round(median(times), 2)
    return {"body": {"model_s": builds, "peak_mb": peak_mb, "trial_s": seconds}}
