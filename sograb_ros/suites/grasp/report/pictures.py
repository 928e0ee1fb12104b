"""Pictures and 3-D views of chosen trials, on colour scales that they share."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.grasp.body.picture import STRAIN, body_png
from sograb_ros.grasp.body.result import SURFACE_FILE, BodySurface
from sograb_ros.grasp.deformation.picture import DEFORMATION, deformation_png
from sograb_ros.grasp.scan import Scan
from sograb_ros.pages.page import Block, Gallery, Picture, Text
from sograb_ros.pages.viewer import Shape, Viewer
from sograb_ros.suites.grasp.maps import read_map
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.scores import BODY, SURFACE, Condition, Score

_MOST_DRAWN = 24  # trials; whole conditions are chosen, so one may pass this
_TURNED_POINTS = 7000  # of a scan in 3-D


def drawn_conditions(analysis: Analysis) -> list[Condition]:
    """Return as many conditions as there is room for."""
    return analysis.conditions[:: math.ceil(len(analysis.cells) / _MOST_DRAWN)]


def typical(analysis: Analysis) -> list[Block]:
    """Show one typical trial of each gripper in each of those."""
    conditions = set(drawn_conditions(analysis))
    chosen: dict[Path, Score] = {}
    for (condition, _), trials in analysis.trials.items():
        drawn = [(t.picture, t) for t in trials if t.picture and "dcd" in t.figures]
        if drawn and condition in conditions:
            path, median = sorted(drawn, key=lambda each: each[1].score)[len(drawn) // 2]
            chosen[path] = median
    choice = Text(
        f"These are {len(chosen):,} of the {len(analysis.scores):,} trials, each with the median "
        "score of its cell. The table of trials links every trial's own picture, which has its own "
        "scale."
    )
    blocks = [*_bodies(chosen), *_maps(chosen)]
    return [choice, *blocks] if blocks else []


def _bodies(chosen: Mapping[Path, Score]) -> Iterator[Block]:
    bodies = []
    for path, score in chosen.items():
        with suppress(InputError):  # a missing or damaged body must not stop the report
            body = BodySurface.read(path.with_name(SURFACE_FILE))
            bodies.append((path, _caption(score, BODY), body))
    if not bodies:
        return
    scale = max(STRAIN.scale(body.strain) for *_, body in bodies)
    yield Text(f"The fitted bodies share one colour scale, of 0 to {100 * scale:g} % strain.")
    yield Gallery([Picture(path, title, body_png(body, scale)) for path, title, body in bodies])
    shapes = [Shape(title, b.vertices, 100 * b.strain, b.triangles) for _, title, b in bodies]
    caption = "The fitted body. Drag to turn it, and scroll to zoom."
    yield Viewer(shapes, "Strain (%)", (0, 100 * scale), STRAIN.stops, caption)


def _maps(chosen: Mapping[Path, Score]) -> Iterator[Block]:
    if not (maps := {path: found for path in chosen if (found := read_map(path.parent))}):
        return
    scale = max(DEFORMATION.scale(found.signed) for found in maps.values())
    pictures, shapes = [], []
    for path, found in maps.items():
        score = chosen[path]
        title = _caption(score, SURFACE) + " (below detection)" * bool(score.below_detection)
        redrawn = deformation_png(Scan(np.array(found.points)), found.signed, scale)
        pictures.append(Picture(path, title, redrawn))
        points, signed = found.thinned(_TURNED_POINTS)
        shapes.append(Shape(title, points, 1000 * signed))
    yield Text(f"The surface maps share one colour scale, of ± {1000 * scale:g} mm.")
    yield Gallery(pictures)
    caption = "The grasped scan. Drag to turn it, and scroll to zoom. Grey was seen only once."
    limits = (-1000 * scale, 1000 * scale)
    yield Viewer(shapes, "Dent or bulge (mm)", limits, DEFORMATION.stops, caption)


def _caption(score: Score, measure: str) -> str:
    moved = f", {score.figures[measure]:.2f} mm" if measure in score.figures else ""
    return f"{score.gripper} on {score.condition}: score {score.score:.3f}{moved} ({score.trial})"
