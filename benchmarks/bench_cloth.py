"""Time a drape on a 12-megapixel photo. With a folder of published photos, measure accuracy too.

Usage: python benchmarks/bench_cloth.py [FOLDER]. FOLDER holds expected.csv, with the columns set,
object, authors_px2_per_cm2 and authors_area_cm2, and each photo as <set>/<object>.jpg. Clutter is
drawn round every other photo that has its true outline in <set>/<object>_mask.png.
"""

import csv
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from PIL import Image

from sograb_ros.cloth import sam
from sograb_ros.cloth.drape import measure_drape
from sograb_ros.cloth.masks import grow, overlap
from sograb_ros.cloth.overlay import jpeg
from sograb_ros.cloth.photo import Photo, fit, load_mask, load_photo, resize_mask
from sograb_ros.cloth.properties import DrapeTest
from sograb_ros.cloth.scale import Scale
from sograb_ros.cloth.segmentation import UnusablePhotoError, segment
from sograb_ros.cloth.settings import PhotoSettings

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))  # the tests' clutter, on real photos
from cloth.clutter import KINDS

RADIUS_PX, DEPTH = 900, 0.25
TRUE_AREA_PX = np.pi * RADIUS_PX**2 * (1 + DEPTH**2 / 2)
PX_PER_CM2 = 10_000


def _draw_drape(path: Path) -> None:
    """Draw six folds of a woven cloth, with a soft shadow and a phone's noise."""
    y, x = np.ogrid[-1500:1500, -2000:2000]
    cloth = np.hypot(x, y) < RADIUS_PX * (1 + DEPTH * np.cos(6 * np.arctan2(y, x)))
    shadow = cv2.blur(np.roll(cloth, 150, axis=0).astype(np.float32), (400, 400))
    light = np.where(cloth, 1 + 0.1 * np.sin(x / 2) * np.sin(y / 2), 1 - 0.35 * shadow)
    rgb = np.where(cloth[..., None], np.uint8([60, 70, 140]), np.uint8([205, 195, 180]))
    light = light + 0.02 * np.random.default_rng(0).standard_normal(cloth.shape)
    Image.fromarray(np.clip(rgb * light[..., None], 0, 255).astype(np.uint8)).save(path, quality=92)


def _time_drape(path: Path, settings: PhotoSettings, repeats: int) -> dict[str, float]:
    """Time all from the file to the saved overlay."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        found = segment(load_photo(path), settings)
        measure_drape(found, DrapeTest((0.2, 0.25), 0.12), Scale(PX_PER_CM2, "number"))
        path.with_name("overlay.jpg").write_bytes(jpeg(found.overlay()))
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    error = found.area_px / TRUE_AREA_PX - 1
    return {"wall_s": median(walls), "cpu_s": median(cpus), "area_error_pct": 100 * error}


def _time_command(path: Path) -> float:
    """Time the whole command, with Python's start and the imports."""
    options = f"--size-cm 20x25 --plate-cm 12 --px-per-cm2 {PX_PER_CM2} --method opencv".split()
    command = [sys.executable, "-m", "sograb_ros", "cloth", "drape", str(path), *options]
    start = time.perf_counter()
    command += ["--overlays", str(path.parent)]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    return time.perf_counter() - start


def _accuracy(folder: Path, settings: PhotoSettings) -> dict[str, Any]:
    errors, warned = {}, []
    for row in csv.DictReader((folder / "expected.csv").read_text("utf-8").splitlines()):
        found = segment(load_photo(folder / row["set"] / f"{row['object']}.jpg"), settings)
        published = float(row["authors_area_cm2"]) * float(row["authors_px2_per_cm2"])
        errors[row["object"]] = 100 * abs(found.area_px / published - 1)
        if found.warnings:
            warned.append(row["object"])
    return {
        "photos": len(errors),
        "misses": [name for name, error in errors.items() if error > 5],
        "warned": warned,
        "median_error_pct": median(errors.values()),
        "worst_error_pct": max(errors.values()),
    }


def among_clutter(folder: Path) -> dict[str, Counter[str]]:
    """Count OpenCV's outcomes, with no help, for each kind of thing that is drawn round a cloth."""
    outcomes = {kind: Counter[str]() for kind in KINDS}
    for number, path in enumerate(sorted(folder.glob("*/*_mask.png"))[::2]):
        photo = load_photo(path.with_name(path.name.replace("_mask.png", ".jpg")))
        rgb = fit(photo.rgb, 720)
        truth = resize_mask(load_mask(path, photo), rgb.shape)
        for kind, draw in KINDS.items():
            drawn = draw(rgb, grow(truth, -1), np.random.default_rng([number, len(kind)]))
            try:
                found = segment(
                    Photo(kind, drawn, rgb.shape[1::-1]), PhotoSettings(method="opencv")
                )
            except UnusablePhotoError:
                outcomes[kind]["refused"] += 1
                continue
            right = abs(found.area_px / truth.sum() - 1) < 0.05 and overlap(found.mask, truth) > 0.9
            outcomes[kind]["right" if right else "warned" if found.warnings else "silent"] += 1
    return outcomes


def run(published: Path | None = None) -> dict[str, Any]:
    """Return the figures for each method that is installed."""
    figures: dict[str, Any] = {}
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "drape.jpg"
        _draw_drape(path)
        figures["cloth_12mp_command_s"] = _time_command(path)
        for method in ("opencv", "sam") if sam.installed() else ("opencv",):
            settings = PhotoSettings(method=method)
            figures[f"cloth_12mp_{method}"] = _time_drape(path, settings, repeats=3)
            if published:
                figures[f"cloth_published_{method}"] = _accuracy(published, settings)
    if published:
        figures["cloth_among_clutter"] = among_clutter(published)
    return figures


if __name__ == "__main__":
    print(json.dumps(run(*map(Path, sys.argv[1:2])), indent=2))
