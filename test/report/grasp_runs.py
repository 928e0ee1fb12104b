"""Made-up grasp results with known effects."""

import io
import json
from itertools import product

import numpy as np
from PIL import Image

from sograb_ros.suites.grasp.maps import MAP_FILE, Map
from sograb_ros.suites.grasp.report.scores import Score

EQUAL = {"F4": 0.0, "F6": 0.0, "FR": 0.0}
STORED = ("score", "object", "gripper", "hardness", "outcome")


def draw_scores(rng, effects=EQUAL, objects=3, hardnesses=(40,), repeats=5, noise=0.01, drops=0):
    """Return scores that are the object's level, plus the gripper's effect, plus noise."""
    scores = []
    for name, hardness in product(range(1, objects + 1), hardnesses):
        level = rng.uniform(0.62, 0.85)
        for gripper, effect in effects.items():
            for _ in range(repeats or rng.integers(2, 8)):
                held = rng.random() >= drops
                score = float(level + effect + noise * rng.normal()) if held else 0.0
                outcome = "success" if held else "unsuccessful"
                scores.append(Score(score, f"B{name}", gripper, hardness, outcome=outcome))
    return scores


def write_run(path, scores, **manifest):
    """Write a run folder by hand, with a picture for each trial."""
    (path / "trials").mkdir(parents=True)
    manifest = {"format": 1, "benchmark": "grasp", "simulated": True, "settings": {}} | manifest
    (path / "run.json").write_text(json.dumps(manifest))
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(picture, "PNG")
    for number, score in enumerate(scores, start=1):
        folder = path / "trials" / f"{number:05}"
        folder.mkdir()
        measures = {"dcd": 2 - 2 * score.score, "deformation_mean_mm": 5 - 5 * score.score}
        row = {name: getattr(score, name) for name in STORED} | {"trial": folder.name}
        row |= measures if score.score else {}
        (folder / "result.json").write_text(json.dumps(row))
        if score.score:
            (folder / "deformation.png").write_bytes(picture.getvalue())
    return path


def add_map(folder, bulge):
    """Give a trial the map of an egg, whose upper half has moved by `bulge` (m)."""
    points = seeded().normal(size=(2000, 3))
    points *= [0.03, 0.02, 0.01] / np.linalg.norm(points, axis=1, keepdims=True)
    (folder / MAP_FILE).write_bytes(Map(points, bulge * (points[:, 2] > 0)).file())


def seeded(seed=0):
    return np.random.default_rng(seed)
