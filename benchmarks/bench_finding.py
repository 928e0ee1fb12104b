"""Time the search for the object in a pair of whole 640 x 480 frames."""

import sys
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from grasp.scenes import scene

from sograb_ros.grasp.find.finder import find_object
from sograb_ros.grasp.settings import FilterSettings


def run() -> dict[str, object]:
    """Return the median and the longest seconds, over the first ten scenes of that size."""
    times, seed = list[float](), 0
    while len(times) < 10:
        made, seed = scene(seed), seed + 1
        if made.before[0].points.shape[:2] != (480, 640):
            continue
        settings, repeats = FilterSettings(at=made.at), []
        for _ in range(3):
            began = time.perf_counter()
            first = find_object(made.before[:1], None, settings)
            find_object(made.after[:1], None, settings, first)
            repeats.append(time.perf_counter() - began)
        times.append(median(repeats))
    return {"finding_s": {"median": round(median(times), 2), "longest": round(max(times), 2)}}
